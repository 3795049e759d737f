"""API keys, stored as hashes, and their grants."""

from collections.abc import Mapping
from uuid import UUID

from recollect.models.access import Grant, KeyInfo
from recollect.store.database import Connection, page, rows, value

_SELECT = """
    SELECT k.number AS position, k.id, k.name, k.member, k.created_at, k.revoked_at, (
        SELECT coalesce(jsonb_agg(
            jsonb_build_object('brain', b.name, 'role', g.role, 'scopes', g.scopes) ORDER BY b.name
        ), '[]')
        FROM grants g JOIN brains b ON b.id = g.brain_id WHERE g.key_id = k.id
    ) AS grants
    FROM keys k
"""


def create(
    connection: Connection, digest: bytes, name: str, member: str, grants: Mapping[int, Grant]
) -> UUID:
    key: UUID = value(
        connection,
        "INSERT INTO keys (hash, name, member) VALUES (%(hash)s, %(name)s, %(member)s)"
        " RETURNING id",
        {"hash": digest, "name": name, "member": member},
    )
    connection.cursor().executemany(
        "INSERT INTO grants (brain_id, key_id, role, scopes) VALUES (%s, %s, %s, %s)",
        [(brain, key, grant.role, grant.scopes) for brain, grant in grants.items()],
    )
    return key


def active(connection: Connection, digest: bytes) -> KeyInfo | None:
    query = f"{_SELECT} WHERE k.hash = %(hash)s AND k.revoked_at IS NULL"
    return next(iter(rows(connection, KeyInfo, query, {"hash": digest})), None)


def by_id(connection: Connection, key: UUID) -> KeyInfo | None:
    query = f"{_SELECT} WHERE k.id = %(key)s"
    return next(iter(rows(connection, KeyInfo, query, {"key": key})), None)


def listing(connection: Connection, after: int, limit: int) -> tuple[list[KeyInfo], int | None]:
    query = f"{_SELECT} WHERE k.number > %(after)s ORDER BY k.number"
    return page(connection, KeyInfo, query, {"after": after, "limit": limit})


def revoke(connection: Connection, key: UUID) -> list[int]:
    """The Brains that the key had grants on; none if it was revoked already."""
    query = """
        WITH revoked AS (
            UPDATE keys SET revoked_at = now() WHERE id = %s AND revoked_at IS NULL RETURNING id
        )
        SELECT g.brain_id FROM grants g JOIN revoked r ON r.id = g.key_id
    """
    return [brain for (brain,) in connection.execute(query, (key,))]
