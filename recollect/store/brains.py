"""Brains and their scopes."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from uuid import UUID

from recollect.errors import NotFound
from recollect.models.access import BrainInfo
from recollect.models.embedders import Consent
from recollect.store.citus import ShardedConnection
from recollect.store.database import Connection, page, rows, value
from recollect.store.notices import announce
from recollect.store.wall import EVERY_BRAIN, as_tenant

_COLUMNS = """
    id, uid, name, secret, space_id, next_space_id, token_ceiling, extractor, consents, chat_model,
    proposals_hide
"""


@dataclass(frozen=True)
class Brain:
    id: int
    uid: UUID
    name: str
    secret: bytes = field(repr=False)
    space_id: int
    next_space_id: int | None
    token_ceiling: int | None
    extractor: str
    consents: Sequence[Consent] = ()
    chat_model: str | None = None
    """The fingerprint of the chat model that they were given for."""
    proposals_hide: bool = False


def installation_id(connection: Connection) -> str:
    return str(value(connection, "SELECT id FROM installation"))


def create(
    connection: Connection, name: str, secret: bytes, space_id: int, extractor: str
) -> Brain | None:
    """None when the name is taken."""
    query = f"""
        INSERT INTO brains (name, secret, space_id, extractor)
        VALUES (%(name)s, %(secret)s, %(space)s, %(extractor)s)
        ON CONFLICT (name) DO NOTHING RETURNING {_COLUMNS}
    """
    params = {"name": name, "secret": secret, "space": space_id, "extractor": extractor}
    if isinstance(connection, ShardedConnection):
        naming = "INSERT INTO brain_names (name) VALUES (%s) ON CONFLICT DO NOTHING RETURNING *"
        if not (named := connection.execute(naming, [name]).fetchone()):
            return None
        query = f"""
            INSERT INTO brains (id, uid, name, secret, space_id, extractor)
            VALUES (%(id)s, %(uid)s, %(name)s, %(secret)s, %(space)s, %(extractor)s)
            RETURNING {_COLUMNS}
        """
        params |= {"id": named[0], "uid": named[1]}
    found = rows(connection, Brain, query, params)
    return found[0] if found else None


def by_name(connection: Connection, name: str) -> Brain | None:
    if isinstance(connection, ShardedConnection):
        # Only its id leads to one worker.
        naming = "SELECT brain_id FROM brain_names WHERE name = %(name)s"
        return by_id(connection, value(connection, naming, {"name": name}) or 0)
    query = f"SELECT {_COLUMNS} FROM brains WHERE name = %(name)s"
    return next(iter(rows(connection, Brain, query, {"name": name})), None)


def by_id(connection: Connection, brain: int) -> Brain | None:
    query = f"SELECT {_COLUMNS} FROM brains WHERE id = %(brain)s"
    return next(iter(rows(connection, Brain, query, {"brain": brain})), None)


def by_uid(connection: Connection, uid: UUID) -> Brain | None:
    query = f"SELECT {_COLUMNS} FROM brains WHERE uid = %(uid)s"
    return next(iter(rows(connection, Brain, query, {"uid": uid})), None)


def ids_by_uid(connection: Connection) -> dict[UUID, int]:
    return dict(connection.execute("SELECT uid, id FROM brains").fetchall())


def by_extractor(connection: Connection) -> dict[str, list[int]]:
    query = "SELECT extractor, array_agg(id ORDER BY id) FROM brains GROUP BY 1"
    return dict(connection.execute(query).fetchall())


def delete(connection: Connection, brain: int) -> None:
    connection.execute("DELETE FROM postings WHERE brain_id = %s", (brain,))
    if isinstance(connection, ShardedConnection):
        # No foreign key leads from these to the Brain's worker.
        with as_tenant(connection, EVERY_BRAIN):
            connection.execute("DELETE FROM shares WHERE copy_brain_id = %s", (brain,))
            connection.execute("DELETE FROM brain_names WHERE brain_id = %s", (brain,))
    connection.execute("DELETE FROM brains WHERE id = %s", (brain,))
    announce(connection, brain)


def set_retention(connection: Connection, brain: int, days: int | None) -> None:
    connection.execute("UPDATE brains SET retention_days = %s WHERE id = %s", (days, brain))


def listing(
    connection: Connection, names: list[str] | None, after: int, limit: int
) -> tuple[list[BrainInfo], int | None]:
    query = """
        SELECT id AS position, name, created_at, retention_days FROM brains
        WHERE id > %(after)s AND (%(names)s::text[] IS NULL OR name = ANY(%(names)s)) ORDER BY id
    """
    return page(connection, BrainInfo, query, {"names": names, "after": after, "limit": limit})


def lock(connection: Connection, brain: int) -> Brain:
    """Take the Brain's write lock until the transaction ends, and return the Brain as it now is.

    Whatever changes a Brain takes this first, so writers cannot deadlock or race each other. An
    import that held the lock before may have changed the Brain's key.
    """
    query = f"SELECT {_COLUMNS} FROM brains WHERE id = %(brain)s FOR NO KEY UPDATE"
    if not (found := rows(connection, Brain, query, {"brain": brain})):
        raise NotFound("the Brain no longer exists", code="brain_not_found")
    return found[0]


def scope_ids(connection: Connection, brain: int, names: Collection[str]) -> dict[str, int]:
    query = "SELECT name, id FROM scopes WHERE brain_id = %s AND name = ANY(%s)"
    return dict(connection.execute(query, (brain, list(names))).fetchall())


def all_scopes(connection: Connection, brain: int) -> dict[str, int]:
    query = "SELECT name, id FROM scopes WHERE brain_id = %s"
    return dict(connection.execute(query, (brain,)).fetchall())


def scope_name(connection: Connection, brain: int, scope: int) -> str:
    query = "SELECT name FROM scopes WHERE brain_id = %(brain)s AND id = %(scope)s"
    return str(value(connection, query, {"brain": brain, "scope": scope}))


def ensure_scopes(connection: Connection, brain: int, names: Collection[str]) -> dict[str, int]:
    """Needs the Brain's lock."""
    known = scope_ids(connection, brain, names)
    if missing := sorted(set(names) - known.keys()):
        query = (
            "INSERT INTO scopes (brain_id, name) SELECT %s, unnest(%s::text[]) RETURNING name, id"
        )
        known.update(connection.execute(query, (brain, missing)).fetchall())
    return known
