"""Connections through a pooler, which may run each transaction in another session of Postgres.

Nothing can be left in such a session, least of all the Brain that it may see. So every transaction
brings its own settings, and no statement is prepared.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Self

import psycopg
from psycopg import sql
from psycopg.pq import TransactionStatus

from recollect.store.connection_settings import setting_call
from recollect.store.wall import SETTING, Tenant


def is_pooled(connection: psycopg.Connection[Any]) -> bool:
    """Say whether something stands between this connection and Postgres.

    A pooler makes up the process id that it tells its clients, since they have no process of
    their own. One that keeps sessions does so too, and is then treated with needless care.
    """
    ((process,),) = connection.execute("SELECT pg_backend_pid()")
    return bool(process != connection.info.backend_pid)


def shares_sessions(one: psycopg.Connection[Any], other: psycopg.Connection[Any]) -> bool:
    """Say whether two connections are seen to change sessions. A busy pooler may hide it."""
    query = "SELECT pg_backend_pid()"
    before = one.execute(query).fetchone()
    with other.transaction():
        taken = other.execute(query).fetchone()
        return taken == before or one.execute(query).fetchone() != before


class PooledConnection(psycopg.Connection[tuple[Any, ...]]):
    def use(self, settings: Mapping[str, str]) -> None:
        self.cursor_factory = _Cursor
        # Unlike a query, SET leaves the caller free to choose an isolation level. The search path
        # is a list whose names are quoted already.
        statements = (
            sql.SQL("SET LOCAL {} = {}").format(
                sql.SQL(name), sql.SQL(value) if name == "search_path" else value
            )
            for name, value in settings.items()
        )
        self._statements = sql.SQL("; ").join(statements).as_string(self)
        self._call = setting_call(settings, local=True).as_string(self)
        self.choose(0)

    def choose(self, tenant: Tenant) -> None:
        self._tenant = sql.Literal(str(tenant)).as_string(self)

    @property
    def in_transaction(self) -> bool:
        return self.pgconn.transaction_status != TransactionStatus.IDLE

    @contextmanager
    def transaction(
        self, savepoint_name: str | None = None, force_rollback: bool = False
    ) -> Iterator[psycopg.Transaction]:
        nested = self.in_transaction
        with super().transaction(savepoint_name, force_rollback) as transaction:
            if not nested:
                self.execute(f"{self._statements}; SET LOCAL {SETTING} = {self._tenant}")
            yield transaction

    @contextmanager
    def single_statement(self) -> Iterator[None]:
        """Send the settings and one statement together, as one transaction and one round trip."""
        with self.pipeline():
            call = f"{self._call}, set_config('{SETTING}', {self._tenant}, true)"
            psycopg.Cursor(self).execute(call)
            yield


class _Cursor(psycopg.Cursor[Any]):
    _conn: PooledConnection

    def execute(self, query: Any, params: Any = None, **options: Any) -> Self:
        if self._conn.in_transaction:
            return super().execute(query, params, **options)
        with self._conn.single_statement():
            return super().execute(query, params, **options)

    def executemany(self, query: Any, params_seq: Iterable[Any], **options: Any) -> None:
        if self._conn.in_transaction:
            return super().executemany(query, params_seq, **options)
        with self._conn.transaction():
            return super().executemany(query, params_seq, **options)
