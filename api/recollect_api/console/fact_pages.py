"""Facts: the latest, a subject's timeline, what changed, and the disputes."""

from functools import partial
from uuid import UUID

from fastapi import APIRouter, Response

from recollect.models.base import Page, PageQuery, Request
from recollect.models.claims import Claim, Resolution
from recollect.models.erasure import Tombstone
from recollect.services.claims import listing, review, timelines
from recollect.services.sources import read_or_tombstone
from recollect_api.console import paths
from recollect_api.console.forms import Fields, OnePage, SearchForm, parsed
from recollect_api.console.screens import Show
from recollect_api.http.dependencies import Core, Reader, Writer

router = APIRouter(prefix=f"{paths.IN_BRAIN}/facts")


class Undo(Request):
    claim_id: UUID | None = None
    """The claim whose timeline to go back to."""


class Choice(Resolution):
    many: bool = False
    """Whether the page showed more than two claims."""


@router.get("")
@router.post("")
def facts(runtime: Core, access: Reader, screen: Show, page: OnePage, fields: Fields) -> Response:
    if words := parsed(SearchForm, fields).words.strip():
        claims = Page[Claim](items=timelines.find_claims(runtime, access, words), next_cursor=None)
    else:
        claims = timelines.latest_claims(runtime, access, page)
    disputed = bool(listing.list_disputes(runtime, access, PageQuery(limit=1)).items)
    return screen.show("facts", words=words, page=claims, disputed=disputed)


@router.get("/changes")
def changes(runtime: Core, access: Reader, screen: Show, page: OnePage) -> Response:
    return screen.show("changes", page=timelines.latest_rulings(runtime, access, page))


@router.post("/changes/{decision_id}")
def undo(
    runtime: Core, access: Writer, screen: Show, decision_id: UUID, fields: Fields
) -> Response:
    claim_id = parsed(Undo, fields).claim_id
    review.undo_decision(runtime, access, decision_id)
    return screen.go(f"facts/{claim_id or 'changes'}", "undone")


@router.post("/changes/{decision_id}/reopen")
def reopen(runtime: Core, access: Writer, screen: Show, decision_id: UUID) -> Response:
    review.reopen_dispute(runtime, access, decision_id)
    return screen.go("facts/disputes", "reopened")


@router.get("/disputes")
def disputes(runtime: Core, access: Reader, screen: Show, page: OnePage) -> Response:
    return screen.show("disputes", page=listing.list_disputes(runtime, access, page))


@router.post("/disputes/{dispute_id}")
def resolve(
    runtime: Core, access: Writer, screen: Show, dispute_id: UUID, fields: Fields
) -> Response:
    choice = parsed(Choice, fields)
    review.resolve_dispute(runtime, access, dispute_id, choice)
    kept = "kept-all" if choice.many else "kept-both"
    return screen.go("facts/disputes", kept if choice.keep == "both" else "resolved")


@router.get("/{claim_id}")
def timeline(
    runtime: Core, access: Reader, screen: Show, claim_id: UUID, page: OnePage
) -> Response:
    read = partial(timelines.timeline, runtime, access, claim_id, page)
    found = read_or_tombstone(runtime, access, claim_id, "claim", read)
    if isinstance(found, Tombstone):
        return screen.show("erased", tombstone=found, kind="fact")
    claim, moments = found
    return screen.show("timeline", chosen=claim, page=moments)
