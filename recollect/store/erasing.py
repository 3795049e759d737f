"""Finding and removing what an erasure takes. All that writes needs the Brain's lock."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from psycopg.types.json import Jsonb

from recollect.claims.revisions import Revision
from recollect.models.erasure import Tombstone
from recollect.models.sources import SourceInput
from recollect.store import passages
from recollect.store.database import Connection, column, rows, value
from recollect.store.eligibility import Visible, in_scope

_PAGE_BYTES = 8_000_000


@dataclass(frozen=True)
class StoredVersion:
    id: int
    source_id: UUID
    scope_id: int
    written_by: str
    source: SourceInput


def _ids(connection: Connection, query: str, brain: int, ids: Collection[object]) -> set[UUID]:
    return set(column(connection, query, {"brain": brain, "ids": list(ids)})) if ids else set()


def versions(
    connection: Connection, brain: int, sources: list[UUID] | None
) -> Iterator[StoredVersion]:
    """The versions of these sources, or of all, a few megabytes at a time."""
    wanted = "" if sources is None else "AND source_id = ANY(%(sources)s)"
    query = f"""
        SELECT array_agg(id ORDER BY id) FROM (
            SELECT id, sum(octet_length(text) + 2000) OVER (ORDER BY id) / {_PAGE_BYTES} AS page
            FROM versions WHERE brain_id = %(brain)s {wanted}
        ) sized GROUP BY page ORDER BY page
    """
    for ids in column(connection, query, {"brain": brain, "sources": sources}):
        query = """
            SELECT v.*, s.key, s.scope_id, c.name AS scope FROM versions v
            JOIN sources s ON (s.brain_id, s.id) = (v.brain_id, v.source_id)
            JOIN scopes c ON (c.brain_id, c.id) = (s.brain_id, s.scope_id)
            WHERE v.brain_id = %(brain)s AND v.id = ANY(%(ids)s) ORDER BY v.id
        """
        for row in rows(connection, dict, query, {"brain": brain, "ids": ids}):
            fields: dict[str, Any] = {name: row.get(name) for name in SourceInput.model_fields}
            source = SourceInput.model_construct(**fields)
            yield StoredVersion(
                row["id"], row["source_id"], row["scope_id"], row["written_by"], source
            )


def version_ids(connection: Connection, brain: int, sources: Collection[UUID]) -> list[int]:
    query = "SELECT id FROM versions WHERE brain_id = %(brain)s AND source_id = ANY(%(ids)s)"
    return column(connection, query, {"brain": brain, "ids": list(sources)})


def existing(connection: Connection, brain: int, sources: Collection[UUID]) -> set[UUID]:
    query = "SELECT id FROM sources WHERE brain_id = %(brain)s AND id = ANY(%(ids)s)"
    return _ids(connection, query, brain, sources)


def sources_in(connection: Connection, brain: int, scopes: Collection[int]) -> set[UUID]:
    query = "SELECT id FROM sources WHERE brain_id = %(brain)s AND scope_id = ANY(%(ids)s)"
    return _ids(connection, query, brain, scopes)


def claims_in(connection: Connection, brain: int, scopes: Collection[int]) -> set[UUID]:
    query = "SELECT id FROM claim_revisions WHERE brain_id = %(brain)s AND scope_id = ANY(%(ids)s)"
    return _ids(connection, query, brain, scopes)


def claims_of(
    connection: Connection, brain: int, versions: list[int], *, unplaced: bool = False
) -> set[UUID]:
    """`unplaced` adds the stated claims, whose words may differ from their notes' or have none."""
    query = f"""
        SELECT id FROM claim_revisions WHERE brain_id = %(brain)s
            AND (version_id = ANY(%(ids)s) {"OR origin = 'stated'" if unplaced else ""})
    """
    return set(column(connection, query, {"brain": brain, "ids": versions}))


def notes_of(connection: Connection, brain: int, claims: Collection[UUID]) -> set[UUID]:
    """The sources that were written for these claims when they were stated."""
    query = """
        SELECT v.source_id FROM claim_revisions r
        JOIN versions v ON (v.brain_id, v.id) = (r.brain_id, r.version_id)
        WHERE r.brain_id = %(brain)s AND r.id = ANY(%(ids)s) AND r.origin = 'stated'
    """
    return _ids(connection, query, brain, claims)


def tied(connection: Connection, brain: int, claims: Collection[UUID]) -> set[UUID]:
    """These claims, and those that have an edge to one."""
    query = "SELECT winner FROM decisions WHERE brain_id = %(brain)s AND loser = ANY(%(ids)s)"
    return {*claims, *_ids(connection, query, brain, claims)}


def drop_derived(
    connection: Connection, brain: int, versions: list[int]
) -> tuple[list[int], dict[str, int]]:
    """Returns the passages, and counts. Without its job, a worker's result cannot be published."""
    of_versions = "WHERE brain_id = %(brain)s AND version_id = ANY(%(versions)s)"
    params: dict[str, object] = {"brain": brain, "versions": versions}
    params["ids"] = ids = column(connection, f"SELECT id FROM passages {of_versions}", params)
    of_passages = "WHERE brain_id = %(brain)s AND passage_id = ANY(%(ids)s)"
    orphans = f"""
        SELECT count(*) FROM (
            SELECT entity FROM mentions {of_passages}
            EXCEPT SELECT entity FROM mentions
            WHERE brain_id = %(brain)s AND passage_id <> ALL(%(ids)s)
        ) orphans
    """
    counts = {"entities": value(connection, orphans, params) if ids else 0}
    counts["postings"] = passages.unindex(connection, brain, ids)
    for table, where in (
        ("vectors", of_passages),
        ("jobs", of_versions),
        ("passages", of_versions),
    ):
        counts[table] = connection.execute(f"DELETE FROM {table} {where}", params).rowcount
    connection.execute(f"DELETE FROM read_passages {of_versions}", params)
    return ids, counts


def drop_claims(
    connection: Connection, brain: int, erasure: UUID, claims: Collection[UUID], versions: list[int]
) -> tuple[set[UUID], set[int]]:
    """Returns the claims that went whole, and their scopes.

    Decisions stay, and so do the revisions that a claim has in other versions, so that erasing a
    correction does not bring back what it corrected.
    """
    gone = connection.execute(
        """
        WITH by_id AS (
            DELETE FROM claim_revisions WHERE brain_id = %(brain)s AND (
                id = ANY(%(claims)s) OR version_id = ANY(%(versions)s)
                OR version_id IS NULL AND id IN (
                    SELECT id FROM claim_revisions
                    WHERE brain_id = %(brain)s AND version_id = ANY(%(versions)s)
                )
            ) RETURNING id, scope_id, replaced_at
        )
        INSERT INTO tombstones (brain_id, id, kind, scope_id, erasure_id)
        SELECT %(brain)s, id, 'claim', scope_id, %(erasure)s FROM by_id WHERE replaced_at IS NULL
        ON CONFLICT DO NOTHING RETURNING id, scope_id
        """,
        {"brain": brain, "erasure": erasure, "claims": list(claims), "versions": versions},
    ).fetchall()
    query = "SELECT id FROM claim_revisions WHERE brain_id = %(brain)s AND id = ANY(%(ids)s)"
    ids = {id_ for id_, _ in gone}
    return ids - _ids(connection, query, brain, ids), {scope for _, scope in gone}


def drop_sources(
    connection: Connection, brain: int, erasure: UUID, sources: Collection[UUID]
) -> set[int]:
    """Returns their scopes."""
    query = """
        WITH gone AS (
            DELETE FROM sources WHERE brain_id = %(brain)s AND id = ANY(%(ids)s)
            RETURNING id, scope_id
        )
        INSERT INTO tombstones (brain_id, id, kind, scope_id, erasure_id)
        SELECT %(brain)s, id, 'source', scope_id, %(erasure)s FROM gone RETURNING scope_id
    """
    return set(
        column(connection, query, {"brain": brain, "erasure": erasure, "ids": list(sources)})
    )


def drop_support(connection: Connection, brain: int, sources: Collection[UUID]) -> None:
    """Spans in these sources no longer say what they were cited for."""
    connection.execute(
        """
        UPDATE claim_revisions SET support = (
            SELECT coalesce(jsonb_agg(span), '[]') FROM jsonb_array_elements(support) span
            WHERE (span ->> 'source_id')::uuid <> ALL(%s)
        ) WHERE brain_id = %s AND support <> '[]'
        """,
        (list(sources), brain),
    )


def unname_scopes(connection: Connection, brain: int, scopes: list[int]) -> None:
    """A scope's name may itself say whose data it held."""
    connection.execute(
        "UPDATE scopes SET name = 'erased:' || gen_random_uuid()"
        " WHERE brain_id = %s AND id = ANY(%s)",
        (brain, scopes),
    )


def rewrite(
    connection: Connection,
    brain: int,
    version: StoredVersion,
    content: bytes,
    details: bytes,
    note: bytes | None,
) -> None:
    params = {**vars(version.source), **vars(version), "brain": brain}
    params |= {"metadata": Jsonb(version.source.metadata), "digests": [content, details, note]}
    connection.execute(
        """
        UPDATE versions SET (text, title, author, thread, tags, metadata)
            = (%(text)s, %(title)s, %(author)s, %(thread)s, %(tags)s, %(metadata)s),
            (content_digest, details_digest, note_digest)
            = (SELECT d[1], d[2], d[3] FROM (SELECT %(digests)s::bytea[] AS d) digests)
        WHERE brain_id = %(brain)s AND id = %(id)s
        """,
        params,
    )
    if version.source.key is None:
        connection.execute(
            "UPDATE sources SET key = NULL, key_digest = NULL"
            " WHERE brain_id = %(brain)s AND id = %(source_id)s",
            params,
        )


def move_claims(connection: Connection, brain: int, claims: Sequence[Revision]) -> None:
    """Give claims their offsets in a rewritten text. Its passages will be split afresh."""
    connection.cursor().executemany(
        """
        UPDATE claim_revisions SET statement = %s, start_at = %s, end_at = %s,
            whole = whole AND start_at = 0 AND end_at = %s
        WHERE brain_id = %s AND id = %s AND revision = %s
        """,
        [
            (Jsonb(said.to_json()), said.start, said.end, said.end, brain, claim.id, claim.revision)
            for claim in claims
            for said in [claim.statement]
        ],
    )


def tombstone(connection: Connection, visible: Visible, id_: UUID, kind: str) -> Tombstone | None:
    query = f"SELECT * FROM tombstones t WHERE {in_scope('t')} AND id = %(id)s AND kind = %(kind)s"
    params = {**visible.params, "id": id_, "kind": kind}
    return next(iter(rows(connection, Tombstone, query, params)), None)
