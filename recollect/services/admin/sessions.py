"""Tokens that stand in for a key: a browser's session, and the one-time link that starts one.

A token holds no rights of its own. Its key's grants are read again each time that it is shown.
"""

import hmac
import secrets
from contextlib import suppress
from datetime import timedelta

from recollect.errors import Unauthorized
from recollect.services.access import OWNER, Caller, holder_of
from recollect.services.process.runtime import Runtime
from recollect.store import sessions
from recollect.store.database import Connection
from recollect.store.wall import EVERY_BRAIN

SESSION_LIFETIME = timedelta(hours=12)
LINK_LIFETIME = timedelta(minutes=2)


def start_session(runtime: Runtime, caller: Caller, earlier: str | None = None) -> str:
    """End a browser's earlier session. One of the same key goes on, as its other tabs need."""
    goes_on = False
    if earlier:
        with suppress(Unauthorized):
            goes_on = resume_session(runtime, earlier).key_id == caller.key_id
        end_session(runtime, earlier)
    return _issue(runtime, caller, "session", SESSION_LIFETIME, earlier if goes_on else None)


def resume_session(runtime: Runtime, token: str) -> Caller:
    with runtime.database.connection(EVERY_BRAIN) as connection:
        holder = sessions.holder(connection, _digest(runtime, "session", token))
        return _caller(connection, holder, "the session has ended; sign in again")


def end_session(runtime: Runtime, token: str) -> None:
    with runtime.database.connection(EVERY_BRAIN) as connection:
        sessions.take(connection, _digest(runtime, "session", token))


def form_token(runtime: Runtime, token: str) -> str:
    """What a session's forms carry, to show that they came from one of its pages."""
    return _digest(runtime, "form", token).hex()


def make_link(runtime: Runtime, caller: Caller) -> str:
    return _issue(runtime, caller, "link", LINK_LIFETIME)


def follow_link(runtime: Runtime, token: str) -> Caller:
    with runtime.database.connection(EVERY_BRAIN) as connection:
        holder = sessions.take(connection, _digest(runtime, "link", token))
        refusal = "this link was used already or has expired; run `recollect open` for another"
        return _caller(connection, holder, refusal)


def _issue(
    runtime: Runtime, caller: Caller, purpose: str, lifetime: timedelta, token: str | None = None
) -> str:
    token = token or secrets.token_urlsafe(32)
    with runtime.database.connection(EVERY_BRAIN) as connection:
        sessions.add(connection, _digest(runtime, purpose, token), caller.key_id, lifetime)
    return token


def _digest(runtime: Runtime, purpose: str, token: str) -> bytes:
    """Under the owner's key, so that changing that key ends every session."""
    message = f"{purpose}:{token}".encode(errors="replace")
    return hmac.digest(runtime.owner_key.encode(errors="replace"), message, "sha256")


def _caller(connection: Connection, holder: sessions.Holder | None, refusal: str) -> Caller:
    if holder is None:
        raise Unauthorized(refusal)
    if holder.key_hash is None:
        return Caller(OWNER, None)
    if (caller := holder_of(connection, holder.key_hash)) is None:
        raise Unauthorized("the key was revoked or has expired")
    return caller
