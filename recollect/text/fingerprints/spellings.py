"""Normaliser 2: the words and sentences of a text, whatever their accents, escapes and joins.

A fence cannot be computed again, so how a word is split and folded must never change. The rules
for where a match may begin and end are in no fingerprint, and may be improved.
"""

from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise

import regex

from recollect.text.normalising import normalised
from recollect.text.sentences import Span, sentences, trimmed

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}]]"
_PART = rf"{_LETTER}(?:{_LETTER}|[\p{{M}}\p{{Cf}}])*+"
_OPENING = r"(?V1)(?:\[erased\]|\x1b\[[0-9;]{0,30}[A-Za-z])(*SKIP)(*FAIL)" + (
    rf"|[{_UNSPACED}]\p{{M}}*+|{_PART}"
)
_SUFFIX = rf"(?:\+\+|#(?!{_LETTER}))?"
_WORD = regex.compile(_OPENING + _SUFFIX)
_COMPOUND = regex.compile(rf"{_OPENING}(?:[\-._@+]{_PART})*+{_SUFFIX}")
_SPACED = regex.compile(rf"(?V1){_LETTER}")
_HUMP = regex.compile(r"(?<=\p{Ll}\p{M}{0,4})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})")
_DROPPED = regex.compile(r"\p{Cf}|(?<=[\p{Latin}\p{Greek}]\p{Mn}{0,4})\p{Mn}")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_JOINERS = {mark: mark for mark in "-._@+"} | {"‐": "-", "‑": "-", "＠": "@", "＿": "_"}
_APART = " "
_LONGEST_NAME = 20

# People who type in lower case end their sentences too. A short word may be an abbreviation.
_CASUAL_END = regex.compile(r"(?:(?<=\p{L}{4}|\d|\])\.|[!?])[\"'”’)*_]{0,3}(?=\s)")
_EXTENSION = regex.compile(
    r"txt|md|rst|rtf|pdf|docx?|xlsx?|pptx?|od[tsp]|[ct]sv|jsonl?|xml|ya?ml|toml|html?|eml|msg|mbox"
    r"|vcf|ics|log|bak|zip|tar|t?gz|7z|png|jpe?g|gif|svg|webp|heic|tiff?|mp[34]|m4a|wav|ogg|mov"
    r"|vtt|srt|sql|ipynb|epub|pem"
)
# "Silva-led" is about Silva, but "Ki-moon" and "Silva-Costa" are other names.
_ADJECTIVE = regex.compile(r"\p{Ll}{3,30}ed|led|run|made|built|held|written|driven|style|like|era")


def fold(word: str) -> str:
    """Remove differences of case, width and Latin or Greek accents."""
    if word.isascii():
        return word.lower()
    plain = _DROPPED.sub("", normalised("NFKD", word.casefold())).casefold()
    return normalised("NFC", plain.translate(_PLAIN_LETTERS))


def vocabulary(text: str, *, humps: bool) -> set[str]:
    """Return the distinct folded words of a text. It is far quicker than `Words`."""
    found = set(_WORD.findall(text))
    if humps:
        found = {part for word in found for part in _split_humps(word)}
    return set(map(fold, found))


def whole_sentences(text: str) -> Iterator[Span]:
    """Yield the spans that a sentence's fence may match."""
    for start, end in sentences(text):
        cuts = [match.end() for match in _CASUAL_END.finditer(text, start, end)]
        spans = (trimmed(text, left, right) for left, right in pairwise([start, *cuts, end]))
        yield from (span for span in spans if span[0] < span[1])


def compounds(text: str, span: Span) -> Iterator[tuple[str, Span]]:
    """Yield the folded words of a span, with an address or identifier as one."""
    return ((fold(match[0]), match.span()) for match in _COMPOUND.finditer(text, *span))


class Words:
    """The words of a text, with what joins each to the one before it.

    With `humps`, "AnaSilva" is two words.
    """

    def __init__(self, text: str, *, humps: bool) -> None:
        self._text = text
        self.spans = [match.span() for match in _WORD.finditer(text)]
        if humps:
            self.spans = [part for span in self.spans for part in self._parts(span)]
        self.folded = [fold(text[start:end]) for start, end in self.spans]

    def joiner(self, at: int) -> str:
        """Return what joins a word to the one before: a mark, "" at a hump, or else a space."""
        if not 0 < at < len(self.spans):
            return _APART
        left, right = self.spans[at - 1 : at + 1]
        gap = self._text[left[1] : right[0]]
        if gap and gap not in _JOINERS:
            return _APART
        spaced = _SPACED.match(self._text, left[0]) and _SPACED.match(self._text, right[0])
        return _JOINERS.get(gap, "") if spaced else _APART

    def inner_joiners(self, first: int, end: int) -> list[str]:
        return [*map(self.joiner, range(first + 1, end))]

    def exact(self, first: int, end: int) -> str:
        """Return some words with their joiners."""
        joined = zip(["", *self.inner_joiners(first, end)], self.folded[first:end], strict=True)
        return "".join(joiner + word for joiner, word in joined)

    def joined(self, first: int, end: int) -> str:
        """Return some words, alike however they are joined."""
        return " ".join(self.folded[first:end])

    def stand_alone(self, first: int, end: int, *, name: bool) -> bool:
        """Whether some words are not just a piece of a longer name, address or identifier.

        A `name` is a value of several words that may be joined in any way but as an address.
        """
        if name and "@" in self.inner_joiners(first, end):
            return False
        return self._begins(first, end, name) and self._ends(first, end, name)

    def _begins(self, first: int, end: int, name: bool) -> bool:
        if self.joiner(first) == _APART:
            return True
        return self._parts_a_file_name(first, first, end, name) or (
            name and self._starts_a_sentence(first) and self.joiner(first + 1) == _APART
        )

    def _ends(self, first: int, end: int, name: bool) -> bool:
        joiner = self.joiner(end)
        if joiner == _APART or self._parts_a_file_name(end, first, end, name):
            return True
        last_of_compound = self.joiner(end + 1) == _APART
        if joiner == "-" and last_of_compound and self._typed(end - 1)[0].isupper():
            return _ADJECTIVE.fullmatch(self._typed(end)) is not None
        glued = end - first > 1 and last_of_compound and self._starts_a_sentence(end)
        return glued or (self._is_extension(end) and self._is_extension(self._compound(end)[-1]))

    def _parts_a_file_name(self, at: int, first: int, end: int, name: bool) -> bool:
        compound, digits = self._compound(at), self.folded[at - 1][-1] + self.folded[at][0]
        if not self._is_extension(compound[-1]) or self._is_extension(first) or digits.isdigit():
            return False
        if "@" in map(self.joiner, compound):
            return False
        if end - first == 1:
            return self.folded[first].isalpha()
        return name or (self.joiner(at) == "_" and "_" not in self.inner_joiners(first, end))

    def _starts_a_sentence(self, at: int) -> bool:
        """Whether a word follows a full stop that lacks its space."""
        before = self._typed(at - 1)
        plain_end = len(before) > 1 and not before[-1].isupper()
        return self.joiner(at) == "." and plain_end and self._typed(at).istitle()

    def _is_extension(self, at: int) -> bool:
        return self.joiner(at) == "." and _EXTENSION.fullmatch(self.folded[at]) is not None

    def _compound(self, at: int) -> range:
        """Return the run of joined words around one, as far as a file's name could reach."""
        first, last = at, at
        while self.joiner(first) != _APART and at - first < _LONGEST_NAME:
            first -= 1
        while self.joiner(last + 1) != _APART and last - at < _LONGEST_NAME:
            last += 1
        return range(first, last + 1)

    def _typed(self, at: int) -> str:
        return self._text[slice(*self.spans[at])]

    def _parts(self, span: Span) -> Iterable[Span]:
        parts = _split_humps(self._text[span[0] : span[1]])
        return (
            (span,) if len(parts) == 1 else pairwise(accumulate(map(len, parts), initial=span[0]))
        )


def _split_humps(word: str) -> list[str]:
    return [word] if word[1:].islower() or word.isupper() else _HUMP.split(word)
