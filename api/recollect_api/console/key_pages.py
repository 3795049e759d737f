"""A Brain's members and keys."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from uuid import UUID

from fastapi import APIRouter, Response
from pydantic import Field

from recollect.errors import InvalidInput
from recollect.models.access import Grant, KeyQuery, KeyRequest, Role
from recollect.models.base import Label, Request
from recollect.services import browsing
from recollect.services.access import OWNER, Access, Caller
from recollect.services.admin import keys
from recollect.text.names import name_key
from recollect_api.console import paths
from recollect_api.console.forms import Fields, OnePage, listed, parsed
from recollect_api.console.screens import Show
from recollect_api.http.dependencies import Admin, Core, Who

router = APIRouter(prefix=f"{paths.IN_BRAIN}/admin")


class Membership(Request):
    member: Label


class KeyForm(Membership):
    name: Label | None = None
    role: Role
    scopes: str = ""
    days: int | None = Field(default=None, ge=1, le=36500)


def _within(caller: Caller, access: Access) -> Caller:
    """The caller as the admin of this Brain alone, so that lists leave the others out."""
    name = access.brain.name
    return replace(caller, grants={name: Grant(brain=name, role="admin", scopes=access.scopes)})


@router.get("/members")
def members(runtime: Core, caller: Who, access: Admin, screen: Show, page: OnePage) -> Response:
    return screen.show("members", page=keys.list_members(runtime, _within(caller, access), page))


@router.post("/members")
def remove_member(
    runtime: Core, caller: Who, access: Admin, screen: Show, fields: Fields
) -> Response:
    keys.remove_member(runtime, caller, parsed(Membership, fields).member, access.brain.name)
    return screen.go("admin/members", "removed")


@router.get("/keys")
def key_list(runtime: Core, caller: Who, access: Admin, screen: Show, page: OnePage) -> Response:
    query = KeyQuery(limit=page.limit, cursor=page.cursor)
    return screen.show("keys", page=keys.list_keys(runtime, _within(caller, access), query))


@router.post("/keys")
def create_key(runtime: Core, caller: Who, access: Admin, screen: Show, fields: Fields) -> Response:
    form = parsed(KeyForm, fields)
    scopes = listed(form.scopes)
    if form.scopes and not scopes:
        raise InvalidInput("scopes: names no scope; name one, or clear the field to grant them all")
    if name_key(form.member) == OWNER:
        raise InvalidInput(f"member: {OWNER!r} is the owner's own name", code="reserved_member")
    grant = {"brain": access.brain.name, "role": form.role, "scopes": scopes or None}
    wanted = {"name": form.name or form.member, "member": form.member, "grants": [grant]}
    expiry = datetime.now(UTC) + timedelta(days=form.days) if form.days else None
    made = keys.create_key(runtime, caller, parsed(KeyRequest, {**wanted, "expires_at": expiry}))
    unknown = browsing.unknown_scopes(runtime, access, scopes)
    return screen.show("new_key", made=made, form=form, scopes=scopes, warnings=unknown)


@router.post("/keys/{key_id}")
def revoke_key(runtime: Core, caller: Who, access: Admin, screen: Show, key_id: UUID) -> Response:
    keys.revoke_key(runtime, caller, key_id)
    return screen.go("admin/keys", "revoked")
