"""Deciding whether a source is new, a new version, or a repeat."""

import hmac
import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from uuid import uuid4

from recollect.models.sources import Outcome, SourceInput
from recollect.store.sources import Head


@dataclass(frozen=True)
class Digests:
    key: bytes | None
    content: bytes
    details: bytes


@dataclass(frozen=True)
class Verdict:
    head: Head
    outcome: Outcome
    new_version: bool
    warning: str | None = None


def digests(source: SourceInput, writer: str, secret: bytes) -> Digests:
    def digest(*fields: object) -> bytes:
        encoded = json.dumps(fields, sort_keys=True, default=str, ensure_ascii=False).encode()
        return hmac.digest(secret, encoded, "sha256")

    # "I" in a note with no author is its writer, so two members' equal notes are two facts.
    speaker = source.author or (writer if source.kind == "note" else None)
    return Digests(
        key=None if source.key is None else digest(source.scope, source.key),
        content=digest(
            source.scope, source.kind, speaker, source.title, source.text, source.occurred_at
        ),
        details=digest(source.role, source.thread, sorted(source.tags), source.metadata),
    )


class Shelf:
    """The newest versions that a batch may meet, its own earlier items included."""

    def __init__(self, heads: Iterable[Head]) -> None:
        self._heads = {head.id: head for head in heads}
        self._by_key = {head.key_digest: head.id for head in self._heads.values()}
        self._by_content = {head.content_digest: head.id for head in reversed(self._heads.values())}

    def put(self, source: SourceInput, new: Digests) -> Verdict:
        verdict = self._judge(source, new, self._find(source, new))
        head = verdict.head
        self._heads[head.id] = head
        self._by_key[head.key_digest] = self._by_content[head.content_digest] = head.id
        return verdict

    def _find(self, source: SourceInput, new: Digests) -> Head | None:
        if new.key is not None:
            return self._heads[self._by_key[new.key]] if new.key in self._by_key else None
        if source.kind == "turn" or new.content not in self._by_content:
            return None
        head = self._heads[self._by_content[new.content]]
        return head if head.content_digest == new.content else None

    @staticmethod
    def _judge(source: SourceInput, new: Digests, old: Head | None) -> Verdict:
        if old is None:
            head = Head(
                uuid4(), 1, bool(source.pinned), source.key, new.key, new.content, new.details
            )
            return Verdict(head, "created", new_version=True)
        head = old if source.pinned is None else replace(old, pinned=source.pinned)
        differs = (old.content_digest, old.details_digest) != (new.content, new.details)
        if differs and new.key is not None:
            head = replace(
                head,
                version=old.version + 1,
                content_digest=new.content,
                details_digest=new.details,
            )
            return Verdict(head, "updated", new_version=True)
        warning = "stored already with other tags, thread or metadata; give a key to change those"
        outcome: Outcome = "unchanged" if head == old else "updated"
        return Verdict(head, outcome, new_version=False, warning=warning if differs else None)
