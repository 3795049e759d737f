"""Browsing sources, and reading one."""

from functools import partial
from typing import Annotated, Literal
from uuid import UUID

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from recollect.models.base import Request
from recollect.models.browsing import SourceFilter
from recollect.models.erasure import Tombstone
from recollect.models.replacements import ReplacementQuery
from recollect.models.sources import Lifecycle
from recollect.services import browsing, sources
from recollect.services.claims.timelines import claims_of_version
from recollect.services.replacements import replacement_rows
from recollect_api.console import comparing, marking, paths
from recollect_api.console.forms import Fields, parsed
from recollect_api.console.screens import Show
from recollect_api.http.dependencies import Core, Reader, Writer

router = APIRouter(prefix=f"{paths.IN_BRAIN}/sources")

_PART_CHARS = 30_000
_LIFECYCLES: dict[str, Lifecycle] = {
    "archive": "archived",
    "delete": "deleted",
    "restore": "active",
}


class Reading(BaseModel):
    version: int | None = Field(default=None, ge=1, lt=2**31)
    start: int = Field(default=0, ge=0)
    end: int = Field(default=0, ge=0, description="With `start`, the span to highlight.")
    changes: bool = False


class SourceChange(Request):
    change: Literal["archive", "delete", "restore", "pin", "unpin"]


@router.get("")
@router.post("")
def source_list(runtime: Core, access: Reader, screen: Show, fields: Fields) -> Response:
    wanted = parsed(SourceFilter, fields | {"limit": 25})
    return screen.show(
        "sources",
        wanted=wanted,
        page=browsing.latest_sources(runtime, access, wanted),
        scopes=browsing.some_scopes(runtime, access),
    )


@router.get("/{source_id}")
def source_page(
    runtime: Core, access: Reader, screen: Show, source_id: UUID, at: Annotated[Reading, Query()]
) -> Response:
    read = partial(sources.read_source, runtime, access, source_id)
    source = sources.read_or_tombstone(
        runtime, access, source_id, "source", partial(read, at.version)
    )
    if isinstance(source, Tombstone):
        return screen.show("erased", tombstone=source, kind="source")
    parts = range(0, len(source.text), _PART_CHARS)
    part = min(at.start // _PART_CHARS, len(parts) - 1)
    start = parts[part]
    # A highlight that begins in this part is shown to its end.
    end = max(start + _PART_CHARS, min(at.end, start + 2 * _PART_CHARS))
    pieces = marking.with_spans(source.text[start:end], [(at.start - start, at.end - start)])
    compared = at.changes and source.version > 1
    return screen.show(
        "source",
        source=source,
        parts=parts,
        part=part,
        pieces=marking.by_page(pieces, first=source.text.count("\f", 0, start) + 1),
        compared=compared,
        changes=comparing.changes(read(source.version - 1).text, source.text) if compared else None,
        versions=browsing.nearby_versions(runtime, access, source),
        claims=claims_of_version(runtime, access, source),
        declared=replacement_rows(runtime, access, ReplacementQuery(source_id=source_id, limit=20)),
    )


@router.post("/{source_id}")
def change_source(
    runtime: Core, access: Writer, screen: Show, source_id: UUID, fields: Fields
) -> Response:
    change = parsed(SourceChange, fields).change
    if change in _LIFECYCLES:
        sources.set_lifecycle(runtime, access, source_id, _LIFECYCLES[change])
    else:
        sources.set_pinned(runtime, access, source_id, change == "pin")
    return screen.go(f"sources/{source_id}", change)
