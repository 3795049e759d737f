"""Deciding whether a source is new, a new version, or a repeat."""

import hmac
import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from uuid import uuid4

import regex

from recollect.models.sources import Outcome, SourceInput, WriteResult
from recollect.services.write.cutting import split_key
from recollect.store.sources import Head
from recollect.text.fingerprints.matching import Fingerprints
from recollect.text.normalising import normalised
from recollect.text.words import UNSPACED

# A space matters only between two words of a script that uses spaces.
_BREAK = rf"[\W{UNSPACED}]"
_IDLE_SPACE = regex.compile(rf"(?<={_BREAK}) | (?={_BREAK})")


@dataclass(frozen=True)
class Digests:
    key: bytes | None
    cut_key: bytes | None
    """What `key` would be if an erasure had cut the key."""
    content: bytes
    details: bytes
    note: bytes | None


@dataclass(frozen=True)
class Verdict:
    head: Head
    outcome: Outcome
    new_version: bool
    warning: str | None = None
    continues: bool = False
    """Whether a new version says what the last one did, so that it ends when that one does."""
    again: bool = False
    """Whether it has the same words, but states them anew."""

    def result(self) -> WriteResult:
        return WriteResult(
            id=self.head.id,
            key=self.head.key,
            version=self.head.version,
            outcome=self.outcome,
            warnings=[self.warning] if self.warning else [],
        )


def digests(source: SourceInput, writer: str, secret: bytes) -> Digests:
    def digest(*fields: object) -> bytes:
        encoded = json.dumps(fields, sort_keys=True, default=str, ensure_ascii=False).encode()
        return hmac.digest(secret, encoded, "sha256")

    # "I" in a note with no author is its writer, so two members' equal notes are two facts.
    speaker = source.author or (writer if source.kind == "note" else None)
    key = cut_key = None
    if source.key is not None:
        tag = split_key(source.key)[1]
        original = tag or Fingerprints(secret).of_key(source.scope, source.key)
        cut_key = digest(source.scope, "cut", original)
        key = cut_key if tag else digest(source.scope, source.key)
    return Digests(
        key=key,
        cut_key=cut_key,
        content=digest(
            source.scope, source.kind, speaker, source.title, source.text, source.occurred_at
        ),
        details=digest(source.role, source.thread, sorted(source.tags), source.metadata),
        note=note_digest(source.text, secret) if source.kind == "note" else None,
    )


def note_digest(text: str, secret: bytes) -> bytes:
    """Return a digest that texts share if they differ only in case and spacing."""
    plain = " ".join(normalised("NFKC", text).casefold().split())
    return hmac.digest(secret, _IDLE_SPACE.sub("", plain).encode(), "sha256")


class KnownSources:
    """The newest versions that a batch may meet, its own earlier items included."""

    def __init__(self, heads: Iterable[Head]) -> None:
        self._heads = {head.id: head for head in heads}
        self._by_key = {head.key_digest: head.id for head in self._heads.values()}
        self._by_content = {head.content_digest: head.id for head in reversed(self._heads.values())}
        self._unmatched = defaultdict[tuple[bytes, bytes], list[Head]](list)
        for head in reversed(self._heads.values()):
            self._unmatched[head.content_digest, head.details_digest].append(head)

    def classify(
        self,
        source: SourceInput,
        new: Digests,
        new_version_of: Head | None,
        says_again: Callable[[SourceInput, Head], bool],
    ) -> Verdict:
        """Say whether a source is new, a new version or a repeat, and remember it for the batch.

        `new_version_of` names the source to make a new version of, whether or not it has a key.
        `says_again` tells whether a repeat is a new statement, which needs a version of its own.
        """
        old = new_version_of or self._find(source, new)
        again = old is not None and old.content_digest == new.content and says_again(source, old)
        verdict = self._judge(
            source, new, old, addressed=bool(new_version_of or new.key), again=again
        )
        head = verdict.head
        self._heads[head.id] = head
        self._by_key[head.key_digest] = self._by_content[head.content_digest] = head.id
        return verdict

    def stored_turn(self, source: SourceInput, new: Digests) -> Verdict | None:
        """Return the verdict on a turn that is stored already, or None if it is new.

        A turn with neither a key nor a time goes by its count: the second "yes" of a batch is new
        unless its thread had two before the batch.
        """
        if source.kind != "turn":
            return None
        if source.occurred_at and new.content in self._by_content:
            head: Head | None = self._heads[self._by_content[new.content]]
        elif source.key is None:
            unmatched = self._unmatched[new.content, new.details]
            head = unmatched.pop() if unmatched else None
        else:
            head = self._find(source, new)
        is_the_same = head is not None and head.content_digest == new.content
        return Verdict(head, "unchanged", new_version=False) if head and is_the_same else None

    def _find(self, source: SourceInput, new: Digests) -> Head | None:
        if new.key is not None:
            known = self._by_key.get(new.key) or self._by_key.get(new.cut_key)
            return self._heads[known] if known else None
        if source.kind == "turn" or new.content not in self._by_content:
            return None
        head = self._heads[self._by_content[new.content]]
        return head if head.content_digest == new.content else None

    @staticmethod
    def _judge(
        source: SourceInput, new: Digests, old: Head | None, *, addressed: bool, again: bool
    ) -> Verdict:
        if old is None:
            head = Head(
                uuid4(), 1, bool(source.pinned), source.key, new.key, new.content, new.details
            )
            return Verdict(head, "created", new_version=True)
        head = old if source.pinned is None else replace(old, pinned=source.pinned)
        differs = (old.content_digest, old.details_digest) != (new.content, new.details)
        if again or ((differs or old.deleted) and addressed):
            head = replace(
                head,
                version=old.version + 1,
                deleted=False,
                content_digest=new.content,
                details_digest=new.details,
            )
            continues = not again and old.content_digest == new.content
            return Verdict(head, "updated", new_version=True, continues=continues, again=again)
        warning = "stored already with other tags, thread or metadata; give a key to change those"
        outcome: Outcome = "unchanged" if head == old else "updated"
        return Verdict(head, outcome, new_version=False, warning=warning if differs else None)
