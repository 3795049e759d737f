"""What deleting a source, and restoring it, does to the claims that it had replaced.

A deleted source is not recalled, so it holds nothing down: otherwise neither side would be left.
"""

from collections import defaultdict
from collections.abc import Collection
from uuid import UUID

from recollect.store import decisions, jobs, reading, sources
from recollect.store.database import Connection, now
from recollect.store.jobs import NewJob

WEIGH_AGAIN = 1
"""The `part` of a claims job that reads nothing, and weighs its version's claims again."""


def withdraw_wins(connection: Connection, brain: int, ids: Collection[UUID]) -> None:
    """End the wins of sources that have just been deleted. Needs the Brain's lock."""
    if decisions.suspend_wins(connection, brain, ids):
        _weigh_again(connection, brain, ids)


def restore_wins(connection: Connection, brain: int, source: UUID) -> None:
    """Make a source's wins again, if it is deleted and about to be restored. Needs the lock."""
    if not sources.head(connection, brain, source).deleted:
        return
    at, groups = now(connection), defaultdict(list)
    for one in decisions.suspended_wins(connection, brain, source):
        groups[one.scope_id, one.decided_by].append((one.renewed(), at))
    for (scope, decided_by), wins in groups.items():
        decisions.add(connection, brain, scope, wins, decided_by)
    _weigh_again(connection, brain, [source])


def _weigh_again(connection: Connection, brain: int, ids: Collection[UUID]) -> None:
    """Have the worker look for other winners, and for claims that have come in meanwhile."""
    versions = reading.versions_with_claims(connection, brain, ids)
    queued = [NewJob("claims", id_, scope, False, 1000, WEIGH_AGAIN) for id_, scope in versions]
    jobs.enqueue(connection, brain, queued)
