"""Rebuilding every derived store from Postgres, in place, so that recall goes on meanwhile."""

from recollect.access import Access
from recollect.errors import Forbidden
from recollect.models.status import Maintenance
from recollect.runtime import Runtime
from recollect.store import audit, brains, claims, graph_log, jobs, passages
from recollect.store.eligibility import Visible
from recollect.text.splitting import PART_CHARS


def run_maintenance(runtime: Runtime, access: Access) -> Maintenance:
    """Queues the work; `settle` waits for it. Claims and decisions stay as they are."""
    if access.scopes is not None:
        raise Forbidden("maintenance needs a key for every scope", code="scope_forbidden")
    brain = access.brain.id
    with runtime.database.transaction() as connection:
        brains.lock(connection, brain)
        retried = jobs.retry(connection, Visible(brain))
        passages.repair(connection, brain)
        claims.rebuild_lookups(connection, brain)
        graph_log.renew(connection, brain)
        queued = jobs.index_everything(connection, brain, PART_CHARS)
        audit.record(connection, brain, access.member, "maintenance.started")
    return Maintenance(queued=queued, retried=retried)
