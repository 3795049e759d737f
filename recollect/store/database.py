"""The connection pool, and the one place where the driver's errors become ours."""

import logging
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

import psycopg
from pgvector.psycopg import register_vector
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg.pq import TransactionStatus
from psycopg.rows import class_row, dict_row
from psycopg_pool import ConnectionPool
from pydantic import BaseModel

from recollect.errors import Unavailable
from recollect.store.citus import ShardedConnection
from recollect.store.connection_settings import KEEPALIVES, setting_call
from recollect.store.disks import disk_full
from recollect.store.idle import IdleConnections
from recollect.store.pooler import PooledConnection
from recollect.store.preparing import OPTIONS, PoolMode, prepare
from recollect.store.room import Room
from recollect.store.wall import Tenant, set_tenant

Connection = psycopg.Connection[tuple[Any, ...]]
T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)

_LONGEST_WAIT_S = 60
_ASIDE = 2

# The pool's warnings quote the driver's messages, which may quote stored text.
logging.getLogger("psycopg.pool").setLevel(logging.ERROR)


class Database:
    """Opens a database, bringing its schema up to date first."""

    def __init__(
        self,
        url: str,
        migration_url: str | None = None,
        connections: int = 20,
        folder: Path | None = None,
        pool_mode: PoolMode = "auto",
    ) -> None:
        """`folder` holds Postgres's files, if they are on this machine."""
        self.room = Room(folder)
        self._url, self._options = url, dict(OPTIONS)
        self._settings, self.pooled, self.sharded = prepare(url, migration_url, pool_mode)
        kind: type[Connection] = PooledConnection if self.pooled else psycopg.Connection
        # Waiting for a turn is apart from waiting for Postgres, so an outage shows within seconds
        # and a busy moment is not taken for one.
        self._turns = threading.Semaphore(connections)
        self._turns_aside = threading.Semaphore(_ASIDE)
        self._idle = IdleConnections()
        self._pool: ConnectionPool[Connection] = ConnectionPool(
            url,
            connection_class=ShardedConnection if self.sharded else kind,
            kwargs=self._options,
            min_size=2,
            max_size=connections + _ASIDE,
            timeout=5,
            # The pool's back-off has no ceiling, so start afresh rather than wait it out.
            reconnect_timeout=3,
            configure=self._configure,
            open=True,
        )

    def _configure(self, connection: Connection) -> None:
        if isinstance(connection, PooledConnection):
            # The driver reads times in the zone of the session, which a pooler does keep track of.
            connection.execute("SET TIME ZONE 'UTC'")
            connection.use(self._settings)
        else:
            connection.execute(setting_call(self._settings | KEEPALIVES, local=False))
            # Planning a statement of recall takes several times as long as running it.
            connection.prepare_threshold = 0
        register_vector(connection)

    def connect(self) -> Connection:
        """Open a connection outside the pool, which sees no Brain."""
        return psycopg.connect(self._url, **self._options)

    def set_application_name(self, name: str) -> None:
        """Name every connection from now on."""
        self._options["application_name"] = name
        self._pool.drain()
        self._close_idle()

    @contextmanager
    def connection(self, tenant: Tenant, *, aside: bool = False) -> Iterator[Connection]:
        """One that sees only this Brain's rows, and on which each statement commits by itself.

        A few are kept `aside` for brief use by callers that may hold one already, and that would
        otherwise all wait for each other.
        """
        turns = self._turns_aside if aside else self._turns
        if not turns.acquire(timeout=_LONGEST_WAIT_S):
            raise Unavailable("every database connection is busy", code="database_busy")
        try:
            connection = self._working(tenant)
            try:
                yield connection
            except psycopg.errors.ReadOnlySqlTransaction:
                # After a failover, only a new connection finds the new primary.
                connection.close()
                raise Unavailable("Postgres is read-only", code="database_down") from None
            finally:
                self._give_back(connection, tenant)
        except psycopg.OperationalError as error:
            if self.room.explains(error):
                raise disk_full("Postgres's") from None
            cause = type(error).__name__
            raise Unavailable(
                f"Postgres is not answering ({cause})", code="database_down"
            ) from None
        finally:
            turns.release()

    def _working(self, tenant: Tenant) -> Connection:
        """After a restart of Postgres, idle connections are dead and nothing is lost with them."""
        while True:
            idle = self._idle.take(tenant)
            if idle and idle.is_ready_for(tenant):
                return idle.connection
            connection = idle.connection if idle else self._pool.getconn()
            try:
                _choose(connection, tenant)
            except BaseException:
                broken = connection.broken
                self._pool.putconn(connection)
                if not broken:
                    raise
            else:
                return connection

    def _give_back(self, connection: Connection, tenant: Tenant) -> None:
        sound = connection.pgconn.transaction_status == TransactionStatus.IDLE
        kept = sound and not self._pool.get_stats()["requests_waiting"]
        if spare := self._idle.keep(connection, tenant) if kept else connection:
            self._pool.putconn(spare)

    def _close_idle(self) -> None:
        """The pool closes what it gets back from before it was drained or closed."""
        for connection in self._idle.empty():
            self._pool.putconn(connection)

    @contextmanager
    def transaction(self, tenant: Tenant) -> Iterator[Connection]:
        with self.connection(tenant) as connection, connection.transaction():
            yield connection

    def close(self) -> None:
        self._pool.close()
        self._close_idle()


def _choose(connection: Connection, tenant: Tenant) -> None:
    """Set the tenant, with a round trip that also shows whether the connection still works."""
    if isinstance(connection, PooledConnection):
        connection.choose(tenant)
        ConnectionPool.check_connection(connection)
    else:
        set_tenant(connection, tenant)


def without_password(url: str) -> tuple[str, str | None]:
    """A connection string for a command line, and the password that it leaves out."""
    parts = conninfo_to_dict(url)
    password = parts.pop("password", None)
    return make_conninfo("", **parts), None if password is None else str(password)


def rows(connection: Connection, shape: type[T], query: str, params: Mapping[str, Any]) -> list[T]:
    """Run a query whose columns are named after the fields of `shape`."""
    with connection.cursor(row_factory=class_row(shape), binary=True) as cursor:
        return cursor.execute(query, params).fetchall()


def page(
    connection: Connection, shape: type[M], query: str, params: Mapping[str, Any]
) -> tuple[list[M], int | None]:
    """One page of a query that has a `position` column, and the position to go on from."""
    limit = params["limit"]
    with connection.cursor(row_factory=dict_row) as cursor:
        found = cursor.execute(f"{query} LIMIT %(limit)s + 1", params).fetchall()
    after = found[limit - 1]["position"] if len(found) > limit else None
    return [shape.model_validate(row) for row in found[:limit]], after


def value(connection: Connection, query: str, params: Mapping[str, Any] | None = None) -> Any:
    """The first column of the first row, or None."""
    row = connection.execute(query, params).fetchone()
    return row[0] if row else None


def column(connection: Connection, query: str, params: Mapping[str, Any]) -> list[Any]:
    return [row[0] for row in connection.execute(query, params, binary=True)]


def array(numbers: Iterable[int]) -> str:
    """As a parameter, several times as fast as the driver's way with a list."""
    return "{" + ",".join(map(str, numbers)) + "}"


def next_ids(connection: Connection, table: str, count: int) -> list[int]:
    """Reserve ascending ids, so that rows can refer to each other before they are inserted."""
    return column(
        connection,
        "SELECT nextval(pg_get_serial_sequence(%(table)s, 'id'))"
        " FROM generate_series(1, %(count)s::int) ORDER BY 1",
        {"table": table, "count": count},
    )


def now(connection: Connection) -> datetime:
    """Read under a Brain's lock, this runs in the order of that Brain's changes."""
    moment: datetime = value(connection, "SELECT clock_timestamp()")
    return moment
