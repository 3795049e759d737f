"""Audit events: who did what to which ids, and when."""

from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

from recollect.models.access import AuditEvent
from recollect.store.database import Connection, column, page
from recollect.store.eligibility import Visible

# A key is in no scope. An admin of some sees what they did to the keys that lie within those.
_OWN_KEY_EVENTS = """
    e.brain_id = %(brain)s AND action IN ('key.created', 'key.revoked') AND actor = %(member)s
    AND (
        SELECT scopes <> '{}' AND scopes <@ %(names)s::text[] FROM grants
        WHERE brain_id = %(brain)s AND key_id = e.ids[1]
    )
"""


class Reader(NamedTuple):
    member: str
    scopes: list[str] | None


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
    connection: Connection, visible: Visible, reader: Reader, after: int, limit: int
) -> tuple[list[AuditEvent], int | None]:
    return _page(
        connection, visible, reader, "id > %(from)s", "id", {"from": after, "limit": limit}
    )


def latest(
    connection: Connection, visible: Visible, reader: Reader, before: int, limit: int
) -> tuple[list[AuditEvent], int | None]:
    bounds = {"from": before, "limit": limit}
    return _page(connection, visible, reader, "id < %(from)s", "id DESC", bounds)


def _page(
    connection: Connection,
    visible: Visible,
    reader: Reader,
    beyond: str,
    order: str,
    bounds: dict[str, int],
) -> tuple[list[AuditEvent], int | None]:
    conditions = [visible.rows_of("e"), *[_OWN_KEY_EVENTS] * (reader.scopes is not None)]
    parts = (
        f"""(
            SELECT id AS position, id, at, actor, action, ids FROM audit_events e
            WHERE {condition} AND {beyond} ORDER BY {order} LIMIT %(limit)s + 1
        )"""
        for condition in conditions
    )
    query = f"SELECT * FROM ({' UNION ALL '.join(parts)}) events ORDER BY {order}"
    params = {**visible.params, **bounds, "member": reader.member, "names": reader.scopes}
    return page(connection, AuditEvent, query, params)


def actors(connection: Connection, visible: Visible) -> list[str]:
    query = f"SELECT DISTINCT actor FROM audit_events e WHERE {visible.rows_of('e')}"
    return column(connection, query, visible.params)
