"""The log of graph changes, and the nodes that its entries stand for."""

from collections.abc import Collection
from dataclasses import dataclass
from uuid import UUID

from recollect.models.graph import START, Change, ClaimNode, Mark, PassageNode
from recollect.store.database import Connection, array, column, rows, value
from recollect.store.notices import announce

_ENTRY_SIZE = 250
_ENTRIES_PER_CHANGE = 200


@dataclass(frozen=True)
class _Entry:
    seq: int
    stamp: str
    passage_ids: list[int]
    claim_ids: list[UUID]


def append(
    connection: Connection,
    brain: int,
    passages: Collection[int] = (),
    claims: Collection[UUID] = (),
    scopes: Collection[int] = (),
) -> None:
    """Note that these nodes were added, changed or removed. Needs the Brain's lock.

    `scopes` are those of the nodes that were removed, which can no longer be looked up.
    """
    passage_ids, claim_ids = list(passages), list(claims)
    starts = range(0, max(len(passages), len(claims)), _ENTRY_SIZE)
    connection.cursor().executemany(
        """
        WITH head AS (
            UPDATE brains SET graph_seq = graph_seq + 1 WHERE id = %s RETURNING id, graph_seq
        )
        INSERT INTO graph_log (brain_id, seq, passage_ids, claim_ids)
        SELECT id, graph_seq, %s::bigint[], %s::uuid[] FROM head ON CONFLICT DO NOTHING
        """,
        [(brain, passage_ids[i : i + _ENTRY_SIZE], claim_ids[i : i + _ENTRY_SIZE]) for i in starts],
    )
    if starts:
        _mark_scopes(connection, brain, passage_ids, claim_ids, list(scopes))
    announce(connection, brain)


def _mark_scopes(
    connection: Connection, brain: int, passages: list[int], claims: list[UUID], scopes: list[int]
) -> None:
    query = """
        UPDATE scopes SET graph_seq = (SELECT graph_seq FROM brains WHERE id = %(brain)s)
        WHERE brain_id = %(brain)s AND id = ANY(ARRAY(
            SELECT (SELECT scope_id FROM passages WHERE brain_id = %(brain)s AND id = wanted)
            FROM unnest(%(passages)s::bigint[]) wanted
            UNION SELECT (
                SELECT scope_id FROM claim_revisions
                WHERE brain_id = %(brain)s AND id = wanted LIMIT 1
            ) FROM unnest(%(claims)s::uuid[]) wanted
            UNION SELECT unnest(%(scopes)s::int[])
        ))
    """
    params = {"brain": brain, "passages": passages, "claims": claims, "scopes": scopes}
    connection.execute(query, params)


def renew(connection: Connection, brain: int) -> None:
    """Log every node again. The older entries are emptied, but stay as marks to go on from."""
    params = {"brain": brain}
    logged = "SELECT unnest({}) FROM graph_log WHERE brain_id = %(brain)s UNION "
    passages = logged.format("passage_ids") + "SELECT id FROM passages WHERE brain_id = %(brain)s"
    claims = logged.format("claim_ids") + "SELECT winner FROM decisions WHERE brain_id = %(brain)s"
    nodes = sorted(column(connection, passages, params)), column(connection, claims, params)
    connection.execute(
        "UPDATE graph_log SET passage_ids = '{}', claim_ids = '{}' WHERE brain_id = %(brain)s",
        params,
    )
    append(connection, brain, *nodes)


def heads(connection: Connection) -> dict[int, Mark]:
    """The newest entry of each Brain that has one."""
    query = """
        SELECT b.id, l.seq, l.stamp::text FROM brains b, LATERAL (
            SELECT * FROM graph_log WHERE brain_id = b.id AND seq = b.graph_seq OFFSET 0
        ) l
    """
    return {brain: Mark(seq, stamp) for brain, seq, stamp in connection.execute(query)}


def knows(connection: Connection, brain: int, mark: Mark) -> bool:
    """False for a graph that followed another history, as after a restore from backup."""
    query = "SELECT stamp::text FROM graph_log WHERE brain_id = %(brain)s AND seq = %(seq)s"
    return (
        mark == START or value(connection, query, {"brain": brain, "seq": mark.seq}) == mark.stamp
    )


def passages_since(
    connection: Connection, brain: int, mark: Mark, most: int
) -> tuple[Mark, set[int]] | None:
    """The newest mark, and what changed up to it. None for too much, or for another history."""
    query = """
        SELECT seq, stamp::text, passage_ids, claim_ids FROM graph_log
        WHERE brain_id = %(brain)s AND seq >= %(seq)s ORDER BY seq LIMIT %(most)s + 1
    """
    entries = rows(connection, _Entry, query, {"brain": brain, "seq": mark.seq, "most": most})
    marks = [Mark(entry.seq, entry.stamp) for entry in entries]
    ids = {id_ for entry in entries[1:] for id_ in entry.passage_ids}
    return (marks[-1], ids) if marks[:1] == [mark] and max(len(marks), len(ids)) <= most else None


def next_change(connection: Connection, brain: int, mark: Mark, size: int) -> Change | None:
    """Return the present state of about `size` of the nodes that changed after `mark`."""
    query = f"""
        SELECT seq, stamp::text, passage_ids, claim_ids FROM graph_log
        WHERE brain_id = %(brain)s AND seq > %(seq)s ORDER BY seq LIMIT {_ENTRIES_PER_CHANGE}
    """
    ids: set[int] = set()
    claim_ids: set[UUID] = set()
    until = mark
    for entry in rows(connection, _Entry, query, {"brain": brain, "seq": mark.seq}):
        ids.update(entry.passage_ids)
        claim_ids.update(entry.claim_ids)
        until = Mark(entry.seq, entry.stamp)
        if len(ids) + len(claim_ids) >= size:
            break
    if until == mark:
        return None
    query = """
        SELECT p.id, p.scope_id AS scope, p.live, m.about, m.mentions, ARRAY(
            SELECT DISTINCT r.id::text
            FROM claims_in(p.brain_id, p.version_id, p.start_at, p.end_at, NULL) r
        ) AS claims
        FROM passages p, LATERAL (
            SELECT coalesce(array_agg(entity) FILTER (WHERE about), '{}') AS about,
                   coalesce(array_agg(entity) FILTER (WHERE NOT about), '{}') AS mentions
            FROM mentions WHERE brain_id = p.brain_id AND passage_id = p.id
        ) m
        WHERE p.brain_id = %(brain)s AND p.id = ANY(%(ids)s::bigint[])
    """
    nodes = rows(connection, PassageNode, query, {"brain": brain, "ids": array(ids)})
    query = """
        SELECT claim::text AS id, d.* FROM unnest(%(ids)s::uuid[]) claim, LATERAL (
            SELECT
                coalesce(array_agg(DISTINCT loser::text) FILTER (WHERE kind <> 'disputes'), '{}')
                    AS supersedes,
                coalesce(array_agg(DISTINCT loser::text) FILTER (WHERE kind = 'disputes'), '{}')
                    AS contradicts
            FROM decisions WHERE brain_id = %(brain)s AND winner = claim AND ended_at IS NULL
                AND (
                    SELECT count(DISTINCT r.id) = 2 FROM claim_revisions r
                    WHERE r.brain_id = %(brain)s AND r.id = ANY(ARRAY[winner, loser])
                )
        ) d
    """
    claims = rows(connection, ClaimNode, query, {"brain": brain, "ids": list(claim_ids)})
    return Change(mark, until, nodes, sorted(ids - {node.id for node in nodes}), claims)
