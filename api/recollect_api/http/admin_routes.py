"""Brains and keys."""

from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query

from recollect import admin
from recollect.models.access import BrainInfo, BrainRequest, KeyInfo, KeyRequest, NewKey
from recollect.models.base import Page, PageQuery
from recollect_api.http.dependencies import Core, Who

router = APIRouter(prefix="/v1")


@router.post("/brains", status_code=201)
def create_brain(runtime: Core, caller: Who, request: BrainRequest) -> BrainInfo:
    return admin.create_brain(runtime, caller, request.name)


@router.get("/brains")
def list_brains(
    runtime: Core, caller: Who, query: Annotated[PageQuery, Query()]
) -> Page[BrainInfo]:
    return admin.list_brains(runtime, caller, query)


@router.post("/keys", status_code=201)
def create_key(runtime: Core, caller: Who, request: KeyRequest) -> NewKey:
    return admin.create_key(runtime, caller, request)


@router.get("/keys")
def list_keys(runtime: Core, caller: Who, query: Annotated[PageQuery, Query()]) -> Page[KeyInfo]:
    return admin.list_keys(runtime, caller, query)


@router.delete("/keys/{key_id}", status_code=204)
def revoke_key(runtime: Core, caller: Who, key_id: UUID) -> None:
    admin.revoke_key(runtime, caller, key_id)
