"""Numbered SQL migrations, applied in one transaction under a lock."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from psycopg import Connection, sql

from recollect.errors import SetupError
from recollect.store import schema, wall
from recollect.store.connection_settings import search_path, setting_call

_LOCK = int.from_bytes(b"recollec")


@contextmanager
def exclusively(connection: Connection[tuple[Any, ...]]) -> Iterator[None]:
    """A transaction that no other starting process overlaps."""
    with connection.transaction():
        connection.execute("SELECT pg_advisory_xact_lock(%s)", (_LOCK,))
        # Citus needs these to change sharded tables, and any other Postgres ignores them.
        connection.execute(
            "SET LOCAL citus.multi_shard_modify_mode = sequential;"
            "SET LOCAL citus.enable_unsafe_triggers = on;"
            "SET LOCAL citus.propagate_set_commands = local"
        )
        yield


def migrate(connection: Connection[tuple[Any, ...]]) -> None:
    """Runs `exclusively`. A schema that is up to date needs no right to change it."""
    require_usable(connection)
    if missing := _missing(connection):
        require_free_names(connection)
        create_pgvector(connection)
        connection.execute(setting_call({"search_path": search_path(connection)}, local=True))
        wall.set_tenant(connection, wall.EVERY_BRAIN, local=True)
        connection.execute(
            "CREATE TABLE IF NOT EXISTS migrations"
            " (number integer PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())"
        )
        for number in missing:
            connection.execute(schema.migrations()[number])
            connection.execute("INSERT INTO migrations (number) VALUES (%s)", (number,))
        _take_every_brain_as_large(connection)
        schema.mark(connection)
        wall.build(connection)
        connection.execute(wall.revoking_default_grants())


def require_usable(connection: Connection[tuple[Any, ...]]) -> None:
    if connection.info.parameter_status("server_encoding") != "UTF8":
        raise SetupError("the database's encoding must be UTF8")
    if connection.execute("SHOW transaction_read_only").fetchone() == ("on",):
        raise SetupError("the database is read-only; point Recollect at the primary")
    if not schema.home(connection):
        raise SetupError("the role's search_path names no schema that exists and that it may use")


def require_current(connection: Connection[tuple[Any, ...]]) -> None:
    if missing := _missing(connection):
        require_free_names(connection)
        raise SetupError(f"{len(missing)} migrations are due; run `recollect migrate`")


def require_free_names(connection: Connection[tuple[Any, ...]]) -> None:
    """Refuse a schema in which another program has an object of a name that Recollect needs."""
    needed = set(schema.names("TABLE", "VIEW", "SEQUENCE", "FUNCTION"))
    foreign = set(schema.objects(connection)) - set(schema.own_objects(connection))
    if taken := sorted({one.name for one in foreign} & needed):
        raise SetupError(
            f"another program uses the names {', '.join(taken)} in this schema; give Recollect a "
            "database of its own, or a schema with `ALTER ROLE … SET search_path`"
        )


def create_pgvector(connection: Connection[tuple[Any, ...]]) -> None:
    query = "SELECT FROM pg_available_extensions WHERE name = 'vector'"
    if not connection.execute(query).rowcount:
        raise SetupError("this Postgres lacks the extension pgvector; install it on the server")
    connection.execute("CREATE EXTENSION IF NOT EXISTS vector")


def _take_every_brain_as_large(connection: Connection[tuple[Any, ...]]) -> None:
    """Tell the planner that a Brain's id narrows nothing down.

    If it took a Brain to hold one row, any index that starts with that id would look as good as
    the right one.
    """
    statement = sql.SQL("ALTER TABLE {} ALTER brain_id SET (n_distinct = 1)")
    for table in wall.tables(connection):
        if table.column == "brain_id":
            connection.execute(statement.format(sql.Identifier(table.name)))


def _missing(connection: Connection[tuple[Any, ...]]) -> list[int]:
    return sorted(schema.migrations().keys() - checked_applied(connection))


def checked_applied(connection: Connection[tuple[Any, ...]]) -> set[int]:
    """Return the numbers of the applied migrations, or refuse a schema newer than this code."""
    known, applied = schema.migrations().keys(), schema.applied(connection)
    if applied - known:
        raise SetupError(
            f"the database has schema {max(applied)}, newer than this Recollect's "
            f"{max(known)}; upgrade Recollect",
            code="database_too_new",
        )
    return applied
