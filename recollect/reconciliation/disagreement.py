"""Whether two claims disagree, asked of the rules outside the order in which they were heard."""

from collections.abc import Collection, Iterable
from functools import cache
from uuid import UUID

from recollect.extraction.claims import Similarity
from recollect.reconciliation import rivals
from recollect.reconciliation.groups import Undone
from recollect.reconciliation.reconcile import at_odds, precedence
from recollect.reconciliation.revisions import Revision


class Disagreement:
    """Judges two claims by their present words. It answers None if it was not given both."""

    def __init__(
        self,
        revisions: Iterable[Revision],
        undone: Undone,
        kept_apart: Collection[frozenset[UUID | None]],
        similarity: Similarity,
    ) -> None:
        self._claims = claims = {str(one.id): one for one in revisions if one.replaced_at is None}
        self._heard = cache(lambda id_: claims[id_].heard)
        self._undone, self._kept_apart, self._similarity = undone, kept_apart, similarity

    def __call__(self, claim: str, other: str) -> bool | None:
        if self.excused(claim, other):
            return False
        if claim not in self._claims or other not in self._claims:
            return None
        earlier, later = sorted(map(self._heard, (claim, other)), key=precedence)
        if earlier.origin == later.origin == "stated":
            standing = rivals.standing(self._claims[later.id], self._claims[earlier.id], None)
            return standing not in ("apart", "same")
        return at_odds(earlier, later, self._similarity)

    def excused(self, claim: str, other: str) -> bool:
        """Say whether someone has chosen to keep both."""
        if self._undone.between(claim, other):
            return True
        if not self._kept_apart:
            return False
        sources = (self._claims[id_].source_id for id_ in (claim, other) if id_ in self._claims)
        return frozenset(sources) in self._kept_apart
