"""Declared changes, inside one Brain."""

from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query

from recollect.models.base import Page
from recollect.models.replacements import (
    Expiry,
    MayReplace,
    Replacement,
    ReplacementQuery,
    ReplacementRequest,
)
from recollect.models.sources import Source
from recollect.services import replacements
from recollect.services.capture import earlier_notes
from recollect_api.http.dependencies import Core, Reader, Writer

router = APIRouter(prefix="/v1/brains/{name}")


@router.post("/replacements")
def settle_pair(runtime: Core, access: Writer, request: ReplacementRequest) -> Replacement:
    """Declare that one stored source replaces another, or keep both."""
    return replacements.settle_pair(runtime, access, request)


@router.get("/replacements")
def list_replacements(
    runtime: Core, access: Reader, query: Annotated[ReplacementQuery, Query()]
) -> Page[Replacement]:
    """List replacements, expiries and kept pairs, newest first."""
    return replacements.list_replacements(runtime, access, query)


@router.post("/replacements/{replacement_id}/undo")
def undo_replacement(runtime: Core, access: Writer, replacement_id: UUID) -> Replacement:
    """Undo a replacement, an expiry, or the keeping of a pair."""
    return replacements.undo_replacement(runtime, access, replacement_id)


@router.get("/sources/{source_id}/may_replace")
def may_replace(runtime: Core, access: Reader, source_id: UUID) -> MayReplace:
    """List the earlier notes that a source probably outdates. Nothing is changed."""
    return earlier_notes.may_replace(runtime, access, source_id)


@router.post("/sources/{source_id}/expire")
def set_expiry(runtime: Core, access: Writer, source_id: UUID, request: Expiry) -> Source:
    """Set, move or remove the time at which a source stops being true."""
    return replacements.set_expiry(runtime, access, source_id, request)
