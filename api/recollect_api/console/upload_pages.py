"""Adding files and notes."""

from uuid import UUID

from fastapi import APIRouter, Response

from recollect.errors import InvalidInput
from recollect.models.base import Label, Request
from recollect.models.sources import SourceInput
from recollect.models.status import Settled, SettleRequest
from recollect.services import browsing, status
from recollect.services.write.gate import write_sources
from recollect.services.write.screening import check_tags
from recollect_api.console import paths
from recollect_api.console.forms import Fields, listed, parsed
from recollect_api.console.screens import Show
from recollect_api.console.uploads import Known, Placing, Stored, store_file
from recollect_api.files.file import DateOrder, Options
from recollect_api.http.dependencies import Core, Draining, Reader, Writer

router = APIRouter(prefix=f"{paths.IN_BRAIN}/add")


class Destination(Request):
    scope: Label = "default"
    tags: str = ""
    dates: DateOrder | None = None
    known: Known = "ask"


@router.get("")
def add_page(runtime: Core, access: Writer, screen: Show, replaces: UUID | None = None) -> Response:
    scopes = access.scopes or browsing.some_scopes(runtime, access)
    replaced = browsing.source_cards(runtime, access, [replaces]) if replaces else []
    return screen.show(
        "add", scopes=scopes, limits=runtime.settings, replaced=next(iter(replaced), None)
    )


@router.post("/files")
def add_files(runtime: Core, access: Writer, screen: Show, fields: Fields) -> Response:
    if not (files := fields.pop("files", None)):
        raise InvalidInput("choose at least one file")
    to = parsed(Destination, fields)
    options = Options(dates=to.dates, tags=tuple(listed(to.tags)))
    access.require_scopes([to.scope])
    check_tags(options.tags, "tags")
    stored: list[Stored] = []
    for file in files:
        # Two files of one upload are no versions of each other.
        is_second = to.known == "version" and any(one.name == file.filename for one in stored)
        placing = Placing(to.scope, "ask" if is_second else to.known)
        stored.append(store_file(runtime, access, file.filename, file.file, placing, options))
    return screen.show("added", stored=stored)


@router.post("/note")
def add_note(runtime: Core, access: Writer, screen: Show, fields: Fields) -> Response:
    # A browser sends each line break of a text area as CRLF.
    text = fields.get("text", "").replace("\r\n", "\n")
    given = {"text": text, "kind": "note", "replaces": listed(fields.get("replaces"))}
    note = parsed(SourceInput, fields | given)
    (result,) = write_sources(runtime, access, [note])
    stored = Stored("Your note")
    stored.count(result)
    return screen.show("added", stored=[stored])


@router.get("/progress")
async def progress(runtime: Core, access: Reader, draining: Draining) -> Settled:
    return await status.settle(runtime, access, SettleRequest(timeout_s=0.5), draining.is_set)
