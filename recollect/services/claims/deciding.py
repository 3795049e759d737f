"""Bringing the decisions on record up to date after some claims have changed."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from uuid import UUID

from recollect.extraction.claims import Similarity
from recollect.reconciliation.disagreement import Disagreement
from recollect.reconciliation.groups import Recorded, Undone
from recollect.reconciliation.revising import Circle, revise
from recollect.reconciliation.revisions import Revision
from recollect.store import claims, decisions
from recollect.store.database import Connection

# The newest claims under each key that are compared. Older ones have long been decided.
_NEAR, _BEYOND = 200, 50
_NEWEST_OF_GROUP = 2 * _NEAR


def reconsider(
    connection: Connection,
    brain: int,
    scope: int,
    triggers: Collection[UUID],
    similarity: Similarity,
    at: datetime | None = None,
) -> None:
    """Needs the Brain's lock. `at` is when someone acted, if that is the cause.

    Otherwise a decision counts as known from the moment that both its claims were, however long
    the worker took to get to it.
    """
    # The triggers are among the newest themselves, and must not crowd out all that came before.
    each = max(_NEAR, len(triggers) + _BEYOND)
    near = claims.sharing_keys(connection, brain, scope, triggers, each)
    if len(near) < 2:
        return
    beyond = claims.sharing_keys(connection, brain, scope, near - {*triggers}, _BEYOND)
    recorded = decisions.with_groups(connection, brain, near | beyond, _NEWEST_OF_GROUP)
    winners = {one.winner for one in recorded if one.loser in near}
    revisions = claims.revisions(connection, brain, near | beyond | winners)
    sources = {one.source_id for one in revisions if one.source_id}
    apart = decisions.kept_apart(connection, brain, sources)
    added, withdrawn = revise(Circle({*triggers}, near, revisions, recorded, apart), similarity)

    known: Mapping[str, datetime] = {str(one.id): one.recorded_at for one in revisions}
    newest = at or max(known[str(id_)] for id_ in triggers)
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
    similarity: Similarity,
) -> Disagreement:
    """Return a judge of these claims. A choice that was undone leaves its claims in dispute."""
    apart = decisions.kept_apart(connection, brain, {r.source_id for r in revisions if r.source_id})
    undone = Undone(one for one in recorded if one.reason != "chosen")
    return Disagreement(revisions, undone, apart, similarity)
