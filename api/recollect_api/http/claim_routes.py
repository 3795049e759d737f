"""Claims, disputes and capture, inside one Brain."""

from functools import partial
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query, Response

from recollect.models.base import Page
from recollect.models.capture import Confirmation, Draft, Suggestion
from recollect.models.claims import (
    Acceptance,
    AsOf,
    Claim,
    ClaimInput,
    ClaimQuery,
    Correction,
    DecisionInfo,
    Dispute,
    Histories,
    History,
    HistoryRequest,
    Resolution,
    Review,
)
from recollect.models.erasure import Tombstone
from recollect.models.sources import WriteResult
from recollect.services.capture.confirm import confirm
from recollect.services.capture.suggest import suggest
from recollect.services.claims import listing, review, stated
from recollect.services.claims.finding import find_histories
from recollect.services.sources import read_or_tombstone
from recollect_api.http.dependencies import Core, Paging, Reader, Writer

router = APIRouter(prefix="/v1/brains/{name}")


@router.post("/claims", status_code=201)
def state_claim(runtime: Core, access: Writer, request: ClaimInput, response: Response) -> Claim:
    """State a claim. If one that stands says the same, the answer is 200 with that one."""
    claim, created = stated.state_claim(runtime, access, request)
    response.status_code = 201 if created else 200
    return claim


@router.get("/claims")
def list_claims(
    runtime: Core, access: Reader, query: Annotated[ClaimQuery, Query()]
) -> Page[Claim]:
    """List claims, stated or read from text."""
    return listing.list_claims(runtime, access, query)


@router.get("/claims/{claim_id}")
def read_claim(
    runtime: Core, access: Reader, claim_id: UUID, as_of: Annotated[AsOf, Query()]
) -> Claim | Tombstone:
    """Read a claim, or its tombstone if it was erased."""
    read = partial(listing.read_claim, runtime, access, claim_id, as_of)
    return read_or_tombstone(runtime, access, claim_id, "claim", read)


@router.get("/claims/{claim_id}/history")
def claim_history(runtime: Core, access: Reader, claim_id: UUID) -> History:
    """Show a claim's revisions, the claims tied to it, and the decisions between them."""
    return listing.claim_history(runtime, access, claim_id)


@router.post("/history")
def find_history(runtime: Core, access: Reader, request: HistoryRequest) -> Histories:
    """Find a fact by its words or its claim's id, and show how it changed."""
    return find_histories(runtime, access, request)


@router.post("/claims/{claim_id}/accept")
def accept_claim(runtime: Core, access: Writer, claim_id: UUID, request: Acceptance) -> Claim:
    """Accept a proposal."""
    return stated.review_claim(runtime, access, claim_id, "accept", request)


@router.post("/claims/{claim_id}/correct")
def correct_claim(runtime: Core, access: Writer, claim_id: UUID, request: Correction) -> Claim:
    """Change the subject, predicate, value, polarity or window."""
    return stated.review_claim(runtime, access, claim_id, "correct", request)


@router.post("/claims/{claim_id}/reject")
def reject_claim(runtime: Core, access: Writer, claim_id: UUID, request: Review) -> Claim:
    """Retract a claim, and block its value."""
    return stated.review_claim(runtime, access, claim_id, "reject", request)


@router.post("/claims/{claim_id}/retract")
def retract_claim(runtime: Core, access: Writer, claim_id: UUID, request: Review) -> Claim:
    """Say that a claim was never true."""
    return stated.review_claim(runtime, access, claim_id, "retract", request)


@router.post("/claims/{claim_id}/unblock")
def unblock_claim(runtime: Core, access: Writer, claim_id: UUID, request: Review) -> Claim:
    """Lift the block on a rejected value."""
    return stated.review_claim(runtime, access, claim_id, "unblock", request)


@router.get("/disputes")
def list_disputes(runtime: Core, access: Reader, query: Paging) -> Page[Dispute]:
    """List the open disputes, each with all of its claims."""
    return listing.list_disputes(runtime, access, query)


@router.post("/disputes/{dispute_id}/resolve")
def resolve_dispute(
    runtime: Core, access: Writer, dispute_id: UUID, request: Resolution
) -> DecisionInfo:
    """Keep one claim, which supersedes all that disagree with it, or keep them all."""
    return review.resolve_dispute(runtime, access, dispute_id, request)


@router.post("/decisions/{decision_id}/undo")
def undo_decision(runtime: Core, access: Writer, decision_id: UUID) -> DecisionInfo:
    """Undo a decision that a claim replaces or disputes another."""
    return review.undo_decision(runtime, access, decision_id)


@router.post("/capture/suggest")
def suggest_capture(runtime: Core, access: Reader, request: Draft) -> Suggestion:
    """Say how a draft relates to the stored notes. It writes nothing."""
    return suggest(runtime, access, request)


@router.post("/capture/confirm", status_code=202)
def confirm_capture(runtime: Core, access: Writer, request: Confirmation) -> WriteResult:
    """Save a draft as a new note, as an update, or beside another."""
    return confirm(runtime, access, request)
