"""Who is asking, and what they may do in a Brain."""

import hashlib
import hmac
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from uuid import UUID

from recollect.errors import Forbidden, NotFound, Unauthorized
from recollect.models.access import Grant, Role
from recollect.models.base import is_label
from recollect.services.process.runtime import Runtime
from recollect.store import brains, keys
from recollect.store.brains import Brain
from recollect.store.database import Connection
from recollect.store.eligibility import Visible
from recollect.store.wall import EVERY_BRAIN
from recollect.text.cleaning import one_line

OWNER = "owner"
_RANK: dict[Role, int] = {"reader": 1, "writer": 2, "admin": 3}


@dataclass(frozen=True)
class Caller:
    member: str
    grants: Mapping[str, Grant] | None
    """By Brain name. None for the owner, who may do everything."""
    key_id: UUID | None = None
    expires_at: datetime | None = None
    only_scope: str | None = None
    """The one scope that the caller has limited this request to."""

    def grant(self, brain: str) -> Grant | None:
        """Return what the caller may do in a Brain in this request."""
        grant: Grant | None = Grant.model_construct(brain=brain, role="admin", scopes=None)
        if self.grants is not None:
            grant = self.grants.get(brain)
        if grant is None or self.only_scope is None:
            return grant
        if grant.scopes is not None and self.only_scope not in grant.scopes:
            message = f"this key may not use the scope {self.only_scope!r}"
            raise Forbidden(message, code="scope_forbidden")
        return grant.model_copy(update={"scopes": [self.only_scope]})

    def require_owner(self, action: str) -> None:
        if self.grants is not None:
            raise Forbidden(f"only the owner's key can {action}", code="role_too_low")


@dataclass(frozen=True)
class Access:
    """A caller's checked way into one Brain."""

    member: str
    brain: Brain
    scopes: list[str] | None

    def require_whole_brain(self, action: str) -> None:
        if self.scopes is not None:
            raise Forbidden(f"{action} needs a key for every scope", code="scope_forbidden")

    def locked(self, connection: Connection) -> "Access":
        """Take the Brain's lock, and return this access with the Brain as it then is."""
        return replace(self, brain=brains.lock(connection, self.brain.id))

    def require_scopes(self, scopes: Sequence[str], place: str = "") -> None:
        for scope in scopes:
            if self.scopes is not None and scope not in self.scopes:
                message = f"{place}this key may not use the scope {scope!r}"
                raise Forbidden(message, code="scope_forbidden")

    def scope_ids(
        self, connection: Connection, wanted: Sequence[str] | None = None
    ) -> dict[str, int] | None:
        """The scopes to read that exist, or None for all."""
        self.require_scopes(wanted or ())
        names = self.scopes if wanted is None else wanted
        return None if names is None else brains.scope_ids(connection, self.brain.id, names)

    def visible(self, connection: Connection, wanted: Sequence[str] | None = None) -> Visible:
        return self.reading(connection, wanted)[0]

    def reading(
        self, connection: Connection, wanted: Sequence[str] | None
    ) -> tuple[Visible, list[str]]:
        """What is visible, and a warning for each wanted scope that does not exist."""
        scopes = self.scope_ids(connection, wanted)
        unknown = [scope for scope in wanted or () if scope not in (scopes or ())]
        warnings = [f"nothing has been written to the scope {scope!r}" for scope in unknown]
        return Visible(self.brain.id, None if scopes is None else list(scopes.values())), warnings


def new_key() -> str:
    return "rk_" + secrets.token_hex(24)


def key_digest(key: str) -> bytes:
    """Keys are long and random, so a fast hash is enough."""
    return hashlib.sha256(key.encode(errors="replace")).digest()


def is_owner(runtime: Runtime, key: str) -> bool:
    return hmac.compare_digest(key_digest(key), key_digest(runtime.owner_key))


def identify(runtime: Runtime, key: str | None) -> Caller:
    if not key:
        raise Unauthorized("send a key as `Authorization: Bearer KEY`")
    if is_owner(runtime, key):
        return Caller(OWNER, None)
    with runtime.database.connection(EVERY_BRAIN) as connection:
        caller = holder_of(connection, key_digest(key))
    if caller is None:
        raise Unauthorized("the key is unknown, revoked or expired")
    return caller


def holder_of(connection: Connection, digest: bytes) -> Caller | None:
    """Of a member's key, if it is still valid."""
    if (key := keys.active(connection, digest)) is None:
        return None
    return Caller(key.member, {grant.brain: grant for grant in key.grants}, key.id, key.expires_at)


def enter(runtime: Runtime, caller: Caller, name: str, role: Role) -> Access:
    """Check that the caller holds `role` in a Brain. One that they cannot see does not exist."""
    grant, brain = caller.grant(name), None
    if grant and is_label(name):
        with runtime.database.connection(EVERY_BRAIN) as connection:
            brain = brains.by_name(connection, name)
    if grant is None or brain is None:
        raise NotFound(f"there is no Brain named {one_line(name, 64)!r}", code="brain_not_found")
    if _RANK[grant.role] < _RANK[role]:
        raise Forbidden(f"this needs the {role} role, not {grant.role}", code="role_too_low")
    return Access(caller.member, brain, grant.scopes)
