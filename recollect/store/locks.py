"""Holding the locks of several Brains at once, without a deadlock or a lock on all of them."""

from collections.abc import Callable, Collection
from typing import TypeVar

from psycopg.errors import LockNotAvailable

from recollect.store.citus import ShardedConnection
from recollect.store.database import Connection, Database
from recollect.store.wall import EVERY_BRAIN, Tenant, as_tenant

T = TypeVar("T")


class _OutOfOrder(Exception):
    def __init__(self, brain: int) -> None:
        self.brain = brain


class Locks:
    """The Brains that one transaction has locked. It waits for them in the order of their ids."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.held: set[int] = set()

    def add(self, brains: Collection[int]) -> None:
        """Lock more Brains. One that has been deleted is passed over."""
        for brain in sorted(set(brains) - self.held):
            patience = "" if brain > max(self.held, default=0) else "NOWAIT"
            query = f"SELECT FROM brains WHERE id = %s FOR NO KEY UPDATE {patience}"
            try:
                with as_tenant(self._connection, EVERY_BRAIN):
                    self._connection.execute(query, (brain,))
            except LockNotAvailable:
                raise _OutOfOrder(brain) from None
            if isinstance(self._connection, ShardedConnection):
                # Workers commit one after another. This lock lasts until the last of them has.
                self._connection.execute("SELECT pg_advisory_xact_lock(0, %s)", (brain,))
            self.held.add(brain)


def across_brains(
    database: Database,
    tenant: Tenant,
    brains: Collection[int],
    work: Callable[[Connection, Locks], T],
) -> T:
    """Run `work` in a transaction that holds these Brains' locks, and that may take more.

    If it needs a busy Brain out of order, it is rolled back and run again with that one locked.
    """
    needed = set(brains)
    while True:
        try:
            with database.transaction(tenant) as connection:
                locks = Locks(connection)
                locks.add(needed)
                return work(connection, locks)
        except _OutOfOrder as busy:
            needed.add(busy.brain)
