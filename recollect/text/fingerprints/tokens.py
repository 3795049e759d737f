"""Finding a run of whole tokens in a text by its keyed fingerprint, without knowing the tokens.

This is normaliser 1. A fence cannot be computed again, so what it does must never change: it
shares no code with the tokeniser of the indexes, which may.
"""

import hmac
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import regex

from recollect.text.normalising import normalised
from recollect.text.sentences import Span

MARKER = "[erased]"

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}]]"
_PART = rf"{_LETTER}(?:{_LETTER}|[\p{{M}}\p{{Cf}}])*+"
# An address or identifier is one token, so that al@x.example is not found in val@x.example.
_TOKEN = regex.compile(
    r"(?V1)(?:\[erased\]|\x1b\[[0-9;]{0,30}[A-Za-z])(*SKIP)(*FAIL)"
    rf"|[{_UNSPACED}]\p{{M}}*+|{_PART}(?:[\-._@+]{_PART})*+(?:\+\+|#(?!{_LETTER}))?"
)
_INVISIBLE = regex.compile(r"\p{Cf}")


class Print(NamedTuple):
    anchor: int
    length: int
    digest: bytes


def normal(text: str) -> str:
    if text.isascii():
        return text.lower()
    return normalised("NFKC", _INVISIBLE.sub("", text)).casefold()


def tokens(text: str) -> list[str]:
    return [normal(token) for token in _TOKEN.findall(text)]


class Fingerprinter:
    def __init__(self, secret: bytes) -> None:
        self._secret = secret
        self._anchors: dict[str, int] = {}

    def of(self, text: str) -> Print | None:
        """None for a text with no tokens."""
        run = tokens(text)
        return Print(self._anchor(run[0]), len(run), self._digest(run)) if run else None

    def anchors(self, texts: Iterable[str]) -> list[int]:
        """Any print that occurs in these texts has one of these anchors."""
        return [self._anchor(token) for token in {t for text in texts for t in tokens(text)}]

    def finder(self, prints: Iterable[Print]) -> "TokenFinder":
        return TokenFinder(self, prints)

    def _anchor(self, token: str) -> int:
        if token not in self._anchors:
            # Three bytes narrow a search enough, and fit many words equally.
            self._anchors[token] = int.from_bytes(self._digest(["anchor", token])[:3])
        return self._anchors[token]

    def _digest(self, run: Sequence[str]) -> bytes:
        return hmac.digest(self._secret, "\0".join(["fence.1", *run]).encode(), "sha256")[:16]


class TokenFinder:
    def __init__(self, printer: Fingerprinter, prints: Iterable[Print]) -> None:
        self._printer, self._prints = printer, set(prints)
        self._lengths = defaultdict(set)
        for one in self._prints:
            self._lengths[one.anchor].add(one.length)

    def occurrences(self, text: str) -> Iterator[tuple[Print, Span]]:
        found = list(_TOKEN.finditer(text)) if self._prints else []
        run = [normal(match[0]) for match in found]
        for at, token in enumerate(run):
            anchor = self._printer._anchor(token)
            for length in self._lengths.get(anchor, ()):
                one = Print(anchor, length, self._printer._digest(run[at : at + length]))
                if one in self._prints:
                    yield one, (found[at].start(), found[at + length - 1].end())
