"""Scoring passages by BM25, and finding the best without scoring all that hold a common word."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recollect.store.postings import Postings, passages_in, weights_in

Ints = NDArray[np.int64]
Weighted = tuple[Postings, int]
"""A term's postings, and its IDF."""

# Up to this many postings, it is quickest to add them all up.
_FEW = 8000
# So many of the best are found at once, since a recall asks for the best several times.
_AT_LEAST = 32
_SAMPLE = 4
# A weight is at most 2,200, and an IDF at most 30,000.
_PART_BITS = 26


class Scored(NamedTuple):
    """Some passages by ascending id, and their scores."""

    passages: Ints
    scores: Ints
    """In millionths, since the IDF and the term-frequency part are each in thousandths."""
    complete: bool = True
    """Whether no passage was left out for its low score."""

    def top(self, count: int) -> "Scored":
        """Return the best, and all that tie with them."""
        kept = self.scores >= _least_of_best(self.scores, count)
        return Scored(self.passages[kept], self.scores[kept], self.complete and bool(kept.all()))

    def of(self, ids: Ints) -> Ints:
        """Return these passages' scores, and 0 for one that is not here."""
        if not len(self.passages):
            return np.zeros(len(ids), np.int64)
        at = self.passages.searchsorted(ids).clip(max=len(self.passages) - 1)
        return np.where(self.passages[at] == ids, self.scores[at], 0)


class Bm25:
    """The scores of the passages that hold any of some terms, worked out as they are asked for."""

    def __init__(self, terms: Sequence[Weighted]) -> None:
        self._terms = sorted((one for one in terms if len(one[0].packed)), key=_size)
        self._is_small = sum(map(_size, terms)) <= _FEW
        self._contenders: tuple[int, Scored] | None = None

    @cached_property
    def _all(self) -> Scored:
        return _summed(self._terms)

    def of(self, ids: Ints) -> Ints:
        """Return these passages' scores, and 0 for one that holds no term."""
        return self._all.of(ids) if self._is_small else _looked_up(self._terms, ids)

    def among(self, ids: Ints) -> Scored:
        """Return those of some ascending ids that have a score."""
        scores = self.of(ids)
        return Scored(ids[scores > 0], scores[scores > 0])

    def top(self, count: int) -> Scored:
        """Return the best passages, and all that tie with them."""
        if self._is_small:
            return self._all.top(count)
        if not self._contenders or self._contenders[0] < count:
            most = max(count, _AT_LEAST)
            self._contenders = most, _contenders(self._terms, most)
        return self._contenders[1].top(count)

    def relative(self, ids: Ints) -> NDArray[np.float64]:
        """Return these passages' scores as shares of the best, and 0 for one that has no score."""
        return self.of(ids) / float(self.top(1).scores.max(initial=1))

    def best(self, count: int) -> set[int]:
        """Return the best passages, or fewer if some tie at the cut, so that no id decides."""
        ids, scores, _ = self.top(count + 1)
        return set(ids[scores > _least_of_best(scores, count + 1)].tolist())


def _contenders(terms: Sequence[Weighted], count: int) -> Scored:
    """Return some passages, among which are the best `count` and all that tie with them.

    This is MaxScore. The best by the rarest terms set a bar. The commonest terms cannot reach it
    by themselves, so they are only looked up for the passages that the others bring near it.
    """
    sizes = np.cumsum([*map(_size, terms)])
    rarest = max(int(sizes.searchsorted(_FEW // 2)), int(sizes.searchsorted(count)) + 1)
    likely = _summed(terms[:rarest]).top(_SAMPLE * count).passages
    bar = _least_of_best(_looked_up(terms, likely), count)

    leading, common, to_come = [*terms], [], 0
    while to_come + _most(leading[-1]) < bar:
        to_come += _most(leading[-1])
        common.append(leading.pop())
    ids, scores, _ = _summed(leading)
    for term in reversed(common):
        near = scores >= bar - to_come
        ids = ids[near]
        scores = scores[near] + _looked_up([term], ids)
        to_come, bar = to_come - _most(term), max(bar, _least_of_best(scores, count))
    return Scored(ids, scores, complete=not common)


def _summed(terms: Sequence[Weighted]) -> Scored:
    # A passage and its part of a score are sorted as one number, which is several times as fast.
    each = [passages_in(p.packed) << _PART_BITS | weights_in(p.packed) * idf for p, idf in terms]
    both = np.concatenate(each or [np.empty(0, np.int64)])
    both.sort()
    passages = both >> _PART_BITS
    lasts = np.flatnonzero(np.diff(passages, append=-1))
    sums = (both & (1 << _PART_BITS) - 1).cumsum()[lasts]
    return Scored(passages[lasts], np.diff(sums, prepend=0))


def _looked_up(terms: Sequence[Weighted], ids: Ints) -> Ints:
    return sum((one.weights_of(ids) * idf for one, idf in terms), np.zeros(len(ids), np.int64))


def _least_of_best(scores: Ints, count: int) -> int:
    """Return the lowest of the best `count` scores, or 0 if there are fewer."""
    return int(np.partition(scores, -count)[-count]) if count <= len(scores) else 0


def _size(term: Weighted) -> int:
    return len(term[0].packed)


def _most(term: Weighted) -> int:
    """Return the most that a term adds to any score."""
    return term[0].heaviest * term[1]
