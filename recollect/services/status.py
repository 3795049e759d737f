"""Reporting on background work, waiting for it, and retrying it."""

import asyncio
import hmac
import time
from collections.abc import Callable
from typing import Literal
from uuid import UUID

from recollect.errors import Unavailable
from recollect.extraction import model
from recollect.extraction.extractor import name_in
from recollect.models.base import Page, PageQuery
from recollect.models.graph import View
from recollect.models.recall import ROUTES, Route
from recollect.models.status import BrainStatus, Coverage, JobInfo, Retried, Settled, SettleRequest
from recollect.search.reports import route_state
from recollect.services.access import Access
from recollect.services.cursors import paged, position
from recollect.services.process.runtime import Runtime
from recollect.store import audit, jobs, progress, reading
from recollect.store.progress import Backlog


def brain_status(runtime: Runtime, access: Access) -> BrainStatus:
    brain = access.brain
    with runtime.database.connection(access.brain.id) as connection:
        visible = access.visible(connection)
        done = progress.progress(connection, visible)
        counts = progress.counts(connection, visible)
        indexed = dict.fromkeys(ROUTES, counts.passages)
        indexed["semantic"] = progress.embedded(connection, visible, brain.space_id)
        job_counts = progress.job_counts(connection, visible)
        usage = progress.usage(connection, visible)
        read = reading.progress(connection, visible)

    problems: dict[Route, str | None] = {"semantic": runtime.embedder_problem(brain)}
    graph_seq = 0
    try:
        graph_seq = runtime.graph.mark(brain.id).seq
        indexed["graph"] = runtime.graph.size(View(brain.id, visible.scopes)).passages
    except Unavailable as error:
        problems["graph"], indexed["graph"] = str(error), 0

    def coverage(route: Route) -> Coverage:
        state, reason = route_state(route, done, graph_seq)
        if problem := problems.get(route):
            state, reason = "unavailable", problem
        return Coverage(state=state, reason=reason, indexed=indexed[route], total=counts.passages)

    return BrainStatus(
        brain=brain.name,
        graph=runtime.graph.name,
        counts=counts,
        jobs=job_counts,
        coverage={route: coverage(route) for route in ROUTES},
        usage=usage,
        reading=read,
    )


async def settle(
    runtime: Runtime, access: Access, request: SettleRequest, give_up: Callable[[], bool]
) -> Settled:
    """Wait, holding no thread, until every derived store has caught up or the time is up."""
    started = time.monotonic()
    while True:
        state = await asyncio.to_thread(_outstanding, runtime, access, request.source_ids)
        waited = time.monotonic() - started
        if not state.pending or waited >= request.timeout_s or give_up():
            return state
        # Counting a long queue takes time from the work, so it is done less often.
        longest = min(0.1 + state.pending / 2000, 2)
        await asyncio.sleep(min(0.003 + waited / 10, longest, request.timeout_s - waited))


def _outstanding(runtime: Runtime, access: Access, sources: list[UUID] | None) -> Settled:
    with runtime.database.connection(access.brain.id) as connection:
        backlog = progress.backlog(connection, access.visible(connection), sources)
    unavailable: dict[Route | Literal["claims"], str] = {}
    stalled = backlog.deferred
    if backlog.deferred_for:
        unavailable["semantic"] = backlog.deferred_for
    if problem := runtime.embedder_problem(access.brain):
        unavailable["semantic"] = problem
        stalled += backlog.to_embed
    for_model = backlog.for_model
    if (backlog.to_read or for_model) and (
        problem := backlog.reading_deferred_for or runtime.extractor_problem(access.brain)
    ):
        unavailable["claims"] = problem
        # A model's Brain hands its other jobs on, whether or not the model answers.
        is_model = name_in(access.brain.extractor) == model.NAME
        stalled, for_model = stalled + for_model + backlog.to_read * (not is_model), 0
    try:
        graph_lag = _graph_lag(access, backlog, runtime.graph.mark(access.brain.id).seq)
    except Unavailable as error:
        unavailable["graph"] = str(error)
        graph_lag = min(_graph_lag(access, backlog, 0), 1)
        stalled += graph_lag
    return Settled(
        pending=backlog.pending + backlog.switching + graph_lag,
        failed=backlog.failed,
        stalled=stalled,
        for_model=for_model,
        unavailable=unavailable,
    )


def _graph_lag(access: Access, backlog: Backlog, applied: int) -> int:
    """Count the log's entries for a whole Brain. They mix scopes, so for some it is 1 or 0."""
    if access.scopes is None:
        return abs(backlog.graph_seq - applied)
    # A graph that is ahead of the log has followed another history, and will start again.
    return int(backlog.graph_due > (applied if applied <= backlog.graph_seq else 0))


def list_jobs(runtime: Runtime, access: Access, query: PageQuery) -> Page[JobInfo]:
    with runtime.database.connection(access.brain.id) as connection:
        visible = access.visible(connection)
        page = paged(jobs.listing(connection, visible, position(query.cursor), query.limit))
    if access.scopes is not None:
        # The gaps between the stored ids would count the jobs of other scopes. Six bytes fit the
        # numbers of any JSON reader.
        for job in page.items:
            digest = hmac.digest(runtime.owner_key.encode(), f"job:{job.id}".encode(), "sha256")
            job.id = int.from_bytes(digest[:6])
    return page


def retry_jobs(runtime: Runtime, access: Access) -> Retried:
    with runtime.database.transaction(access.brain.id) as connection:
        retried = jobs.retry(connection, access.visible(connection))
        if retried:
            audit.record(connection, access.brain.id, access.member, "jobs.retried")
    return Retried(retried=retried)
