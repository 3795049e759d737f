"""What a process keeps in memory of the Brains that were recalled from most recently."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Container, Hashable, Iterator
from contextlib import contextmanager
from typing import Generic, Protocol, TypeVar
from uuid import UUID

Key = tuple[UUID, Hashable]
"""A Brain, and which of its entries."""


class _Cached(Protocol):
    @property
    def size(self) -> int:
        """The memory that it takes, in bytes."""

    def close(self) -> None:
        """Stop any reading in the background."""


_Entry = TypeVar("_Entry", bound=_Cached)


class BrainCache(Generic[_Entry]):
    """A cache of bounded size, which drops the entries that were used longest ago."""

    def __init__(self, most_bytes: int) -> None:
        self.most_bytes = most_bytes
        self._lock = threading.Lock()
        self._entries: OrderedDict[Key, _Entry] = OrderedDict()
        self._sizes: dict[Key, int] = {}
        self._total = 0

    @contextmanager
    def entry(self, key: Key, make: Callable[[], _Entry]) -> Iterator[_Entry]:
        """Yield an entry, which may grow at the expense of those that were used longest ago."""
        with self._lock:
            entry = self._entries[key] = self._entries.get(key) or make()
            self._entries.move_to_end(key)
        yield entry
        with self._lock:
            if self._entries.get(key) is entry:
                size = entry.size
                self._total += size - self._sizes.get(key, 0)
                self._sizes[key] = size
            while self._total > self.most_bytes:
                self._drop(next(iter(self._entries)))

    def entries(self, brain: UUID) -> list[_Entry]:
        with self._lock:
            return [entry for key, entry in self._entries.items() if key[0] == brain]

    def forget(self, brain: UUID, keeping: Container[_Entry] = ()) -> None:
        """Drop one Brain's entries. Other Brains would be slow until theirs were read again."""
        with self._lock:
            for key in [key for key in self._entries if key[0] == brain]:
                if self._entries[key] not in keeping:
                    self._drop(key)

    def _drop(self, key: Key) -> None:
        self._entries.pop(key).close()
        self._total -= self._sizes.pop(key, 0)
