"""API keys, stored as hashes, and their grants. A member is the name that some keys share."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from psycopg.types.json import Jsonb

from recollect.models.access import Grant, KeyInfo, Member
from recollect.store.database import Connection, column, page, rows, value

_ACTIVE = "k.revoked_at IS NULL AND (k.expires_at IS NULL OR k.expires_at > now())"
_GRANT = "jsonb_build_object('brain', b.name, 'role', g.role, 'scopes', g.scopes)"
# Of a grant `g` on a Brain `b`. `held` maps each administered Brain to its scopes, or to null.
_COVERED = """(
    %(held)s::jsonb IS NULL OR %(held)s::jsonb -> b.name = 'null'
    OR %(held)s::jsonb -> b.name @> to_jsonb(nullif(g.scopes, '{}'))
)"""
_SELECT = f"""
    SELECT k.number AS position, k.id, k.name, k.member, k.created_at, k.expires_at, k.revoked_at,
        shown.grants
    FROM keys k, LATERAL (
        SELECT coalesce(jsonb_agg({_GRANT} ORDER BY b.name), '[]') AS grants FROM grants g,
            LATERAL (SELECT name FROM brain_names WHERE brain_id = g.brain_id OFFSET 0) b
        WHERE g.key_id = k.id AND {_COVERED}
    ) shown
"""
_GRANTS_OF_ACTIVE_KEYS = f"""
    keys k JOIN grants g ON g.key_id = k.id JOIN brain_names b ON b.brain_id = g.brain_id
    WHERE {_ACTIVE} AND {_COVERED}
"""


def create(
    connection: Connection,
    digest: bytes,
    name: str,
    member: str,
    expires_at: datetime | None,
    grants: Mapping[int, Grant],
) -> UUID:
    key: UUID = value(
        connection,
        "INSERT INTO keys (hash, name, member, expires_at)"
        " VALUES (%(hash)s, %(name)s, %(member)s, %(expires_at)s) RETURNING id",
        {"hash": digest, "name": name, "member": member, "expires_at": expires_at},
    )
    connection.cursor().executemany(
        "INSERT INTO grants (brain_id, key_id, role, scopes) VALUES (%s, %s, %s, %s)",
        [(brain, key, grant.role, grant.scopes) for brain, grant in grants.items()],
    )
    return key


def active(connection: Connection, digest: bytes) -> KeyInfo | None:
    query = f"{_SELECT} WHERE k.hash = %(hash)s AND {_ACTIVE}"
    return next(iter(rows(connection, KeyInfo, query, {"hash": digest, "held": None})), None)


def by_id(connection: Connection, key: UUID) -> KeyInfo | None:
    query = f"{_SELECT} WHERE k.id = %(key)s"
    return next(iter(rows(connection, KeyInfo, query, {"key": key, "held": None})), None)


def among(connection: Connection, held: Sequence[Grant], ids: Collection[UUID]) -> list[KeyInfo]:
    """Return some keys, each with only those grants that `held` covers."""
    query = f"{_SELECT} WHERE k.id = ANY(%(ids)s::uuid[])"
    return rows(connection, KeyInfo, query, _params(held, ids=list(ids)))


def listing(
    connection: Connection, held: Sequence[Grant] | None, member: str | None, after: int, limit: int
) -> tuple[list[KeyInfo], int | None]:
    """The keys with a grant that `held` covers, showing only such grants. None covers all."""
    query = f"""
        {_SELECT} WHERE k.number > %(after)s AND (%(held)s::jsonb IS NULL OR grants <> '[]')
            AND (%(member)s::text IS NULL OR k.member = %(member)s) ORDER BY k.number
    """
    return page(connection, KeyInfo, query, _params(held, member=member, after=after, limit=limit))


def members(
    connection: Connection, held: Sequence[Grant] | None, after: int, limit: int
) -> tuple[list[Member], int | None]:
    query = f"""
        SELECT min(k.number) AS position, k.member AS name, count(DISTINCT k.id) AS keys,
            jsonb_agg(DISTINCT {_GRANT}) AS grants
        FROM {_GRANTS_OF_ACTIVE_KEYS} GROUP BY k.member HAVING min(k.number) > %(after)s ORDER BY 1
    """
    return page(connection, Member, query, _params(held, after=after, limit=limit))


def withdraw(
    connection: Connection, held: Sequence[Grant] | None, member: str, brain: int | None
) -> tuple[list[tuple[int, UUID, list[str] | None]], list[UUID]]:
    """Return each grant that went, and the keys that were revoked for having none."""
    query = f"""
        DELETE FROM grants gone USING (
            SELECT g.brain_id, g.key_id FROM {_GRANTS_OF_ACTIVE_KEYS} AND k.member = %(member)s
                AND (%(brain)s::int IS NULL OR b.brain_id = %(brain)s)
        ) due WHERE (gone.brain_id, gone.key_id) = (due.brain_id, due.key_id)
        RETURNING gone.brain_id, gone.key_id, gone.scopes
    """
    gone = connection.execute(query, _params(held, member=member, brain=brain)).fetchall()
    query = """
        UPDATE keys k SET revoked_at = now()
        WHERE id = ANY(%(ids)s) AND NOT EXISTS (SELECT FROM grants WHERE key_id = k.id) RETURNING id
    """
    return gone, column(connection, query, {"ids": [key for _, key, _ in gone]})


def revoke(connection: Connection, key: UUID) -> list[int]:
    """The Brains that the key had grants on; none if it was revoked already."""
    query = """
        WITH revoked AS (
            UPDATE keys SET revoked_at = now() WHERE id = %s AND revoked_at IS NULL RETURNING id
        )
        SELECT g.brain_id FROM grants g JOIN revoked r ON r.id = g.key_id
    """
    return [brain for (brain,) in connection.execute(query, (key,))]


def names_in(connection: Connection, brain: int) -> list[str]:
    """Return the names of the keys that have a grant on a Brain, and of their members."""
    query = """
        SELECT DISTINCT unnest(ARRAY[k.name, k.member]) FROM keys k
        JOIN grants g ON g.key_id = k.id WHERE g.brain_id = %(brain)s
    """
    return column(connection, query, {"brain": brain})


def revoked(connection: Connection) -> set[UUID]:
    return set(column(connection, "SELECT id FROM keys WHERE revoked_at IS NOT NULL", {}))


def withdrawn(connection: Connection) -> set[tuple[UUID, UUID]]:
    """Return the Brain's uid and the key of each grant that was ever withdrawn."""
    query = """
        SELECT b.uid, k.id FROM audit_events e JOIN brain_names b ON b.brain_id = e.brain_id
        JOIN keys k ON k.id = e.ids[1] WHERE e.action = 'grant.withdrawn'
            AND NOT EXISTS (SELECT FROM grants WHERE brain_id = b.brain_id AND key_id = k.id)
    """
    return set(connection.execute(query).fetchall())


def revoke_again(
    connection: Connection, keys: Collection[UUID], grants: Collection[tuple[UUID, UUID]]
) -> None:
    """Revoke keys and withdraw grants, by Brain's uid and key, that a restore has brought back."""
    query = "UPDATE keys SET revoked_at = now() WHERE id = ANY(%s) AND revoked_at IS NULL"
    connection.execute(query, (list(keys),))
    connection.execute(
        """
        DELETE FROM grants g USING brain_names b, unnest(%s::uuid[], %s::uuid[]) gone (uid, key_id)
        WHERE b.uid = gone.uid AND (g.brain_id, g.key_id) = (b.brain_id, gone.key_id)
        """,
        ([uid for uid, _ in grants], [key for _, key in grants]),
    )


def _params(held: Sequence[Grant] | None, **others: object) -> dict[str, Any]:
    scopes = None if held is None else Jsonb({grant.brain: grant.scopes for grant in held})
    return {"held": scopes, **others}
