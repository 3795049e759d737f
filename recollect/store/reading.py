"""Which passages are to be read for claims."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from recollect.errors import NotFound
from recollect.models.extraction import ReadingProgress
from recollect.models.sources import Kind
from recollect.store.brains import Brain
from recollect.store.database import Connection, column, rows
from recollect.store.decisions import LASTING
from recollect.store.eligibility import Visible, in_scope
from recollect.store.jobs import PASSAGES_PER_JOB
from recollect.store.notices import announce
from recollect.text import outlines

# The id of the extractor that last read a passage `p`, or null.
_READ_BY = """(
    SELECT extractor FROM read_passages done
    WHERE (done.brain_id, done.version_id, done.start_at) = (p.brain_id, p.version_id, p.start_at)
)"""
# The claims `r` in the versions `old` that come before a version `new`.
_EARLIER_CLAIMS = """versions new, LATERAL (
    SELECT * FROM versions WHERE brain_id = new.brain_id AND source_id = new.source_id
        AND version < new.version OFFSET 0
) old, LATERAL (
    SELECT * FROM claim_revisions WHERE brain_id = new.brain_id AND version_id = old.id OFFSET 0
) r"""
SOLE_READER = "CASE WHEN min(extractor) = max(extractor) THEN min(extractor) ELSE '' END"
"""The id of the extractor that read some passages, or no extractor's if there were several."""
# How far back the heading of a long note's passage is looked for.
_HEADING_REACH = 20_000
_VERSION = """LATERAL (
    SELECT * FROM versions WHERE brain_id = p.brain_id AND id = p.version_id OFFSET 0
) v"""


@dataclass(frozen=True)
class PassageToRead:
    id: int
    source_id: UUID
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
    read_before: bool
    """Whether another extractor, or another version of it, has read it."""
    stated: bool
    """Whether it is the note of a stated claim, which is known without reading."""
    edited: bool = False
    """Whether it is from a later version of a file that is dated by its last edit."""


@dataclass(frozen=True)
class FoundPassage:
    id: int
    version_id: int
    scope_id: int
    size: int


@dataclass(frozen=True)
class ProtectedClaim:
    successor: int
    """The later version that was asked about."""
    version_id: int
    claim_id: UUID
    clause: str


def unread(connection: Connection, brain: Brain, ids: list[int]) -> dict[int, PassageToRead]:
    """Return those of these passages that the Brain's present extractor has not read."""
    query = f"""
        SELECT p.id, v.source_id, p.version_id, p.scope_id, p.start_at AS start, p.heading, p.text,
            v.kind, coalesce(v.author, v.written_by) AS speaker, v.written_by, v.said_at,
            v.occurred_at IS NOT NULL AS dated, v.recorded_at,
            state.read_by IS NOT NULL AS read_before, state.stated,
            v.version > 1 AND v.metadata @> '{{"format": "markdown"}}'
                AND v.metadata ?| ARRAY['created', 'front_matter_date'] AS edited,
            CASE WHEN v.kind <> 'document' AND p.start_at > 0 THEN substring(
                v.text FROM p.start_at + 1 - {_HEADING_REACH} FOR {_HEADING_REACH}
            ) END AS before
        FROM passages p, {_VERSION}, LATERAL (
            SELECT {_READ_BY} AS read_by, EXISTS (
                SELECT FROM claim_revisions r WHERE r.brain_id = p.brain_id
                    AND r.version_id = p.version_id AND r.start_at = 0 AND r.origin = 'stated'
                OFFSET 0
            ) AS stated OFFSET 0
        ) state
        WHERE p.brain_id = %(brain)s AND p.id = ANY(%(ids)s) AND (p.lead OR NOT state.stated)
            AND state.read_by IS DISTINCT FROM %(extractor)s
    """
    params = {"brain": brain.id, "extractor": brain.extractor, "ids": ids}
    found = rows(connection, dict, query, params)
    for row in found:
        # Only a document is split by its headings, so a note's passages have none on record.
        if before := row.pop("before"):
            *_, (_, row["heading"]) = outlines.headings(before, len(before))
    return {row["id"]: PassageToRead(**row) for row in found}


def first_said(
    connection: Connection, brain: int, version: int, clauses: Sequence[str]
) -> list[datetime | None]:
    """Return since when a source has had each clause without a break, if before this version."""
    query = """
        WITH earlier AS MATERIALIZED (
            SELECT o.version, o.said_at, o.text FROM versions v, LATERAL (
                SELECT * FROM versions
                WHERE brain_id = v.brain_id AND source_id = v.source_id AND version < v.version
                OFFSET 0
            ) o
            WHERE v.brain_id = %(brain)s AND v.id = %(version)s
        )
        SELECT (
            SELECT min(said_at) FROM earlier WHERE version > (
                SELECT coalesce(max(version), 0) FROM earlier WHERE strpos(text, clause) = 0
            )
        ) FROM unnest(%(clauses)s::text[]) WITH ORDINALITY given (clause, place) ORDER BY place
    """
    return column(connection, query, {"brain": brain, "version": version, "clauses": [*clauses]})


def mark_read(
    connection: Connection, brain: Brain, passages: Sequence[PassageToRead]
) -> set[tuple[int, int]]:
    """Mark passages as read by the Brain's extractor.

    Returns the version and start of each that was neither read by another job nor erased meanwhile.
    """
    query = """
        INSERT INTO read_passages AS done (brain_id, version_id, start_at, extractor)
        SELECT brain_id, version_id, start_at, %s FROM passages WHERE brain_id = %s AND id = ANY(%s)
        ON CONFLICT (brain_id, version_id, start_at) DO UPDATE SET extractor = excluded.extractor
            WHERE done.extractor <> excluded.extractor
        RETURNING version_id, start_at
    """
    params = (brain.extractor, brain.id, [one.id for one in passages])
    return set(connection.execute(query, params).fetchall())


def starts_read(
    connection: Connection, brain: int, versions: Collection[int]
) -> dict[int, tuple[set[int], str]]:
    """Return, by version, where the read passages start, and the id of what read them all."""
    query = f"""
        SELECT version_id, array_agg(start_at), {SOLE_READER} FROM read_passages
        WHERE brain_id = %s AND version_id = ANY(%s) GROUP BY 1
    """
    found = connection.execute(query, (brain, list(versions)))
    return {version: (set(starts), extractor) for version, starts, extractor in found}


def mark_starts_read(
    connection: Connection, brain: int, version: int, starts: list[int], extractor: str
) -> None:
    """Mark passages as read before they have been indexed."""
    query = """
        INSERT INTO read_passages (brain_id, version_id, start_at, extractor)
        SELECT %s, %s, unnest(%s::int[]), %s ON CONFLICT DO NOTHING
    """
    connection.execute(query, (brain, version, starts, extractor))


def switch_extractor(connection: Connection, brain: int, extractor: str) -> None:
    """Set a Brain's extractor, and queue what any other has read. Needs the Brain's lock."""
    params = {"brain": brain, "extractor": extractor}
    connection.execute("UPDATE brains SET extractor = %(extractor)s WHERE id = %(brain)s", params)
    query = f"""
        INSERT INTO jobs (brain_id, kind, version_id, scope_id, bulk, cost, passage_ids)
        SELECT %(brain)s, 'claims', version_id, scope_id, true, sum(size), array_agg(id ORDER BY id)
        FROM (
            SELECT id, version_id, scope_id, end_at - start_at AS size,
                row_number() OVER (PARTITION BY version_id ORDER BY start_at) - 1 AS place
            FROM passages p WHERE brain_id = %(brain)s AND {_READ_BY} <> %(extractor)s
        ) due GROUP BY version_id, scope_id, place / {PASSAGES_PER_JOB}
        ORDER BY version_id, place / {PASSAGES_PER_JOB} ON CONFLICT DO NOTHING
    """
    connection.execute(query, params)
    # Jobs that waited for the old extractor, or failed in it, are due afresh.
    query = """
        UPDATE jobs SET run_at = now(), attempts = 0, error = NULL
        WHERE brain_id = %(brain)s AND kind IN ('claims', 'model') AND error IS NOT NULL
            AND lease IS NULL
    """
    connection.execute(query, params)
    announce(connection, brain)


def progress(connection: Connection, visible: Visible) -> ReadingProgress:
    """Return a Brain's extractor, and how many passages it has read and has yet to read again."""
    query = f"""
        SELECT b.extractor, counts.* FROM brains b, LATERAL (
            SELECT count(*) FILTER (WHERE done.extractor = b.extractor) AS read,
                count(*) FILTER (WHERE done.extractor <> b.extractor) AS to_reread
            FROM read_passages done, LATERAL (
                SELECT FROM passages p WHERE {in_scope("p")}
                    AND (p.version_id, p.start_at) = (done.version_id, done.start_at) OFFSET 0
            ) p WHERE done.brain_id = b.id
        ) counts WHERE b.id = %(brain)s
    """
    if found := rows(connection, ReadingProgress, query, visible.params):
        return found[0]
    raise NotFound("the Brain no longer exists", code="brain_not_found")


def claims_held(
    connection: Connection, brain: int, passages: Sequence[PassageToRead]
) -> dict[int, list[UUID]]:
    """Return, by passage, the claims that it has already."""
    query = """
        SELECT p.id, array_agg(r.id ORDER BY r.number)
        FROM passages p, claims_in(p.brain_id, p.version_id, p.start_at, p.end_at, NULL) r
        WHERE p.brain_id = %s AND p.id = ANY(%s) GROUP BY p.id
    """
    return dict(connection.execute(query, (brain, [one.id for one in passages])).fetchall())


def read_by_another(connection: Connection, brain: int, ids: list[int]) -> set[int]:
    """Return those of these passages that some other extractor than the Brain's has read."""
    query = f"""
        SELECT p.id FROM passages p WHERE p.brain_id = %(brain)s AND p.id = ANY(%(ids)s)
            AND {_READ_BY} <> (SELECT extractor FROM brains WHERE id = %(brain)s)
    """
    return set(column(connection, query, {"brain": brain, "ids": ids}))


def versions_with_claims(
    connection: Connection, brain: int, sources: Collection[UUID]
) -> list[tuple[int, int]]:
    """Return the newest version of each of these sources that has claims, with its scope."""
    query = """
        SELECT v.id, r.scope_id FROM versions v, LATERAL (
            SELECT scope_id FROM claim_revisions
            WHERE brain_id = v.brain_id AND version_id = v.id LIMIT 1
        ) r WHERE v.brain_id = %s AND v.source_id = ANY(%s) AND v.replaced_at IS NULL
    """
    return connection.execute(query, (brain, list(sources))).fetchall()


def probed(connection: Connection, brain: int, ids: list[int]) -> set[int]:
    """Return those of these passages that concern the subject of some claim."""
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
) -> list[FoundPassage]:
    """Return the unread passages of documents that hold both terms of one of these probes."""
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
                    AND scope_id = probe.scope
            ) hit
        ) hits, LATERAL (
            SELECT * FROM passages p
            WHERE brain_id = %(brain)s AND id = hits.passage_id AND {_READ_BY} IS NULL OFFSET 0
        ) p, {_VERSION}
        WHERE v.kind = 'document' ORDER BY p.id DESC
    """
    scopes, firsts, seconds = map(list, zip(*probes, strict=True))
    params = {"brain": brain, "scopes": scopes, "firsts": firsts, "seconds": seconds}
    return rows(connection, FoundPassage, query, params)


def replaced_winners(
    connection: Connection, brain: int, versions: Collection[int]
) -> list[tuple[int, int, UUID]]:
    """Return the version, scope and id of each older version's claim that holds another down."""
    query = f"""
        SELECT DISTINCT new.id, r.scope_id, r.id FROM {_EARLIER_CLAIMS}
        WHERE new.brain_id = %s AND new.id = ANY(%s) AND new.version > 1
        AND NOT r.erased AND EXISTS (
            SELECT FROM decisions d
            WHERE d.brain_id = r.brain_id AND d.winner = r.id AND d.ended_at IS NULL OFFSET 0
        )
    """
    return connection.execute(query, (brain, list(versions))).fetchall()


def protected_before(
    connection: Connection, brain: int, versions: Collection[int]
) -> list[ProtectedClaim]:
    """Return older versions' claims that were reviewed or have a lasting decision, newest first."""
    decided = "EXISTS (SELECT FROM decisions d WHERE brain_id = r.brain_id AND {} = r.id"
    decided += f" AND {LASTING} OFFSET 0)"
    query = f"""
        SELECT new.id AS successor, old.id AS version_id, r.id AS claim_id, substr(
            old.text, (r.statement -> 'clause_start')::int + 1,
            (r.statement -> 'clause_end')::int - (r.statement -> 'clause_start')::int
        ) AS clause
        FROM {_EARLIER_CLAIMS}
        WHERE new.brain_id = %(brain)s AND new.id = ANY(%(ids)s) AND new.version > 1
            AND r.revision = 1 AND r.origin <> 'stated' AND NOT r.erased AND (
                r.replaced_at IS NOT NULL OR {decided.format("winner")} OR {decided.format("loser")}
            )
        ORDER BY old.version DESC, r.number
    """
    return rows(connection, ProtectedClaim, query, {"brain": brain, "ids": list(versions)})
