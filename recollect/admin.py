"""Managing Brains and keys, and reading the audit log."""

import secrets
from uuid import UUID

from recollect.access import OWNER, Access, Caller, enter, key_digest, new_key
from recollect.errors import Conflict, Forbidden, InvalidInput, NotFound
from recollect.models.access import (
    AuditEvent,
    BrainInfo,
    BrainSettings,
    Grant,
    KeyInfo,
    KeyRequest,
    NewKey,
)
from recollect.models.base import Page, PageQuery
from recollect.paging import paged, position
from recollect.runtime import Runtime
from recollect.store import audit, brains, keys


def create_brain(runtime: Runtime, caller: Caller, name: str) -> BrainInfo:
    caller.require_owner("create a Brain")
    with runtime.database.transaction() as connection:
        brain = brains.create(connection, name, secrets.token_bytes(32), runtime.space_id)
        if brain is None:
            raise Conflict(f"a Brain named {name!r} exists already", code="brain_exists")
        audit.record(connection, brain.id, caller.member, "brain.created")
        (created,), _ = brains.listing(connection, [name], after=0, limit=1)
    return created


def configure_brain(runtime: Runtime, access: Access, settings: BrainSettings) -> BrainInfo:
    access.require_whole_brain("changing a Brain's settings")
    with runtime.database.transaction() as connection:
        brains.set_retention(connection, access.brain.id, settings.retention_days)
        audit.record(connection, access.brain.id, access.member, "brain.configured")
        (changed,), _ = brains.listing(connection, [access.brain.name], after=0, limit=1)
    return changed


def list_brains(runtime: Runtime, caller: Caller, query: PageQuery) -> Page[BrainInfo]:
    names = None if caller.grants is None else list(caller.grants)
    with runtime.database.connection() as connection:
        return paged(brains.listing(connection, names, position(query.cursor), query.limit))


def create_key(runtime: Runtime, caller: Caller, request: KeyRequest) -> NewKey:
    member = request.member or request.name
    if member == OWNER and caller.grants is not None:
        raise InvalidInput(f"member: {OWNER!r} is the owner's own name", code="reserved_member")
    grants = {}
    for grant in request.grants:
        access = enter(runtime, caller, grant.brain, "admin")
        if not _covers(caller, grant):
            raise Forbidden("a key cannot grant scopes that it lacks", code="scope_forbidden")
        grants[access.brain.id] = grant
    key = new_key()
    with runtime.database.transaction() as connection:
        key_id = keys.create(connection, key_digest(key), request.name, member, grants)
        for brain in grants:
            audit.record(connection, brain, caller.member, "key.created", [key_id])
    return NewKey(id=key_id, key=key)


def list_keys(runtime: Runtime, caller: Caller, query: PageQuery) -> Page[KeyInfo]:
    caller.require_owner("list keys")
    with runtime.database.connection() as connection:
        return paged(keys.listing(connection, position(query.cursor), query.limit))


def revoke_key(runtime: Runtime, caller: Caller, key_id: UUID) -> None:
    """Whoever could have made a key can revoke it."""
    with runtime.database.transaction() as connection:
        key = keys.by_id(connection, key_id)
        grants = key.grants if key else []
        seen = caller.grants is None or any(caller.grant(grant.brain) for grant in grants)
        if key is None or not seen:
            raise NotFound("there is no such key", code="key_not_found")
        if not all(_covers(caller, grant) for grant in grants):
            raise Forbidden("this needs an admin of all that the key grants", code="role_too_low")
        for brain in keys.revoke(connection, key_id):
            audit.record(connection, brain, caller.member, "key.revoked", [key_id])


def list_audit(runtime: Runtime, access: Access, query: PageQuery) -> Page[AuditEvent]:
    with runtime.database.connection() as connection:
        visible = access.visible(connection)
        return paged(audit.listing(connection, visible, position(query.cursor), query.limit))


def _covers(caller: Caller, grant: Grant) -> bool:
    """Whether the caller administers everything that a grant gives."""
    held = caller.grant(grant.brain)
    if held is None or held.role != "admin":
        return False
    return held.scopes is None or (grant.scopes is not None and {*grant.scopes} <= {*held.scopes})
