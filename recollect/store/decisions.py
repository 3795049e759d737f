"""Decisions between claims. Each change is also announced to the graph."""

from collections.abc import Collection, Sequence
from datetime import datetime
from uuid import UUID

from recollect.models.claims import DecisionInfo
from recollect.models.decisions import Decision, Recorded
from recollect.store import graph_log
from recollect.store.database import Connection, column, rows
from recollect.store.eligibility import Eligibility, Visible, in_scope

_ERASED = "EXISTS (SELECT FROM tombstones WHERE brain_id = d.brain_id AND id = d.{} OFFSET 0)"
LASTING = f"""(
    d.decided_by IS NOT NULL OR d.undone_by IS NOT NULL
    OR d.ended_at IS NULL AND ({_ERASED.format("winner")} OR {_ERASED.format("loser")})
)"""
"""Whether the rules could not make a decision `d` again: it is a person's, or outlived a claim."""
# The wins `d` of each source `s`, and the moment `deleted.at` at which it was last deleted.
_WINS_OF_SOURCES = """
    sources s, LATERAL (
        SELECT max((state ->> 'until')::timestamptz) AS at
        FROM jsonb_array_elements(s.past_states) state WHERE state ->> 'lifecycle' <> 'deleted'
    ) deleted, LATERAL (
        SELECT id FROM versions WHERE brain_id = s.brain_id AND source_id = s.id OFFSET 0
    ) v, LATERAL (
        SELECT id FROM claim_revisions WHERE brain_id = s.brain_id AND version_id = v.id
            AND replaced_at IS NULL AND state = 'accepted' OFFSET 0
    ) r, LATERAL (
        SELECT * FROM decisions
        WHERE brain_id = s.brain_id AND winner = r.id AND kind <> 'disputes' OFFSET 0
    ) d
    WHERE s.brain_id = %(brain)s AND s.id = ANY(%(sources)s) AND s.lifecycle = 'deleted'
"""


def _involving(ids: str) -> str:
    return f"""(
        SELECT * FROM decisions WHERE brain_id = %(brain)s AND loser = ANY({ids})
        UNION SELECT * FROM decisions WHERE brain_id = %(brain)s AND winner = ANY({ids})
    ) d"""


def _of_group(group: str, most: str = "ALL") -> str:
    return f"""(
        SELECT * FROM decisions WHERE brain_id = %(brain)s AND id = {group} UNION ALL (
            SELECT * FROM decisions WHERE brain_id = %(brain)s AND part_of = {group}
            ORDER BY number DESC LIMIT {most}
        )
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
        INSERT INTO decisions (
            brain_id, scope_id, decided_by, id, kind, winner, loser, reason, effective_at,
            recorded_at, part_of, side, compatible
        ) SELECT %(brain)s, %(scope)s, %(by)s, coalesce(nullif(id, '')::uuid, gen_random_uuid()),
            kind, winner, loser, reason, effective_at, recorded_at, part_of, side,
            string_to_array(compatible, ',')::uuid[]
        FROM unnest(
            %(id)s::text[], %(kind)s::text[], %(winner)s::uuid[], %(loser)s::uuid[],
            %(reason)s::text[], %(effective_at)s::timestamptz[], %(recorded_at)s::timestamptz[],
            %(part_of)s::uuid[], %(side)s::uuid[], %(compatible)s::text[]
        ) d (id, kind, winner, loser, reason, effective_at, recorded_at, part_of, side, compatible)
        RETURNING *
    """
    if not decisions:
        return []
    names = ("id", "kind", "winner", "loser", "reason", "effective_at", "part_of", "side")
    columns = {name: [getattr(one, name) for one, _ in decisions] for name in names}
    columns["compatible"] = [",".join(sorted(one.compatible)) for one, _ in decisions]
    columns["recorded_at"] = [known for _, known in decisions]
    params = {"brain": brain, "scope": scope, "by": decided_by, **columns}
    made = rows(connection, DecisionInfo, query, params)
    graph_log.append(connection, brain, claims={one.winner for one in made})
    return made


def end(
    connection: Connection,
    brain: int,
    decisions: Sequence[DecisionInfo],
    at: datetime,
    undone_by: str | None = None,
) -> None:
    """End decisions, as undone by someone or as withdrawn. Needs the Brain's lock."""
    if decisions:
        connection.execute(
            "UPDATE decisions SET ended_at = greatest(%s, recorded_at), undone_by = %s"
            " WHERE brain_id = %s AND id = ANY(%s)",
            (at, undone_by, brain, [one.id for one in decisions]),
        )
        graph_log.append(connection, brain, claims={one.winner for one in decisions})


def drop(
    connection: Connection, brain: int, claims: Collection[UUID], scopes: Collection[int]
) -> list[Recorded]:
    """Delete and return the decisions on claims that are going. Needs the Brain's lock.

    Those of a dispute among more than two stay, since other claims are in it through them.
    """
    query = f"""
        DELETE FROM decisions WHERE brain_id = %(brain)s AND id = ANY(ARRAY(
            SELECT id FROM {_involving("%(ids)s::uuid[]")}
            WHERE kind <> 'disputes' OR part_of IS NULL AND NOT EXISTS (
                SELECT FROM decisions WHERE brain_id = d.brain_id AND part_of = d.id OFFSET 0
            )
        )) RETURNING *
    """
    winners = {one.winner for one in involving(connection, brain, claims)}
    graph_log.append(connection, brain, claims=winners, scopes=scopes)
    return rows(connection, Recorded, query, {"brain": brain, "ids": list(claims)})


def suspend_wins(connection: Connection, brain: int, sources: Collection[UUID]) -> bool:
    """End the wins of deleted sources as of their deletion, and return whether there were any."""
    query = f"""
        UPDATE decisions SET ended_at = won.at FROM (
            SELECT d.id, deleted.at FROM {_WINS_OF_SOURCES} AND d.ended_at IS NULL
        ) won WHERE brain_id = %(brain)s AND decisions.id = won.id RETURNING winner
    """
    winners = set(column(connection, query, {"brain": brain, "sources": list(sources)}))
    graph_log.append(connection, brain, claims=winners)
    return bool(winners)


def suspended_wins(connection: Connection, brain: int, source: UUID) -> list[Recorded]:
    """Return the wins that ended when a source was deleted, if it still is."""
    query = f"SELECT d.* FROM {_WINS_OF_SOURCES} AND d.ended_at = deleted.at ORDER BY d.number"
    return rows(connection, Recorded, query, {"brain": brain, "sources": [source]})


def lasting(connection: Connection, brain: int, claims: Collection[UUID]) -> list[Recorded]:
    """Return the decisions on these claims that the rules could not make again, oldest first."""
    query = f"SELECT * FROM {_involving('%(ids)s::uuid[]')} WHERE {LASTING} ORDER BY number"
    return rows(connection, Recorded, query, {"brain": brain, "ids": list(claims)})


def unbeaten(connection: Connection, brain: int, claims: Collection[UUID]) -> set[UUID]:
    """Return those of these claims that no decision supersedes or retracts."""
    query = """
        SELECT claim FROM unnest(%(ids)s::uuid[]) claim WHERE NOT EXISTS (
            SELECT FROM decisions WHERE brain_id = %(brain)s AND loser = claim
                AND kind <> 'disputes' AND ended_at IS NULL OFFSET 0
        )
    """
    return set(column(connection, query, {"brain": brain, "ids": list(claims)}))


def involving(connection: Connection, brain: int, claims: Collection[UUID]) -> list[Recorded]:
    """Return the decisions on these claims, ended ones too, oldest first."""
    query = f"SELECT * FROM {_involving('%(ids)s::uuid[]')} ORDER BY number"
    return rows(connection, Recorded, query, {"brain": brain, "ids": list(claims)})


def with_groups(
    connection: Connection, brain: int, claims: Collection[UUID], each: int | None
) -> list[Recorded]:
    """Return what `involving` does, and the first and the newest decisions of those disputes."""
    query = f"""
        WITH own AS (SELECT * FROM {_involving("%(ids)s::uuid[]")})
        SELECT * FROM own UNION SELECT d.* FROM (
            SELECT DISTINCT coalesce(part_of, id) AS id FROM own WHERE kind = 'disputes'
        ) g, LATERAL {_of_group("g.id", "%(each)s::int")} ORDER BY number
    """
    return rows(connection, Recorded, query, {"brain": brain, "ids": list(claims), "each": each})


def in_group(connection: Connection, brain: int, group: UUID) -> list[Recorded]:
    """Return the decisions of one group or one choice that are in force, oldest first."""
    query = f"SELECT * FROM {_of_group('%(group)s')} WHERE ended_at IS NULL ORDER BY number"
    return rows(connection, Recorded, query, {"brain": brain, "group": group})


def by_id(connection: Connection, visible: Visible, decision: UUID) -> Recorded | None:
    return next(iter(by_ids(connection, visible, [decision])), None)


def by_ids(connection: Connection, visible: Visible, ids: Collection[UUID]) -> list[Recorded]:
    query = f"SELECT * FROM decisions d WHERE {in_scope('d')} AND id = ANY(%(ids)s::uuid[])"
    return rows(connection, Recorded, query, {**visible.params, "ids": list(ids)})


def take_back_undo(connection: Connection, brain: int, undone: Recorded) -> list[Recorded]:
    """Return the disputes that were ended along with one, which now count as withdrawn.

    They stay ended, since they were not in force meanwhile. Needs the Brain's lock.
    """
    query = """
        UPDATE decisions SET undone_by = NULL
        WHERE brain_id = %(brain)s AND scope_id = %(scope)s AND kind = 'disputes'
            AND ended_at = %(at)s AND undone_by = %(by)s RETURNING *
    """
    params = {"brain": brain, "scope": undone.scope_id, "at": undone.ended_at}
    found = rows(connection, Recorded, query, params | {"by": undone.undone_by})
    return sorted(found, key=lambda one: one.number)


def open_after(
    connection: Connection, visible: Visible, after: int, skipped: Collection[UUID], limit: int
) -> list[Recorded]:
    """Return the next decisions whose winners are still disputed, other than `skipped` claims."""
    query = f"""
        SELECT * FROM decisions d
        WHERE {visible.rows_of("d")} AND number > %(after)s
            AND kind = 'disputes' AND ended_at IS NULL
            AND CASE WHEN winner <> ALL(%(skipped)s::uuid[])
                THEN is_open_dispute(ROW(d.*)::decisions) END
        ORDER BY number LIMIT %(limit)s
    """
    params = {**visible.params, "after": after, "skipped": list(skipped), "limit": limit}
    return rows(connection, Recorded, query, params)


def disputes_with(
    connection: Connection, brain: int, claims: Collection[UUID], skipped: Collection[UUID]
) -> list[Recorded]:
    """Return the decisions in force of these claims' groups, other than `skipped` groups."""
    query = f"""
        SELECT d.* FROM (
            SELECT coalesce(part_of, id) AS id FROM {_involving("%(ids)s::uuid[]")}
            WHERE kind = 'disputes' AND ended_at IS NULL
            EXCEPT SELECT unnest(%(skipped)s::uuid[])
        ) g, LATERAL {_of_group("g.id")} WHERE d.kind = 'disputes' AND d.ended_at IS NULL
    """
    params = {"brain": brain, "ids": list(claims), "skipped": list(skipped)}
    return rows(connection, Recorded, query, params)


def standing(connection: Connection, brain: int, claims: Collection[UUID]) -> set[UUID]:
    """Return those of these claims that can keep a dispute alive."""
    query = (
        "SELECT id FROM unnest(%(ids)s::uuid[]) id WHERE claim_stands(%(brain)s, id, NULL, NULL)"
    )
    return set(column(connection, query, {"brain": brain, "ids": list(claims)}))


def open_disputes_of(connection: Connection, brain: int, claim: UUID) -> set[UUID]:
    """Return the claims that dispute this one."""
    query = """
        SELECT * FROM claim_rivals(%(brain)s, %(claim)s, NULL) rival
        WHERE (SELECT claim_stands(%(brain)s, %(claim)s, NULL, NULL))
            AND claim_stands(%(brain)s, rival, NULL, NULL)
    """
    return set(column(connection, query, {"brain": brain, "claim": claim}))


def rival_passages(
    connection: Connection, eligible: Eligibility, claims: Collection[UUID], each: int
) -> list[tuple[UUID, int]]:
    """Pair each claim with the passages that say the first few of its standing rivals."""
    query = """
        SELECT DISTINCT claim, p.id FROM unnest(%(ids)s::uuid[]) claim, LATERAL (
            SELECT * FROM claim_rivals(%(brain)s, claim, %(known_at)s) other
            WHERE claim_stands(%(brain)s, other, %(valid_at)s, %(known_at)s) LIMIT %(each)s
        ) rival (id), LATERAL (
            SELECT * FROM claim_revisions WHERE brain_id = %(brain)s AND id = rival.id
                AND by_then(recorded_at, %(known_at)s) AND NOT by_then(replaced_at, %(known_at)s)
            OFFSET 0
        ) r, LATERAL (
            SELECT id FROM passages WHERE brain_id = %(brain)s AND version_id = r.version_id
                AND start_at < r.end_at AND end_at > r.start_at OFFSET 0
        ) p
    """
    params = {**eligible.params, "ids": list(claims), "each": each}
    return connection.execute(query, params).fetchall()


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
