"""The lineage of copies across Brains."""

from collections.abc import Collection
from uuid import UUID

from recollect.store.database import Connection

_LOCK = int.from_bytes(b"lineages")


def lock_lineages(connection: Connection) -> None:
    """Taken before any Brain's lock by all that spans Brains.

    So a copy cannot be made while its original is being erased, and no two holders of several
    Brains' locks can wait for each other.
    """
    connection.execute("SELECT pg_advisory_xact_lock(%s)", (_LOCK,))


def add(connection: Connection, brain: int, source: UUID, copy_brain: int, copy: UUID) -> None:
    connection.execute(
        """
        INSERT INTO shares (brain_id, source_id, copy_brain_id, copy_id)
        SELECT *, %(copy_brain)s, %(copy)s FROM (
            SELECT %(brain)s::int, %(source)s::uuid
            UNION SELECT brain_id, source_id FROM shares
            WHERE copy_brain_id = %(brain)s AND copy_id = %(source)s
        ) ancestors ON CONFLICT DO NOTHING
        """,
        {"brain": brain, "source": source, "copy_brain": copy_brain, "copy": copy},
    )


def copies(
    connection: Connection, brain: int, sources: Collection[UUID]
) -> list[tuple[UUID, int, UUID]]:
    """Each original with the Brain and id of each of its descendants."""
    query = (
        "SELECT source_id, copy_brain_id, copy_id FROM shares"
        " WHERE brain_id = %s AND source_id = ANY(%s)"
    )
    return connection.execute(query, (brain, list(sources))).fetchall()
