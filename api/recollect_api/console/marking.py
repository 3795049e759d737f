"""Cutting text into pieces to highlight. Pieces stay plain text, and templates escape them."""

import re
from collections.abc import Iterable, Iterator
from itertools import count
from typing import Literal, NamedTuple

from recollect.models.claims import STALE
from recollect.models.recall import Item
from recollect.search.staleness import marked, stale_spans
from recollect.text.literals import literals
from recollect.text.words import terms, word_terms, words

Kind = Literal["plain", "match", "stale", "page"]
_LABEL = re.compile("⟦([^⟦⟧]*)⟧")


class Piece(NamedTuple):
    text: str
    kind: Kind = "plain"


class Marker:
    """Finds a query in text as the exact and lexical routes do: by literals and by stems."""

    def __init__(self, query: str) -> None:
        self._terms = set(terms(query))
        self._literals = [re.compile(literal.pattern) for literal in literals(query)]

    def text(self, text: str) -> list[Piece]:
        return with_spans(text, self._matches(text))

    def item(self, item: Item, *, history: bool) -> list[Piece]:
        spans = [] if item.status in STALE else stale_spans(item.claims, cut=False)
        text = marked(item.text, item.start, spans) if spans and history else item.text
        text = below_title(text, item.title)
        # Only in text that has labels are look-alikes of their brackets defused.
        parts = _LABEL.split(text) if spans else [text]
        return [
            piece
            for index, part in enumerate(parts)
            for piece in ([Piece(part, "stale")] if index % 2 else self.text(part))
        ]

    def _matches(self, text: str) -> Iterator[tuple[int, int]]:
        for pattern in self._literals:
            yield from (match.span() for match in pattern.finditer(text))
        for word in words(text):
            if not word.unspaced:
                if self._terms.intersection(terms(word.text)) and not word.stop:
                    yield word.start, word.end
                continue
            for term in self._terms.intersection(word_terms(word, indexing=True)):
                for match in re.finditer(re.escape(term), word.text):
                    yield word.start + match.start(), word.start + match.end()


def with_names(text: str, names: Iterable[str]) -> list[Piece]:
    """Highlight each whole name in a quotation, and set its labels of stale words apart."""
    spelt = sorted({" ".join(name.split()) for name in names} - {""}, key=len, reverse=True)
    pattern = rf"(?<![a-z0-9])(?:{'|'.join(map(re.escape, spelt)) or '(?!)'})(?![a-z0-9])"
    pieces = []
    for index, part in enumerate(_LABEL.split(text)):
        spans = (match.span() for match in re.finditer(pattern, part, re.IGNORECASE))
        pieces += [Piece(part, "stale")] if index % 2 else with_spans(part, spans)
    return pieces


def below_title(text: str, title: str | None) -> str:
    """Without a first line that only repeats the title, for where the title is shown already."""
    first, _, rest = text.partition("\n")
    return rest.lstrip("\r\n") if rest.strip() and first.lstrip("#").strip() == title else text


def with_spans(text: str, spans: Iterable[tuple[int, int]]) -> list[Piece]:
    """Spans may overlap, and reach outside the text."""
    pieces, position = [], 0
    for start, end in sorted(spans):
        start = max(start, position)
        if start < end:
            pieces += [Piece(text[position:start]), Piece(text[start:end], "match")]
            position = end
    return [piece for piece in (*pieces, Piece(text[position:])) if piece.text]


def by_page(pieces: Iterable[Piece], first: int) -> Iterator[Piece]:
    """Put each page's number in place of the form feed before it."""
    numbers = count(first + 1)
    for piece in pieces:
        for index, text in enumerate(piece.text.split("\f")):
            yield from [Piece(str(next(numbers)), "page")] if index else ()
            yield from [Piece(text, piece.kind)] if text else ()
