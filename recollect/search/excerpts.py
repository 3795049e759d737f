"""Choosing the part of a passage that holds the most evidence and fits a budget."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from heapq import heappop, heappush
from itertools import accumulate

from recollect.text.sentences import Span, sentences, trimmed
from recollect.text.words import terms, words


@dataclass(frozen=True)
class Clues:
    """What an excerpt should keep."""

    terms: Mapping[str, int]
    """The query's terms, with their weights."""
    patterns: Sequence[str] = ()
    """A match outweighs all terms."""
    bridges: Sequence[str] = ()
    """A match weighs less than any term, so it decides only between equal excerpts."""
    spans: Sequence[Span] = ()
    """Each weighs as much as a pattern."""


@dataclass(frozen=True, order=True)
class _Mark:
    start: int
    end: int
    clue: str
    weight: int


def excerpt(text: str, clues: Clues, costs: Sequence[int], budget: int) -> Span:
    """Return the span to show. `costs` gives what each character takes of the budget."""
    spent = [0, *accumulate(costs)]

    def fits(start: int, end: int) -> bool:
        return spent[end] - spent[start] <= budget

    if fits(0, len(text)):
        return 0, len(text)
    whole = list(sentences(text))
    # A clue stands for its whole sentence where that fits, since the fact lies beside it.
    marks = []
    for mark in _marks(text, clues):
        first_unit, last_unit = _covering(whole, mark.start, mark.end)
        for left, right in ((whole[first_unit][0], whole[last_unit][1]), (mark.start, mark.end)):
            if fits(left, right):
                marks.append(replace(mark, start=left, end=right))
                break
    start, end = _richest(sorted(set(marks)), fits)

    # Grow by whole sentences, or by words if not even the evidence's own sentence fits.
    for units in (whole, [m.span() for m in re.finditer(r"\S{1,30}", text)]):
        first_unit, last_unit = _covering(units, start, end)
        if not fits(units[first_unit][0], units[last_unit][1]):
            continue
        while True:
            before = first_unit, last_unit
            if last_unit + 1 < len(units) and fits(units[first_unit][0], units[last_unit + 1][1]):
                last_unit += 1
            if first_unit > 0 and fits(units[first_unit - 1][0], units[last_unit][1]):
                first_unit -= 1
            if before == (first_unit, last_unit):
                return units[first_unit][0], units[last_unit][1]
    return trimmed(text, start, bisect_right(spent, spent[start] + budget) - 1)


def _richest(marks: Sequence[_Mark], fits: Callable[[int, int], bool]) -> Span:
    """Return the run of marks that fits and whose distinct clues weigh most.

    Of equal runs the tightest wins, which leaves room on both sides. From each first mark, those up
    to `fitting` fit, and those up to `needed` already hold all their clues. Neither moves back.
    """
    start = end = best = weight = fitting = needed = 0
    offered: Counter[str] = Counter()
    held: Counter[str] = Counter()
    ends: list[tuple[int, int]] = []
    for index, first in enumerate(marks):
        while fitting < len(marks) and fits(first.start, marks[fitting].end):
            weight += 0 if marks[fitting].clue in offered else marks[fitting].weight
            offered[marks[fitting].clue] += 1
            fitting += 1
        while len(held) < len(offered):
            held[marks[needed].clue] += 1
            heappush(ends, (-marks[needed].end, needed))
            needed += 1
        while ends[0][1] < index:
            heappop(ends)
        reach = -ends[0][0]
        if (weight, first.start - reach) > (best, start - end):
            start, end, best = first.start, reach, weight
        for counts in (offered, held):
            counts[first.clue] -= 1
            if not counts[first.clue]:
                del counts[first.clue]
        weight -= 0 if first.clue in offered else first.weight
    return start, end


def _covering(units: Sequence[Span], start: int, end: int) -> tuple[int, int]:
    """Return the first and last of the units that a span reaches into."""
    first = max(bisect_right(units, start, key=lambda unit: unit[0]) - 1, 0)
    last = min(bisect_left(units, end, key=lambda unit: unit[1]), len(units) - 1)
    return first, max(first, last)


def _marks(text: str, clues: Clues) -> Iterator[_Mark]:
    decisive = sum(clues.terms.values()) + 100
    weights = dict.fromkeys(clues.bridges, 1) | dict.fromkeys(clues.patterns, decisive)
    for pattern, weight in weights.items():
        for match in re.finditer(pattern, text):
            yield _Mark(*match.span(), f"/{pattern}", weight)
    for start, end in clues.spans:
        yield _Mark(start, end, f"@{start}:{end}", decisive)
    for word in words(text):
        for term in clues.terms.keys() & terms(word.text, indexing=True):
            at = word.text.find(term) if word.unspaced else -1
            span = (word.start + at, word.start + at + len(term)) if at >= 0 else word[2:4]
            yield _Mark(*span, term, clues.terms[term])
