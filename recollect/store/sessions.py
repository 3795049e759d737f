"""Sessions and one-time links, stored as digests."""

from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from recollect.store.database import Connection, rows

_HOLDER = "(SELECT hash FROM keys WHERE id = key_id) AS key_hash"


@dataclass(frozen=True)
class Holder:
    key_hash: bytes | None
    """None for the owner."""


def add(connection: Connection, digest: bytes, key_id: UUID | None, lifetime: timedelta) -> None:
    connection.execute("DELETE FROM sessions WHERE expires_at <= now()")
    connection.execute(
        "INSERT INTO sessions (digest, key_id, expires_at) VALUES (%s, %s, now() + %s)"
        " ON CONFLICT DO NOTHING",
        (digest, key_id, lifetime),
    )


def holder(connection: Connection, digest: bytes) -> Holder | None:
    query = f"SELECT {_HOLDER} FROM sessions WHERE digest = %(digest)s AND expires_at > now()"
    return next(iter(rows(connection, Holder, query, {"digest": digest})), None)


def take(connection: Connection, digest: bytes) -> Holder | None:
    """Of several callers at once, only one gets it."""
    query = f"""
        DELETE FROM sessions WHERE digest = %(digest)s AND expires_at > now() RETURNING {_HOLDER}
    """
    return next(iter(rows(connection, Holder, query, {"digest": digest})), None)
