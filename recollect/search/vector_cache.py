"""A cache of Brains' vectors in this process, which is far quicker to search than Postgres.

It only nominates passages. Postgres scores them again and decides which are eligible, so a cache
that holds too much can do no harm.
"""

import threading
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import NamedTuple
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from recollect.errors import Unavailable
from recollect.search.cache import BrainCache, Key
from recollect.search.nearest import SHORTLIST, QuantisedVectors
from recollect.search.scoped_shortlists import ScopedShortlists
from recollect.store.vectors import Rows

_GROWTH = 1.25
# A passage and a scope, and an entry in a dict.
_LABEL_BYTES = 128
# A recall reads for this long, and leaves the rest to a thread.
_PATIENCE_S = 1.0
# After an erasure, a copy of up to this many vectors is read again, and a larger one is mended.
_QUICKLY_READ = 50_000
_ERASED = -1

Read = Callable[[int], Rows]
"""Reads the next page of rows, from a serial number on and including it."""


class Stored(NamedTuple):
    """The way to some vectors in Postgres."""

    read: Read
    read_later: Read
    """The same, but on a connection of its own."""
    stamp: object
    """It differs whenever a vector has been stored since."""
    expected: int = 0
    """About how many there are at least."""


class Nominees(NamedTuple):
    """The passages that the cache proposes for Postgres to score."""

    passages: list[int]
    complete: bool
    """Whether no other passage on the shortlist reaches the least cosine."""


class BrainVectors:
    """The cached vectors of one Brain in one space."""

    def __init__(self, width: int, most_bytes: int) -> None:
        self._lock, self._reading = threading.Lock(), threading.Lock()
        self._width = width
        self._most = most_bytes // (QuantisedVectors.bytes_each(width) + _LABEL_BYTES + 8)
        self._too_large = False
        self.is_loading = False
        """Whether a thread is still reading, so that a search may miss what it has not reached."""
        self._empty()

    def _empty(self) -> None:
        self._newest: tuple[int, int] | None = None
        self._stamp: object = object()
        self._rows: dict[int, int] = {}
        self._held = self._centred = 0
        self._passages = np.empty(0, np.int64)
        self._scoped = ScopedShortlists()
        self._quantised = QuantisedVectors.empty(self._width)

    @property
    def size(self) -> int:
        return self._quantised.size + self._scoped.size + len(self._passages) * _LABEL_BYTES

    def catch_up(self, stored: Stored) -> None:
        """Read the vectors that were stored since the last call, or start to if they are many."""
        if self._stamp == stored.stamp or self.is_loading:
            return
        with self._reading:
            deadline = time.monotonic() + _PATIENCE_S
            while not self.is_loading and self._read_page(stored.read, stored):
                if time.monotonic() > deadline:
                    self.is_loading = True
                    threading.Thread(target=self._load, args=[stored], daemon=True).start()

    def nearest(
        self, vector: NDArray[np.float32], least: float, count: int, scopes: list[int] | None
    ) -> Nominees | None:
        """Return the `count` nearest and all that may tie, or None if the Brain is too large."""
        size = max(SHORTLIST, 4 * count)
        with self._lock:
            if self._too_large:
                return None
            held, passages, quantised = self._held, self._passages, self._quantised
            if scopes is not None:
                places = self._scoped.shortlist(quantised, vector, scopes, size)
        if scopes is None:
            places = quantised.shortlist(vector, held, size)
            places = places[passages[places] != _ERASED]
        lowest, highest = quantised.cosines(vector, places)
        bar = max(least, np.partition(lowest, -count)[-count]) if len(places) > count else least
        best = places[highest >= bar]
        return Nominees(passages[best].tolist(), len(best) == np.count_nonzero(highest >= least))

    def of(self, passages: Sequence[int]) -> NDArray[np.float32] | None:
        """Return these passages' vectors, zeros where there is none, or None if it cannot tell."""
        with self._lock:
            if not self._rows or self.is_loading:
                return None
            places = np.array([self._rows.get(passage, -1) for passage in passages], np.intp)
            return self._quantised.unpacked(places) * (places >= 0)[:, None]

    @property
    def is_worth_mending(self) -> bool:
        return self._held > _QUICKLY_READ and not self.is_loading

    def erase(self, passages: Collection[int]) -> None:
        """Overwrite these passages' vectors. A page that is being read may hold them, so wait."""
        with self._reading, self._lock:
            places = [self._rows.pop(id_) for id_ in passages if id_ in self._rows]
            self._passages[places] = _ERASED
            self._quantised.wipe(places)
            self._scoped.remove(places)
            if self._newest and self._newest[1] not in self._rows:
                self._newest = self._newest[0], _ERASED

    def close(self) -> None:
        self.is_loading = False

    def _load(self, stored: Stored) -> None:
        try:
            with suppress(Unavailable):
                while self.is_loading:
                    with self._reading:
                        if not self._read_page(stored.read_later, stored):
                            return
        finally:
            self.is_loading = False

    def _read_page(self, read: Read, stored: Stored) -> bool:
        """Read on from the newest row held, and return whether there may be more.

        That row is read again. If it is gone, the database has changed beneath the copy.
        """
        if self._too_large:
            return False
        newest = self._newest
        rows = read(newest[0] if newest else 0)
        places = list(zip(rows.serials, rows.passages, strict=True))
        with self._lock:
            if newest and newest[1] != _ERASED and places[:1] != [newest]:
                self._empty()
                return True
            if places[-1:] not in ([], [newest]):
                self._store(rows, stored.expected)
            if rows.is_last:
                self._stamp = stored.stamp
        return not rows.is_last

    def _store(self, rows: Rows, expected: int) -> None:
        held, erased = self._held, self._held - len(self._rows)
        at = [self._rows.setdefault(passage, len(self._rows) + erased) for passage in rows.passages]
        self._held = len(self._rows) + erased
        if self._held > len(self._passages):
            if (needed := max(self._held, expected)) > self._most:
                self._too_large = True
                self._empty()
                return
            room = min(int(needed * _GROWTH), self._most)
            self._passages = np.pad(self._passages, (0, room - len(self._passages)))
            self._quantised = self._quantised.with_room(room)
        self._passages[at] = rows.passages
        for scope, place in zip(rows.scopes, at, strict=True):
            if place >= held:
                self._scoped.add(scope)
        # The first row is the newest one again. Any other that is known has been embedded anew.
        if any(place < held for place in at[1:]):
            self._scoped.forget_signs()
        self._quantised.put(at, np.asarray(rows.vectors, np.float32))
        if self._held > 2 * self._centred:
            self._quantised, self._centred = self._quantised.recentred(self._held), self._held
        self._newest = rows.serials[-1], rows.passages[-1]


class VectorCache(BrainCache[BrainVectors]):
    """The vectors of the Brains that were searched most recently."""

    def fresh(self, key: Key, width: int, stored: Stored) -> BrainVectors:
        """Return one Brain's vectors, brought up to date unless they are still loading."""
        with self.entry(key, lambda: BrainVectors(width, self.most_bytes)) as vectors:
            vectors.catch_up(stored)
        return vectors

    def erase(self, brain: UUID, erased: Callable[[], Collection[int] | None]) -> None:
        """Get rid of a Brain's erased vectors. `erased` lists them, or gives None if it cannot."""
        large = [one for one in self.entries(brain) if one.is_worth_mending]
        if large and (passages := erased()) is not None:
            for one in large:
                one.erase(passages)
            self.forget(brain, keeping=large)
        else:
            self.forget(brain)
