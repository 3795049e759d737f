"""Bringing the decisions on record up to date after some claims have changed."""

from collections.abc import Collection, Mapping
from datetime import datetime
from uuid import UUID

from recollect.claims.identity import Similarity
from recollect.claims.revising import Circle, revise
from recollect.store import claims, decisions
from recollect.store.database import Connection

# The newest claims under each key that are compared. Older ones have long been decided.
_NEAR, _BEYOND = 200, 50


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
    near = claims.sharing_keys(connection, brain, scope, triggers, _NEAR)
    if len(near) < 2:
        return
    beyond = claims.sharing_keys(connection, brain, scope, near - {*triggers}, _BEYOND)
    recorded = decisions.involving(connection, brain, near | beyond)
    winners = {one.winner for one in recorded if one.loser in near}
    revisions = claims.revisions(connection, brain, near | beyond | winners)
    sources = {one.source_id for one in revisions if one.source_id}
    apart = decisions.kept_apart(connection, brain, sources)
    added, withdrawn = revise(Circle(triggers, near, revisions, recorded, apart), similarity)

    known: Mapping[str, datetime] = {str(one.id): one.recorded_at for one in revisions}
    newest = at or max(known[str(id_)] for id_ in triggers)
    dated = [(one, at or max(known[one.winner], known[one.loser])) for one in added]
    decisions.add(connection, brain, scope, dated)
    decisions.end(connection, brain, withdrawn, newest)
