"""Keyed hashes that stand for terms and entities, so that no index holds a dictionary of words."""

import hashlib


class Hasher:
    """Maps text to signed 64-bit ids under one Brain's key."""

    def __init__(self, secret: bytes) -> None:
        self._term = hashlib.blake2b(key=secret, digest_size=8, person=b"term.1")
        self._entity = hashlib.blake2b(key=secret, digest_size=8, person=b"entity.1")
        self._claim_key = hashlib.blake2b(key=secret, digest_size=8, person=b"claim.1")

    def address(self, address: str) -> int:
        """Return the id of the node that a link's target and the source at it have in common."""
        return self.entity(f"\0address {address}")

    def anchor(self, anchor: str) -> int:
        """Return the term that a section holds for the links to it."""
        return self.term(f"\0anchor {anchor}")

    def label(self, label: str) -> int:
        """Return the term that a source holds for its id, its key, its file's name or a tag."""
        return self.term(f"\0label {label}")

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
