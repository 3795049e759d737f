"""Sources, recall and background work, inside one Brain."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, TypeVar
from uuid import UUID

from fastapi import APIRouter, Query, Request, Response

from recollect.models.access import AuditEvent, BrainInfo, BrainSettings
from recollect.models.base import Page
from recollect.models.brief import BriefRequest, RemindersRequest
from recollect.models.context import (
    ContextRequest,
    ContextResponse,
    OpenedPage,
    OpenQuery,
    PageAddress,
    PageId,
)
from recollect.models.erasure import Tombstone
from recollect.models.recall import RecallRequest, RecallResponse
from recollect.models.sources import (
    ListedSource,
    ScopeInfo,
    ScopeQuery,
    Source,
    SourceQuery,
    VersionQuery,
    WriteRequest,
    WriteResponse,
)
from recollect.models.status import (
    BrainStatus,
    JobInfo,
    Maintenance,
    Retried,
    Settled,
    SettleRequest,
)
from recollect.services import sources, status
from recollect.services.access import Access
from recollect.services.admin import brains
from recollect.services.admin.maintenance import run_maintenance
from recollect.services.brief.reminders import reminders
from recollect.services.brief.service import brief
from recollect.services.context.opening import open_page
from recollect.services.context.service import context_window
from recollect.services.process.runtime import Runtime
from recollect.services.recall.service import recall as run_recall
from recollect.services.write.gate import write_sources
from recollect_api.http.dependencies import (
    Admin,
    Core,
    Draining,
    Meters,
    Paging,
    Reader,
    Writer,
    checked_access,
)

R = TypeVar("R")

router = APIRouter(prefix="/v1/brains/{name}")


@router.post("/sources", status_code=202)
def add_sources(runtime: Core, access: Writer, request: WriteRequest) -> WriteResponse:
    """Store sources, all or none."""
    results = write_sources(
        runtime, access, request.sources, once=request.once, moved=request.moved
    )
    return WriteResponse(results=results)


@router.get("/sources")
def list_sources(
    runtime: Core, access: Reader, query: Annotated[SourceQuery, Query()]
) -> Page[ListedSource]:
    """List sources, without their text."""
    return sources.list_sources(runtime, access, query)


@router.get("/scopes")
def list_scopes(
    runtime: Core, access: Reader, query: Annotated[ScopeQuery, Query()]
) -> Page[ScopeInfo]:
    """List the scopes that hold sources."""
    return sources.list_scopes(runtime, access, query)


@router.get("/sources/{source_id}")
def read_source(
    runtime: Core, access: Reader, source_id: UUID, query: Annotated[VersionQuery, Query()]
) -> Source | Tombstone:
    """Read a source, or its tombstone if it was erased."""
    read = partial(sources.read_source, runtime, access, source_id, query.version)
    return sources.read_or_tombstone(runtime, access, source_id, "source", read)


@router.delete("/sources/{source_id}")
def delete_source(runtime: Core, access: Writer, source_id: UUID) -> Source:
    """Delete a source. Its text stays in history, and may be written again."""
    return sources.set_lifecycle(runtime, access, source_id, "deleted")


@router.post("/sources/{source_id}/archive")
def archive_source(runtime: Core, access: Writer, source_id: UUID) -> Source:
    """Take a source out of current recall."""
    return sources.set_lifecycle(runtime, access, source_id, "archived")


@router.post("/sources/{source_id}/restore")
def restore_source(runtime: Core, access: Writer, source_id: UUID) -> Source:
    """Bring back a source that was archived or deleted."""
    return sources.set_lifecycle(runtime, access, source_id, "active")


@router.post("/sources/{source_id}/pin")
def pin_source(runtime: Core, access: Writer, source_id: UUID) -> Source:
    """Put a source at the top of every context."""
    return sources.set_pinned(runtime, access, source_id, True)


@router.post("/sources/{source_id}/unpin")
def unpin_source(runtime: Core, access: Writer, source_id: UUID) -> Source:
    """Take a source's pin away."""
    return sources.set_pinned(runtime, access, source_id, False)


@router.post("/context", response_model=ContextResponse)
def context(http: Request, name: str, request: ContextRequest) -> Response:
    """Fill a prompt window within a budget of tokens. Role: reader."""
    return _on_one_thread(context_window, http, name, request)


@router.post("/brief")
def read_brief(runtime: Core, access: Reader, request: BriefRequest) -> ContextResponse:
    """Quote what a conversation should know at its start."""
    return brief(runtime, access, request)


@router.post("/reminders")
def remind(
    runtime: Core, access: Reader, meters: Meters, request: RemindersRequest
) -> ContextResponse:
    """Quote what bears on a prompt and is new to its conversation, or nothing."""
    found = reminders(runtime, access, request)
    meters.recall(found.diagnosis)
    return found


@router.get("/pages/{page_id}")
def read_page(
    runtime: Core, access: Reader, page_id: PageId, query: Annotated[OpenQuery, Query()]
) -> OpenedPage:
    """Read on from a page, or from the start of a source."""
    return open_page(runtime, access, PageAddress.parse(page_id), query.max_tokens)


@router.post("/recall", response_model=RecallResponse)
def recall(http: Request, name: str, request: RecallRequest) -> Response:
    """Find the evidence for a query. Role: reader."""
    return _on_one_thread(run_recall, http, name, request)


def _on_one_thread(
    search: Callable[[Runtime, Access, R], RecallResponse | ContextResponse],
    http: Request,
    name: str,
    request: R,
) -> Response:
    # As dependencies, these would cost another change of thread.
    found = search(http.app.state.runtime, checked_access(http, name, "reader"), request)
    http.app.state.metrics.recall(found.diagnosis)
    # Returning the model would have it validated again, on another thread.
    return Response(found.model_dump_json(), media_type="application/json")


@router.post("/settle")
async def settle(
    runtime: Core, access: Reader, draining: Draining, request: SettleRequest | None = None
) -> Settled:
    """Wait until indexing has caught up or the time is up."""
    return await status.settle(runtime, access, request or SettleRequest(), draining.is_set)


@router.get("/status")
def read_status(runtime: Core, access: Reader) -> BrainStatus:
    """Show counts, jobs, index coverage and model usage."""
    return status.brain_status(runtime, access)


@router.get("/jobs")
def list_jobs(runtime: Core, access: Reader, query: Paging) -> Page[JobInfo]:
    """List unfinished jobs, with the cause of any failure."""
    return status.list_jobs(runtime, access, query)


@router.post("/jobs/retry")
def retry_jobs(runtime: Core, access: Writer) -> Retried:
    """Run failed jobs again."""
    return status.retry_jobs(runtime, access)


@router.patch("")
def configure(runtime: Core, access: Admin, request: BrainSettings) -> BrainInfo:
    """Set how long sources are kept. Needs every scope."""
    return brains.configure_brain(runtime, access, request)


@router.post("/maintenance", status_code=202)
def maintain(runtime: Core, access: Admin) -> Maintenance:
    """Rebuild the derived stores, and expire old sources. Needs every scope."""
    return run_maintenance(runtime, access)


@router.get("/audit")
def list_audit(runtime: Core, access: Admin, query: Paging) -> Page[AuditEvent]:
    """List who did what to which ids, and when; never any text."""
    return brains.list_audit(runtime, access, query)
