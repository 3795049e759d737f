"""Brains, keys and members."""

from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query

from recollect.models.access import (
    BrainInfo,
    BrainRequest,
    Identity,
    KeyInfo,
    KeyQuery,
    KeyRequest,
    Member,
    MemberQuery,
    NewKey,
    Withdrawn,
)
from recollect.models.base import Label, Page
from recollect.models.recall import SpanningRequest, SpanningResponse
from recollect.services.admin import brains, keys
from recollect.services.recall.across_brains import recall_across
from recollect_api.http.dependencies import Core, Meters, Paging, Who

router = APIRouter(prefix="/v1")


@router.post("/brains", status_code=201)
def create_brain(runtime: Core, caller: Who, request: BrainRequest) -> BrainInfo:
    """Create a Brain. Only the owner may."""
    return brains.create_brain(runtime, caller, request.name)


@router.get("/brains")
def list_brains(runtime: Core, caller: Who, query: Paging) -> Page[BrainInfo]:
    """List the Brains that the key can see."""
    return brains.list_brains(runtime, caller, query)


@router.post("/recall")
def recall_in_brains(
    runtime: Core, caller: Who, meters: Meters, request: SpanningRequest
) -> SpanningResponse:
    """Recall from several Brains that the key may read."""
    found = recall_across(runtime, caller, request)
    meters.recall(found.diagnosis)
    return found


@router.get("/me")
def identity(caller: Who) -> Identity:
    """Show the key's member, grants and expiry."""
    return keys.identity(caller)


@router.post("/keys", status_code=201)
def create_key(runtime: Core, caller: Who, request: KeyRequest) -> NewKey:
    """Make a key, within the grants that the caller administers."""
    return keys.create_key(runtime, caller, request)


@router.get("/keys")
def list_keys(runtime: Core, caller: Who, query: Annotated[KeyQuery, Query()]) -> Page[KeyInfo]:
    """List the keys that the caller administers, without their secrets."""
    return keys.list_keys(runtime, caller, query)


@router.delete("/keys/{key_id}", status_code=204)
def revoke_key(runtime: Core, caller: Who, key_id: UUID) -> None:
    """Revoke a key at once. An admin may, and so may that key."""
    keys.revoke_key(runtime, caller, key_id)


@router.get("/members")
def list_members(runtime: Core, caller: Who, query: Paging) -> Page[Member]:
    """List the members that the caller administers."""
    return keys.list_members(runtime, caller, query)


@router.delete("/members/{member:path}")
def remove_member(
    runtime: Core, caller: Who, member: Label, query: Annotated[MemberQuery, Query()]
) -> Withdrawn:
    """Withdraw a member's grants that the caller administers."""
    return keys.remove_member(runtime, caller, member, query.brain)
