"""The asynchronous client, which holds the logic of every method of both clients."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, Literal, NoReturn, Self, TypeVar, Unpack

from pydantic import BaseModel, ValidationError

from recollect.client.batching import write_all
from recollect.client.endpoint import Json, Locator, segment
from recollect.client.httpx_carriers import AsyncHttpxCarrier
from recollect.client.indexing import IDLE, settle, wait_until_indexed
from recollect.client.local import start_local
from recollect.client.messages import Message, as_query, turns_of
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
from recollect.errors import RecollectError, Unavailable
from recollect.models.answers import AskResponse
from recollect.models.capture import Suggestion
from recollect.models.chat import ModelInfo
from recollect.models.claims import Claim, DecisionInfo, Dispute, Histories, History
from recollect.models.context import ContextResponse, OpenedPage
from recollect.models.entities import Entity, EntityDetail, Paths
from recollect.models.erasure import Receipt, Tombstone
from recollect.models.extraction import ExtractorInfo
from recollect.models.recall import RecallResponse, SpanningResponse
from recollect.models.replacements import EarlierNote, MayReplace, Replacement
from recollect.models.sources import (
    SavedNote,
    ScopeInfo,
    Source,
    SourceSummary,
    WriteResponse,
    WriteResult,
)
from recollect.models.status import BrainStatus, Settled

M = TypeVar("M", bound=BaseModel)
# Waiting for more sources than this by id costs more than waiting for the whole Brain.
_MOST_AWAITED = 1000
_PAGE_ITEMS = 500
# A call that waits for a chat model gets this much more time.
_MODEL_S = 120


class AsyncClient:
    """A client with the arguments of `Client`, and its methods as coroutines, for asyncio or trio.

    It may be made outside an event loop, and used in several. Cancelling a call stops it at once,
    but the server may still carry out a request that it has received.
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
        self._session = Session(server, AsyncHttpxCarrier(), timeout_s=timeout, retries=retries)

    @classmethod
    def _over(cls, session: Session, brain: str) -> Self:
        """Return a client that makes its requests through a given session."""
        client = cls.__new__(cls)
        client.brain, client._session = brain, session
        return client

    @property
    def scope(self) -> str | None:
        """The scope that this client is bound to, if it is bound."""
        return self._session.scope

    def scoped(self, scope: str) -> Self:
        """Return a client that can read and write one scope alone. It shares these connections."""
        return self._over(self._session.within(scope), self.brain)

    async def close(self) -> None:
        """Close the connections. A local server keeps running."""
        await self._session.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def remember(
        self, text: str, *, wait: bool = True, **fields: Unpack[SourceFields]
    ) -> SavedNote:
        """Save one note. Unless `wait` is false, the answer lists the notes that it may replace."""
        note: NewSource = {"kind": "note", **fields, "text": text}
        saved = SavedNote(**dict((await self.add([note], wait=wait))[0]))
        if wait and saved.id:
            try:
                saved.may_replace = await self.may_replace(saved.id)
            except RecollectError as error:
                saved.warnings.append(f"it is saved, but was not compared with others: {error}")
        return saved

    async def may_replace(self, source_id: Id) -> list[EarlierNote]:
        """Return up to three earlier notes that a source probably outdates."""
        found = await self._get(f"sources/{segment(source_id)}/may_replace")
        return _parsed(MayReplace, found).items

    async def add(
        self, sources: Iterable[NewSource | str], *, wait: bool = True
    ) -> list[WriteResult]:
        """Store any number of sources, and unless `wait` is false, wait until they can be recalled.

        They go in batches, and each batch is stored whole or not at all.
        """
        results = await write_all(sources, self._write_batch)
        return await self._awaited(results) if wait else results

    async def add_messages(
        self,
        messages: Iterable[Message],
        *,
        thread: str | None = None,
        scope: str | None = None,
        wait: bool = False,
    ) -> list[WriteResult]:
        """Store the turns of a list of OpenAI's or Anthropic's messages that its thread lacks."""
        place: SourceFields = (
            {"thread": thread} if scope is None else {"thread": thread, "scope": scope}
        )
        turns: list[NewSource] = [{**turn, **place} for turn in turns_of(messages)]
        results = await write_all(turns, partial(self._write_batch, once=True), is_a_thread=True)
        return await self._awaited(results) if wait else results

    async def recall(
        self, query: str | Sequence[Message], **options: Unpack[RecallOptions]
    ) -> RecallResponse:
        """Return the evidence for a query or a list of messages. Its `context` suits a prompt."""
        return await self._post(RecallResponse, "recall", {**as_query(query), **options})

    async def ask(
        self, query: str | Sequence[Message], **options: Unpack[RecallOptions]
    ) -> AskResponse:
        """Have the Brain's chat model answer from recall's evidence, with checked citations."""
        body = {**as_query(query), **options}
        asked = self._session.request("POST", "ask", body, brain=self.brain, held_s=_MODEL_S)
        return _parsed(AskResponse, await asked)

    async def recall_across(
        self, brains: Sequence[str], query: str, **options: Unpack[RecallOptions]
    ) -> SpanningResponse:
        """Recall from several Brains at once. Each item names its own."""
        body = {"brains": brains, "query": query, **options}
        found = await self._session.request("POST", "/v1/recall", body, repeatable=True)
        return _parsed(SpanningResponse, found)

    async def context(
        self, query: str | None = None, *, max_tokens: int, **options: Unpack[ContextOptions]
    ) -> ContextResponse:
        """Return a prompt window of pinned, open, relevant and recent pages."""
        body = {"query": query, "max_tokens": max_tokens, **options}
        return await self._post(ContextResponse, "context", body)

    async def brief(
        self, *, max_tokens: int, scopes: Sequence[str] | None = None, label_ids: bool = False
    ) -> ContextResponse:
        """Return what is pinned, the rules, decisions, open work, disputes and latest events."""
        body = {"max_tokens": max_tokens, "scopes": scopes, "label_ids": label_ids}
        return await self._post(ContextResponse, "brief", body)

    async def open(self, page_id: Id, *, max_tokens: int = 2000) -> OpenedPage:
        """Read on from a page, or from the start of a source."""
        page = await self._get(f"pages/{segment(page_id)}", max_tokens=max_tokens)
        return _parsed(OpenedPage, page)

    async def source(self, source_id: Id, *, version: int | None = None) -> Source | Tombstone:
        """Return one source with its text, or its tombstone if it was erased."""
        found = await self._get(f"sources/{segment(source_id)}", version=version)
        erased = found.get("status") == "erased"
        return _parsed(Tombstone, found) if erased else _parsed(Source, found)

    async def sources(self, **wanted: Unpack[SourceFilter]) -> list[SourceSummary]:
        """List the sources that match, without their text."""
        return await self._list(SourceSummary, "sources", **wanted)

    async def scopes(
        self, *, prefix: str | None = None, key_prefix: str | None = None
    ) -> list[ScopeInfo]:
        """List the scopes that hold sources, or sources whose keys start with `key_prefix`."""
        return await self._list(ScopeInfo, "scopes", prefix=prefix, key_prefix=key_prefix)

    async def pin(self, source_id: Id) -> Source:
        """Put a source at the top of every context."""
        return await self._post(Source, f"sources/{segment(source_id)}/pin")

    async def unpin(self, source_id: Id) -> Source:
        """Take a source's pin away."""
        return await self._post(Source, f"sources/{segment(source_id)}/unpin")

    async def archive(self, source_id: Id) -> Source:
        """Take a source out of current recall."""
        return await self._post(Source, f"sources/{segment(source_id)}/archive")

    async def restore(self, source_id: Id) -> Source:
        """Bring back a source that was archived or deleted."""
        return await self._post(Source, f"sources/{segment(source_id)}/restore")

    async def delete(self, source_id: Id) -> Source:
        """Delete a source, but keep its text in history. `forget` erases it."""
        path = f"sources/{segment(source_id)}"
        deleted = await self._session.request("DELETE", path, brain=self.brain, repeatable=True)
        return _parsed(Source, deleted)

    async def replace(self, earlier: Id, later: Id, *, whole: bool = False) -> Replacement:
        """Declare that one stored source supersedes all of another. A long one needs `whole`."""
        body = {"earlier": earlier, "later": later, "whole": whole}
        return await self._post(Replacement, "replacements", body)

    async def keep_both(self, earlier: Id, later: Id) -> Replacement:
        """Say that a later source does not outdate an earlier one, which ends its `newer`."""
        body = {"earlier": earlier, "later": later, "keep": "both"}
        return await self._post(Replacement, "replacements", body)

    async def expire(self, source_id: Id, expires_at: Moment | None) -> Source:
        """Set or move the time at which a source stops being true. None takes it away."""
        path = f"sources/{segment(source_id)}/expire"
        return await self._post(Source, path, {"expires_at": expires_at})

    async def replacements(self, source_id: Id | None = None) -> list[Replacement]:
        """List the replacements, expiries and kept pairs of one source or of all, newest first."""
        return await self._list(Replacement, "replacements", source_id=source_id)

    async def undo_replacement(self, replacement_id: Id) -> Replacement:
        """Undo a replacement, an expiry, or the keeping of a pair."""
        path = f"replacements/{segment(replacement_id)}/undo"
        return await self._post(Replacement, path, repeatable=False)

    async def forget(self, *, dry_run: bool = False, **target: Unpack[ErasureTarget]) -> Receipt:
        """Erase a value, source, claim, scope or author for good, or with `dry_run` preview it.

        With no target, a client that is bound to a scope erases all of that scope.
        """
        whole_scope = target.keys() <= {"fence"}
        body = {**(self._placed(target) if whole_scope else target), "dry_run": dry_run}
        return await self._post(Receipt, "erasures", body, repeatable=dry_run)

    async def export(self, *, scope: str | None = None) -> bytes:
        """Return one scope as JSON Lines: by default the client's own, or else the whole Brain."""
        wanted = {"scope": self.scope if scope is None else scope}
        return await self._session.download("export", wanted, brain=self.brain)

    async def suggest(self, text: str, **options: Unpack[DraftOptions]) -> Suggestion:
        """Say how a draft relates to the stored notes. It writes nothing."""
        return await self._post(
            Suggestion, "capture/suggest", self._placed({"text": text, **options})
        )

    async def state_claim(
        self, subject: str, predicate: str, value: str, **options: Unpack[ClaimOptions]
    ) -> Claim:
        """State a claim outright."""
        body = {"subject": subject, "predicate": predicate, "value": value, **options}
        return await self._post(Claim, "claims", self._placed(body), repeatable=False)

    async def claims(self, **wanted: Unpack[ClaimFilter]) -> list[Claim]:
        """List the claims that match, stated or read from text."""
        return await self._list(Claim, "claims", **wanted)

    async def history(self, fact: Id, *, scopes: Sequence[str] | None = None) -> list[History]:
        """Return how a fact changed and why. The fact is found by a claim's id or by words."""
        return (await self._post(Histories, "history", {"fact": fact, "scopes": scopes})).items

    async def entities(self, q: str = "", **options: Unpack[Outlook]) -> list[Entity]:
        """Find entities by a name, an alias or words, or else those of the latest sources."""
        return await self._list(Entity, "entities", q=q, **options)

    async def entity(self, entity_id: str, **options: Unpack[Outlook]) -> EntityDetail:
        """Return an entity with its facts and their timeline, its passages and its neighbours."""
        return _parsed(EntityDetail, await self._get(f"entities/{segment(entity_id)}", **options))

    async def paths(self, start: str, end: str, **options: Unpack[PathOptions]) -> Paths:
        """Return how two entities, given by name or id, are connected. Each step is quoted."""
        return await self._post(Paths, "paths", {"start": start, "end": end, **options})

    async def disputes(self) -> list[Dispute]:
        """List the open disputes."""
        return await self._list(Dispute, "disputes")

    async def resolve(self, dispute_id: Id, *, keep: Id | Literal["both"]) -> DecisionInfo:
        """Settle a dispute: the claim `keep` supersedes all that disagree with it."""
        path = f"disputes/{segment(dispute_id)}/resolve"
        return await self._post(DecisionInfo, path, {"keep": keep}, repeatable=False)

    async def undo(self, decision_id: Id) -> DecisionInfo:
        """Undo a decision that a claim replaces or disputes another."""
        path = f"decisions/{segment(decision_id)}/undo"
        return await self._post(DecisionInfo, path, repeatable=False)

    async def settle(
        self, timeout_s: float = 60, *, source_ids: Sequence[Id] | None = None
    ) -> Settled:
        """Wait until indexing has caught up or the time is up."""
        return _parsed(Settled, await settle(self._session, self.brain, timeout_s, source_ids))

    async def status(self) -> BrainStatus:
        """Return what the Brain holds, and how far indexing has got."""
        return _parsed(BrainStatus, await self._get("status"))

    async def extractor(self, name: str | None = None) -> ExtractorInfo:
        """Return the Brain's extractor, after switching to `name` if that is given."""
        if name is None:
            return _parsed(ExtractorInfo, await self._get("extractor"))
        return _parsed(ExtractorInfo, await self.request("PUT", "extractor", {"name": name}))

    async def model(self, **choice: Unpack[ModelOptions]) -> ModelInfo:
        """Return what the Brain uses the chat model for, after making any choice that is given."""
        if not choice:
            return _parsed(ModelInfo, await self._get("model"))
        chosen = self._session.request("PUT", "model", choice, brain=self.brain, held_s=_MODEL_S)
        return _parsed(ModelInfo, await chosen)

    async def request(self, method: str, path: str, body: Mapping[str, Any] | None = None) -> Json:
        """Call any JSON route. A path that does not start with a slash lies inside the Brain."""
        brain = None if path.startswith("/") else self.brain
        return await self._session.request(method, path, body, brain=brain)

    async def _write_batch(self, batch: list[Json], *, once: bool = False) -> list[WriteResult]:
        # A server of release 0.1.0 would refuse the field.
        body = {"sources": [*map(self._placed, batch)], **({"once": True} if once else {})}
        return (await self._post(WriteResponse, "sources", body)).results

    async def _awaited(self, results: list[WriteResult]) -> list[WriteResult]:
        if ids := [one.id for one in results if one.id]:
            awaited = ids if len(ids) <= _MOST_AWAITED else None
            await wait_until_indexed(self._session, self.brain, awaited, on_idle=_give_up)
        return results

    def _placed(self, fields: Mapping[str, object]) -> Json:
        """Return some fields with the scope that this client is bound to, unless they name one."""
        return {**fields} if self.scope is None else {"scope": self.scope, **fields}

    async def _post(
        self, shape: type[M], path: str, body: object = None, *, repeatable: bool = True
    ) -> M:
        answer = await self._session.request(
            "POST", path, body, brain=self.brain, repeatable=repeatable
        )
        return _parsed(shape, answer)

    async def _get(self, path: str, **params: object) -> Json:
        return await self._session.request("GET", path, brain=self.brain, params=params)

    async def _list(self, shape: type[M], path: str, **params: object) -> list[M]:
        listing = self._session.items(path, {**params, "limit": _PAGE_ITEMS}, brain=self.brain)
        items = [item async for item in listing]
        return [_parsed(shape, item) for item in items]


def _give_up() -> NoReturn:
    raise Unavailable(IDLE, code="indexing_stalled")


def _parsed(shape: type[M], answer: Json) -> M:
    try:
        return shape.model_validate(answer)
    except ValidationError:
        message = f"the answer is no {shape.__name__} that this client knows; upgrade the client"
        raise RecollectError(message, code="unexpected_answer") from None
