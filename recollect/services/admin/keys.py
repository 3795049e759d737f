"""Keys and members. Nobody grants, sees or revokes more than they administer."""

from collections.abc import Sequence
from datetime import UTC, datetime
from uuid import UUID, uuid4

from recollect.errors import Forbidden, InvalidInput, NotFound
from recollect.models.access import (
    Grant,
    Identity,
    KeyInfo,
    KeyQuery,
    KeyRequest,
    Member,
    NewKey,
    Withdrawn,
)
from recollect.models.base import Page, PageQuery
from recollect.models.journal import Entry
from recollect.services.access import OWNER, Caller, enter, key_digest, new_key
from recollect.services.cursors import paged, position
from recollect.services.process.runtime import Runtime
from recollect.services.write.screening import refuse_secrets
from recollect.store import audit, brains, keys
from recollect.store.wall import EVERY_BRAIN


def identity(caller: Caller) -> Identity:
    grants = None if caller.grants is None else list(caller.grants.values())
    return Identity(
        member=caller.member, key_id=caller.key_id, grants=grants, expires_at=caller.expires_at
    )


def create_key(runtime: Runtime, caller: Caller, request: KeyRequest) -> NewKey:
    """A key lives no longer than the one that made it could have."""
    member, expires_at = request.member or request.name, request.expires_at or caller.expires_at
    grants = {}
    for grant in request.grants:
        access = enter(runtime, caller, grant.brain, "admin")
        if grant.scopes != [] and not _covers(caller, grant):
            raise Forbidden("a key cannot grant scopes that it lacks", code="scope_forbidden")
        grants[access.brain.id] = grant
    if member == OWNER and caller.grants is not None:
        raise InvalidInput(f"member: {OWNER!r} is the owner's own name", code="reserved_member")
    refuse_secrets([request.name, member], "name or member")
    if request.expires_at and request.expires_at <= datetime.now(UTC):
        raise InvalidInput("expires_at: has passed")
    if expires_at and caller.expires_at and expires_at > caller.expires_at:
        raise Forbidden("a key cannot make one that outlives it", code="expiry_too_late")
    key = new_key()
    with runtime.database.transaction(EVERY_BRAIN) as connection:
        key_id = keys.create(connection, key_digest(key), request.name, member, expires_at, grants)
        for brain in grants:
            audit.record(connection, brain, caller.member, "key.created", [key_id])
    return NewKey(id=key_id, key=key, expires_at=expires_at)


def list_keys(runtime: Runtime, caller: Caller, query: KeyQuery) -> Page[KeyInfo]:
    held = _administered(caller)
    with runtime.database.connection(EVERY_BRAIN) as connection:
        after = position(query.cursor)
        return paged(keys.listing(connection, held, query.member, after, query.limit))


def revoke_key(runtime: Runtime, caller: Caller, key_id: UUID) -> None:
    """Whoever could have made a key can revoke it, and so can the key itself."""
    with runtime.database.transaction(EVERY_BRAIN) as connection:
        key = keys.by_id(connection, key_id)
        grants = key.grants if key else []
        own = caller.grants is None or key_id == caller.key_id
        if key is None or not (own or any(_overlaps(caller, grant) for grant in grants)):
            raise NotFound("there is no such key", code="key_not_found")
        if not (own or all(_covers(caller, grant) for grant in grants)):
            raise Forbidden("this needs an admin of all that the key grants", code="role_too_low")
        for brain in keys.revoke(connection, key_id):
            audit.record(connection, brain, caller.member, "key.revoked", [key_id])
    _journal(runtime, Entry(id=uuid4(), actor=caller.member, revoked_keys=[key_id]))


def list_members(runtime: Runtime, caller: Caller, query: PageQuery) -> Page[Member]:
    held = _administered(caller)
    with runtime.database.connection(EVERY_BRAIN) as connection:
        return paged(keys.members(connection, held, position(query.cursor), query.limit))


def remove_member(runtime: Runtime, caller: Caller, member: str, brain: str | None) -> Withdrawn:
    """Withdraw the member's grants that the caller administers. What they wrote stays theirs."""
    held = _administered(caller)
    only = None if brain is None else enter(runtime, caller, brain, "admin").brain.id
    with runtime.database.transaction(EVERY_BRAIN) as connection:
        withdrawn, revoked = keys.withdraw(connection, held, member, only)
        if not withdrawn:
            raise NotFound("there is no such member", code="member_not_found")
        for brain_id, key_id, scopes in withdrawn:
            # The grant is gone, so only a scope can tell whose event this is.
            ids = brains.scope_ids(connection, brain_id, scopes) if held and scopes else {}
            scope = next(iter(ids.values()), None) if len(scopes or ()) == 1 else None
            audit.record(connection, brain_id, caller.member, "grant.withdrawn", [key_id], scope)
        uids = {id_: uid for uid, id_ in brains.ids_by_uid(connection).items()}
    grants = [(uids[brain_id], key_id) for brain_id, key_id, _ in withdrawn]
    entry = Entry(id=uuid4(), actor=caller.member, revoked_keys=revoked, withdrawn_grants=grants)
    _journal(runtime, entry)
    return Withdrawn(grants=len(withdrawn), revoked_keys=len(revoked))


def _journal(runtime: Runtime, entry: Entry) -> None:
    """Journal a revocation after its commit, so that a broken journal cannot keep a key alive."""
    runtime.journal.append(entry, "it is revoked, but a restore could bring it back")


def _administered(caller: Caller) -> Sequence[Grant] | None:
    """None for the owner."""
    if caller.grants is None:
        return None
    if held := [grant for grant in caller.grants.values() if grant.role == "admin"]:
        return held
    raise Forbidden("this needs the admin role in some Brain", code="role_too_low")


def _covers(caller: Caller, grant: Grant) -> bool:
    """Whether the caller administers everything that a grant gives."""
    held = caller.grant(grant.brain)
    if held is None or held.role != "admin":
        return False
    # A grant of no scope would be within every scope, and so pass between their admins.
    return held.scopes is None or (bool(grant.scopes) and {*(grant.scopes or ())} <= {*held.scopes})


def _overlaps(caller: Caller, grant: Grant) -> bool:
    """Whether a grant reaches anything that the caller can read."""
    held = caller.grant(grant.brain)
    if held is None:
        return False
    return held.scopes is None or grant.scopes is None or bool({*held.scopes} & {*grant.scopes})
