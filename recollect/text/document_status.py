"""What a document's own status says: that it is out of date, or that it supersedes others.

Hiding a true document is worse than missing a status, so anything hedged counts for nothing.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from recollect.text.decision_records import LONGEST_READ, Outline, field_name, outline
from recollect.text.document_names import Reference, place_of

_MOST_REFERENCES = 20
_LONGEST_VALUE = 1000

_ANY_CUE = re.compile(r"super[sc]ede|deprecated|obsolete|replace(?:s|d[ _-]?by)\b", re.I)
_CUE_OPENING_A_LINE = re.compile(
    r"^[^\n\r\w]{0,12}+[\d_. *]{0,8}+(?:status|super[sc]ede|replace|obsolete|deprecated)",
    re.I | re.M,
)
_ENDED = re.compile(r"super[sc]eded|replaced(?=[ _-]by)|obsoleted?|deprecated", re.I)
_BY = re.compile(r"[\s*_:(,-]*+(?:by|with|in favou?r of|see)\b", re.I)
_SUPERSEDES = re.compile(r"(?:super[sc]edes|replaces|obsoletes)\b", re.I)
_SUCCESSOR_FIELDS = ("superseded_by", "superceded_by", "replaced_by", "obsoleted_by")
_PREDECESSOR_FIELDS = ("supersedes", "supercedes", "replaces", "obsoletes")
_IN_FORCE = re.compile(
    r"(?:accepted|approved|adopted|agreed|active|final|decided|current|implemented|implementable"
    r"|published|stable|live|done|reinstated|restored)\b",
    re.I,
)
_NOT_YET = re.compile(r"(?:proposed|draft|pending|provisional|rejected|withdrawn)\b", re.I)
# These limit a change wherever in the status they stand, and the next only in its own sentence.
_IN_PART = re.compile(
    r"\b(?:parts?|partly|partial|partially|mostly|largely|except|still|remains?)\b", re.I
)
_HEDGE = re.compile(
    r"\b(?:sections?|only|some|for|if|when|once|until|unless|where|regarding|respect|not|but|or"
    r"|will|would|may|might|should|soon|pending|planned|tbd)\b|[?|{<…]|\.\.\.|\b(?:x{3,}|n{3,})\b",
    re.I,
)
_DECORATION = re.compile(r"(?:[\W_]|\[[xX]\]|(?<=\[)[xX]\]|\d{4}-\d\d-\d\d)*+")
_UNTICKED = re.compile(r"[\s*+-]*+\[ ?\]")
_STRUCK = re.compile(r"~~[^~]*+~~")
_DATE = re.compile(r"\b(?:19|20)\d\d\b")
_REFERENCE = re.compile(
    r"""(?:[\s*_`"':,&(]|\band\b)*+(?:
        \[\[(?P<wiki>[^\[\]|]++)[^\[\]]*+\]\]
      | (?:(?:adr|rfc)[\s-]*+(?=\[))?\[[^\[\]]*+\]\(<?(?P<link>[^()\s>]++)[^()]*+\)
      | (?P<file>https?://[^\s,)"']++|[\w./-]{1,300}\.(?:md|mdx|markdown|rst|txt|adoc|html?)\b)
      | \[?(?:(?P<series>adr|madr|rfc|pep|kep|eip)[-_\s\#]*+)?(?P<number>\d{1,6}+)\b(?![.-]\d)
        (?:-[\w-]++)?(?:[^\[\]]*+\](?:\[[^\[\]]*+\])?)?
    )""",
    re.I | re.X,
)
# What may follow the documents that a record supersedes: an end, a date or a title.
_AFTER_REFERENCES = re.compile(r"""[\s*_`"')]*+(?:\Z|[.;:(–—-]|(?:on|in|as of)\s[^\d]{0,12}\d)""")
_PLACEHOLDER = re.compile(r"\W*+(?:n\W?a|none|null|nil|no|false|tbd|todo|nothing)?\W*+", re.I)
# Fields and folders of a reference page, whose `deprecated` is about its subject.
_SUBJECT_FIELDS = {
    *("page_type", "browser_compat", "api", "api_name", "api_version", "since", "added", "module"),
    *("package", "signature", "endpoint", "method", "deprecated_in", "deprecated_since"),
    *("removed_in", "sunset"),
}
_REFERENCE_PAGE = re.compile(r"(?:^|/)(?:api|apis|reference|references|ref|rules)(?:/|$)", re.I)
_CODE_TITLE = re.compile(r"\(\)|`|^(?:GET|POST|PUT|PATCH|DELETE) /|^[\w$]++(?:\.|::|_)[\w.:]++$")


@dataclass(frozen=True)
class OwnStatus:
    """What a document declares. By default that is nothing."""

    ended: bool = False
    """Whether it says that all of it is out of date."""
    successors: Sequence[Reference] = ()
    """What it says supersedes it. If it has not `ended`, one of these must exist to count."""
    predecessors: Sequence[Reference] = ()
    """What it says that it supersedes."""
    in_part: bool = False
    """Whether it says that only a part of it is superseded."""
    in_force: bool = True
    """False for a proposal that has not been accepted."""


def own_status(text: str, title: str, path: str, front_matter: Mapping[str, Any]) -> OwnStatus:
    """Read a document's status from its front matter and, in a decision record, from its text."""
    matter, body = _split_front_matter(text[:LONGEST_READ])
    matter |= {field_name(name): value for name, value in front_matter.items()}
    layout = outline(body)
    if not layout.is_record(path) and _is_reference_page(matter, title, path, layout):
        return OwnStatus()
    if not layout.is_record(path) or layout.is_log:
        layout = Outline()
    stated = matter.get("status")
    lines = [stated[:_LONGEST_VALUE]] if isinstance(stated, str) else []
    status = [*filter(None, map(_statement, [*lines, *_unwrapped(layout.own_status())]))]
    predecessors = [*_predecessors(matter, [*status, *map(_statement, layout.link_lines())])]
    if _is_partial(status):
        return OwnStatus(predecessors=predecessors[:_MOST_REFERENCES], in_part=True)

    named = [one for name in _SUCCESSOR_FIELDS for one in _values(matter.get(name))]
    named += layout.fields(*_SUCCESSOR_FIELDS)
    named = [one for one in named if _is_plain(one) and not _PLACEHOLDER.fullmatch(one)]
    endings = _endings(status)
    successors = [one for value in named for one in _field_references(value)]
    successors += [one for ending in endings for one in _named_after(ending)]
    flagged = matter.get("deprecated") is True or matter.get("obsolete") is True
    # People leave a template's examples in `superseded-by`, beside its status or its `replaces`.
    ended = bool(endings or flagged or (named and not (status or predecessors)))
    in_force = ended or (matter.get("draft") is not True and _is_in_force(status))
    return OwnStatus(
        ended,
        successors[:_MOST_REFERENCES],
        predecessors[:_MOST_REFERENCES] if in_force else [],
        in_force=in_force,
    )


def may_declare(text: str, front_matter: Mapping[str, Any]) -> bool:
    """Whether `own_status` could find a change. This costs far less than asking it."""
    fields = " ".join([*front_matter, str(front_matter.get("status", ""))])
    in_text = (cue.search(text, 0, LONGEST_READ) for cue in (_CUE_OPENING_A_LINE, _ANY_CUE))
    return bool(_ANY_CUE.search(fields)) or all(in_text)


def _split_front_matter(text: str) -> tuple[dict[str, Any], str]:
    """Return the one-line fields of a block that no file reader has taken out, and the rest."""
    if not text.startswith("---\n") or (end := text.find("\n---", 3)) < 0:
        return {}, text
    fields: dict[str, Any] = {}
    for line in text[4:end].splitlines():
        name, colon, value = line[:_LONGEST_VALUE].partition(":")
        if colon and name[:1].isalpha():
            plain = value.partition(" #")[0].strip(" \"'")
            listed = plain.startswith("[") and plain.endswith("]") and not plain.startswith("[[")
            values = [one.strip(" \"'") for one in plain[1:-1].split(",")] if listed else plain
            fields[field_name(name)] = True if plain.lower() == "true" else values
    return fields, text[end + 4 :]


def _unwrapped(lines: Sequence[str]) -> list[str]:
    """Join each line that breaks off before a document's name to the next."""
    joined: list[str] = []
    for line in lines:
        if (
            joined
            and len(joined[-1]) < _LONGEST_VALUE
            and joined[-1].endswith((" by", " and", ":"))
        ):
            joined[-1] += f" {line.lstrip('*+- ')}"
        else:
            joined.append(line)
    return joined


def _statement(line: str) -> str:
    """Return a line of a status from its first word on, or nothing if it does not apply."""
    line = "" if _UNTICKED.match(line) else _STRUCK.sub("", line)
    return line[_DECORATION.match(line).end() :].rstrip()  # type: ignore[union-attr]


def _endings(status: Sequence[str]) -> list[str]:
    """Return what follows the word in each line that plainly says that the document has ended."""
    endings, others = [], False
    for at, line in enumerate(status):
        word = _ENDED.match(line)
        if word or line.lower() == "replaced":
            rest = line[word.end() :] if word else ""
            # A line may break before a limit on the change.
            following = status[at + 1] if at + 1 < len(status) else ""
            rest += f" {following}" if following[:1].islower() else ""
            sentence = re.split(r"[.;!](?:\s|$)", _without_titles(rest), maxsplit=1)[0]
            listed = _ENDED.search(sentence) and not _named_after(rest)
            if _HEDGE.search(sentence) or listed or _names_a_status(sentence):
                return []
            endings.append(rest)
        elif _IN_FORCE.match(line) or _NOT_YET.match(line):
            if endings:
                return []
            others = True
    # Beside other statuses, a bare word is one of a template's choices, and not a history.
    dated = any(_DATE.search(line) for line in status if _ENDED.match(line))
    linked = any(map(_named_after, endings))
    return endings if dated or linked or not (others or len({*endings}) > 1) else []


def _named_after(ending: str) -> list[Reference]:
    """Return the successors in what follows a word such as "superseded"."""
    by = _BY.match(ending)
    return _references(ending[by.end() :])[0] if by else []


def _is_partial(status: Sequence[str]) -> bool:
    """Whether a status says that the document is superseded, but not wholly."""
    words = " ".join(map(_without_titles, status))
    return bool(_ENDED.search(words) and _IN_PART.search(words))


def _is_in_force(status: Sequence[str]) -> bool:
    """Whether a document has been accepted, or gives no status. A history's last line counts."""
    lines = [line for line in status if not _SUPERSEDES.match(line)]
    verdicts = [line for line in lines if _IN_FORCE.match(line) or _NOT_YET.match(line)]
    return bool(_IN_FORCE.match(verdicts[-1])) if verdicts else not lines


def _names_a_status(sentence: str) -> bool:
    words = [word.strip() for word in re.split("[,/]", sentence)[1:]]
    return any(_IN_FORCE.match(word) or _NOT_YET.match(word) for word in words)


def _predecessors(matter: Mapping[str, Any], lines: Sequence[str]) -> Iterator[Reference]:
    for name in _PREDECESSOR_FIELDS:
        for value in filter(_is_plain, _values(matter.get(name))):
            yield from _field_references(value)
    for line in lines:
        # As in "Accepted. Supersedes ADR 3".
        status = _IN_FORCE.match(line)
        line = _statement(line[status.end() :]) if status else line
        if (word := _SUPERSEDES.match(line)) and _is_plain(line):
            found, rest = _references(line[word.end() :].lstrip("|*_ ").rstrip("| "))
            # A link to a heading names a part of a document.
            if _AFTER_REFERENCES.match(rest):
                yield from (one for one in found if "#" not in one.path)


def _is_plain(value: str) -> bool:
    words = _without_titles(value).replace("|", " ")
    return not (_IN_PART.search(words) or _HEDGE.search(words))


def _without_titles(text: str) -> str:
    """Return a text without its links and file names, whose words are another document's."""
    text = re.sub(r"\[[^\[\]]*+\](?:\([^()]*+\))?", _link_stand_in, text)
    return " ".join("link" if re.search(r"\w[/_-]\w.*[/._-]\w", w) else w for w in text.split())


def _link_stand_in(link: re.Match[str]) -> str:
    """A link that a template left unfilled stays a hedge."""
    return (
        "?" if re.search(r"\b(?:x{3,}|n{3,}|y{3,})\b|example\.md|[{<]", link[0], re.I) else "link"
    )


def _references(text: str) -> tuple[list[Reference], str]:
    """Return the references that a text starts with, and the rest of it."""
    found: list[Reference] = []
    position = 0
    while len(found) < _MOST_REFERENCES and (match := _REFERENCE.match(text, position)):
        position = match.end()
        if path := match["wiki"] or match["link"] or match["file"]:
            found.append(Reference(path))
        else:
            found.append(Reference("", (match["series"] or "").lower(), int(match["number"])))
    return found, text[position:]


def _field_references(value: str) -> list[Reference]:
    """Return the documents that a field names. Here any word may be a file's name."""
    found, rest = _references(value)
    found = [one for one in found if "#" not in one.path] if _AFTER_REFERENCES.match(rest) else []
    if len(found) > 1 or any(one.path for one in found) or not re.fullmatch(r"[\w./ -]++", value):
        return found
    return [replace(found[0], path=value) if found else Reference(value)]


def _values(value: object) -> list[str]:
    """Return a field's strings. YAML reads a link in double brackets as a list in a list."""
    if isinstance(value, list):
        return [text for one in value[:_MOST_REFERENCES] for text in _values(one)]
    plain = isinstance(value, str | int) and not isinstance(value, bool)
    return [str(value)[:_LONGEST_VALUE].strip()] if plain else []


def _is_reference_page(matter: Mapping[str, Any], title: str, path: str, layout: Outline) -> bool:
    """Whether a page describes a piece of software, and so stays true when that is deprecated."""
    kinds = [
        one for name in ("type", "kind", "layout", "category") for one in _values(matter.get(name))
    ]
    folders = "/".join(path.split("/")[-4:-1])
    sections = {name for name, _ in layout.sections}
    return bool(
        _SUBJECT_FIELDS & matter.keys()
        or any(map(_REFERENCE_PAGE.search, [folders, *kinds]))
        or _CODE_TITLE.search(layout.title or (title if title != place_of(path)[1] else ""))
        or sections & {"syntax", "parameters", "arguments", "returns", "return value"}
    )
