"""Making and ending replacements. Each change is audited."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from uuid import UUID, uuid4

from recollect.models.replacements import ReplacementKind
from recollect.services.access import Access
from recollect.store import audit, replacements
from recollect.store.database import Connection
from recollect.store.eligibility import Visible
from recollect.store.replacements import NewestVersion, StoredReplacement

_END_OF_TIME = datetime.max.replace(tzinfo=UTC)
_ACTIONS: dict[ReplacementKind, str] = {
    "declared": "source.replaced",
    "document": "source.replaced",
    "expiry": "source.expiry_set",
    "kept": "source.kept",
}


@dataclass(frozen=True)
class ReplacementEditor:
    """One member's changes at one moment, made under the Brain's lock."""

    connection: Connection
    access: Access
    at: datetime

    @property
    def brain(self) -> int:
        return self.access.brain.id

    def newest_version(self, source: UUID) -> NewestVersion | None:
        """Return a source's newest version. The caller has checked that the member may see it."""
        return replacements.newest_versions(self.connection, Visible(self.brain), [source]).get(
            source
        )

    def involving(self, source: UUID) -> list[StoredReplacement]:
        return replacements.involving(self.connection, self.brain, source)

    def standing_on(self, source: UUID) -> list[StoredReplacement]:
        """Return what has ended a source's newest version, or will."""
        found = self.involving(source)
        return [one for one in found if one.stands and one.earlier == source and one.kind != "kept"]

    def successors(self, source: UUID) -> set[UUID]:
        """Return all that replace a source, directly or not. It may replace none of them."""
        steps = replacements.successions(self.connection, self.brain, [source], _END_OF_TIME, None)
        return {later for _, later in steps}

    def draft(
        self,
        kind: ReplacementKind,
        earlier: NewestVersion,
        later: UUID | None,
        effective_at: datetime,
        stated_in: UUID | None = None,
    ) -> StoredReplacement:
        """Return a replacement that is not stored yet."""
        return StoredReplacement(
            id=uuid4(),
            kind=kind,
            scope_id=earlier.scope_id,
            earlier=earlier.id,
            earlier_version=earlier.version,
            later=later,
            stated_in=stated_in,
            effective_at=effective_at,
            recorded_at=self.at,
            decided_by=self.access.member,
        )

    def add(self, new: Sequence[StoredReplacement]) -> None:
        if new:
            replacements.add(self.connection, self.brain, new)
        for one in new:
            ids = [one.id, one.earlier, *filter(None, [one.later])]
            self._audit(_ACTIONS[one.kind], ids, one.scope_id)

    def extend(self, old: Collection[StoredReplacement], version: int) -> None:
        """Have replacements cover a newer version of their earlier source."""
        if ids := [one.id for one in old if one.earlier_version < version]:
            replacements.extend(self.connection, self.brain, ids, version)

    def undo(self, old: Collection[StoredReplacement]) -> None:
        """End replacements by the member's choice, which a repeated write does not reverse."""
        self._end(old, "replacement.undone", self.access.member)

    def withdraw(self, old: Collection[StoredReplacement]) -> None:
        """End replacements whose grounds have gone."""
        self._end(old, "replacement.withdrawn", None)

    def set_expiry(self, source: NewestVersion, moment: datetime | None) -> bool:
        """Set, move or remove a source's expiry, and return whether that changed anything."""
        old = [one for one in self.standing_on(source.id) if one.kind == "expiry"]
        if [one.effective_at for one in old] == [*filter(None, [moment])]:
            return False
        self.withdraw(old)
        if moment:
            self.add([self.draft("expiry", source, None, moment)])
        return True

    def _end(self, old: Collection[StoredReplacement], action: str, undone_by: str | None) -> None:
        by_scope = defaultdict(list)
        for one in old:
            by_scope[one.scope_id].append(one.id)
        for scope, ids in by_scope.items():
            replacements.end(self.connection, self.brain, ids, self.at, undone_by)
            self._audit(action, ids, scope)

    def _audit(self, action: str, ids: Sequence[UUID], scope: int) -> None:
        audit.record(self.connection, self.brain, self.access.member, action, ids, scope)
