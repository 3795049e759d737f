"""Which passages are to be read for claims."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from recollect.models.sources import Kind
from recollect.store.database import Connection, column, rows

_UNREAD = """NOT EXISTS (
    SELECT FROM read_passages done
    WHERE (done.brain_id, done.version_id, done.start_at) = (p.brain_id, p.version_id, p.start_at)
    OFFSET 0
)"""
_VERSION = """LATERAL (
    SELECT * FROM versions WHERE brain_id = p.brain_id AND id = p.version_id OFFSET 0
) v"""


@dataclass(frozen=True)
class Unread:
    id: int
    version_id: int
    scope_id: int
    start: int
    heading: str
    text: str
    kind: Kind
    speaker: str
    written_by: str
    said_at: datetime
    dated: bool
    recorded_at: datetime


@dataclass(frozen=True)
class Place:
    id: int
    version_id: int
    scope_id: int
    size: int


def unread(connection: Connection, brain: int, ids: list[int]) -> dict[int, Unread]:
    """The note of a stated claim is never read: its claim is known already."""
    query = f"""
        SELECT p.id, p.version_id, p.scope_id, p.start_at AS start, p.heading, p.text, v.kind,
            coalesce(v.author, v.written_by) AS speaker, v.written_by, v.said_at,
            v.occurred_at IS NOT NULL AS dated, v.recorded_at
        FROM passages p, {_VERSION}
        WHERE p.brain_id = %(brain)s AND p.id = ANY(%(ids)s) AND {_UNREAD} AND NOT EXISTS (
            SELECT FROM claim_revisions r WHERE r.brain_id = p.brain_id
                AND r.version_id = p.version_id AND r.start_at = 0 AND r.origin = 'stated' OFFSET 0
        )
    """
    return {one.id: one for one in rows(connection, Unread, query, {"brain": brain, "ids": ids})}


def mark_read(
    connection: Connection, brain: int, passages: Sequence[Unread]
) -> set[tuple[int, int]]:
    """The version and start of each that was neither read by another job nor erased meanwhile."""
    query = """
        INSERT INTO read_passages (brain_id, version_id, start_at)
        SELECT brain_id, version_id, start_at FROM passages WHERE brain_id = %s AND id = ANY(%s)
        ON CONFLICT DO NOTHING RETURNING version_id, start_at
    """
    return set(connection.execute(query, (brain, [one.id for one in passages])).fetchall())


def starts_read(
    connection: Connection, brain: int, versions: Collection[int]
) -> dict[int, set[int]]:
    """Return, by version, where the passages start that have been read."""
    query = """
        SELECT version_id, array_agg(start_at) FROM read_passages
        WHERE brain_id = %s AND version_id = ANY(%s) GROUP BY 1
    """
    return {id_: set(starts) for id_, starts in connection.execute(query, (brain, list(versions)))}


def mark_starts_read(connection: Connection, brain: int, version: int, starts: list[int]) -> None:
    """Mark passages as read before they have been indexed."""
    connection.execute(
        "INSERT INTO read_passages SELECT %s, %s, unnest(%s::int[])", (brain, version, starts)
    )


def claimed_spans(
    connection: Connection, brain: int, passages: Sequence[Unread]
) -> dict[int, list[tuple[int, int]]]:
    """Return, by passage, the start and end of each claim that it has already."""
    query = """
        SELECT p.id, r.start_at, r.end_at
        FROM passages p, claims_in(p.brain_id, p.version_id, p.start_at, p.end_at, NULL) r
        WHERE p.brain_id = %s AND p.id = ANY(%s)
    """
    found = defaultdict(list)
    for id_, start, end in connection.execute(query, (brain, [one.id for one in passages])):
        found[id_].append((start, end))
    return found


def probed(connection: Connection, brain: int, ids: list[int]) -> set[int]:
    """Those of these passages that concern the subject of some claim."""
    query = """
        SELECT p.id FROM passages p
        WHERE p.brain_id = %(brain)s AND p.id = ANY(%(ids)s) AND EXISTS (
            SELECT FROM claim_probes c WHERE c.brain_id = p.brain_id AND c.scope_id = p.scope_id
                AND c.first = ANY(p.terms) AND p.terms @> ARRAY[c.second] OFFSET 0
        )
    """
    return set(column(connection, query, {"brain": brain, "ids": ids}))


def found_by(
    connection: Connection, brain: int, probes: Sequence[tuple[int, int, int]]
) -> list[Place]:
    """The unread passages of documents that hold both terms of one of these probes."""
    query = f"""
        SELECT p.id, p.version_id, p.scope_id, p.end_at - p.start_at AS size FROM (
            SELECT DISTINCT hit.passage_id
            FROM unnest(%(scopes)s::int[], %(firsts)s::bigint[], %(seconds)s::bigint[])
                probe (scope, first, second),
            LATERAL (
                SELECT passage_id FROM postings WHERE brain_id = %(brain)s AND term = probe.first
                    AND scope_id = probe.scope AND live
                INTERSECT
                SELECT passage_id FROM postings WHERE brain_id = %(brain)s AND term = probe.second
            ) hit
        ) hits, LATERAL (
            SELECT * FROM passages p
            WHERE brain_id = %(brain)s AND id = hits.passage_id AND {_UNREAD} OFFSET 0
        ) p, {_VERSION}
        WHERE v.kind = 'document' ORDER BY p.id DESC
    """
    scopes, firsts, seconds = map(list, zip(*probes, strict=True))
    params = {"brain": brain, "scopes": scopes, "firsts": firsts, "seconds": seconds}
    return rows(connection, Place, query, params)


def replaced_winners(
    connection: Connection, brain: int, versions: Collection[int]
) -> list[tuple[int, int, UUID]]:
    """Claims in older versions of these that still hold another down: version, scope and claim."""
    query = """
        SELECT DISTINCT new.id, r.scope_id, r.id FROM versions new, LATERAL (
            SELECT id FROM versions WHERE brain_id = new.brain_id AND source_id = new.source_id
                AND version < new.version OFFSET 0
        ) old, LATERAL (
            SELECT * FROM claim_revisions WHERE brain_id = new.brain_id AND version_id = old.id
            OFFSET 0
        ) r
        WHERE new.brain_id = %s AND new.id = ANY(%s) AND new.version > 1
        AND NOT r.erased AND EXISTS (
            SELECT FROM decisions d
            WHERE d.brain_id = r.brain_id AND d.winner = r.id AND d.ended_at IS NULL OFFSET 0
        )
    """
    return connection.execute(query, (brain, list(versions))).fetchall()
