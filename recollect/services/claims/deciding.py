"""Bringing the decisions on record up to date after some claims have changed."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime
from uuid import UUID

from recollect.extraction.comparison import Comparison
from recollect.models.decisions import PROPOSED, Recorded
from recollect.models.revisions import Revision
from recollect.reconciliation.disagreement import Disagreement
from recollect.reconciliation.revising import ChangeSet, revise
from recollect.store import brains, claims, decisions
from recollect.store.database import Connection

# The newest claims under each key that are compared at first. Older ones have mostly been decided.
_NEAR, _BEYOND = 200, 50
_NEWEST_OF_GROUP = 2 * _NEAR


def reconsider(
    connection: Connection,
    brain: int,
    scope: int,
    triggers: Collection[UUID],
    comparison: Comparison,
    at: datetime | None = None,
    reworded: Collection[UUID] = (),
) -> None:
    """Add and withdraw the decisions that some changed claims call for. Needs the Brain's lock.

    `at` is when someone acted, if that is the cause. Otherwise a decision counts as known from the
    moment that both its claims were, however long the worker took to get to it.
    """
    # The triggers are among the newest themselves, and must not crowd out all that came before.
    each = max(_NEAR, len(triggers) + _BEYOND)
    page = claims.sharing_keys(connection, brain, scope, triggers, each)
    near = page | _tied_to(connection, brain, triggers)
    if len(near) < 2:
        return
    while True:
        change = replace(_load(connection, brain, scope, triggers, near), reworded=reworded)
        if not change.triggers:
            return
        added, withdrawn = revise(change, comparison)
        # For as long as a change replaces some of those that it met last, it goes further back.
        wins = (one for one in added if one.kind != "disputes" and UUID(one.loser) in page)
        winners = change.triggers & {UUID(one.winner) for one in wins}
        if not winners or len(near) < each:
            break
        each *= 2
        older = claims.sharing_keys(connection, brain, scope, winners, each) - near
        if not (page := decisions.unbeaten(connection, brain, older)):
            break
        near |= older

    if any(one.reason == PROPOSED for one in added) and not _lets_proposals_hide(connection, brain):
        added = [one for one in added if one.reason != PROPOSED]
    known = {str(one.id): one.recorded_at for one in change.revisions}
    newest = at or max(known[str(id_)] for id_ in change.triggers)
    dated = [
        (one, at or max(known.get(id_, newest) for id_ in (one.winner, one.loser))) for one in added
    ]
    decisions.add(connection, brain, scope, dated)
    decisions.end(connection, brain, withdrawn, newest)


def judge_of(
    connection: Connection,
    brain: int,
    revisions: Sequence[Revision],
    recorded: Sequence[Recorded],
    comparison: Comparison,
) -> Disagreement:
    """Return a judge of whether any two of these claims disagree."""
    apart = decisions.kept_apart(connection, brain, {r.source_id for r in revisions if r.source_id})
    return Disagreement(revisions, recorded, apart, comparison)


def _lets_proposals_hide(connection: Connection, brain: int) -> bool:
    found = brains.by_id(connection, brain)
    return found is not None and found.proposals_hide


def _tied_to(connection: Connection, brain: int, triggers: Collection[UUID]) -> set[UUID]:
    """Return the claims, however old, that a trigger holds down or may have repeated."""
    in_force = [one for one in decisions.involving(connection, brain, triggers) if not one.ended_at]
    if winners := {one.winner for one in in_force if one.reason == "repeated"} - {*triggers}:
        in_force += decisions.involving(connection, brain, winners)
    return {one.loser for one in in_force if one.kind != "disputes" and not one.ended_at}


def _load(
    connection: Connection, brain: int, scope: int, triggers: Collection[UUID], near: set[UUID]
) -> ChangeSet:
    """Load what is on record around some claims. One that has been erased triggers nothing."""
    beyond = claims.sharing_keys(connection, brain, scope, near - {*triggers}, _BEYOND)
    recorded = decisions.with_groups(connection, brain, near | beyond, _NEWEST_OF_GROUP)
    winners = {one.winner for one in recorded if one.loser in near}
    revisions = claims.revisions(connection, brain, near | beyond | winners)
    sources = {one.source_id for one in revisions if one.source_id}
    apart = decisions.kept_apart(connection, brain, sources)
    worded = {one.id for one in revisions if one.replaced_at is None}
    return ChangeSet(worded & {*triggers}, near, revisions, recorded, apart)
