"""A copy of Brains' vectors in this process, which is far quicker to search than Postgres.

It only nominates passages. Postgres scores them again and decides which are eligible, so a copy
that holds too much can do no harm.
"""

import threading
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recollect.copies import Copies
from recollect.embedding.nearest import SHORTLIST, Packed

_MOST_BYTES = 512 << 20
_GROWTH = 1.25
# A passage and a scope, and an entry in a dict.
_LABEL_BYTES = 128


class Rows(NamedTuple):
    """Vectors in the order in which they were stored."""

    serials: Sequence[int]
    passages: Sequence[int]
    scopes: Sequence[int]
    vectors: NDArray[np.float16]


Read = Callable[[int], Rows]
"""The next page of rows, from a serial number on and including it."""


class Nominees(NamedTuple):
    passages: list[int]
    complete: bool
    """Whether no other passage on the shortlist reaches the least cosine."""


class Copy:
    """Of one Brain's vectors in one space."""

    def __init__(self, width: int) -> None:
        self._lock = threading.Lock()
        self._width = width
        self._too_large = False
        self._empty()

    @property
    def size(self) -> int:
        return self._packed.size + len(self._labels) * _LABEL_BYTES

    def catch_up(self, read: Read) -> None:
        """The newest row held is read again. If it is gone, the database has changed beneath it."""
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
        """The `count` nearest and all that may tie with them. None if the Brain is too large."""
        with self._lock:
            if self._too_large:
                return None
            held, labels, packed = len(self._rows), self._labels, self._packed
        among = None if scopes is None else np.flatnonzero(np.isin(labels[:held, 1], scopes))
        places = packed.shortlist(vector, held, among, max(SHORTLIST, 4 * count))
        lowest, highest = packed.cosines(vector, places)
        bar = max(least, np.partition(lowest, -count)[-count]) if len(places) > count else least
        best = places[highest >= bar]
        return Nominees(labels[best, 0].tolist(), len(best) == np.count_nonzero(highest >= least))

    def _empty(self) -> None:
        self._newest: tuple[int, int] | None = None
        self._rows: dict[int, int] = {}
        self._labels = np.empty((0, 2), np.int64)
        self._packed = Packed.empty(self._width)

    def _store(self, rows: Rows) -> None:
        at = [self._rows.setdefault(passage, len(self._rows)) for passage in rows.passages]
        if grown := len(self._rows) > len(self._labels):
            room = int(len(self._rows) * _GROWTH)
            if room * (self._width * 9 // 8 + _LABEL_BYTES) > _MOST_BYTES:
                self._too_large = True
                self._empty()
                return
            self._labels = np.pad(self._labels, ((0, room - len(self._labels)), (0, 0)))
            self._packed = self._packed.with_room(room)
        self._labels[at] = np.column_stack([rows.passages, rows.scopes])
        self._packed.put(at, np.asarray(rows.vectors, np.float32))
        if grown:
            self._packed = self._packed.recentred(len(self._rows))
        self._newest = rows.serials[-1], rows.passages[-1]


class Mirror(Copies[Copy]):
    def __init__(self) -> None:
        super().__init__(_MOST_BYTES)

    def fresh(self, key: Hashable, width: int, read: Read) -> Copy:
        with self.filling(key, lambda: Copy(width)) as copy:
            copy.catch_up(read)
        return copy
