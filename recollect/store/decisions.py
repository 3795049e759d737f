"""Decisions between claims. Each change is also announced to the graph."""

from collections.abc import Collection, Sequence
from datetime import datetime
from uuid import UUID

from recollect.claims.statement import Decision
from recollect.models.claims import DecisionInfo
from recollect.store import graph_log
from recollect.store.database import Connection, column, page, rows
from recollect.store.eligibility import Visible, in_scope

_OPEN_DISPUTE = """
    d.kind = 'disputes' AND d.ended_at IS NULL
    AND claim_stands(d.brain_id, d.winner, NULL, NULL)
    AND claim_stands(d.brain_id, d.loser, NULL, NULL)
"""


class ScopedDecision(DecisionInfo):
    scope_id: int


def _involving(ids: str) -> str:
    return f"""(
        SELECT * FROM decisions WHERE brain_id = %(brain)s AND loser = ANY({ids})
        UNION SELECT * FROM decisions WHERE brain_id = %(brain)s AND winner = ANY({ids})
    ) d"""


def add(
    connection: Connection,
    brain: int,
    scope: int,
    decisions: Sequence[tuple[Decision, datetime]],
    decided_by: str | None = None,
) -> list[DecisionInfo]:
    """Store decisions, each with the time from which it is known. Needs the Brain's lock."""
    query = """
        INSERT INTO decisions
            (brain_id, scope_id, decided_by, kind, winner, loser, reason, effective_at, recorded_at)
        SELECT %(brain)s, %(scope)s, %(by)s, * FROM unnest(
            %(kind)s::text[], %(winner)s::uuid[], %(loser)s::uuid[], %(reason)s::text[],
            %(effective_at)s::timestamptz[], %(recorded_at)s::timestamptz[]
        ) RETURNING *
    """
    if not decisions:
        return []
    names = ("kind", "winner", "loser", "reason", "effective_at")
    columns = {name: [getattr(one, name) for one, _ in decisions] for name in names}
    params = {"brain": brain, "scope": scope, "by": decided_by, **columns}
    made = rows(
        connection, DecisionInfo, query, params | {"recorded_at": [t for _, t in decisions]}
    )
    graph_log.append(connection, brain, claims={one.winner for one in made})
    return made


def end(
    connection: Connection,
    brain: int,
    decisions: Sequence[DecisionInfo],
    at: datetime,
    undone_by: str | None = None,
) -> None:
    """Needs the Brain's lock."""
    if decisions:
        connection.execute(
            "UPDATE decisions SET ended_at = greatest(%s, recorded_at), undone_by = %s"
            " WHERE brain_id = %s AND id = ANY(%s)",
            (at, undone_by, brain, [one.id for one in decisions]),
        )
        graph_log.append(connection, brain, claims={one.winner for one in decisions})


def involving(connection: Connection, brain: int, claims: Collection[UUID]) -> list[DecisionInfo]:
    """Ended ones too."""
    query = f"SELECT * FROM {_involving('%(ids)s::uuid[]')} ORDER BY number"
    return rows(connection, DecisionInfo, query, {"brain": brain, "ids": list(claims)})


def by_id(connection: Connection, visible: Visible, decision: UUID) -> ScopedDecision | None:
    query = f"SELECT * FROM decisions d WHERE {in_scope('d')} AND id = %(id)s"
    found = rows(connection, ScopedDecision, query, {**visible.params, "id": decision})
    return next(iter(found), None)


def disputes(
    connection: Connection, visible: Visible, after: int, limit: int
) -> tuple[list[DecisionInfo], int | None]:
    query = f"""
        SELECT number AS position, * FROM decisions d
        WHERE {in_scope("d")} AND number > %(after)s AND {_OPEN_DISPUTE} ORDER BY number
    """
    return page(connection, DecisionInfo, query, {**visible.params, "after": after, "limit": limit})


def open_disputes_of(connection: Connection, brain: int, claim: UUID) -> set[UUID]:
    """The claims that dispute this one."""
    query = f"""
        SELECT unnest(ARRAY[winner, loser]) FROM {_involving("%(ids)s::uuid[]")}
        WHERE {_OPEN_DISPUTE}
    """
    return set(column(connection, query, {"brain": brain, "ids": [claim]})) - {claim}


def keep_apart(connection: Connection, brain: int, source: UUID, other: UUID) -> None:
    connection.execute(
        "INSERT INTO kept_apart (brain_id, source_id, other_id) VALUES (%s, %s, %s)"
        " ON CONFLICT DO NOTHING",
        (brain, source, other),
    )


def kept_apart(
    connection: Connection, brain: int, sources: Collection[UUID]
) -> set[frozenset[UUID | None]]:
    query = "SELECT source_id, other_id FROM kept_apart WHERE brain_id = %s AND source_id = ANY(%s)"
    return set(map(frozenset, connection.execute(query, (brain, list(sources)))))
