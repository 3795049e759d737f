"""The connection pool, and the one place where the driver's errors become ours."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from typing import Any, TypeVar

import psycopg
from pgvector.psycopg import register_vector
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg.rows import class_row, dict_row
from psycopg_pool import ConnectionPool
from pydantic import BaseModel

from recollect.errors import SetupError, Unavailable
from recollect.store.migrate import migrate
from recollect.text.cleaning import one_line

Connection = psycopg.Connection[tuple[Any, ...]]
T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)

ERASURE = 0
"""Announced in place of a Brain's id."""
_CHANNEL = "recollect"
# Every query goes by a key that starts with the Brain. Statistics lag behind a bulk load, and a
# plan made for a table or a Brain that looked empty would scan it once for each row. So plans are
# made without looking at the Brain's id, and every Brain is taken to be large (see migrate.py).
_SESSION = """
    SET TIME ZONE 'UTC'; SET jit = off; SET enable_seqscan = off; SET work_mem = '32MB';
    SET max_parallel_workers_per_gather = 0; SET plan_cache_mode = force_generic_plan
"""

# The pool's warnings quote the driver's messages, which may quote stored text.
logging.getLogger("psycopg.pool").setLevel(logging.ERROR)


class Database:
    """Opens a database, bringing its schema up to date first."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._options = {"autocommit": True, "connect_timeout": 5, "client_encoding": "utf8"}
        try:
            conninfo_to_dict(url)
        except psycopg.Error:
            raise SetupError("RECOLLECT_DATABASE_URL is not a Postgres connection URL") from None
        try:
            with self._connect() as connection:
                migrate(connection)
        except psycopg.Error as error:
            raise SetupError(f"Postgres cannot be used: {one_line(str(error), 300)}") from None
        self._pool: ConnectionPool[Connection] = ConnectionPool(
            url,
            kwargs=self._options,
            min_size=2,
            max_size=16,
            timeout=5,
            # The pool's back-off has no ceiling, so start afresh rather than wait it out.
            reconnect_timeout=3,
            configure=_configure,
            open=True,
        )

    def _connect(self) -> Connection:
        return psycopg.connect(self._url, **self._options)  # type: ignore[arg-type]

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        """A connection on which each statement commits by itself."""
        try:
            with self._pool.connection() as connection:
                yield connection
        except psycopg.OperationalError as error:
            # One lost connection means that its idle siblings are probably lost too.
            self._pool.check()
            cause = type(error).__name__
            raise Unavailable(
                f"Postgres is not answering ({cause})", code="database_down"
            ) from None

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        with self.connection() as connection, connection.transaction():
            yield connection

    def notifications(self, tick_s: float) -> Iterator[int | None]:
        """Yield the id of each Brain that changes, and None at least once a tick."""
        try:
            with self._connect() as connection:
                connection.execute(f"LISTEN {_CHANNEL}")
                while True:
                    for notice in connection.notifies(timeout=tick_s):
                        yield int(notice.payload)
                    yield None
        except psycopg.OperationalError:
            raise Unavailable("Postgres is not answering", code="database_down") from None

    def close(self) -> None:
        self._pool.close()


def without_password(url: str) -> tuple[str, str | None]:
    """A connection string for a command line, and the password that it leaves out."""
    parts = conninfo_to_dict(url)
    password = parts.pop("password", None)
    return make_conninfo("", **parts), None if password is None else str(password)


def _configure(connection: Connection) -> None:
    connection.execute(_SESSION)
    register_vector(connection)


def announce(connection: Connection, brain: int) -> None:
    """Wake every worker when the transaction commits."""
    connection.execute("SELECT pg_notify(%s, %s)", (_CHANNEL, str(brain)))


def announce_erasure(connection: Connection) -> None:
    """Have every process empty its caches when the transaction commits."""
    announce(connection, ERASURE)


def ping(connection: Connection) -> None:
    connection.execute("SELECT 1")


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
