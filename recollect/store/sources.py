"""Sources and their versions: the canonical record."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from psycopg.types.json import Jsonb

from recollect.models.sources import (
    Lifecycle,
    ListedSource,
    ScopeInfo,
    ScopeQuery,
    Source,
    SourceInput,
    SourceQuery,
)
from recollect.store.database import Connection, column, next_ids, page, rows, value
from recollect.store.eligibility import Visible, declared_end, declared_fields, in_scope

_JOINED = """
    sources s
    JOIN versions v ON (v.brain_id, v.source_id) = (s.brain_id, s.id)
    JOIN scopes c ON (c.brain_id, c.id) = (s.brain_id, s.scope_id)
"""
_DIGEST = "encode(sha256(convert_to(v.text, 'UTF8')), 'hex')"
_HEAD = """
    s.id, v.version, s.pinned, s.key, s.key_digest, v.content_digest, v.details_digest,
    s.lifecycle = 'deleted' AS deleted, v.may_end
"""
_SUMMARY = f"""
    s.id, s.key, v.version, v.title, v.kind, c.name AS scope, v.author, v.role, v.thread,
    v.written_by, v.occurred_at, v.recorded_at, v.tags, v.metadata, s.pinned, s.lifecycle,
    version_status(
        v.brain_id, v.id, v.replaced_at IS NOT NULL OR {declared_end()} IS NOT NULL
    ) AS status,
    {declared_fields()}, {declared_end()} AS ended_at, ARRAY(
        SELECT earlier FROM replacements
        WHERE brain_id = s.brain_id AND later = s.id AND kind <> 'kept' AND ended_at IS NULL
        GROUP BY earlier ORDER BY min(number)
    ) AS replaces
"""


@dataclass
class Head:
    """What the write gate needs to know of a source's newest version."""

    id: UUID
    version: int
    pinned: bool
    key: str | None
    key_digest: bytes | None
    content_digest: bytes
    details_digest: bytes
    deleted: bool = False
    may_end: bool = False
    """Whether anyone has declared it replaced, or given it an expiry."""


@dataclass(frozen=True)
class NewVersion:
    head: Head
    scope_id: int
    source: SourceInput
    note_digest: bytes | None


def heads(
    connection: Connection, brain: int, keys: list[bytes], contents: list[bytes]
) -> list[Head]:
    """The sources that have one of these keys or contents, oldest first."""
    columns = f"{_HEAD}, v.id AS arrival"
    query = f"""
        SELECT id, version, pinned, key, key_digest, content_digest, details_digest, deleted,
            may_end
        FROM (
            SELECT {columns} FROM unnest(%(keys)s::bytea[]) wanted, LATERAL (
                SELECT * FROM sources WHERE brain_id = %(brain)s AND key_digest = wanted OFFSET 0
            ) s, LATERAL (
                SELECT * FROM versions WHERE brain_id = s.brain_id AND source_id = s.id
                ORDER BY version DESC LIMIT 1
            ) v
            UNION
            SELECT {columns} FROM unnest(%(contents)s::bytea[]) wanted, LATERAL (
                SELECT * FROM versions WHERE brain_id = %(brain)s AND content_digest = wanted
                    AND replaced_at IS NULL OFFSET 0
            ) v, LATERAL (
                SELECT * FROM sources WHERE brain_id = v.brain_id AND id = v.source_id OFFSET 0
            ) s WHERE s.lifecycle = 'active' OR v.kind = 'turn'
        ) heads ORDER BY arrival
    """
    return rows(connection, Head, query, {"brain": brain, "keys": keys, "contents": contents})


def add_versions(
    connection: Connection, brain: int, writer: str, versions: Sequence[NewVersion], now: datetime
) -> list[int]:
    """Store versions in order and return their arrival numbers. Needs the Brain's lock."""
    arrivals = next_ids(connection, "versions", len(versions))
    params = [
        {
            **vars(new.source),
            **vars(new.head),
            "brain": brain,
            "scope_id": new.scope_id,
            "arrival": arrival,
            "metadata": Jsonb(new.source.metadata),
            "writer": writer,
            "now": now,
            "note_digest": new.note_digest,
        }
        for arrival, new in zip(arrivals, versions, strict=True)
    ]
    cursor = connection.cursor()
    cursor.executemany(
        """
        INSERT INTO sources (brain_id, id, scope_id, key, key_digest, pinned)
        VALUES (%(brain)s, %(id)s, %(scope_id)s, %(key)s, %(key_digest)s, %(pinned)s)
        ON CONFLICT (brain_id, id) DO UPDATE SET pinned = excluded.pinned, lifecycle = 'active'
        """,
        params,
    )
    cursor.executemany(
        """
        INSERT INTO versions (
            brain_id, id, source_id, version, kind, title, text, author, role, thread, tags,
            metadata, written_by, occurred_at, recorded_at, content_digest, details_digest,
            note_digest, scope_id
        ) VALUES (
            %(brain)s, %(arrival)s, %(id)s, %(version)s, %(kind)s, %(title)s, %(text)s, %(author)s,
            %(role)s, %(thread)s, %(tags)s, %(metadata)s, %(writer)s, %(occurred_at)s, %(now)s,
            %(content_digest)s, %(details_digest)s, %(note_digest)s, %(scope_id)s
        )
        """,
        params,
    )
    cursor.executemany(
        """
        UPDATE versions
        SET replaced_at = %(now)s, valid_until = coalesce(%(occurred_at)s::timestamptz, %(now)s)
        WHERE brain_id = %(brain)s AND source_id = %(id)s AND version = %(version)s - 1
        """,
        [row for row in params if row["version"] > 1],
    )
    return arrivals


def set_pinned(connection: Connection, brain: int, source: UUID, pinned: bool) -> None:
    connection.execute(
        "UPDATE sources SET pinned = %s WHERE brain_id = %s AND id = %s", (pinned, brain, source)
    )


def set_lifecycle(connection: Connection, brain: int, source: UUID, lifecycle: Lifecycle) -> None:
    connection.execute(
        "UPDATE sources SET lifecycle = %s WHERE brain_id = %s AND id = %s",
        (lifecycle, brain, source),
    )


def expire(connection: Connection, brain: int) -> list[UUID]:
    """Delete the unpinned sources whose newest version is older than the Brain's retention."""
    query = """
        UPDATE sources s SET lifecycle = 'deleted'
        WHERE brain_id = %(brain)s AND lifecycle <> 'deleted' AND NOT pinned AND (
            SELECT said_at FROM versions
            WHERE brain_id = s.brain_id AND source_id = s.id AND replaced_at IS NULL
        ) < now() - (SELECT make_interval(days => retention_days) FROM brains WHERE id = %(brain)s)
        RETURNING id
    """
    return column(connection, query, {"brain": brain})


def newest_version_id(connection: Connection, brain: int, source: UUID) -> int:
    query = "SELECT max(id) FROM versions WHERE brain_id = %(brain)s AND source_id = %(source)s"
    return int(value(connection, query, {"brain": brain, "source": source}))


def head(connection: Connection, brain: int, source: UUID) -> Head:
    query = f"""
        SELECT {_HEAD} FROM {_JOINED}
        WHERE s.brain_id = %(brain)s AND s.id = %(source)s AND v.replaced_at IS NULL
    """
    return rows(connection, Head, query, {"brain": brain, "source": source})[0]


def equal_notes(
    connection: Connection, visible: Visible, digest: bytes, limit: int
) -> list[Source]:
    """Active notes with this digest that are not wholly stale, oldest first."""
    query = f"""
        SELECT * FROM (
            SELECT {_SUMMARY}, v.text FROM {_JOINED}
            WHERE {in_scope("s")} AND v.brain_id = %(brain)s AND v.note_digest = %(digest)s
                AND s.lifecycle = 'active' OFFSET 0
        ) note WHERE NOT is_stale(status) ORDER BY recorded_at, id LIMIT %(limit)s
    """
    return rows(connection, Source, query, {**visible.params, "digest": digest, "limit": limit})


def read(
    connection: Connection, visible: Visible, source: UUID, version: int | None
) -> Source | None:
    """One version of a source; the newest unless one is named."""
    query = f"""
        SELECT {_SUMMARY}, v.text FROM {_JOINED}
        WHERE {in_scope("s")} AND s.id = %(source)s
            AND coalesce(v.version = %(version)s::bigint, v.replaced_at IS NULL)
    """
    params = {**visible.params, "source": source, "version": version}
    return next(iter(rows(connection, Source, query, params)), None)


def scopes_in_use(
    connection: Connection, visible: Visible, wanted: ScopeQuery, after: int
) -> tuple[list[ScopeInfo], int | None]:
    """Return a page of the scopes that hold sources, in the order in which they began."""
    query = """
        SELECT c.id AS position, c.name, held.sources FROM (
            SELECT id, name FROM scopes
            WHERE brain_id = %(brain)s AND id > %(after)s
                AND (%(scopes)s::int[] IS NULL OR id = ANY(%(scopes)s::int[]))
                AND (%(prefix)s::text IS NULL OR starts_with(name, %(prefix)s))
            ORDER BY id OFFSET 0
        ) c, LATERAL (
            SELECT count(*) AS sources FROM sources
            WHERE brain_id = %(brain)s AND scope_id = c.id AND scope_id > 0
                AND lifecycle <> 'deleted'
                AND (%(key_prefix)s::text IS NULL OR starts_with(key, %(key_prefix)s))
        ) held
        WHERE held.sources > 0 ORDER BY c.id
    """
    return page(connection, ScopeInfo, query, {**vars(wanted), **visible.params, "after": after})


def listing(
    connection: Connection, visible: Visible, wanted: SourceQuery, after: int
) -> tuple[list[ListedSource], int | None]:
    # A stored digest would outlive an erasure, and let a reader test guesses of what was cut.
    query = f"""
        SELECT v.id AS position, {_SUMMARY}, CASE WHEN %(digests)s
            THEN {_DIGEST} END AS text_sha256
        FROM {_JOINED}
        WHERE {visible.rows_of("v")} AND s.brain_id = %(brain)s AND v.id > %(after)s
            AND v.replaced_at IS NULL
            AND s.lifecycle <> 'deleted'
            AND (%(kind)s::text IS NULL OR v.kind = %(kind)s)
            AND (%(key)s::text IS NULL OR s.key = %(key)s)
            AND (%(key_prefix)s::text IS NULL OR starts_with(s.key, %(key_prefix)s))
            AND (%(text_sha256)s::text IS NULL OR {_DIGEST} = %(text_sha256)s)
        ORDER BY v.id
    """
    return page(connection, ListedSource, query, {**vars(wanted), **visible.params, "after": after})
