"""Cursors: a list goes on from the position of the last row that it returned.

Positions are counted across scopes and Brains, so the gap between two would tell how much others
have written. A cursor is therefore encrypted, and opens only at the list that made it.
"""

import hmac
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV

from recollect.errors import InvalidInput
from recollect.models.base import Page

T = TypeVar("T")

_SEAL: ContextVar[tuple[str, str]] = ContextVar("seal")


@contextmanager
def sealing_cursors(owner_key: str, path: str) -> Iterator[None]:
    """Tie the cursors of one request to its path. Every process has the same owner's key."""
    token = _SEAL.set((owner_key, path))
    try:
        yield
    finally:
        _SEAL.reset(token)


def position(cursor: str | None) -> int:
    if cursor is None:
        return 0
    try:
        return int.from_bytes(_cipher().decrypt(bytes.fromhex(cursor), None))
    except (InvalidTag, ValueError):
        message = "cursor: not one that this list returned"
        raise InvalidInput(message, code="invalid_cursor") from None


def paged(found: tuple[list[T], int | None]) -> Page[T]:
    items, after = found
    cursor = None if after is None else _cipher().encrypt(after.to_bytes(8), None).hex()
    return Page(items=items, next_cursor=cursor)


def position_from_end(cursor: str | None) -> int:
    """For a list that runs from the newest row to the oldest."""
    return 2**63 - 1 if cursor is None else position(cursor)


def _cipher() -> AESSIV:
    owner_key, path = _SEAL.get()
    purpose = f"cursor:{path}".encode(errors="replace")
    return AESSIV(hmac.digest(owner_key.encode(errors="replace"), purpose, "sha256"))
