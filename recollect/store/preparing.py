"""Making a database ready for a process: its schema, and a role that the wall holds for."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from recollect.errors import SetupError
from recollect.store import wall
from recollect.store.migrate import exclusively, migrate
from recollect.text.cleaning import one_line

OPTIONS: dict[str, Any] = {
    "autocommit": True,
    "connect_timeout": 5,
    "client_encoding": "utf8",
    # Without these, a query to a host that has vanished waits for hours.
    "keepalives_idle": 15,
    "keepalives_interval": 5,
    "keepalives_count": 3,
}


def prepare(url: str, migration_url: str | None) -> str | None:
    """Returns the role that sessions must switch to, if their own could bypass the wall."""
    own = _parts(url, "RECOLLECT_DATABASE_URL")
    if migration_url:
        admin = _parts(migration_url, "RECOLLECT_MIGRATION_URL")
        if not own.get("user") or own.get("dbname") != admin.get("dbname"):
            raise SetupError(
                "RECOLLECT_DATABASE_URL must name a role, and the same database as "
                "RECOLLECT_MIGRATION_URL"
            )
        with connected(migration_url) as connection, exclusively(connection):
            migrate(connection)
            if own["user"] != connection.info.user:
                # A mistyped URL must not reset a superuser's password.
                if not (wall.can_bypass(connection, own["user"]) or _opens(url)):
                    wall.let_in(connection, own["user"], own.get("password"))
                wall.grant(connection, own["user"])
    with connected(url) as connection, exclusively(connection):
        migrate(connection)
        if not wall.can_bypass(connection, connection.info.user):
            return None
        try:
            role = wall.stand_in(connection)
            connection.execute("SELECT set_config('role', %s, true)", (role,))
        except psycopg.errors.InsufficientPrivilege:
            raise SetupError(
                "the role of RECOLLECT_DATABASE_URL bypasses row-level security; "
                "use one with NOBYPASSRLS"
            ) from None
        return role


@contextmanager
def connected(url: str) -> Iterator[psycopg.Connection[tuple[Any, ...]]]:
    """For setting up, where the driver's message holds no stored text and names the cause."""
    try:
        with psycopg.connect(url, **OPTIONS) as connection:
            yield connection
    except psycopg.errors.InsufficientPrivilege as error:
        raise SetupError(
            f"Postgres cannot be used: {one_line(str(error), 200)}; run `recollect migrate` "
            "with RECOLLECT_MIGRATION_URL set to a role that may change the schema"
        ) from None
    except psycopg.Error as error:
        raise SetupError(f"Postgres cannot be used: {one_line(str(error), 300)}") from None


def _parts(url: str, name: str) -> dict[str, Any]:
    try:
        return conninfo_to_dict(url)
    except psycopg.Error:
        raise SetupError(f"{name} is not a Postgres connection URL") from None


def _opens(url: str) -> bool:
    try:
        psycopg.connect(url, **OPTIONS).close()
    except psycopg.OperationalError:
        return False
    return True
