"""The parts of a query that are meant to the letter."""

from dataclasses import dataclass

import regex

from recollect.text.words import compounds, is_identifier, word_terms, words

_MOST_LITERALS = 8
_LONGEST_LITERAL = 500
_SHORT_QUERY_WORDS = 8
_QUOTED = regex.compile(r"\"([^\"]+)\"|“([^“”]+)”|`([^`]+)`|「([^「」]+)」|«([^«»]+)»")
_SYMBOL = regex.compile(r"[^\w\s,.?!'’。？！，]")
_ALIKE = {char: group for group in ("'’‘", '"“”') for char in group}


@dataclass(frozen=True)
class Literal:
    text: str
    terms: tuple[str, ...]
    """Terms that any passage holding the literal must have."""
    pattern: str
    """A regular expression that Python and Postgres read alike."""


def literals(query: str) -> list[Literal]:
    """Quoted phrases, identifiers and paths, and a short query whole if words cannot carry it."""
    found = [match[match.lastindex or 0] for match in _QUOTED.finditer(query)]
    all_words = list(words(query))
    short = len(all_words) <= _SHORT_QUERY_WORDS
    for start, end in compounds(query):
        if short or is_identifier(query[start:end]):
            found.append(query[start:end])
    only_stop_words = all(word.stop for word in all_words)
    if not _QUOTED.fullmatch(query.strip()) and (
        only_stop_words or (short and _SYMBOL.search(query))
    ):
        found.append(query)
    texts = dict.fromkeys(" ".join(text.split()) for text in found)
    usable = [text for text in texts if 0 < len(text) <= _LONGEST_LITERAL]
    return [_literal(text) for text in usable[:_MOST_LITERALS]]


def _literal(text: str) -> Literal:
    # A capitalised stop word is a term here but need not be one in the passage.
    needed = {term for word in words(text.lower()) for term in word_terms(word)}
    body = "".join(map(_character, text))
    before = "(?<![0-9A-Za-z_])" if text[0].isascii() and text[0].isalnum() else ""
    after = "(?![0-9A-Za-z_])" if text[-1].isascii() and text[-1].isalnum() else ""
    return Literal(text, tuple(sorted(needed)), before + body + after)


def _character(char: str) -> str:
    """Spell out both cases, since Postgres would fold case by the database's locale."""
    if char == " ":
        return r"[\s\u00a0\u202f\u3000]+"
    forms = set(_ALIKE.get(char, char)) | {c for c in (char.lower(), char.upper()) if len(c) == 1}
    return "[" + "".join(c if c.isalnum() else f"\\U{ord(c):08x}" for c in sorted(forms)) + "]"
