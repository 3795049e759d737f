"""What a process keeps in memory of the Brains that were recalled from most recently."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Generic, Protocol, TypeVar
from weakref import WeakKeyDictionary


class _Sized(Protocol):
    @property
    def size(self) -> int:
        """In bytes."""


_Copy = TypeVar("_Copy", bound=_Sized)


class Copies(Generic[_Copy]):
    def __init__(self, most_bytes: int) -> None:
        self._most_bytes = most_bytes
        self._lock = threading.Lock()
        self._copies: OrderedDict[Hashable, _Copy] = OrderedDict()
        self._counted: WeakKeyDictionary[_Copy, int] = WeakKeyDictionary()

    @contextmanager
    def filling(self, key: Hashable, make: Callable[[], _Copy]) -> Iterator[_Copy]:
        """A copy that may grow at the expense of those that were used longest ago."""
        with self._lock:
            copy = self._copies[key] = self._copies.get(key) or make()
            self._copies.move_to_end(key)
        yield copy
        if copy.size != self._counted.get(copy, 0):
            self._counted[copy] = copy.size
            self._make_room()

    def forget(self) -> None:
        with self._lock:
            self._copies.clear()

    def _make_room(self) -> None:
        with self._lock:
            total = sum(copy.size for copy in self._copies.values())
            while total > self._most_bytes and self._copies:
                total -= self._copies.popitem(last=False)[1].size
