"""Rewrites set phrases and shorthand as the plain sentences that they stand for."""

from collections.abc import Iterable
from typing import NamedTuple

import regex

from recollect.extraction.english.amounts import NUMBER_WORDS
from recollect.extraction.english.lexicon import read_data
from recollect.extraction.english.numerals import in_digits
from recollect.extraction.english.words import Token, Tokens, lows


class Idiom(NamedTuple):
    """One entry of `data/idioms.toml`, which describes these fields."""

    id: str
    pattern: regex.Pattern[str]
    plain: str
    example: str
    becomes: str


def _compile(pieces: Iterable[str]) -> regex.Pattern[str]:
    """Compile an idiom's pattern, with its fragments filled in, so that it matches whole words."""
    pattern = "".join(pieces).replace("{number}", f"(?:{'|'.join(NUMBER_WORDS)})")
    for name, fragment in read_data("idioms")["fragments"].items():
        pattern = pattern.replace("{" + name + "}", "".join(fragment))
    return regex.compile(rf"(?<!\S)(?:{pattern})(?!\S)")


IDIOMS = [
    Idiom(name, _compile(entry["pattern"]), entry["plain"], entry["example"], entry["becomes"])
    for name, entry in read_data("idioms")["idioms"].items()
]


def plain_words(words: Tokens) -> list[Token]:
    """Return the words with each idiom rewritten. New words take the span of what they replace."""
    plain = in_digits(words)
    text = _joined(plain)
    for idiom in IDIOMS:
        if match := idiom.pattern.search(text):
            plain = _rewrite(plain, match, idiom.plain.split())
            text = _joined(plain)
    return plain


def _joined(words: Tokens) -> str:
    """Return the words with one space between them, and none inside a normalised accent."""
    return " ".join("".join(low.split()) or "_" for low in lows(words))


def _rewrite(words: list[Token], match: regex.Match[str], wording: list[str]) -> list[Token]:
    def place(group: int | str) -> slice:
        first = match.string.count(" ", 0, match.start(group))
        return slice(first, first + len(match[group].split()))

    whole = place(0)
    start, end = words[whole][0].start, words[whole][-1].end
    new: list[Token] = []
    for text in wording:
        new += words[place(text[1:-1])] if text[0] == "<" else [Token(text, text.lower(), 0, 0)]
    new = [Token(word.text, word.low, start, end) for word in new]
    return [*words[: whole.start], *new, *words[whole.stop :]]
