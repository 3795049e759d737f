"""Whether two claims disagree, asked of the rules outside the order in which they were made."""

from collections.abc import Collection, Iterable
from functools import cache
from uuid import UUID

from recollect.extraction.comparison import Comparison
from recollect.extraction.extractor import name_in
from recollect.models.decisions import Recorded
from recollect.models.revisions import Revision
from recollect.reconciliation import rivals
from recollect.reconciliation.assertions import Assertion, precedence
from recollect.reconciliation.groups import Undone
from recollect.reconciliation.reconcile import at_odds


class Disagreement:
    """Judges two claims by their present words. It answers None if it cannot tell."""

    def __init__(
        self,
        revisions: Iterable[Revision],
        recorded: Iterable[Recorded],
        kept_apart: Collection[frozenset[UUID | None]],
        comparison: Comparison,
    ) -> None:
        self._claims = claims = {str(one.id): one for one in revisions if one.replaced_at is None}
        self._assertion = cache(lambda id_: Assertion.of(claims[id_]))
        # A choice that was undone leaves its claims in dispute.
        self._undone = Undone(one for one in recorded if one.reason != "chosen")
        self._kept_apart, self._comparison = kept_apart, comparison

    def __call__(self, claim: str, other: str) -> bool | None:
        if self.excused(claim, other):
            return False
        if claim not in self._claims or other not in self._claims:
            return None
        earlier, later = sorted(map(self._assertion, (claim, other)), key=precedence)
        old, new = self._claims[earlier.id], self._claims[later.id]
        if old.origin == new.origin == "stated":
            odds = rivals.standing(new, old, None, self._comparison) not in ("apart", "same")
        else:
            odds = at_odds(earlier, later, self._comparison)
        return odds if odds or read_alike(old, new) else None

    def excused(self, claim: str, other: str) -> bool:
        """Return whether someone has chosen to keep both."""
        sources = (self._claims[id_].source_id for id_ in (claim, other) if id_ in self._claims)
        return self._undone.between(claim, other) or frozenset(sources) in self._kept_apart


def read_alike(one: Revision, other: Revision) -> bool:
    """Return whether one extractor read both claims. If not, a conflict may go unseen."""
    return name_in(one.content.extractor) == name_in(other.content.extractor)
