"""Finding the open disputes, each with all of its claims."""

from collections.abc import Collection
from dataclasses import dataclass
from uuid import UUID

from recollect.models.decisions import Recorded
from recollect.reconciliation.groups import Groups
from recollect.store import decisions
from recollect.store.database import Connection
from recollect.store.eligibility import Visible


@dataclass(frozen=True)
class OpenDispute:
    first: Recorded
    """The oldest decision whose winner is still disputed. Its group's id is the dispute's."""
    claims: list[UUID]
    """Those that are still disputed, in the order in which they came in."""
    decisions: list[Recorded]
    """All that are in force in its groups."""


def open_disputes(
    connection: Connection, visible: Visible, after: int, limit: int
) -> tuple[list[OpenDispute], int | None]:
    """Return a page of disputes, oldest first, and the position to go on from."""
    found: list[OpenDispute] = []
    seen: set[UUID] = set()
    position = after
    while len(found) <= limit:
        leads = decisions.open_after(connection, visible, position, seen, limit + 1 - len(found))
        if not leads:
            break
        for dispute in around(connection, visible.brain, {one.winner for one in leads}):
            seen.update(dispute.claims)
            if dispute.first.number > after:
                found.append(dispute)
        position = leads[-1].number
    found.sort(key=lambda dispute: dispute.first.number)
    return found[:limit], found[limit - 1].first.number if len(found) > limit else None


def around(connection: Connection, brain: int, claims: Collection[UUID]) -> list[OpenDispute]:
    """Return the open disputes that any of these claims is in."""
    recorded: dict[UUID, Recorded] = {}
    standing: set[UUID] = set()
    checked: set[UUID] = set()
    due = {*claims}
    while due:
        known = {one.group for one in recorded.values()}
        more = decisions.disputes_with(connection, brain, due, known)
        recorded |= {one.id: one for one in more}
        reached = {id_ for one in more for id_ in (one.winner, one.loser)} - checked
        checked |= reached
        due = decisions.standing(connection, brain, reached)
        standing |= due
    return [one for one in _split(recorded.values(), standing) if {*one.claims} & {*claims}]


def _split(recorded: Collection[Recorded], standing: Collection[UUID]) -> list[OpenDispute]:
    in_order = sorted(recorded, key=lambda one: one.number)
    by_group: dict[str, list[Recorded]] = {}
    for one in in_order:
        by_group.setdefault(str(one.group), []).append(one)
    found = []
    for disputed in Groups(one.plain for one in in_order).disputes({*map(str, standing)}):
        groups = sorted(disputed, key=lambda group: by_group[group][0].number)
        open_ = []
        for group in groups:
            left = {*disputed[group]}
            open_.append(next(one for one in by_group[group] if str(one.winner) in left))
        claims = dict.fromkeys(claim for group in groups for claim in disputed[group])
        found.append(
            OpenDispute(
                min(open_, key=lambda one: one.number),
                [*map(UUID, claims)],
                [one for group in groups for one in by_group[group]],
            )
        )
    return found
