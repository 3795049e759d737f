"""Comparing the claims of a Brain, which several extractors may have read."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from recollect.errors import Unavailable
from recollect.extraction import model
from recollect.extraction.claims import Contradiction, ExtractedClaim, Similarity
from recollect.extraction.comparison import Comparison
from recollect.extraction.extractor import name_in
from recollect.models.decisions import PROPOSED
from recollect.services.access import Access
from recollect.services.claims.faults import guarded, misfit
from recollect.services.claims.slow_calls import SlowCalls, until_answered
from recollect.services.process.runtime import Runtime
from recollect.store.database import Connection

T = TypeVar("T")
_Method = Callable[[ExtractedClaim, ExtractedClaim], T]

_REASONS = ("replaced", "reversed", "ended")


class AnyComparison(Comparison):
    """Has an extractor compare two claims of its own, and compares any other two by default.

    Given `slow`, it leaves all that may be slow to that, and so may be used under a Brain's lock.
    """

    def __init__(self, runtime: Runtime, slow: SlowCalls | None = None) -> None:
        self._extractors, self._similarity = runtime.extractors, runtime.language.similarity
        self._slow = slow
        self._by_name: dict[str, Comparison] = {}

    def contradiction(self, earlier: ExtractedClaim, later: ExtractedClaim) -> Contradiction | None:
        own = self._of(earlier, later)
        found = self._call(own, own.contradiction, earlier, later, meanwhile=None)
        if not found:
            return None
        if not isinstance(found, Contradiction) or found.reason not in (*_REASONS, PROPOSED):
            expected = f"a Contradiction whose reason is one of {', '.join(_REASONS)}"
            raise misfit(later.extractor, f"something other than {expected}")
        return found

    def same(self, one: ExtractedClaim, other: ExtractedClaim) -> bool:
        own = self._of(one, other)
        return self._call(own, own.same, one, other, meanwhile=False)

    def share_attribute(self, one: ExtractedClaim, other: ExtractedClaim) -> bool:
        own = self._of(one, other)
        return self._call(own, own.share_attribute, one, other, meanwhile=False)

    def _call(
        self, own: Comparison, method: _Method[T], *claims: ExtractedClaim, meanwhile: T
    ) -> T:
        extractor_id = claims[-1].extractor
        if self._slow is None or own.quick or type(own) is Comparison:
            return guarded(extractor_id, method, *claims)
        return self._slow.ask(guarded, extractor_id, method, *claims, meanwhile=meanwhile)

    def _of(self, one: ExtractedClaim, other: ExtractedClaim) -> Comparison:
        name = name_in(one.extractor)
        name = name if name == name_in(other.extractor) else ""
        # The default comparison would let a model's guess hide text.
        name = model.NAME if any(map(model.is_read_by_a_model, (one, other))) else name
        if name not in self._by_name:
            self._by_name[name] = self._make(name) if name else Comparison()
        return self._by_name[name]

    def _make(self, name: str) -> Comparison:
        try:
            extractor = self._extractors.named(name)
        except Unavailable:
            return Comparison()  # Claims can outlast the package that read them.
        own = guarded(extractor.id, extractor.comparison, self._similarity)
        if self._slow is None or not own.quick:
            return own
        postponed: Similarity = partial(self._slow.ask, self._similarity, meanwhile=0.0)
        return guarded(extractor.id, extractor.comparison, postponed)


def under_lock(
    runtime: Runtime, access: Access, work: Callable[[Connection, Access, Comparison], T]
) -> T:
    """Do work that compares claims in one transaction, with its slow calls outside the lock."""
    slow = SlowCalls()
    comparison = AnyComparison(runtime, slow)

    def transaction() -> T:
        with runtime.database.transaction(access.brain.id) as connection, slow.checked():
            return work(connection, access.locked(connection), comparison)

    return until_answered(transaction)
