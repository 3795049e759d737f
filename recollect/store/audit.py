"""Audit events: who did what to which ids, and when."""

from collections.abc import Sequence
from uuid import UUID

from recollect.models.access import AuditEvent
from recollect.store.database import Connection, column, page
from recollect.store.eligibility import Visible


def record(
    connection: Connection,
    brain: int,
    actor: str,
    action: str,
    ids: Sequence[UUID] = (),
    scope: int | None = None,
) -> None:
    connection.execute(
        "INSERT INTO audit_events (brain_id, actor, action, ids, scope_id)"
        " VALUES (%s, %s, %s, %s, %s)",
        (brain, actor, action, list(ids), scope),
    )


def listing(
    connection: Connection, visible: Visible, after: int, limit: int
) -> tuple[list[AuditEvent], int | None]:
    query = f"""
        SELECT id AS position, id, at, actor, action, ids FROM audit_events e
        WHERE {visible.rows_of("e")} AND id > %(after)s ORDER BY id
    """
    return page(connection, AuditEvent, query, {**visible.params, "after": after, "limit": limit})


def latest(
    connection: Connection, visible: Visible, before: int, limit: int
) -> tuple[list[AuditEvent], int | None]:
    query = f"""
        SELECT id AS position, * FROM audit_events e
        WHERE {visible.rows_of("e")} AND id < %(before)s ORDER BY id DESC
    """
    return page(connection, AuditEvent, query, {**visible.params, "before": before, "limit": limit})


def actors(connection: Connection, visible: Visible) -> list[str]:
    query = f"SELECT DISTINCT actor FROM audit_events e WHERE {visible.rows_of('e')}"
    return column(connection, query, visible.params)
