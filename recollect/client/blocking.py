"""The blocking client. Each method runs `AsyncClient`'s own, over a carrier that blocks."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from typing import Any, Literal, Self, Unpack

from recollect.client.awaitable import AsyncClient
from recollect.client.carrier import run_blocking
from recollect.client.endpoint import Json, Locator
from recollect.client.httpx_carriers import HttpxCarrier
from recollect.client.local import start_local
from recollect.client.messages import Message
from recollect.client.options import (
    ClaimFilter,
    ClaimOptions,
    ContextOptions,
    DraftOptions,
    ErasureTarget,
    Id,
    ModelOptions,
    Moment,
    NewSource,
    Outlook,
    PathOptions,
    RecallOptions,
    SourceFields,
    SourceFilter,
)
from recollect.client.session import Session
from recollect.models.answers import AskResponse
from recollect.models.capture import Suggestion
from recollect.models.chat import ModelInfo
from recollect.models.claims import Claim, DecisionInfo, Dispute, History
from recollect.models.context import ContextResponse, OpenedPage
from recollect.models.entities import Entity, EntityDetail, Paths
from recollect.models.erasure import Receipt, Tombstone
from recollect.models.extraction import ExtractorInfo
from recollect.models.recall import RecallResponse, SpanningResponse
from recollect.models.replacements import EarlierNote, Replacement
from recollect.models.sources import SavedNote, ScopeInfo, Source, SourceSummary, WriteResult
from recollect.models.status import BrainStatus, Settled


class Client:
    """A client for one Brain on a Recollect server. It may be shared between threads.

    `url` and `key` default to RECOLLECT_URL and RECOLLECT_KEY, and then to the local server, which
    is started at the first request. `timeout` is in seconds for each attempt at a request.
    Every failure is a `RecollectError`.
    """

    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        brain: str = "default",
        timeout: float | None = 60,
        retries: int = 3,
    ) -> None:
        self.brain = brain
        server = Locator(url, key, start_local)
        self._session = Session(server, HttpxCarrier(), timeout_s=timeout, retries=retries)

    @property
    def _async(self) -> AsyncClient:
        # It is made for each call, because a program may assign to `brain`.
        return AsyncClient._over(self._session, self.brain)

    @property
    def scope(self) -> str | None:
        """The scope that this client is bound to, if it is bound."""
        return self._session.scope

    def scoped(self, scope: str) -> Self:
        """Return a client that can read and write one scope alone. It shares these connections."""
        bound = copy(self)
        bound._session = self._session.within(scope)
        return bound

    def close(self) -> None:
        """Close the connections. A local server keeps running."""
        run_blocking(self._async.close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def remember(
        self, text: str, *, wait: bool = True, **fields: Unpack[SourceFields]
    ) -> SavedNote:
        """Save one note. Unless `wait` is false, the answer lists the notes that it may replace."""
        return run_blocking(self._async.remember(text, wait=wait, **fields))

    def may_replace(self, source_id: Id) -> list[EarlierNote]:
        """Return up to three earlier notes that a source probably outdates."""
        return run_blocking(self._async.may_replace(source_id))

    def add(self, sources: Iterable[NewSource | str], *, wait: bool = True) -> list[WriteResult]:
        """Store any number of sources, and unless `wait` is false, wait until they can be recalled.

        They go in batches, and each batch is stored whole or not at all.
        """
        return run_blocking(self._async.add(sources, wait=wait))

    def add_messages(
        self,
        messages: Iterable[Message],
        *,
        thread: str | None = None,
        scope: str | None = None,
        wait: bool = False,
    ) -> list[WriteResult]:
        """Store the turns of a list of OpenAI's or Anthropic's messages that its thread lacks."""
        added = self._async.add_messages(messages, thread=thread, scope=scope, wait=wait)
        return run_blocking(added)

    def recall(
        self, query: str | Sequence[Message], **options: Unpack[RecallOptions]
    ) -> RecallResponse:
        """Return the evidence for a query or a list of messages. Its `context` suits a prompt."""
        return run_blocking(self._async.recall(query, **options))

    def ask(self, query: str | Sequence[Message], **options: Unpack[RecallOptions]) -> AskResponse:
        """Have the Brain's chat model answer from recall's evidence, with checked citations."""
        return run_blocking(self._async.ask(query, **options))

    def recall_across(
        self, brains: Sequence[str], query: str, **options: Unpack[RecallOptions]
    ) -> SpanningResponse:
        """Recall from several Brains at once. Each item names its own."""
        return run_blocking(self._async.recall_across(brains, query, **options))

    def context(
        self, query: str | None = None, *, max_tokens: int, **options: Unpack[ContextOptions]
    ) -> ContextResponse:
        """Return a prompt window of pinned, open, relevant and recent pages."""
        return run_blocking(self._async.context(query, max_tokens=max_tokens, **options))

    def brief(
        self, *, max_tokens: int, scopes: Sequence[str] | None = None, label_ids: bool = False
    ) -> ContextResponse:
        """Return what is pinned, the rules, decisions, open work, disputes and latest events."""
        asked = self._async.brief(max_tokens=max_tokens, scopes=scopes, label_ids=label_ids)
        return run_blocking(asked)

    def open(self, page_id: Id, *, max_tokens: int = 2000) -> OpenedPage:
        """Read on from a page, or from the start of a source."""
        return run_blocking(self._async.open(page_id, max_tokens=max_tokens))

    def source(self, source_id: Id, *, version: int | None = None) -> Source | Tombstone:
        """Return one source with its text, or its tombstone if it was erased."""
        return run_blocking(self._async.source(source_id, version=version))

    def sources(self, **wanted: Unpack[SourceFilter]) -> list[SourceSummary]:
        """List the sources that match, without their text."""
        return run_blocking(self._async.sources(**wanted))

    def scopes(
        self, *, prefix: str | None = None, key_prefix: str | None = None
    ) -> list[ScopeInfo]:
        """List the scopes that hold sources, or sources whose keys start with `key_prefix`."""
        return run_blocking(self._async.scopes(prefix=prefix, key_prefix=key_prefix))

    def pin(self, source_id: Id) -> Source:
        """Put a source at the top of every context."""
        return run_blocking(self._async.pin(source_id))

    def unpin(self, source_id: Id) -> Source:
        """Take a source's pin away."""
        return run_blocking(self._async.unpin(source_id))

    def archive(self, source_id: Id) -> Source:
        """Take a source out of current recall."""
        return run_blocking(self._async.archive(source_id))

    def restore(self, source_id: Id) -> Source:
        """Bring back a source that was archived or deleted."""
        return run_blocking(self._async.restore(source_id))

    def delete(self, source_id: Id) -> Source:
        """Delete a source, but keep its text in history. `forget` erases it."""
        return run_blocking(self._async.delete(source_id))

    def replace(self, earlier: Id, later: Id, *, whole: bool = False) -> Replacement:
        """Declare that one stored source supersedes all of another. A long one needs `whole`."""
        return run_blocking(self._async.replace(earlier, later, whole=whole))

    def keep_both(self, earlier: Id, later: Id) -> Replacement:
        """Say that a later source does not outdate an earlier one, which ends its `newer`."""
        return run_blocking(self._async.keep_both(earlier, later))

    def expire(self, source_id: Id, expires_at: Moment | None) -> Source:
        """Set or move the time at which a source stops being true. None takes it away."""
        return run_blocking(self._async.expire(source_id, expires_at))

    def replacements(self, source_id: Id | None = None) -> list[Replacement]:
        """List the replacements, expiries and kept pairs of one source or of all, newest first."""
        return run_blocking(self._async.replacements(source_id))

    def undo_replacement(self, replacement_id: Id) -> Replacement:
        """Undo a replacement, an expiry, or the keeping of a pair."""
        return run_blocking(self._async.undo_replacement(replacement_id))

    def forget(self, *, dry_run: bool = False, **target: Unpack[ErasureTarget]) -> Receipt:
        """Erase a value, source, claim, scope or author for good, or with `dry_run` preview it.

        With no target, a client that is bound to a scope erases all of that scope.
        """
        return run_blocking(self._async.forget(dry_run=dry_run, **target))

    def export(self, *, scope: str | None = None) -> bytes:
        """Return one scope as JSON Lines: by default the client's own, or else the whole Brain."""
        return run_blocking(self._async.export(scope=scope))

    def suggest(self, text: str, **options: Unpack[DraftOptions]) -> Suggestion:
        """Say how a draft relates to the stored notes. It writes nothing."""
        return run_blocking(self._async.suggest(text, **options))

    def state_claim(
        self, subject: str, predicate: str, value: str, **options: Unpack[ClaimOptions]
    ) -> Claim:
        """State a claim outright."""
        return run_blocking(self._async.state_claim(subject, predicate, value, **options))

    def claims(self, **wanted: Unpack[ClaimFilter]) -> list[Claim]:
        """List the claims that match, stated or read from text."""
        return run_blocking(self._async.claims(**wanted))

    def history(self, fact: Id, *, scopes: Sequence[str] | None = None) -> list[History]:
        """Return how a fact changed and why. The fact is found by a claim's id or by words."""
        return run_blocking(self._async.history(fact, scopes=scopes))

    def entities(self, q: str = "", **options: Unpack[Outlook]) -> list[Entity]:
        """Find entities by a name, an alias or words, or else those of the latest sources."""
        return run_blocking(self._async.entities(q, **options))

    def entity(self, entity_id: str, **options: Unpack[Outlook]) -> EntityDetail:
        """Return an entity with its facts and their timeline, its passages and its neighbours."""
        return run_blocking(self._async.entity(entity_id, **options))

    def paths(self, start: str, end: str, **options: Unpack[PathOptions]) -> Paths:
        """Return how two entities, given by name or id, are connected. Each step is quoted."""
        return run_blocking(self._async.paths(start, end, **options))

    def disputes(self) -> list[Dispute]:
        """List the open disputes."""
        return run_blocking(self._async.disputes())

    def resolve(self, dispute_id: Id, *, keep: Id | Literal["both"]) -> DecisionInfo:
        """Settle a dispute: the claim `keep` supersedes all that disagree with it."""
        return run_blocking(self._async.resolve(dispute_id, keep=keep))

    def undo(self, decision_id: Id) -> DecisionInfo:
        """Undo a decision that a claim replaces or disputes another."""
        return run_blocking(self._async.undo(decision_id))

    def settle(self, timeout_s: float = 60, *, source_ids: Sequence[Id] | None = None) -> Settled:
        """Wait until indexing has caught up or the time is up."""
        return run_blocking(self._async.settle(timeout_s, source_ids=source_ids))

    def status(self) -> BrainStatus:
        """Return what the Brain holds, and how far indexing has got."""
        return run_blocking(self._async.status())

    def extractor(self, name: str | None = None) -> ExtractorInfo:
        """Return the Brain's extractor, after switching to `name` if that is given."""
        return run_blocking(self._async.extractor(name))

    def model(self, **choice: Unpack[ModelOptions]) -> ModelInfo:
        """Return what the Brain uses the chat model for, after making any choice that is given."""
        return run_blocking(self._async.model(**choice))

    def request(self, method: str, path: str, body: Mapping[str, Any] | None = None) -> Json:
        """Call any JSON route. A path that does not start with a slash lies inside the Brain."""
        return run_blocking(self._async.request(method, path, body))
