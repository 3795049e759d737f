"""The lineage of copies across Brains."""

from collections.abc import Collection
from uuid import UUID

from recollect.store.database import Connection


def add(connection: Connection, brain: int, source: UUID, copy_brain: int, copy: UUID) -> None:
    """Record a copy under its original, and under each ancestor whose Brain still exists."""
    connection.execute(
        """
        INSERT INTO shares (brain_id, source_id, copy_brain_id, copy_id)
        SELECT ancestors.*, %(copy_brain)s, %(copy)s FROM (
            SELECT %(brain)s::int, %(source)s::uuid
            UNION SELECT brain_id, source_id FROM shares
            WHERE copy_brain_id = %(brain)s AND copy_id = %(source)s
        ) ancestors (brain_id, source_id) JOIN brains b ON b.id = ancestors.brain_id
        FOR KEY SHARE OF b ON CONFLICT DO NOTHING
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


def lock_lineages(connection: Connection, brain: int) -> None:
    """Lock a Brain's rows in one order, so that two Brains can be deleted at the same time."""
    connection.execute(
        """
        SELECT FROM shares WHERE brain_id = %(brain)s OR copy_brain_id = %(brain)s
        ORDER BY brain_id, source_id, copy_brain_id, copy_id FOR UPDATE
        """,
        {"brain": brain},
    )
