"""A cache of Brains' vectors in this process, which is far quicker to search than Postgres.

It only nominates passages. Postgres scores them again and decides which are eligible, so a cache
that holds too much can do no harm.
"""

import threading
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recollect.search.cache import BrainCache, Key
from recollect.search.nearest import SHORTLIST, QuantisedVectors
from recollect.search.scoped_shortlists import ScopedShortlists
from recollect.store.vectors import Rows

_MOST_BYTES = 512 << 20
_GROWTH = 1.25
# A passage and a scope, and an entry in a dict.
_LABEL_BYTES = 128


Read = Callable[[int], Rows]
"""Reads the next page of rows, from a serial number on and including it."""


class Nominees(NamedTuple):
    """The passages that the cache proposes for Postgres to score."""

    passages: list[int]
    complete: bool
    """Whether no other passage on the shortlist reaches the least cosine."""


class BrainVectors:
    """The cached vectors of one Brain in one space."""

    def __init__(self, width: int) -> None:
        self._lock = threading.Lock()
        self._width = width
        self._too_large = False
        self._empty()

    @property
    def size(self) -> int:
        return self._quantised.size + self._scoped.size + len(self._passages) * _LABEL_BYTES

    def catch_up(self, read: Read) -> None:
        """Read the vectors that were stored since the last call.

        The newest row held is read again. If it is gone, the database has changed beneath it.
        """
        with self._lock:
            while not self._too_large:
                rows = read(self._newest[0] if self._newest else 0)
                places = list(zip(rows.serials, rows.passages, strict=True))
                if self._newest and places[:1] != [self._newest]:
                    self._empty()
                elif places[-1:] in ([], [self._newest]):
                    return
                else:
                    self._store(rows)

    def nearest(
        self, vector: NDArray[np.float32], least: float, count: int, scopes: list[int] | None
    ) -> Nominees | None:
        """Return the `count` nearest and all that may tie, or None if the Brain is too large."""
        size = max(SHORTLIST, 4 * count)
        with self._lock:
            if self._too_large:
                return None
            held, passages, quantised = len(self._rows), self._passages, self._quantised
            if scopes is not None:
                places = self._scoped.shortlist(quantised, vector, scopes, size)
        if scopes is None:
            places = quantised.shortlist(vector, held, size)
        lowest, highest = quantised.cosines(vector, places)
        bar = max(least, np.partition(lowest, -count)[-count]) if len(places) > count else least
        best = places[highest >= bar]
        return Nominees(passages[best].tolist(), len(best) == np.count_nonzero(highest >= least))

    def of(self, passages: Sequence[int]) -> NDArray[np.float32] | None:
        """Return these passages' vectors, zeros where there is none, or None if none is cached."""
        with self._lock:
            if not self._rows:
                return None
            places = np.array([self._rows.get(passage, -1) for passage in passages], np.intp)
            return self._quantised.unpacked(places) * (places >= 0)[:, None]

    def _empty(self) -> None:
        self._newest: tuple[int, int] | None = None
        self._rows: dict[int, int] = {}
        self._passages = np.empty(0, np.int64)
        self._scoped = ScopedShortlists()
        self._quantised = QuantisedVectors.empty(self._width)

    def _store(self, rows: Rows) -> None:
        held = len(self._rows)
        at = [self._rows.setdefault(passage, len(self._rows)) for passage in rows.passages]
        if grown := len(self._rows) > len(self._passages):
            room = int(len(self._rows) * _GROWTH)
            if room * (self._width * 9 // 8 + _LABEL_BYTES) > _MOST_BYTES:
                self._too_large = True
                self._empty()
                return
            self._passages = np.pad(self._passages, (0, room - len(self._passages)))
            self._quantised = self._quantised.with_room(room)
        self._passages[at] = rows.passages
        for scope, place in zip(rows.scopes, at, strict=True):
            if place >= held:
                self._scoped.add(scope, place)
        # The first row is the newest one again. Any other that is known has been embedded anew.
        if any(place < held for place in at[1:]):
            self._scoped.forget_signs()
        self._quantised.put(at, np.asarray(rows.vectors, np.float32))
        if grown:
            self._quantised = self._quantised.recentred(len(self._rows))
        self._newest = rows.serials[-1], rows.passages[-1]


class VectorCache(BrainCache[BrainVectors]):
    """The vectors of the Brains that were searched most recently."""

    def __init__(self) -> None:
        super().__init__(_MOST_BYTES)

    def fresh(self, key: Key, width: int, read: Read) -> BrainVectors:
        """Return one Brain's vectors, brought up to date."""
        with self.entry(key, lambda: BrainVectors(width)) as vectors:
            vectors.catch_up(read)
        return vectors
