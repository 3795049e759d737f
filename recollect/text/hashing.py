"""Keyed hashes that stand for terms and entities, so that no index holds a dictionary of words."""

import hashlib


class Hasher:
    """Maps text to signed 64-bit ids under one Brain's key."""

    def __init__(self, secret: bytes) -> None:
        self._term = hashlib.blake2b(key=secret, digest_size=8, person=b"term.1")
        self._entity = hashlib.blake2b(key=secret, digest_size=8, person=b"entity.1")
        self._claim_key = hashlib.blake2b(key=secret, digest_size=8, person=b"claim.1")

    def claim_key(self, key: str) -> int:
        return _number(self._claim_key, key)

    def term(self, term: str) -> int:
        return _number(self._term, term)

    def entity(self, key: str) -> int:
        return _number(self._entity, key)


def content_digest(*parts: str) -> bytes:
    """An unkeyed digest, equal in every Brain, so that ties break alike everywhere."""
    return hashlib.blake2b("\0".join(parts).encode(), digest_size=16).digest()


def _number(keyed: hashlib.blake2b, text: str) -> int:
    digest = keyed.copy()
    digest.update(text.encode())
    return int.from_bytes(digest.digest(), signed=True)
