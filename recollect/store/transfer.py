"""Reading a Brain out as export records, and putting the plain ones back."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from uuid import UUID

from psycopg import DataError, IntegrityError
from psycopg.rows import dict_row
from psycopg.types.json import Jsonb

from recollect.errors import InvalidInput
from recollect.models import export as records
from recollect.models.export import Header, Plain, Record
from recollect.store.database import Connection, value
from recollect.store.eligibility import Visible
from recollect.store.reading import SOLE_READER

_SCOPE = "(SELECT name FROM scopes WHERE brain_id = t.brain_id AND id = t.scope_id) AS scope"
# An export puts the condition for its scopes here.
_VISIBLE = "{visible}"
_IN_SCOPE = f"t WHERE {_VISIBLE} ORDER BY"
_EXPORTS: dict[type[Record], str] = {
    Header: """
        SELECT forebears || uid AS forebears, secret, retention_days, extractor,
            CASE WHEN %(scopes)s::int[] IS NULL THEN past_erasures END || ARRAY(
                SELECT id FROM erasures WHERE brain_id = %(brain)s
                    AND coalesce(scope_ids && %(scopes)s::int[], true) ORDER BY number
            ) AS past_erasures
        FROM brains WHERE id = %(brain)s
    """,
    records.Fence: """
        SELECT * FROM fences WHERE brain_id = %(brain)s AND %(scopes)s::int[] IS NULL
        ORDER BY number
    """,
    records.Version: f"""
        SELECT v.source_id, v.version, v.id AS arrival, s.lifecycle, v.written_by, v.recorded_at,
            s.past_states, ARRAY(
                SELECT start_at FROM read_passages
                WHERE brain_id = v.brain_id AND version_id = v.id ORDER BY 1
            ) AS read, (
                SELECT {SOLE_READER} FROM read_passages
                WHERE brain_id = v.brain_id AND version_id = v.id
            ) AS read_by,
            json_build_object(
                'text', v.text, 'title', v.title, 'key', s.key, 'kind', v.kind, 'scope', c.name,
                'author', v.author, 'role', v.role, 'thread', v.thread, 'tags', v.tags,
                'occurred_at', v.occurred_at, 'metadata', v.metadata, 'pinned', s.pinned
            ) AS source
        FROM (SELECT * FROM versions {_IN_SCOPE} id OFFSET 0) v, LATERAL (
            SELECT * FROM sources WHERE brain_id = v.brain_id AND id = v.source_id OFFSET 0
        ) s, LATERAL (
            SELECT name FROM scopes WHERE brain_id = v.brain_id AND id = v.scope_id OFFSET 0
        ) c ORDER BY v.id
    """,
    records.ClaimRevision: (
        f"SELECT *, version_id AS said_in, {_SCOPE}"
        f" FROM claim_revisions {_IN_SCOPE} number, revision"
    ),
    records.Decision: f"SELECT *, {_SCOPE} FROM decisions {_IN_SCOPE} number",
    records.KeptApart: f"""
        SELECT k.* FROM kept_apart k
        JOIN sources t ON (t.brain_id, t.id) = (k.brain_id, k.source_id)
        WHERE {_VISIBLE} ORDER BY source_id, other_id
    """,
    records.Replacement: f"SELECT *, {_SCOPE} FROM replacements {_IN_SCOPE} number",
    records.Tombstone: f"SELECT *, {_SCOPE} FROM tombstones {_IN_SCOPE} id",
    records.AuditEvent: f"SELECT *, {_SCOPE} FROM audit_events {_IN_SCOPE} id",
}
_TABLES: dict[type[Plain], str] = {
    records.Fence: "fences",
    records.Decision: "decisions",
    records.KeptApart: "kept_apart",
    records.Replacement: "replacements",
    records.Tombstone: "tombstones",
    records.AuditEvent: "audit_events",
}


def export(connection: Connection, visible: Visible) -> Iterator[Record]:
    """From one snapshot, a few rows at a time. Must be the first thing in its transaction."""
    connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
    # Every row will be read, so a plan is not to be chosen for how soon it has the first.
    connection.execute("SET LOCAL cursor_tuple_fraction = 1")
    for shape, query in _EXPORTS.items():
        with connection.cursor("export", row_factory=dict_row) as cursor:
            cursor.itersize = 8 if shape is records.Version else 500
            scoped = query.replace(_VISIBLE, visible.rows_of("t"))
            for row in cursor.execute(scoped, visible.params):
                yield shape.model_validate({k: row[k] for k in shape.model_fields if k in row})


def is_empty(connection: Connection, brain: int) -> bool:
    tables = ("scopes", "fences", "erasures")
    used = " OR ".join(f"EXISTS (SELECT FROM {t} WHERE brain_id = %(brain)s)" for t in tables)
    return not value(connection, f"SELECT {used}", {"brain": brain})


def adopt(connection: Connection, brain: int, header: Header) -> None:
    connection.execute(
        "UPDATE brains SET secret = %(secret)s, forebears = %(forebears)s,"
        " past_erasures = %(past_erasures)s, retention_days = %(retention_days)s"
        " WHERE id = %(brain)s",
        {**vars(header), "brain": brain},
    )


def origin(connection: Connection, brain: int) -> tuple[list[UUID], datetime | None]:
    """Return the Brains that a Brain was imported from, and a time not before any such export.

    The imported audit events count too, since another machine's clock may have dated them.
    """
    query = """
        SELECT forebears, CASE WHEN forebears <> '{}' THEN (
            SELECT max(at) FROM audit_events WHERE brain_id = %(brain)s AND id <= (
                SELECT max(id) FROM audit_events
                WHERE brain_id = %(brain)s AND action = 'brain.imported'
            )
        ) END FROM brains WHERE id = %(brain)s
    """
    ((forebears, imported_at),) = connection.execute(query, {"brain": brain})
    return forebears, imported_at


def insert(connection: Connection, brain: int, record: Plain, scope: int | None) -> None:
    row = {**vars(record), "brain_id": brain, "scope_id": scope}
    names = [name for name in row if name not in ("type", "scope", "scope_id")]
    names += ["scope_id"] if "scope" in row else []
    connection.execute(
        f"INSERT INTO {_TABLES[type(record)]} ({', '.join(names)})"
        f" VALUES ({', '.join(f'%({name})s' for name in names)})",
        row,
    )


def set_past_states(connection: Connection, brain: int, version: records.Version) -> None:
    """In place of those that the import's own steps have left."""
    states = Jsonb([state.model_dump(mode="json") for state in version.past_states])
    connection.execute(
        "UPDATE sources SET past_states = %s WHERE brain_id = %s AND id = %s",
        (states, brain, version.source_id),
    )


def set_replaced(connection: Connection, brain: int, claim: records.ClaimRevision) -> None:
    """For a revision whose successor may have been erased."""
    connection.execute(
        "UPDATE claim_revisions SET replaced_at = %s, corrected = %s"
        " WHERE brain_id = %s AND id = %s AND revision = %s",
        (claim.replaced_at, claim.corrected, brain, claim.id, claim.revision),
    )


def winners(connection: Connection, brain: int) -> set[UUID]:
    query = "SELECT winner FROM decisions WHERE brain_id = %s"
    return {winner for (winner,) in connection.execute(query, (brain,))}


@contextmanager
def refusing_misfits() -> Iterator[None]:
    try:
        yield
    except (IntegrityError, DataError, UnicodeError):
        raise InvalidInput("it repeats a record, or refers to one that is missing") from None
