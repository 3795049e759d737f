"""What a process keeps in memory of the Brains that were recalled from most recently."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Generic, Protocol, TypeVar
from uuid import UUID
from weakref import WeakKeyDictionary

Key = tuple[UUID, Hashable]
"""A Brain, and which of its entries."""


class _Sized(Protocol):
    @property
    def size(self) -> int:
        """The memory that it takes, in bytes."""


_Entry = TypeVar("_Entry", bound=_Sized)


class BrainCache(Generic[_Entry]):
    """A cache of bounded size, which drops the entries that were used longest ago."""

    def __init__(self, most_bytes: int) -> None:
        self._most_bytes = most_bytes
        self._lock = threading.Lock()
        self._entries: OrderedDict[Key, _Entry] = OrderedDict()
        self._counted: WeakKeyDictionary[_Entry, int] = WeakKeyDictionary()

    @contextmanager
    def entry(self, key: Key, make: Callable[[], _Entry]) -> Iterator[_Entry]:
        """Yield an entry, which may grow at the expense of those that were used longest ago."""
        with self._lock:
            entry = self._entries[key] = self._entries.get(key) or make()
            self._entries.move_to_end(key)
        yield entry
        if entry.size != self._counted.get(entry, 0):
            self._counted[entry] = entry.size
            self._make_room()

    def forget(self, brain: UUID) -> None:
        """Drop one Brain's entries. Other Brains would be slow until theirs were read again."""
        with self._lock:
            for key in [key for key in self._entries if key[0] == brain]:
                del self._entries[key]

    def _make_room(self) -> None:
        with self._lock:
            total = sum(entry.size for entry in self._entries.values())
            while total > self._most_bytes and self._entries:
                total -= self._entries.popitem(last=False)[1].size
