"""The client: one method for each thing that a program does with a Brain."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, Literal, NoReturn, Self, TypeVar, Unpack

from pydantic import BaseModel, ValidationError

from recollect.client.batching import write_all
from recollect.client.endpoint import Json, in_brain, locate, segment
from recollect.client.options import (
    ClaimFilter,
    ClaimOptions,
    ContextOptions,
    DraftOptions,
    ErasureTarget,
    Id,
    NewSource,
    RecallOptions,
    SourceFields,
    SourceFilter,
)
from recollect.client.steps import IDLE, await_indexing, creating_brain, every_item
from recollect.client.transport import Transport, start_local
from recollect.errors import RecollectError, Unavailable
from recollect.models.capture import Suggestion
from recollect.models.claims import Claim, DecisionInfo, Dispute, Histories, History
from recollect.models.context import ContextResponse, OpenedPage
from recollect.models.erasure import Receipt, Tombstone
from recollect.models.recall import RecallResponse, SpanningResponse
from recollect.models.sources import Source, SourceSummary, WriteResponse, WriteResult
from recollect.models.status import BrainStatus, Settled

M = TypeVar("M", bound=BaseModel)
# Waiting for more sources than this by id costs more than waiting for the whole Brain.
_MOST_AWAITED = 1000


class Client:
    """One Brain on a Recollect server. It may be shared between threads.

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
        self._transport = Transport(partial(locate, url, key, start_local), timeout, retries)

    @classmethod
    def _over(cls, transport: Transport, brain: str) -> Self:
        client = cls(brain=brain)
        client._transport = transport
        return client

    def close(self) -> None:
        """Close the connections. A local server keeps running."""
        self._transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def remember(
        self, text: str, *, wait: bool = True, **fields: Unpack[SourceFields]
    ) -> WriteResult:
        """Save one note."""
        note: NewSource = {"kind": "note", **fields, "text": text}
        return self.add([note], wait=wait)[0]

    def add(self, sources: Iterable[NewSource | str], *, wait: bool = True) -> list[WriteResult]:
        """Store any number of sources, and unless `wait` is false, wait until they can be recalled.

        They go in batches, and each batch is stored whole or not at all.
        """
        results = write_all(
            sources, lambda batch: self._ask(WriteResponse, "sources", {"sources": batch}).results
        )
        if wait and (ids := [one.id for one in results if one.id]):
            awaited = ids if len(ids) <= _MOST_AWAITED else None
            await_indexing(self._settle, awaited, on_idle=_give_up)
        return results

    def recall(self, query: str, **options: Unpack[RecallOptions]) -> RecallResponse:
        """The evidence for a query. `context` in the answer is ready for a prompt."""
        return self._ask(RecallResponse, "recall", {"query": query, **options})

    def recall_across(
        self, brains: Sequence[str], query: str, **options: Unpack[RecallOptions]
    ) -> SpanningResponse:
        """One recall over several Brains. Each item names its own."""
        body = {"brains": brains, "query": query, **options}
        found = self._transport.send("POST", "/v1/recall", body, repeatable=True)
        return _shaped(SpanningResponse, found)

    def context(
        self, query: str | None = None, *, max_tokens: int, **options: Unpack[ContextOptions]
    ) -> ContextResponse:
        """A prompt window of pinned, open, relevant and recent pages."""
        body = {"query": query, "max_tokens": max_tokens, **options}
        return self._ask(ContextResponse, "context", body)

    def open(self, page_id: Id, *, max_tokens: int = 2000) -> OpenedPage:
        """Read on from a page, or from the start of a source."""
        return _shaped(OpenedPage, self._get(f"pages/{segment(page_id)}", max_tokens=max_tokens))

    def source(self, source_id: Id, *, version: int | None = None) -> Source | Tombstone:
        """One source with its text, or its tombstone if it was erased."""
        found = self._get(f"sources/{segment(source_id)}", version=version)
        erased = found.get("status") == "erased"
        return _shaped(Tombstone, found) if erased else _shaped(Source, found)

    def sources(self, **wanted: Unpack[SourceFilter]) -> list[SourceSummary]:
        """The sources that match, without their text."""
        return self._all(SourceSummary, "sources", **wanted)

    def pin(self, source_id: Id) -> Source:
        """Put a source at the top of every context."""
        return self._ask(Source, f"sources/{segment(source_id)}/pin")

    def unpin(self, source_id: Id) -> Source:
        """Take a source's pin away."""
        return self._ask(Source, f"sources/{segment(source_id)}/unpin")

    def archive(self, source_id: Id) -> Source:
        """Take a source out of current recall."""
        return self._ask(Source, f"sources/{segment(source_id)}/archive")

    def restore(self, source_id: Id) -> Source:
        """Bring back a source that was archived or deleted."""
        return self._ask(Source, f"sources/{segment(source_id)}/restore")

    def delete(self, source_id: Id) -> Source:
        """Ordinary clean-up: the text stays in history. `forget` erases it."""
        path = f"sources/{segment(source_id)}"
        return _shaped(Source, self._in_brain("DELETE", path, repeatable=True))

    def forget(self, *, dry_run: bool = False, **target: Unpack[ErasureTarget]) -> Receipt:
        """Erase one value, source, claim or scope for good, or with `dry_run` preview that."""
        return self._ask(Receipt, "erasures", {**target, "dry_run": dry_run}, repeatable=dry_run)

    def suggest(self, text: str, **options: Unpack[DraftOptions]) -> Suggestion:
        """How a draft relates to the stored notes. It writes nothing."""
        return self._ask(Suggestion, "capture/suggest", {"text": text, **options})

    def state_claim(
        self, subject: str, predicate: str, value: str, **options: Unpack[ClaimOptions]
    ) -> Claim:
        """State a claim outright."""
        body = {"subject": subject, "predicate": predicate, "value": value, **options}
        return self._ask(Claim, "claims", body, repeatable=False)

    def claims(self, **wanted: Unpack[ClaimFilter]) -> list[Claim]:
        """The claims that match, stated or read from text."""
        return self._all(Claim, "claims", **wanted)

    def history(self, fact: Id, *, scopes: Sequence[str] | None = None) -> list[History]:
        """How a fact changed and why, found by a claim's id or by words."""
        return self._ask(Histories, "history", {"fact": fact, "scopes": scopes}).items

    def disputes(self) -> list[Dispute]:
        """The open disputes."""
        return self._all(Dispute, "disputes")

    def resolve(self, dispute_id: Id, *, keep: Id | Literal["both"]) -> DecisionInfo:
        """Settle a dispute for the claim with the id `keep`."""
        path = f"disputes/{segment(dispute_id)}/resolve"
        return self._ask(DecisionInfo, path, {"keep": keep}, repeatable=False)

    def undo(self, decision_id: Id) -> DecisionInfo:
        """Undo a decision that a claim replaces or disputes another."""
        return self._ask(DecisionInfo, f"decisions/{segment(decision_id)}/undo", repeatable=False)

    def settle(self, timeout_s: float = 60, *, source_ids: Sequence[Id] | None = None) -> Settled:
        """Wait until indexing has caught up or the time is up."""
        return _shaped(Settled, self._settle({"timeout_s": timeout_s, "source_ids": source_ids}))

    def status(self) -> BrainStatus:
        """What the Brain holds, and how far indexing has got."""
        return _shaped(BrainStatus, self._get("status"))

    def request(self, method: str, path: str, body: Mapping[str, Any] | None = None) -> Json:
        """Call any JSON route. A path that does not start with a slash lies inside the Brain."""
        send = self._transport.send if path.startswith("/") else self._in_brain
        return send(method, path, body, repeatable=method.upper() == "GET")

    def _settle(self, body: Json) -> Json:
        waits_s = max(body["timeout_s"], 0)
        return self._in_brain("POST", "settle", body, repeatable=True, waits_s=waits_s)

    def _ask(self, shape: type[M], path: str, body: object = None, repeatable: bool = True) -> M:
        return _shaped(shape, self._in_brain("POST", path, body, repeatable=repeatable))

    def _get(self, path: str, **params: Any) -> Json:
        given = {name: str(value) for name, value in params.items() if value is not None}
        return self._in_brain("GET", path, params=given, repeatable=True)

    def _all(self, shape: type[M], path: str, **params: Any) -> list[M]:
        items = every_item(lambda cursor: self._get(path, **params, limit=500, cursor=cursor))
        return [_shaped(shape, item) for item in items]

    def _in_brain(self, method: str, path: str, body: object = None, **options: Any) -> Json:
        send = self._transport.send
        create = partial(send, "POST", "/v1/brains", {"name": self.brain}, repeatable=True)
        return creating_brain(
            partial(send, method, in_brain(self.brain, path), body, **options),
            create if self._transport.endpoint.local else None,
        )


def _give_up() -> NoReturn:
    raise Unavailable(IDLE, code="indexing_stalled")


def _shaped(shape: type[M], answer: Json) -> M:
    try:
        return shape.model_validate(answer)
    except ValidationError:
        message = f"the answer is no {shape.__name__} that this client knows; upgrade the client"
        raise RecollectError(message, code="unexpected_answer") from None
