"""Keeping slow calls, such as a model's, out from under a Brain's lock.

A transaction notes the calls that it needs, and rolls back if any has no answer yet. The calls are
then made with no lock held, and the transaction runs again.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

from recollect.errors import RecollectError

T = TypeVar("T")
_Call = tuple[Callable[..., Any], tuple[Hashable, ...]]

# Other writers can keep raising new questions. After this many rounds, calls are made in place.
_MOST_ROUNDS = 10


class SlowCalls:
    """The answers for one operation. Nothing outlives it, so an erasure has no cache to empty."""

    def __init__(self) -> None:
        self._answers: dict[_Call, Any] = {}
        self._due: set[_Call] = set()
        self._rounds = 0

    def ask(self, function: Callable[..., T], *arguments: Hashable, meanwhile: T) -> T:
        """Return a call's answer if it is known, and otherwise `meanwhile`."""
        call = function, arguments
        if call not in self._answers:
            if self._rounds < _MOST_ROUNDS:
                self._due.add(call)
                return meanwhile
            self._answers[call] = function(*arguments)
        return cast(T, self._answers[call])

    def check(self) -> None:
        """Raise `Unanswered` if anything so far has gone by a `meanwhile`."""
        if self._due:
            raise Unanswered(self)

    @contextmanager
    def checked(self) -> Iterator[None]:
        """Wrap a transaction's work, so that neither a result nor a refusal rests on a guess."""
        try:
            yield
        except RecollectError:
            self.check()
            raise
        self.check()

    def make(self) -> None:
        """Make the calls that are due. No lock may be held."""
        self._rounds += 1
        while self._due:
            function, arguments = call = self._due.pop()
            self._answers[call] = function(*arguments)


class Unanswered(Exception):
    def __init__(self, calls: SlowCalls) -> None:
        self.calls = calls


def until_answered(transaction: Callable[[], T]) -> T:
    """Run a transaction until it has an answer to each of its slow calls."""
    while True:
        try:
            return transaction()
        except Unanswered as unanswered:
            unanswered.calls.make()
