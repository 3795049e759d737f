"""Rewrites set phrases and shorthand as the plain sentences that they stand for."""

from collections.abc import Iterable
from typing import NamedTuple

import regex

from recollect.extraction.english.amounts import NUMBER_WORDS
from recollect.extraction.english.lexicon import (
    EXCLUSIVE,
)
from recollect.extraction.english.numerals import in_digits
from recollect.extraction.english.wordlists import read_data
from recollect.extraction.english.words import Word, Words, lows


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
_NEGATIVE = regex.compile(
    r"un(?!der|i[ft]|veil|employ|chang|limit|install|load|pack)[a-z]{3,}(?:ed|able)"
)
_ARROWS = ("->", "→")


def plain_words(words: Words) -> list[Word]:
    """Return the words with each idiom rewritten. New words take the span of what they replace."""
    plain = _spell_out_arrow([part for word in words for part in _unhyphenate(word)])
    plain = _spell_out_negation(in_digits(plain))
    text = _joined(plain)
    for idiom in IDIOMS:
        if match := idiom.pattern.search(text):
            plain = _rewrite(plain, match, idiom.plain.split())
            text = _joined(plain)
    return plain


def _joined(words: Words) -> str:
    """Some marks are normalised to a space and an accent, which must not count as two words."""
    return " ".join("".join(low.split()) or "_" for low in lows(words))


def _unhyphenate(word: Word) -> list[Word]:
    """Part "three-week" into a number and its unit."""
    number, _, unit = word.text.partition("-")
    if number.lower() not in NUMBER_WORDS or unit not in ("minute", "hour", "day", "week", "month"):
        return [word]
    cut = word.start + len(number)
    return [_word(number, word.start, cut), _word(unit, cut + 1, word.end)]


def _spell_out_negation(words: Words) -> list[Word]:
    """Read "is unsigned" as "is not signed"."""
    plain: list[Word] = []
    for word in words:
        stated = lows(plain[-1:]) in (["is"], ["are"], ["am"], ["now"])
        if stated and _NEGATIVE.fullmatch(word.text) and word.low not in EXCLUSIVE:
            cut = word.start + 2
            plain += [_word("not", word.start, cut), _word(word.text[2:], cut, word.end)]
        else:
            plain.append(word)
    return plain


def _rewrite(words: list[Word], match: regex.Match[str], wording: list[str]) -> list[Word]:
    def place(group: int | str) -> slice:
        first = match.string.count(" ", 0, match.start(group))
        return slice(first, first + len(match[group].split()))

    whole = place(0)
    start, end = words[whole][0].start, words[whole][-1].end
    new: list[Word] = []
    for text in wording:
        new += words[place(text[1:-1])] if text.startswith("<") else [_word(text, start, end)]
    new = [Word(word.text, word.low, start, end) for word in new]
    return [*words[: whole.start], *new, *words[whole.stop :]]


def _word(text: str, start: int, end: int) -> Word:
    return Word(text, text.lower(), start, end)


def _spell_out_arrow(words: Words) -> list[Word]:
    """Read "pool size: 20 -> 50" as "pool size has changed from 20 to 50"."""
    arrows = [index for index, word in enumerate(words) if word.text in _ARROWS]
    if len(arrows) != 1 or arrows[0] < 2:
        return list(words)
    arrow = arrows[0]
    before = words[:arrow]
    colon = next((i for i in reversed(range(1, arrow - 1)) if words[i].low == ":"), None)
    figure = next((i for i in (arrow - 1, arrow - 2) if i and words[i].has_digit), None)
    cut = colon or figure
    after = [_word("to", words[arrow].start, words[arrow].end), *words[arrow + 1 :]]
    if cut is None or "from" in (word.low for word in before):
        return [*before, *after]
    name, old = before[:cut], before[cut + bool(colon) :]
    verb = ["from"] if name[0].low.endswith("ed") else ["has", "changed", "from"]
    return [*name, *(_word(text, old[0].start, old[0].end) for text in verb), *old, *after]
