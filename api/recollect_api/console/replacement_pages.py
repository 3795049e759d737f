"""Replacements: listing and undoing them, settling a likely change, and setting an expiry."""

from uuid import UUID

from fastapi import APIRouter, Response

from recollect.models.base import Request
from recollect.models.replacements import Expiry, ReplacementQuery, ReplacementRequest
from recollect.services import replacements
from recollect_api.console import paths
from recollect_api.console.forms import Fields, OnePage, parsed
from recollect_api.console.screens import Show
from recollect_api.http.dependencies import Core, Reader, Writer

router = APIRouter(prefix=paths.IN_BRAIN)


class Undo(Request):
    source_id: UUID | None = None
    """The source whose page to go back to."""


@router.get("/replacements")
def replacement_list(runtime: Core, access: Reader, screen: Show, page: OnePage) -> Response:
    query = ReplacementQuery(limit=page.limit, cursor=page.cursor)
    return screen.show("replacements", page=replacements.replacement_rows(runtime, access, query))


@router.post("/replacements")
def settle_pair(runtime: Core, access: Writer, screen: Show, fields: Fields) -> Response:
    choice = parsed(ReplacementRequest, fields)
    replacements.settle_pair(runtime, access, choice)
    return screen.go(f"sources/{choice.earlier}", "kept" if choice.keep == "both" else "replaced")


@router.post("/replacements/{replacement_id}")
def undo(
    runtime: Core, access: Writer, screen: Show, replacement_id: UUID, fields: Fields
) -> Response:
    back = parsed(Undo, fields).source_id
    replacements.undo_replacement(runtime, access, replacement_id)
    return screen.go(f"sources/{back}" if back else "replacements", "taken-back")


@router.post("/sources/{source_id}/expire")
def set_expiry(
    runtime: Core, access: Writer, screen: Show, source_id: UUID, fields: Fields
) -> Response:
    replacements.set_expiry(runtime, access, source_id, parsed(Expiry, fields))
    return screen.go(f"sources/{source_id}", "expiry")
