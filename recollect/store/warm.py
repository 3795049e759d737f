"""The last few connections that were used, kept out of the pool to be used again first.

The pool hands its connections out in turn, and each has its own prepared statements and caches. A
few that are used often stay much quicker than many that are used seldom.
"""

import select
import threading
import time
from typing import Any, NamedTuple

from psycopg import Connection

from recollect.store.wall import EVERY_BRAIN, Reach

_KEPT = 4
# A host that vanishes does not close its sockets, so after this long a connection is tried first.
_TRUSTED_S = 1.0


class Idle(NamedTuple):
    connection: Connection[Any]
    reach: Reach
    since: float

    def is_ready_for(self, reach: Reach) -> bool:
        """A server that ends a session says so, which makes an idle socket readable."""
        if self.reach != reach or time.monotonic() - self.since > _TRUSTED_S:
            return False
        poller = select.poll()
        poller.register(self.connection.fileno(), select.POLLIN)
        return not poller.poll(0)


class Warm:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[Idle] = []

    def take(self, reach: Reach) -> Idle | None:
        """The latest with this reach, or else one that has run the same kind of statements."""

        def fit(one: Idle) -> tuple[bool, bool, float]:
            alike = (one.reach == EVERY_BRAIN) == (reach == EVERY_BRAIN)
            return one.reach == reach, alike, one.since

        with self._lock:
            if best := max(self._idle, key=fit, default=None):
                self._idle.remove(best)
            return best

    def keep(self, connection: Connection[Any], reach: Reach) -> Connection[Any] | None:
        """Returns the one that has to make room."""
        with self._lock:
            self._idle.append(Idle(connection, reach, time.monotonic()))
            return self._idle.pop(0).connection if len(self._idle) > _KEPT else None

    def empty(self) -> list[Connection[Any]]:
        with self._lock:
            idle, self._idle = self._idle, []
        return [one.connection for one in idle]
