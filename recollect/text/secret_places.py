"""Where a credential with no shape of its own starts and ends: after its name, or in a URL.

Each candidate is judged on at most `_JUDGED` characters, and the search goes on from the end of
one that is accepted, so the time is linear in the text.
"""

import re
from collections.abc import Iterator

from recollect.text.secret_names import NAME, STEMS, Syntax, is_credential, is_template, is_vague

Span = tuple[int, int]

_JUDGED, _LOOK_BACK, _NAME_REACH = 256, 200, 16
_QUOTE = r"""\\{0,7}["']"""
_BLANK = r"[ \t\u00a0]*+"
_EMPHASIS = r"(?:\*{1,3}|_{1,2}|`|</(?:b|strong|code|em)>)"
# As in "the password for the office wifi" and "Password (staging)".
_OWNER = (
    r"(?:[ ](?:for|of|on|at|to(?=[ ](?:the|my|our|your)[ ]))"
    r"(?:[ ](?!is\b|was\b)[\w@.'’/-]{1,40}+(?<!\.)){1,4}?|[ ]\([\w .-]{1,30}\))"
)
_SQL = r"(?P<sql>identified(?:[ ]with[ ]\w{1,40})?[ ]by)"
_NAME = re.compile(f"{NAME}|identified", re.IGNORECASE)
_NAMED = re.compile(
    rf"""(?<!REDACTED:)(?:{NAME}|{_SQL})
    (?:(?P<pair>(?:{_QUOTE}|</(?:key|name)>)?,?\s{{1,40}}+["']?value["']?{_BLANK}[:=]
            |["'],["']value["']:|</(?:key|name)>\s{{0,40}}+<(?:value|string)>)
        |(?P<element>(?P<attribute>")?(?:[ ][\w:]{{1,40}}="[^"<>]{{0,80}}"){{0,4}}
            >\s{{0,40}}+(?:<!\[CDATA\[)?)
        |(?P<argument>["'],(?={_BLANK}["'])|\((?=["']))
        |(?:{_QUOTE}\]?|&quot;|{_EMPHASIS})?
        (?:{_BLANK}(?P<sign>:[ ]?(?:str|string)[ ]=|(?::=|=>|->|===?)(?=[\s"'])|[=:：])
            |{_OWNER}(?P<labelled>:|[ ]=)(?=[\s*])
            |(?:{_OWNER}?(?:[ ](?:is|was|has[ ]been|will[ ]be)(?:[ ](?:now|still|currently))?)
                (?:[ ](?:set|reset|changed)[ ]to)?|(?:[ ](?:set|reset|changed))?[ ]to|[ ][-–—|])
                (?P<told>:|(?=\s))
            |(?P<said>[是为は])
            |(?=[ \t]))
        (?:{_EMPHASIS}(?=\s))?
    ){_BLANK}(?P<below>(?:[|>]-?)?\r?\n[ \t]{{0,40}}+)?""",
    re.IGNORECASE | re.VERBOSE,
)
# Programs whose short option takes a password. Elsewhere `-p` is a port or a parent.
_OPTION = re.compile(
    r"\b(?:(?:mysql|mariadb)[\w-]{0,10}(?: [^\n|;&]{0,200}?)? -p(?=\S)"
    r"|(?:sshpass|(?:docker|podman|az) login|mongo\w{0,10})(?: [^\n|;&]{0,200}?)? -p ?"
    r"|redis-cli(?: [^\n|;&]{0,200}?)? -a "
    r"|curl(?: (?:[^\n|;]|\\\n){0,300}?)? (?:-u ?|--user[ =])[\"']?[\w.@-]{0,80}:)"
)
_A_PASSWORD = re.compile(NAME).fullmatch("password")
_OPENER = re.compile(rf"""(?:[bfrNE]|\$)?(?P<quote>\"{{3}}|{_QUOTE}|[`“‘«「]|\*\*|&quot;)""")
_CLOSERS = {"“": "”", "‘": "’", "«": "»", "「": "」"}
_UNQUOTED = re.compile(
    # It ends before the next setting of a list, a closing tag, or a line break that is escaped.
    r"(?:(?!;(?:[ ]?[A-Za-z]{2,20}){1,3}=|[&,][A-Za-z_]{2,30}=|</|<br\b|\]\]>)"
    r"[^\s—“”\u3000-\u9fff\uff00-\uffef])++"
)
_TO_SEMICOLON = re.compile(r"\{(?:[^{}\n]|\}\})++\}(?=;|\s|$)|[^;\n\"'{}]++(?=;[A-Za-z])")
_MAY_CLOSE = re.compile(r"""(?<!\\)\\++[nr"']|["'`](?=[\s,;:)\]}>.]|/>|$)|\)(?=[\])])""")
_BRACKETS = {")": "(", "]": "[", "}": "{", ">": "<"}
_ELEMENT_TEXT = re.compile(r"(?<=CDATA\[)(?:(?!\]\]>).)*+|[^<\n]*+")
_ENDS_ELEMENT = re.compile(r"(?:\]\]>)?\s{0,40}+</(?P<tag>[\w:.-]{1,80}+)>")
_CHANGING = re.compile(r"(?i)\b(?:chang|updat|rotat|set|reset)")
_ENDS_LINE = re.compile(r"[ \t]{0,40}+(?:\r?\n|$| #)")

_USER = re.compile(r"://(?P<user>[^\s:/?#\[\]\"<>]{0,200}+):(?P<rest>(?:(?!://)[^\s\"`])++)")
_PORT = re.compile(r"(?:\d{1,5}|\$?\{\w++\}|\$\w++|<\w++>|port|PORT)[/?#,;)\]'|<\\]")
_DATABASE = re.compile(r"(?:postgres(?:ql)?|mysql|mariadb|mongodb|rediss?|amqps?)(?:\+\w{1,12})?$")
_QUERY = re.compile(r"[?&;][A-Za-z_]{1,30}=")
_AT_HOST = re.compile(r"@(?=[\w\[$<{%/])")
_AT_PLAIN_HOST = re.compile(r"@(?:localhost|[\w-]++(?:\.[\w-]++)++|[\w-]++(?=:\d))(?::\d++)?[/?#,]")
_GO_ADDRESS = re.compile(r"(?<![^\s\"'`=])\w{1,64}+:(?P<secret>[^\s\"]{1,200})@(?:tcp|unix)\(")


def named_values(text: str) -> Iterator[Span]:
    """Yield the span of each credential that follows its name, as in `DB_PASSWORD=x`."""
    position = 0
    for stem in _stems(text):
        if stem < position:
            continue
        near = _NAME.search(text, max(position, stem - _NAME_REACH), stem + _NAME_REACH)
        name = _NAMED.match(text, near.start()) if near and near.start() <= stem else None
        position = stem + 1
        if name and (span := _value_of(name)):
            position = span[1]
            yield span


def _stems(text: str) -> list[int]:
    """Return the places where a name may be. This is far quicker than a search for whole names."""
    # This is the one capital that becomes two characters, which would shift every place after it.
    lowered, found = text.replace("İ", "I").lower(), []
    for stem in (*STEMS, "identified"):
        at = -1
        while (at := lowered.find(stem, at + 1)) >= 0:
            found.append(at)
    return sorted(found)


def option_values(text: str) -> Iterator[Span]:
    """Yield the span of each password that a well-known program takes by a short option."""
    assert _A_PASSWORD
    position = 0
    while option := _OPTION.search(text, position):
        position = option.end()
        if span := _value(_A_PASSWORD, text, position, Syntax.ASSIGNED, Syntax.QUOTED):
            position = span[1]
            yield span


def url_passwords(text: str) -> Iterator[Span]:
    """Yield the span of each password in a URL, even one that holds `/`, `?`, `#` or `@`."""
    for url in _USER.finditer(text):
        start, rest = url.start("rest"), url["rest"]
        if "@" not in rest or (_PORT.match(rest) and not _is_database_login(url)):
            continue
        # A later @ belongs to the path or the query once a host has plainly been named.
        query = _QUERY.search(rest, rest.index("@"))
        host = _AT_PLAIN_HOST.search(rest)
        limit = min(query.start() if query else len(rest), host.end() if host else len(rest))
        end = max((at.start() for at in _AT_HOST.finditer(rest, 0, limit)), default=0)
        repository = "@" in url["user"] and "/" in rest[:end] and url["user"].startswith("git@")
        if end and not repository and not is_template(rest[:end]):
            yield start, start + end
    if "@tcp(" in text or "@unix(" in text:
        found = _GO_ADDRESS.finditer(text)
        yield from (
            one.span("secret")
            for one in found
            if not (one["secret"].startswith("//") or is_template(one["secret"]))
        )


def _is_database_login(url: re.Match[str]) -> bool:
    """Return whether what looks like `host:5432/` is a user and the start of a password."""
    scheme = _DATABASE.search(url.string, max(url.start() - 30, 0), url.start())
    is_host = "." in url["user"] or url["user"] == "localhost"
    return bool(scheme) and not is_host and not _QUERY.search(url["rest"].partition("@")[0])


def _value_of(name: re.Match[str]) -> Span | None:
    text, start, sign = name.string, name.end(), name["sign"]
    line = _line_before(text, name.start())
    if name["sql"]:
        assert _A_PASSWORD
        quoted = text.startswith(("'", '"'), start) and (name["sql"].isupper() or " user " in line)
        return _value(_A_PASSWORD, text, start, Syntax.BESIDE, Syntax.QUOTED) if quoted else None
    if name["element"] or (name["pair"] or "").endswith(">"):
        return _element(name)
    if is_vague(name) and not sign and not name["pair"] and not line.endswith("-"):
        return None
    if name[0].endswith(" to ") and not _CHANGING.search(line + name[0]):
        # "The password to Office365" says what it opens.
        return None
    if name["below"]:
        span = _value(name, text, start, Syntax.BESIDE, Syntax.TOLD)
        alone = (
            span
            and (sign or name["told"] or name["labelled"])
            and _ENDS_LINE.match(text, _word_end(text, span[1]))
        )
        return span if alone else None
    if sign == ":" and line.rstrip("!+-").endswith(":") and text[start - 1] == ":":
        # It is one field of a longer name, such as an Amazon resource's.
        return None
    if sign == "=" and line.rstrip().endswith(";") and (span := _up_to_semicolon(name)):
        return span
    return _value(name, text, start, *_syntaxes(name, line))


def _syntaxes(name: re.Match[str], line: str) -> tuple[Syntax, Syntax]:
    """Return how plainly a value is assigned here if it is bare, and if it is quoted."""
    text, sign, written = name.string, name["sign"], name[0]
    prefix = line[len(line.rstrip("abcdefghijklmnopqrstuvwxyz-")) :]
    if sign or name["pair"]:
        tight = sign == "=" and not written[-1].isspace()
        # One word to the end of the line is a setting under `DB_PASSWORD`, but a remark under
        # `Password`. With spaces round an equals sign, a name in lower case may be a variable's.
        in_capitals = written.isupper() and line.endswith("_")
        in_yaml = sign == ":" and not written[0].isupper() and line.strip(" -") in ("", "_")
        in_yaml |= sign == ":" and line.endswith("_")
        end = _word_end(text, name.end())
        whole_line = (in_capitals or in_yaml) and _ENDS_LINE.match(text, end)
        is_argument = text[end - 1] in ",)" and "(" in line
        assigned = (tight and not is_argument) or (whole_line and text[end - 1] not in ",;")
        return Syntax.ASSIGNED if assigned else Syntax.TOLD, Syntax.QUOTED
    if prefix.startswith("-") and not name["told"]:
        return Syntax.TOLD, Syntax.QUOTED
    if name["told"] is not None or name["said"]:
        plainly = written.rstrip(": ").endswith(("is", "was", "now"))
        return Syntax.TOLD, Syntax.QUOTED if plainly and name["password"] else Syntax.TOLD
    if name["labelled"]:
        return Syntax.TOLD, Syntax.QUOTED
    if name["argument"]:
        return Syntax.BESIDE, Syntax.TOLD
    in_sql = written.startswith("PASSWORD") and text.startswith("'", name.end())
    return Syntax.BESIDE, Syntax.QUOTED if in_sql else Syntax.BESIDE


def _value(name: re.Match[str], text: str, start: int, bare: Syntax, quoted: Syntax) -> Span | None:
    """Return the span of the value at `start`, without quotation marks, if it is a credential."""
    line = _line_before(text, start)
    if opener := _OPENER.match(text, start):
        quote, inside = opener["quote"], opener.end()
        if text[inside : inside + 1] in " \n),;+." and line.count(quote) % 2:
            # The mark closes a string that the name is in, as in `input("Password: ")`.
            return None
        end = _closing(text, inside, quote)
        if end is not None:
            value = text[inside : min(end, inside + _JUDGED)]
            # Backticks and emphasis also set off code and terms.
            syntax = min(quoted, Syntax.TOLD) if quote in ("`", "**") else quoted
            command = quote == "`" and " " in value
            return (inside, end) if not command and is_credential(name, value, syntax) else None
        start = start if quote == "**" else inside
    end = _bare_end(text, start, start + _JUDGED, line, bare)
    if not is_credential(name, text[start:end], bare):
        return None
    reach = _JUDGED
    while end > start + reach // 2:
        reach *= 2
        end = _bare_end(text, start, start + reach, line, bare)
    return start, end


def _closing(text: str, start: int, quote: str) -> int | None:
    """Return where a quoted value ends on its line. Each level of JSON doubles an escape."""
    mark = quote.lstrip("\\")
    depth, closer = len(quote) - len(mark), _CLOSERS.get(mark, mark)
    # No credential is longer, and so a line of unclosed marks is not read again for each.
    limit, at = start + 16 * _JUDGED, start
    if (line_end := text.find("\n", start, limit)) >= 0:
        limit = line_end
    for _ in range(_JUDGED // 8):
        if (found := text.find(closer, at, limit)) < 0:
            break
        escapes = found - at - len(text[at:found].rstrip("\\"))
        at = found + len(closer)
        if quote == "'" and text.startswith("'", at) and found > start:
            at += 1
        elif escapes % (2 * depth + 2) == depth:
            return found - depth
    return None


def _bare_end(text: str, start: int, limit: int, line: str, syntax: Syntax) -> int:
    """Return where a value without quotation marks ends.

    A closing mark is part of the value unless the line opened it, or it ends a sentence.
    """
    run = _UNQUOTED.match(text, start, limit)
    end = run.end() if run else start
    # Where the line's start is out of sight, any quotation mark may be open.
    opened = {mark for mark in "\"'`" if line.count(mark) % 2 or len(line) == _LOOK_BACK}
    opened |= {"\\"} if '"' in line or '"' in opened else set()
    closing = {mark for mark, first in _BRACKETS.items() if line.count(first) > line.count(mark)}
    for stop in _MAY_CLOSE.finditer(text, start, end):
        if stop[0][0] in opened or stop[0] in closing:
            end = stop.start()
            break
    closing |= {mark for mark in "*_" if line.count(mark * 2) % 2} | {*".,;:"}
    if syntax == Syntax.ASSIGNED and not line.strip().removeprefix("export ").count(" "):
        closing -= {*".:"}
    return start + len(text[start:end].rstrip("".join(closing)))


def _element(name: re.Match[str]) -> Span | None:
    text, start = name.string, name.end()
    content = _ELEMENT_TEXT.match(text, start, start + 16 * _JUDGED)
    closing = content and _ENDS_ELEMENT.match(text, content.end())
    # In a usage line, `<password>` is a blank that nothing closes.
    if (
        not content
        or not closing
        or not (name["pair"] or name["attribute"] or _NAME.search(closing["tag"]))
    ):
        return None
    value = content[0].rstrip()
    is_one = is_credential(name, value[:_JUDGED], Syntax.QUOTED)
    return (start, start + len(value)) if is_one else None


def _up_to_semicolon(name: re.Match[str]) -> Span | None:
    """Return a value of a connection string, which may hold spaces, or semicolons within braces."""
    found = _TO_SEMICOLON.match(name.string, name.end(), name.end() + _JUDGED)
    return found.span() if found and is_credential(name, found[0], Syntax.ASSIGNED) else None


def _line_before(text: str, at: int) -> str:
    return text[max(at - _LOOK_BACK, 0) : at].rpartition("\n")[2]


def _word_end(text: str, at: int) -> int:
    run = _UNQUOTED.match(text, at, at + _JUDGED)
    return run.end() if run else at
