"""Erasing: a preview, the confirmation, and the receipt."""

from uuid import UUID

from fastapi import APIRouter, Response

from recollect.models.erasure import ErasureRequest
from recollect.services import browsing
from recollect.services.claims.listing import read_claim
from recollect.services.erasure import fences, receipts, verifying
from recollect.services.erasure.planning import fence_reach
from recollect.services.erasure.previewing import Place, places_of
from recollect.services.erasure.service import erase
from recollect_api.console import paths
from recollect_api.console.forms import Fields, OnePage, parsed
from recollect_api.console.marking import Piece
from recollect_api.console.screens import Show
from recollect_api.http.dependencies import Admin, Core

router = APIRouter(prefix=f"{paths.IN_BRAIN}/erase")
_NAMED = 20


@router.get("")
def erase_page(runtime: Core, access: Admin, screen: Show, page: OnePage) -> Response:
    return screen.show(
        "erase",
        page=browsing.latest_receipts(runtime, access, page),
        scopes=browsing.some_scopes(runtime, access),
    )


@router.post("/preview")
def preview(runtime: Core, access: Admin, screen: Show, fields: Fields) -> Response:
    request = parsed(ErasureRequest, fields | {"dry_run": True})
    receipt = erase(runtime, access, request)
    touched = [*receipt.erased, *receipt.rewritten]
    places = places_of(runtime, access, request.text, touched[:_NAMED]) if request.text else {}
    claim = None
    if request.claim_id and receipt.counts.claims:
        claim = read_claim(runtime, access, request.claim_id)
    return screen.show(
        "preview",
        claim=claim,
        excerpts={id_: [*map(_marked, some)] for id_, some in places.items()},
        target=request.model_dump(exclude={"dry_run"}, exclude_none=True),
        receipt=receipt,
        cards=browsing.source_cards(runtime, access, touched[:_NAMED]),
        unnamed=len(touched[_NAMED:]),
        left=browsing.source_cards(runtime, access, receipt.leftovers[:_NAMED]),
        fence=fence_reach(access, request),
    )


@router.post("")
def confirm(runtime: Core, access: Admin, screen: Show, fields: Fields) -> Response:
    receipt = erase(runtime, access, parsed(ErasureRequest, fields | {"dry_run": False}))
    return screen.go(f"erase/{receipt.id}")


@router.get("/{erasure_id}")
def receipt_page(
    runtime: Core, access: Admin, screen: Show, erasure_id: UUID, verify: bool = False
) -> Response:
    receipt = receipts.read_receipt(runtime, access, erasure_id)
    verified = verifying.verify(runtime, access, erasure_id, None) if verify else None
    return screen.show(
        "receipt",
        receipt=receipt,
        left=browsing.source_cards(runtime, access, (verified or receipt).leftovers[:_NAMED]),
        fenced=browsing.is_fenced(runtime, access, erasure_id),
        reach=browsing.fence_reach(runtime, access, erasure_id),
        verified=verified,
    )


@router.post("/{erasure_id}/lift")
def lift(runtime: Core, access: Admin, screen: Show, erasure_id: UUID) -> Response:
    fences.lift_fence(runtime, access, erasure_id)
    return screen.go(f"erase/{erasure_id}", "lifted")


def _marked(place: Place) -> list[Piece]:
    return [Piece(place.before), Piece(place.cut, "match"), Piece(place.after)]
