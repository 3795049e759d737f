"""The keys of a Brain's titles, kept in this process so that Postgres is asked about fewer spans.

A passage has about a hundred spans that could name a title, and few of them do. The keys only rule
spans out. They may include those of other scopes and of sources that are gone, so Postgres decides.
"""

import threading
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from recollect.models.graph import Mark
from recollect.search.cache import BrainCache
from recollect.store import entities, graph_log
from recollect.store.database import Connection
from recollect.store.progress import Progress

Keys = NDArray[np.int64]

# Asking Postgres about one span takes as long as reading the titles of about this many passages.
_PASSAGES_A_SPAN = 4
_MOST_CHANGED = 2000


class TitleKeys:
    """They are read once asking without them has cost as much, so a rare question does not wait."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._keys: Keys = np.empty(0, np.int64)
        self._mark: Mark | None = None
        self._asked = 0

    @property
    def size(self) -> int:
        return self._keys.nbytes

    def among(self, connection: Connection, brain: int, progress: Progress, spans: Keys) -> Keys:
        """Return those of some keys that may be a title's or an address's."""
        head = Mark(progress.graph_seq, progress.graph_stamp)
        with self._lock:
            if self._mark and self._mark != head:
                self._catch_up(connection, brain, self._mark)
            if not self._mark:
                self._asked += len(spans)
                if self._asked * _PASSAGES_A_SPAN < progress.passages:
                    return spans
                self._keys, self._mark = entities.title_keys(connection, brain), head
            return spans[_are_in(spans, self._keys)]

    def close(self) -> None:
        """Nothing is read in the background."""

    def _catch_up(self, connection: Connection, brain: int, mark: Mark) -> None:
        if log := graph_log.passages_since(connection, brain, mark, _MOST_CHANGED):
            new = entities.title_keys(connection, brain, log[1])
            new = new[~_are_in(new, self._keys)]
            self._keys = np.insert(self._keys, self._keys.searchsorted(new), new)
            self._mark = log[0]
        else:
            self._keys, self._mark, self._asked = np.empty(0, np.int64), None, 0


class TitleCache(BrainCache[TitleKeys]):
    """The titles' keys of the Brains whose entities were asked about most recently."""

    def among(
        self, connection: Connection, brain: int, uid: UUID, progress: Progress, spans: Keys
    ) -> Keys:
        with self.entry((uid, None), TitleKeys) as titles:
            return titles.among(connection, brain, progress, spans)


def _are_in(keys: Keys, ascending: Keys) -> NDArray[np.bool_]:
    if not len(ascending):
        return np.zeros(len(keys), np.bool_)
    held: NDArray[np.bool_] = ascending.take(ascending.searchsorted(keys), mode="clip") == keys
    return held
