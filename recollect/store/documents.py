"""Documents as their statuses refer to each other."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from recollect.models.sources import Kind
from recollect.store.database import Connection, array, column, rows

_PATH = """coalesce(
    CASE WHEN jsonb_typeof(v.metadata -> 'file') = 'string' THEN v.metadata ->> 'file' END,
    s.key, ''
)"""


@dataclass(frozen=True)
class Document:
    """The start of a source's newest version."""

    id: UUID
    scope_id: int
    kind: Kind
    path: str
    title: str | None
    text: str
    metadata: dict[str, Any]


def read(connection: Connection, brain: int, ids: Collection[UUID], chars: int) -> list[Document]:
    """Return these sources in the order in which they arrived, with so much of their text."""
    query = f"""
        SELECT s.id, s.scope_id, v.kind, {_PATH} AS path, v.title,
            substr(v.text, 1, %(chars)s::int) AS text, v.metadata
        FROM unnest(%(ids)s::uuid[]) wanted, LATERAL (
            SELECT * FROM sources WHERE brain_id = %(brain)s AND id = wanted OFFSET 0
        ) s, LATERAL (
            SELECT * FROM versions WHERE brain_id = s.brain_id AND source_id = s.id
            ORDER BY version DESC LIMIT 1
        ) v ORDER BY v.id
    """
    params = {"brain": brain, "ids": list(ids), "chars": chars}
    return rows(connection, Document, query, params) if ids else []


def paths(
    connection: Connection, brain: int, scope: int, folders: Collection[str]
) -> dict[UUID, str]:
    """Return the path of each document of a scope that is below these folders and not deleted."""
    query = f"""
        SELECT * FROM (
            SELECT s.id, {_PATH} AS path
            FROM sources s JOIN versions v ON (v.brain_id, v.source_id) = (s.brain_id, s.id)
            WHERE s.brain_id = %(brain)s AND s.scope_id = %(scope)s AND s.lifecycle <> 'deleted'
                AND v.brain_id = %(brain)s AND v.replaced_at IS NULL AND v.kind = 'document'
        ) found WHERE path <> '' AND path ^@ ANY(%(folders)s::text[])
    """
    params = {"brain": brain, "scope": scope, "folders": list(folders)}
    return dict(connection.execute(query, params).fetchall()) if folders else {}


def referring_to(
    connection: Connection, brain: int, scope: int, names: Collection[int]
) -> set[UUID]:
    """Return the documents of a scope that refer to one of these hashed names."""
    query = """
        SELECT source_id FROM document_references
        WHERE brain_id = %(brain)s AND name = ANY(%(names)s::bigint[]) AND scope_id = %(scope)s
    """
    return set(column(connection, query, {"brain": brain, "scope": scope, "names": array(names)}))


def referring_among(connection: Connection, brain: int, ids: Collection[UUID]) -> set[UUID]:
    """Return those of these sources that refer to any name."""
    query = """
        SELECT source_id FROM document_references
        WHERE brain_id = %(brain)s AND source_id = ANY(%(ids)s::uuid[])
    """
    return set(column(connection, query, {"brain": brain, "ids": list(ids)})) if ids else set()


def set_references(
    connection: Connection, brain: int, document: Document, names: Collection[int]
) -> None:
    """Record the hashed names that a document refers to, in place of those it had."""
    params = {"brain": brain, "id": document.id, "scope": document.scope_id, "names": array(names)}
    connection.execute(
        "DELETE FROM document_references WHERE brain_id = %(brain)s AND source_id = %(id)s", params
    )
    connection.execute(
        "INSERT INTO document_references (brain_id, source_id, scope_id, name)"
        " SELECT %(brain)s, %(id)s, %(scope)s, unnest(%(names)s::bigint[]) ON CONFLICT DO NOTHING",
        params,
    )
