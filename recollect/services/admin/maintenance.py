"""Expiring old sources, and rebuilding every derived store in place while recall goes on."""

from recollect.models.status import Maintenance
from recollect.services.access import Access
from recollect.services.claims.deleting import withdraw_wins
from recollect.services.process.runtime import Runtime
from recollect.store import audit, brains, claims, graph_log, jobs, passages, sources
from recollect.store.eligibility import Visible
from recollect.text.splitting import PART_CHARS


def run_maintenance(runtime: Runtime, access: Access) -> Maintenance:
    """Queues the work; `settle` waits for it. Claims and decisions stay as they are."""
    access.require_whole_brain("maintenance")
    brain = access.brain.id
    with runtime.database.transaction(access.brain.id) as connection:
        brains.lock(connection, brain)
        expired = sources.expire(connection, brain)
        if expired:
            withdraw_wins(connection, brain, expired)
            audit.record(connection, brain, access.member, "source.expired", expired)
        retried = jobs.retry(connection, Visible(brain))
        passages.repair(connection, brain)
        claims.rebuild_lookups(connection, brain)
        graph_log.renew(connection, brain)
        queued = jobs.index_everything(connection, brain, PART_CHARS)
        audit.record(connection, brain, access.member, "maintenance.started")
    return Maintenance(queued=queued, retried=retried, expired=len(expired))
