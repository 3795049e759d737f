"""What differs between two versions, by lines and within those by words."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from rapidfuzz.distance import Indel

from recollect_api.console.marking import Piece

# Comparing takes a bit of memory for each pair of lines, or of words.
_MOST_PAIRS = 20_000**2
_MOST_SHOWN, _AROUND = 2000, 2
_WORD = re.compile(r"\w+|\s+|.")


class Line(NamedTuple):
    kind: Literal["plain", "added", "removed"]
    pieces: list[Piece]


def changes(old: str, new: str) -> list[Line] | None:
    """Return the lines that differ, with a few around them. None if there are too many."""
    before, after = old.splitlines(), new.splitlines()
    if len(before) * len(after) > _MOST_PAIRS:
        return None
    lines: list[Line] = []
    done = 0
    for a, b, c, d in _differences(before, after):
        lines += _context(before[done:a], follows=bool(lines), precedes=True)
        if len(lines) + b - a + d - c > _MOST_SHOWN:
            return None
        lines += _reworded(before[a:b], after[c:d])
        done = b
    return lines and lines + _context(before[done:], follows=True, precedes=False)


def _differences(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, int, int, int]]:
    """Yield the bounds in the old and the new of each stretch between two that match."""
    a = c = 0
    for block in Indel.opcodes(old, new).as_matching_blocks():
        if (a, c) != (block.a, block.b):
            yield a, block.a, c, block.b
        a, c = block.a + block.size, block.b + block.size


def _context(same: list[str], *, follows: bool, precedes: bool) -> list[Line]:
    first, last = _AROUND * follows, _AROUND * precedes
    if len(same) > first + last:
        same = [*same[:first], *["⋯"] * (follows and precedes), *same[len(same) - last :]]
    return [Line("plain", [Piece(text)]) for text in same]


def _reworded(removed: list[str], added: list[str]) -> list[Line]:
    """Return two runs of lines, with the words marked that only one of them has."""
    old, new = (_WORD.findall("\n".join(some)) for some in (removed, added))
    is_comparable = 0 < len(old) * len(new) <= _MOST_PAIRS
    spans = [*_differences(old, new)] if is_comparable else []
    gone = _marked(old, [(a, b) for a, b, _, _ in spans]) if removed else []
    come = _marked(new, [(c, d) for _, _, c, d in spans]) if added else []
    return [*(Line("removed", one) for one in gone), *(Line("added", one) for one in come)]


def _marked(words: list[str], spans: list[tuple[int, int]]) -> list[list[Piece]]:
    """Return the pieces of each line."""
    lines: list[list[Piece]] = [[]]
    edges = [0, *(edge for span in spans for edge in span), len(words)]
    for number, (start, end) in enumerate(pairwise(edges)):
        for index, text in enumerate("".join(words[start:end]).split("\n")):
            lines += [[]] if index else []
            lines[-1] += [Piece(text, "match" if number % 2 else "plain")] if text else []
    return lines
