"""The lineage of copies across Brains."""

from collections.abc import Collection
from uuid import UUID

from recollect.store.database import Connection, column


def add(connection: Connection, brain: int, source: UUID, copy_brain: int, copy: UUID) -> None:
    """Record a copy under its original, and under each ancestor whose Brain still exists."""
    query = "SELECT brain_id, source_id FROM shares WHERE copy_brain_id = %s AND copy_id = %s"
    ancestors = [(brain, source), *connection.execute(query, (brain, source))]
    for ancestor in sorted(ancestors):
        keep = "SELECT FROM brains WHERE id = %s FOR KEY SHARE"
        if connection.execute(keep, ancestor[:1]).rowcount:
            connection.execute(
                "INSERT INTO shares (brain_id, source_id, copy_brain_id, copy_id)"
                " VALUES (%s, %s, %s, %s) ON CONFLICT DO NOTHING",
                (*ancestor, copy_brain, copy),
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
    concerned = "%(brain)s IN (brain_id, copy_brain_id)"
    query = f"""
        SELECT FROM shares WHERE brain_id = %(owner)s AND {concerned}
        ORDER BY source_id, copy_brain_id, copy_id FOR UPDATE
    """
    owners = "SELECT DISTINCT brain_id FROM shares WHERE copy_brain_id = %(brain)s"
    for owner in sorted({brain, *column(connection, owners, {"brain": brain})}):
        connection.execute(query, {"brain": brain, "owner": owner})
