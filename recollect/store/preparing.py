"""Making a database ready for a process: its schema, and a role that the wall holds for."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

import psycopg
from psycopg.conninfo import conninfo_to_dict

from recollect.errors import SetupError
from recollect.store import citus, wall
from recollect.store.connection_settings import search_path, setting_call, settings_for
from recollect.store.migrate import exclusively, migrate, require_current, require_usable
from recollect.store.pooler import is_pooled, shares_sessions
from recollect.text.cleaning import one_line

PoolMode = Literal["auto", "session", "transaction"]
_BYPASSES = (
    "the role of RECOLLECT_DATABASE_URL bypasses row-level security; use one with NOBYPASSRLS"
)
OPTIONS: dict[str, Any] = {
    "autocommit": True,
    # A connection prepares statements only once it is known to keep its session.
    "prepare_threshold": None,
    "connect_timeout": 5,
    "client_encoding": "utf8",
    # Without these, a query to a host that has vanished waits for hours.
    "keepalives_idle": 15,
    "keepalives_interval": 5,
    "keepalives_count": 3,
}


class Prepared(NamedTuple):
    settings: dict[str, str]
    """What every statement must run with."""
    pooled: bool
    sharded: bool = False


def prepare(url: str, migration_url: str | None, pool_mode: PoolMode = "auto") -> Prepared:
    own = _parts(url, "RECOLLECT_DATABASE_URL")
    if migration_url:
        admin = _parts(migration_url, "RECOLLECT_MIGRATION_URL")
        if not own.get("user") or own.get("dbname") != admin.get("dbname"):
            raise SetupError(
                "RECOLLECT_DATABASE_URL must name a role, and the same database as "
                "RECOLLECT_MIGRATION_URL"
            )
        known = _role_behind(url)
        with connected(migration_url) as connection, exclusively(connection):
            migrate(connection)
            role = known or own["user"]
            if role != wall.login(connection):
                # A mistyped URL must not reset a superuser's password.
                if not (known or wall.can_bypass(connection, role)):
                    wall.let_in(connection, role, own.get("password"))
                wall.grant(connection, role)
    with connected(url) as connection:
        pooled = changes_sessions(connection, url, pool_mode)
        with exclusively(connection):
            migrate(connection)
            if citus.is_sharded(connection):
                return Prepared(_sharded_settings(connection), pooled, sharded=True)
            return Prepared(settings_for(connection, _walled_role(connection)), pooled)


@contextmanager
def examining(url: str, pool_mode: PoolMode) -> Iterator[psycopg.Connection[tuple[Any, ...]]]:
    """Refuse what `prepare` would, but change nothing. The connection sees every Brain."""
    with connected(url) as connection:
        changes_sessions(connection, url, pool_mode)
        # In one transaction, since a pooler would pass a session's settings on to others.
        with connection.transaction():
            require_usable(connection)
            require_current(connection)
            sharded = citus.is_sharded(connection)
            settings = _sharded_settings(connection) if sharded else settings_for(connection, None)
            connection.execute(setting_call(settings, local=True))
            wall.set_tenant(connection, wall.EVERY_BRAIN, local=True)
            yield connection


def _sharded_settings(connection: psycopg.Connection[Any]) -> dict[str, str]:
    """Workers are reached as the role in use, so no role without a login can stand in."""
    if wall.can_bypass(connection, wall.login(connection)):
        raise SetupError(_BYPASSES)
    # Those of Citus come first, since they make it pass the rest on, and they also win.
    return citus.SETTINGS | settings_for(connection, None) | citus.SETTINGS


def shard(url: str) -> None:
    """Migrate a database on a Citus coordinator, and shard it by Brain."""
    with connected(url) as connection, exclusively(connection):
        migrate(connection)
        connection.execute(setting_call({"search_path": search_path(connection)}, local=True))
        citus.shard(connection)


def changes_sessions(connection: psycopg.Connection[Any], url: str, pool_mode: PoolMode) -> bool:
    """Say whether each transaction on this URL may run in another session of Postgres."""
    if pool_mode != "session":
        return pool_mode == "transaction" or is_pooled(connection)
    with connected(url) as other:
        if shares_sessions(connection, other):
            raise SetupError(
                "RECOLLECT_POOL_MODE is `session`, but the pooler shares sessions; unset it"
            )
    return False


def _walled_role(connection: psycopg.Connection[Any]) -> str | None:
    """Switch to another role if this one could bypass the wall, and return its name."""
    if not wall.can_bypass(connection, wall.login(connection)):
        return None
    try:
        return wall.take_stand_in(connection)
    except psycopg.errors.InsufficientPrivilege:
        raise SetupError(_BYPASSES) from None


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


def _role_behind(url: str) -> str | None:
    """Return the role that a URL logs in as, if it can. A pooler may know it by another name."""
    try:
        with psycopg.connect(url, **OPTIONS) as connection:
            return wall.login(connection)
    except psycopg.OperationalError:
        return None
