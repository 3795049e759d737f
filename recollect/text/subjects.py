"""What a document is about when it has no title, and what else its subject is called."""

from typing import NamedTuple

import regex

from recollect.text.names import bare_title, title_keys
from recollect.text.words import terms

_LONGEST_TITLE_WORDS = 16
_OPENING = 400
_MARKUP = regex.compile(r"^\s*(?:#{1,6}[ \t]+|(?i:title):[ \t]*)?")
_SENTENCE_END = regex.compile(r"(?<!\b\p{Lu}\p{Ll}?)\.\s+(?=\S)")
_LABEL_END = regex.compile(rf"{_SENTENCE_END.pattern}|:\s+|\s[-–—|]\s")
# A page that was flattened to one line: "Blue Harbour (project) Blue Harbour ships in spring."
_ECHOED = regex.compile(
    r"(?P<title>(?P<bare>[^\p{Ll}\s]\S* .{1,100}?)(?: \([^()]+\))?|(?P<bare>\S+) \([^()]+\))"
    r" (?=(?:The )?(?P=bare)\b)"
)
_WORD = r"\p{Lu}[\p{L}\p{M}\d'’.&\-]*+"
_PARTICLE = r"(?:of|the|and|de|del|della|der|den|di|da|do|dos|du|la|le|van|von|al|el|bin|y)"
_NICKNAME = r"[\"“] ?(?P<nickname>\p{Lu}[\p{L}\-]+) ?[\"”]"
_NAME = rf"{_WORD}(?: (?:{_PARTICLE} ){{0,2}}(?:{_NICKNAME} )?(?:{_WORD}|\d+\b)){{0,7}}"
_DEFINED = regex.compile(
    rf"(?P<name>{_NAME})(?= ?\(|,[^.]{{0,80}} (?:is|was) | (?:is|was|are|were) (?:an?|the) )"
)
_ALSO_CALLED = regex.compile(
    r"\b(?:known(?: \w{1,30}ly)? as|(?:also|often|commonly) called|referred to as"
    r"|(?:stage|pen) name|abbreviated(?: as| to)?|formerly|a\.?k\.?a\.?),? (?:the )?[\"“]?"
    rf"(?P<name>{_NAME})|\( ?(?P<name>\p{{Lu}}{{2,8}}) ?[);,]"
)


class Subject(NamedTuple):
    title: str
    """As given, or else as the text's opening implies. It may be empty."""
    aliases: list[str]
    """Keys of its other names."""


def subject(title: str, text: str) -> Subject:
    """From a definition such as "Ada King (born 1815), known as Ada Lovelace, was a ..."."""
    headline, body = _headline(_MARKUP.sub("", text[:_OPENING]))
    if not (title or headline) and (echoed := _ECHOED.match(body)):
        headline, body = echoed["title"], body[echoed.end() :]
    defined = _DEFINED.match(body)
    if defined and not terms(defined["name"]):
        defined = None
    title = title or headline or (defined["name"] if defined else "")
    names = _short_forms(defined["name"], defined["nickname"]) if defined else []
    if title:
        first_sentence = _SENTENCE_END.split(body, maxsplit=1)[0]
        names += [match["name"] for match in _ALSO_CALLED.finditer(first_sentence)]
        names += _short_forms(bare_title(title).partition(", ")[0], None)
    own = title_keys(title)
    keys = dict.fromkeys(key for name in names for key in title_keys(name))
    return Subject(title, [key for key in keys if key not in own])


def _headline(opening: str) -> tuple[str, str]:
    """A short first line, or a label that the text goes on to repeat; and what follows it."""
    line, _, rest = opening.partition("\n")
    rest = rest.lstrip()
    wrapped = rest[:1].islower() and not _is_repeated(line, rest)
    if rest and _is_title(line) and not wrapped:
        return line.strip(), rest
    for end in _LABEL_END.finditer(line):
        label, rest = line[: end.start()], opening[end.end() :]
        if _is_title(label) and _is_repeated(label, rest):
            return label.strip(), rest
    return "", opening


def _is_title(line: str) -> bool:
    words = line.split()
    if not 0 < len(words) <= _LONGEST_TITLE_WORDS:
        return False
    plain = sum(word.islower() and len(word) > 1 for word in words)
    return not (words[-1].endswith((".", ",", ";", ":")) and (plain > 1 or words[-1].islower()))


def _is_repeated(label: str, rest: str) -> bool:
    named = set(terms(bare_title(label)))
    return 3 * len(named.intersection(terms(rest))) >= 2 * len(named) > 0


def _short_forms(name: str, nickname: str | None) -> list[str]:
    """People are often named without their middle names."""
    words = [word for word in name.split() if word[0].isalnum() and word[-1] not in '"”']
    forms = [" ".join(words)] if nickname else [name]
    if 3 <= len(words) <= 4 and words[0] != "The" and all(word[0].isupper() for word in words):
        forms.append(f"{words[0]} {words[-1]}")
    if nickname:
        forms.append(f"{nickname} {words[-1]}")
    return forms
