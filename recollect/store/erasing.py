"""Finding and removing what an erasure takes. All that writes needs the Brain's lock."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID, uuid4

from psycopg.types.json import Jsonb

from recollect.models.erasure import Tombstone
from recollect.models.sources import SourceInput
from recollect.store import passages
from recollect.store.database import Connection, array, column, rows, value
from recollect.store.eligibility import Visible, in_scope

_PAGE_BYTES = 8_000_000
_JOINED = "versions v JOIN sources s ON (s.brain_id, s.id) = (v.brain_id, v.source_id)"
# A member who loads a document did not write it, but an unsigned note or turn is theirs.
_SPEAKER = "coalesce(v.author, CASE WHEN v.kind <> 'document' THEN v.written_by END)"
_WORDS = """
    SELECT id, text, title,
        (SELECT key FROM sources WHERE brain_id = v.brain_id AND id = v.source_id),
        author, thread, tags, nullif(metadata, '{}')
    FROM versions v WHERE brain_id = %(brain)s AND id = ANY(%(ids)s::bigint[])
"""


class Words(NamedTuple):
    """The fields of a version that a user has worded."""

    id: int
    text: str
    title: str | None
    key: str | None
    author: str | None
    thread: str | None
    tags: list[str]
    metadata: dict[str, Any] | None


@dataclass(frozen=True)
class StoredVersion:
    id: int
    source_id: UUID
    scope_id: int
    written_by: str
    speaker: str | None
    source: SourceInput


@dataclass(frozen=True)
class DroppedClaims:
    erased: set[UUID]
    """Those of which no words are left."""
    scopes: set[int]
    unlinked: set[UUID]
    """Those that lost a revision."""


def _ids(connection: Connection, query: str, brain: int, ids: Collection[object]) -> set[UUID]:
    return set(column(connection, query, {"brain": brain, "ids": list(ids)})) if ids else set()


def _ids_in(connection: Connection, table: str, visible: Visible) -> set[UUID]:
    query = f"SELECT id FROM {table} t WHERE {visible.rows_of('t')}"
    return set(column(connection, query, visible.params))


def versions(
    connection: Connection,
    visible: Visible,
    sources: Collection[UUID] | None,
    sieve: Callable[[Words], bool] | None = None,
) -> Iterator[StoredVersion]:
    """Yield the versions of these sources, or of all, a few megabytes at a time.

    A `sieve` chooses among them by their words alone, which are several times as quick to read.
    """
    if sources is not None and not sources:
        return
    listed = f"{in_scope('v')} AND source_id = ANY(%(sources)s)"
    wanted = visible.rows_of("v") if sources is None else listed
    pages = f"""
        SELECT array_agg(id ORDER BY id)::text FROM (
            SELECT id, sum(octet_length(text) + 2000) OVER (ORDER BY id) / {_PAGE_BYTES} AS page
            FROM versions v WHERE {wanted}
        ) sized GROUP BY page ORDER BY page
    """
    query = f"""
        SELECT v.*, s.key, c.name AS scope, {_SPEAKER} AS speaker FROM {_JOINED}
        JOIN scopes c ON (c.brain_id, c.id) = (s.brain_id, s.scope_id)
        WHERE v.brain_id = %(brain)s AND v.id = ANY(%(ids)s::bigint[]) ORDER BY v.id
    """
    for ids in column(connection, pages, {**visible.params, "sources": list(sources or ())}):
        params = {"brain": visible.brain, "ids": ids}
        if sieve:
            read = connection.execute(_WORDS, params, binary=True).fetchall()
            params["ids"] = array(one.id for one in map(Words._make, read) if sieve(one))
        for row in rows(connection, dict, query, params):
            fields: dict[str, Any] = {name: row.get(name) for name in SourceInput.model_fields}
            known = {name: row[name] for name in StoredVersion.__annotations__ if name != "source"}
            yield StoredVersion(**known, source=SourceInput.model_construct(**fields))


def sources_by_author(connection: Connection, visible: Visible) -> dict[str, list[UUID]]:
    """Return, for each author, the sources of which they wrote any version."""
    query = f"""
        SELECT {_SPEAKER}, array_agg(DISTINCT s.id) FROM {_JOINED}
        WHERE {visible.rows_of("s")} AND {_SPEAKER} IS NOT NULL GROUP BY 1
    """
    return dict(connection.execute(query, visible.params).fetchall())


def stated_claims_by_author(connection: Connection, visible: Visible) -> dict[str, list[UUID]]:
    query = f"""
        SELECT author, array_agg(DISTINCT id) FROM claim_revisions r
        WHERE {visible.rows_of("r")} AND origin = 'stated' GROUP BY 1
    """
    return dict(connection.execute(query, visible.params).fetchall())


def written_since(connection: Connection, brain: int, moment: datetime) -> set[UUID]:
    query = "SELECT source_id FROM versions WHERE brain_id = %(brain)s AND recorded_at >= %(at)s"
    return set(column(connection, query, {"brain": brain, "at": moment}))


def words_without_source(connection: Connection, brain: int) -> list[str]:
    """Return the words of each proposed claim, since no source holds them."""
    query = """
        SELECT concat_ws(E'\\n', statement ->> 'subject', statement ->> 'predicate',
            statement ->> 'value', author)
        FROM claim_revisions WHERE brain_id = %(brain)s AND version_id IS NULL
    """
    return column(connection, query, {"brain": brain})


def with_other_text(connection: Connection, brain: int, blank: Mapping[int, UUID]) -> set[UUID]:
    """Of the sources of these versions, return those that have another one which is not erased."""
    query = """
        SELECT source_id FROM (
            SELECT id, source_id FROM versions WHERE brain_id = %(brain)s
                AND source_id = ANY(%(sources)s) AND text <> '[erased]'
            EXCEPT SELECT * FROM unnest(%(ids)s::bigint[], %(sources)s::uuid[])
        ) others
    """
    params = {"brain": brain, "ids": [*blank], "sources": [*blank.values()]}
    return set(column(connection, query, params)) if blank else set()


def scopes_of(connection: Connection, brain: int, ids: Collection[UUID]) -> list[str]:
    """Return the names of the scopes of these sources, or of the tombstones with these ids."""
    query = """
        SELECT name FROM scopes WHERE brain_id = %(brain)s AND id IN (
            SELECT scope_id FROM sources WHERE brain_id = %(brain)s AND id = ANY(%(ids)s)
            UNION SELECT scope_id FROM tombstones WHERE brain_id = %(brain)s AND id = ANY(%(ids)s)
        )
    """
    return column(connection, query, {"brain": brain, "ids": list(ids)})


def tombstones_in(connection: Connection, brain: int, scope: str | None) -> list[UUID]:
    """Return the sources that have been erased from a scope."""
    query = """
        SELECT t.id FROM tombstones t JOIN scopes c ON (c.brain_id, c.id) = (t.brain_id, t.scope_id)
        WHERE t.brain_id = %(brain)s AND c.name = %(scope)s AND t.scope_id > 0 AND t.kind = 'source'
    """
    return column(connection, query, {"brain": brain, "scope": scope}) if scope else []


def version_ids(connection: Connection, brain: int, sources: Collection[UUID]) -> list[int]:
    query = "SELECT id FROM versions WHERE brain_id = %(brain)s AND source_id = ANY(%(ids)s)"
    return column(connection, query, {"brain": brain, "ids": list(sources)})


def existing(connection: Connection, brain: int, sources: Collection[UUID]) -> set[UUID]:
    query = "SELECT id FROM sources WHERE brain_id = %(brain)s AND id = ANY(%(ids)s)"
    return _ids(connection, query, brain, sources)


def existing_claims(connection: Connection, brain: int, claims: Collection[UUID]) -> set[UUID]:
    query = """
        SELECT id FROM claim_revisions
        WHERE brain_id = %(brain)s AND id = ANY(%(ids)s) AND NOT erased
    """
    return _ids(connection, query, brain, claims)


def stale(connection: Connection, brain: int, claims: Collection[UUID]) -> set[UUID]:
    """Return those of these claims of which some revision is no longer true."""
    query = """
        SELECT id FROM claim_revisions r WHERE brain_id = %(brain)s AND id = ANY(%(ids)s)
            AND is_stale((claim_standing(ROW(r.*)::claim_revisions, NULL, NULL)).status)
    """
    return _ids(connection, query, brain, claims)


def sources_in(connection: Connection, brain: int, scopes: Collection[int]) -> set[UUID]:
    return _ids_in(connection, "sources", Visible(brain, [*scopes]))


def claims_in(connection: Connection, brain: int, scopes: Collection[int]) -> set[UUID]:
    return _ids_in(connection, "claim_revisions", Visible(brain, [*scopes]))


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
    # Counted scope by scope, so that the count says nothing of what another scope holds.
    orphans = f"""
        SELECT count(DISTINCT entity) FROM (
            SELECT scope_id, entity, count(*) FROM mentions {of_passages}
            GROUP BY 1, 2 HAVING bool_or(name <> '')
        ) going WHERE NOT EXISTS (
            SELECT FROM mentions WHERE brain_id = %(brain)s AND scope_id = going.scope_id
                AND scope_id > 0 AND entity = going.entity OFFSET going.count
        )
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
) -> DroppedClaims:
    """Remove these claims, except their wordless revisions, and all revisions in these versions.

    Decisions stay, and so do the revisions that a claim has in other versions, so that erasing a
    correction does not bring back what it corrected.
    """
    params = {"brain": brain, "erasure": erasure, "claims": list(claims), "versions": versions}
    params["concerned"] = [*claims_of(connection, brain, versions).union(claims)]
    doomed = """
        brain_id = %(brain)s AND id = ANY(%(concerned)s)
            AND (id = ANY(%(claims)s) OR version_id = ANY(%(versions)s) OR version_id IS NULL)
            IS TRUE
    """
    query = f"""
        INSERT INTO tombstones (brain_id, id, kind, scope_id, erasure_id)
        SELECT brain_id, id, 'claim', scope_id, %(erasure)s FROM claim_revisions
        WHERE {doomed} AND replaced_at IS NULL ON CONFLICT DO NOTHING RETURNING id, scope_id
    """
    buried: dict[UUID, int] = dict(connection.execute(query, params).fetchall())
    query = f"""
        DELETE FROM claim_revisions
        WHERE {doomed} AND (NOT erased OR version_id = ANY(%(versions)s)) RETURNING id
    """
    unlinked = set(column(connection, query, params))
    erased = buried.keys() - existing_claims(connection, brain, buried)
    return DroppedClaims(erased, set(buried.values()), unlinked)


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


def unname_empty_scopes(connection: Connection, brain: int, scopes: list[int]) -> None:
    """A scope's name may itself say whose data it held."""
    used = "SELECT FROM {} WHERE brain_id = c.brain_id AND scope_id = c.id AND scope_id > 0"
    connection.execute(
        f"""
        UPDATE scopes c SET name = 'erased:' || md5(%s || id::text)::uuid::text
        WHERE brain_id = %s AND id = ANY(%s)
            AND NOT EXISTS ({used.format("sources")} UNION ALL {used.format("claim_revisions")})
        """,
        (uuid4().hex, brain, scopes),
    )


def rewrite(
    connection: Connection,
    brain: int,
    version: int,
    source: SourceInput,
    content: bytes,
    details: bytes,
    note: bytes | None,
) -> None:
    params = {**vars(source), "brain": brain, "id": version}
    params |= {"metadata": Jsonb(source.metadata), "digests": [content, details, note]}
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


def rekey(
    connection: Connection, brain: int, source: UUID, key: str | None, digest: bytes | None
) -> None:
    """Give a source its cut key. If another source answers to that key already, it keeps it."""
    connection.execute(
        """
        UPDATE sources SET key = %(key)s, key_digest = CASE WHEN NOT EXISTS (
            SELECT FROM sources WHERE brain_id = %(brain)s AND key_digest = %(digest)s
                AND id <> %(id)s
        ) THEN %(digest)s::bytea END
        WHERE brain_id = %(brain)s AND id = %(id)s
        """,
        {"brain": brain, "id": source, "key": key, "digest": digest},
    )


def tombstone(connection: Connection, visible: Visible, id_: UUID, kind: str) -> Tombstone | None:
    query = f"SELECT * FROM tombstones t WHERE {in_scope('t')} AND id = %(id)s AND kind = %(kind)s"
    params = {**visible.params, "id": id_, "kind": kind}
    return next(iter(rows(connection, Tombstone, query, params)), None)
