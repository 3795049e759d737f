"""How a process learns that a Brain has changed: Postgres tells it, or behind a pooler it asks."""

import time
from collections.abc import Iterator
from typing import Any, NamedTuple
from uuid import UUID

import psycopg

from recollect.errors import Unavailable
from recollect.store.database import Connection, Database, rows, value
from recollect.store.wall import EVERY_BRAIN

Notice = int | UUID | None
"""The id of a Brain that changed, the uid of one that something was erased from, or a tick."""

_CHANNEL = "recollect"
_POLL_S = 0.1
# With very many Brains, looking at them all takes at most a twentieth of the time.
_PAUSE_PER_SECOND = 20
_STATES = """
    SELECT id, uid, graph_seq, (SELECT max(id) FROM jobs WHERE brain_id = b.id) AS job,
        (SELECT count(*) FROM erasures WHERE brain_id = b.id) AS erasures
    FROM brains b
"""


class _State(NamedTuple):
    id: int
    uid: UUID
    graph_seq: int
    job: int | None
    erasures: int


def announce(connection: Connection, brain: int) -> None:
    """Wake every worker when the transaction commits."""
    connection.execute("SELECT pg_notify(%s, %s)", (_CHANNEL, str(brain)))


def announce_erasure(connection: Connection, brain: UUID) -> None:
    """Have every process empty its caches of a Brain when the transaction commits."""
    connection.execute("SELECT pg_notify(%s, %s)", (_CHANNEL, str(brain)))


class Notices:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._seen: dict[UUID, _State] = {}
        self._snapshot: Any = None

    def follow(self, tick_s: float) -> Iterator[Notice]:
        """Yield notices until Postgres is lost, and None whenever there is none for a while."""
        return self._poll() if self._database.pooled else self._listen(tick_s)

    def _listen(self, tick_s: float) -> Iterator[Notice]:
        try:
            with self._database.connect() as connection:
                connection.execute(f"LISTEN {_CHANNEL}")
                while True:
                    for notice in connection.notifies(timeout=tick_s):
                        payload = notice.payload
                        yield int(payload) if payload.isdecimal() else UUID(payload)
                    yield None
        except psycopg.OperationalError:
            raise Unavailable("Postgres is not answering", code="database_down") from None

    def _poll(self) -> Iterator[Notice]:
        while True:
            before = self._seen
            took = self._look()
            if self._seen is not before:
                for uid, old in before.items():
                    if uid not in self._seen or self._seen[uid].erasures != old.erasures:
                        yield uid
                yield from (new.id for uid, new in self._seen.items() if before.get(uid) != new)
            yield None
            time.sleep(max(_POLL_S, took * _PAUSE_PER_SECOND))

    def _look(self) -> float:
        """Read every Brain's state if anything was written since, and return the seconds taken."""
        with self._database.connection(EVERY_BRAIN) as connection:
            snapshot = value(connection, "SELECT pg_current_snapshot()::text")
            started = time.monotonic()
            # A coordinator's snapshot does not show what its workers have written.
            if snapshot != self._snapshot or self._database.sharded:
                self._seen = {one.uid: one for one in rows(connection, _State, _STATES, {})}
                self._snapshot = snapshot
            return time.monotonic() - started
