"""The last few connections that were used, kept out of the pool to be used again first.

The pool hands its connections out in turn, and each has its own prepared statements and caches. A
few that are used often stay much quicker than many that are used seldom.
"""

import select
import threading
import time
from typing import Any, NamedTuple

from psycopg import Connection

from recollect.store.wall import EVERY_BRAIN, Tenant

_KEPT = 4
# A host that vanishes does not close its sockets, so after this long a connection is tried first.
_TRUSTED_S = 1.0


class Idle(NamedTuple):
    connection: Connection[Any]
    tenant: Tenant
    since: float

    def is_ready_for(self, tenant: Tenant) -> bool:
        """A server that ends a session says so, which makes an idle socket readable."""
        if self.tenant != tenant or time.monotonic() - self.since > _TRUSTED_S:
            return False
        poller = select.poll()
        poller.register(self.connection.fileno(), select.POLLIN)
        return not poller.poll(0)


class IdleConnections:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[Idle] = []

    def take(self, tenant: Tenant) -> Idle | None:
        """Take this tenant's latest connection, or else one that has run similar statements."""

        def fit(one: Idle) -> tuple[bool, bool, float]:
            alike = (one.tenant == EVERY_BRAIN) == (tenant == EVERY_BRAIN)
            return one.tenant == tenant, alike, one.since

        with self._lock:
            if best := max(self._idle, key=fit, default=None):
                self._idle.remove(best)
            return best

    def keep(self, connection: Connection[Any], tenant: Tenant) -> Connection[Any] | None:
        """Keep a connection, and return the one that has to make room for it, if any."""
        with self._lock:
            self._idle.append(Idle(connection, tenant, time.monotonic()))
            return self._idle.pop(0).connection if len(self._idle) > _KEPT else None

    def empty(self) -> list[Connection[Any]]:
        with self._lock:
            idle, self._idle = self._idle, []
        return [one.connection for one in idle]
