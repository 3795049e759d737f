"""Erasure, sharing, export and import, inside one Brain."""

import asyncio
from functools import partial
from tempfile import TemporaryFile
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query, Request
from fastapi.responses import StreamingResponse
from starlette.background import BackgroundTask
from starlette.concurrency import run_in_threadpool

from recollect.models.base import Page
from recollect.models.erasure import (
    ErasureRequest,
    ExportQuery,
    FenceInfo,
    FenceQuery,
    Imported,
    Receipt,
    ShareRequest,
    Verification,
    VerifyRequest,
)
from recollect.models.sources import WriteResult
from recollect.services import sharing
from recollect.services.erasure import fences, receipts, service, verifying
from recollect.services.transfer.exporting import export_brain
from recollect.services.transfer.importing import import_brain
from recollect.services.write.screening import too_large
from recollect_api.http.dependencies import Admin, Core, Paging, Who, Writer

router = APIRouter(prefix="/v1/brains/{name}")
_CHUNK = 1 << 18


@router.post("/erasures")
def erase(runtime: Core, access: Admin, request: ErasureRequest) -> Receipt:
    """Erase one source, claim, value, scope or author, or preview that."""
    return service.erase(runtime, access, request)


@router.get("/erasures")
def list_receipts(runtime: Core, access: Admin, query: Paging) -> Page[Receipt]:
    """List the receipts."""
    return receipts.list_receipts(runtime, access, query)


@router.get("/erasures/{erasure_id}")
def read_receipt(runtime: Core, access: Admin, erasure_id: UUID) -> Receipt:
    """Read a receipt."""
    return receipts.read_receipt(runtime, access, erasure_id)


@router.post("/erasures/{erasure_id}/verify")
def verify(
    runtime: Core, access: Admin, erasure_id: UUID, request: VerifyRequest | None = None
) -> Verification:
    """Ask each store directly for what an erasure removed."""
    return verifying.verify(runtime, access, erasure_id, request.text if request else None)


@router.get("/fences")
def list_fences(
    runtime: Core, access: Admin, query: Annotated[FenceQuery, Query()]
) -> Page[FenceInfo]:
    """List the fences, which hold no text."""
    return fences.list_fences(runtime, access, query)


@router.delete("/fences/{fence_id}", status_code=204)
def lift_fence(runtime: Core, access: Admin, fence_id: UUID) -> None:
    """Lift a fence, or all of an erasure's if given its id."""
    fences.lift_fence(runtime, access, fence_id)


@router.delete("", status_code=204)
def delete_brain(runtime: Core, access: Admin) -> None:
    """Erase the whole Brain."""
    service.delete_brain(runtime, access)


@router.post("/shares", status_code=201)
def share(runtime: Core, caller: Who, access: Writer, request: ShareRequest) -> WriteResult:
    """Copy a source to another Brain that the key may write to."""
    return sharing.share(runtime, caller, access, request)


@router.get("/export", response_class=StreamingResponse)
async def export(
    runtime: Core, access: Admin, request: Request, query: Annotated[ExportQuery, Query()]
) -> StreamingResponse:
    """Stream the whole Brain, which needs every scope, or one scope as JSON Lines."""
    # A Brain's exports are made one at a time, and wait for their turn without a thread.
    async with request.app.state.queues.setdefault(("export", access.brain.uid), asyncio.Lock()):
        file = await run_in_threadpool(export_brain, runtime, access, query.scope)
    return StreamingResponse(
        iter(partial(file.read, _CHUNK), b""),
        media_type="application/jsonl",
        background=BackgroundTask(file.close),
    )


@router.post("/import")
async def import_(runtime: Core, access: Admin, request: Request) -> Imported:
    """Load the body, an export, into an empty Brain. Needs every scope."""
    # It goes to disk first, so that a slow upload holds no lock.
    with TemporaryFile() as file:
        async for chunk in request.stream():
            if file.tell() + len(chunk) > runtime.settings.max_import_bytes:
                raise too_large("the import", "bytes", runtime.settings, "max_import_bytes")
            await run_in_threadpool(file.write, chunk)
        file.seek(0)
        return await run_in_threadpool(import_brain, runtime, access, file)
