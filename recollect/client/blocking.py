"""The client: one method for each thing that a program does with a Brain."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Literal, Self, TypeVar, Unpack

from pydantic import BaseModel, ValidationError

from recollect.client.batching import write_all
from recollect.client.endpoint import Json, locate, segment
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
)
from recollect.client.transport import Transport, start_local
from recollect.errors import Conflict, NotFound, RecollectError, Unavailable
from recollect.models.capture import Suggestion
from recollect.models.claims import Claim, DecisionInfo, Dispute, Histories, History
from recollect.models.context import ContextResponse, OpenedPage
from recollect.models.erasure import Receipt, Tombstone
from recollect.models.recall import RecallResponse, SpanningResponse
from recollect.models.sources import Kind, Source, SourceSummary, WriteResponse, WriteResult
from recollect.models.status import BrainStatus, Settled

M = TypeVar("M", bound=BaseModel)
# Waiting for more sources than this by id costs more than waiting for the whole Brain.
_MOST_AWAITED = 1000
_POLL_S, _PATIENCE_S = 1.0, 25.0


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
            self._wait_for(ids if len(ids) <= _MOST_AWAITED else None)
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
        found = self._get(f"sources/{segment(source_id)}", version=version)
        erased = found.get("status") == "erased"
        return _shaped(Tombstone, found) if erased else _shaped(Source, found)

    def sources(
        self, *, scope: str | None = None, kind: Kind | None = None, key: str | None = None
    ) -> list[SourceSummary]:
        return list(self._all(SourceSummary, "sources", scope=scope, kind=kind, key=key))

    def pin(self, source_id: Id) -> Source:
        """Put a source at the top of every window."""
        return self._ask(Source, f"sources/{segment(source_id)}/pin")

    def unpin(self, source_id: Id) -> Source:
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

    def state(
        self, subject: str, predicate: str, value: str, **options: Unpack[ClaimOptions]
    ) -> Claim:
        """State a claim outright."""
        body = {"subject": subject, "predicate": predicate, "value": value, **options}
        return self._ask(Claim, "claims", body, repeatable=False)

    def claims(self, **wanted: Unpack[ClaimFilter]) -> list[Claim]:
        return list(self._all(Claim, "claims", **wanted))

    def history(self, fact: Id, *, scopes: Sequence[str] | None = None) -> list[History]:
        """How a fact changed and why, found by a claim's id or by words."""
        return self._ask(Histories, "history", {"fact": fact, "scopes": scopes}).items

    def disputes(self) -> list[Dispute]:
        return list(self._all(Dispute, "disputes"))

    def resolve(self, dispute_id: Id, *, keep: Id | Literal["both"]) -> DecisionInfo:
        """Settle a dispute for the claim with the id `keep`."""
        path = f"disputes/{segment(dispute_id)}/resolve"
        return self._ask(DecisionInfo, path, {"keep": keep}, repeatable=False)

    def undo(self, decision_id: Id) -> DecisionInfo:
        """Undo a decision that one statement replaced or disputes another."""
        return self._ask(DecisionInfo, f"decisions/{segment(decision_id)}/undo", repeatable=False)

    def settle(self, timeout_s: float = 60, *, source_ids: Sequence[Id] | None = None) -> Settled:
        """Wait until indexing has caught up or the time is up."""
        body = {"timeout_s": timeout_s, "source_ids": source_ids}
        answer = self._in_brain("POST", "settle", body, repeatable=True, waits_s=max(timeout_s, 0))
        return _shaped(Settled, answer)

    def status(self) -> BrainStatus:
        return _shaped(BrainStatus, self._get("status"))

    def request(self, method: str, path: str, body: Mapping[str, Any] | None = None) -> Json:
        """Call any JSON route. A path that does not start with a slash lies inside the Brain."""
        send = self._transport.send if path.startswith("/") else self._in_brain
        return send(method, path, body, repeatable=method.upper() == "GET")

    def _wait_for(self, ids: Sequence[Id] | None) -> None:
        """A route that is down catches up by itself later."""
        state = self.settle(_POLL_S, source_ids=ids)
        check_at, backlog = time.monotonic() + _PATIENCE_S, None
        while state.pending > state.stalled:
            if time.monotonic() > check_at:
                if backlog == (backlog := self.settle(0).pending):
                    message = (
                        "the text is stored, but nothing is being indexed; is a worker running?"
                    )
                    raise Unavailable(message, code="indexing_stalled")
                check_at = time.monotonic() + _PATIENCE_S
            state = self.settle(_POLL_S, source_ids=ids)
        if state.failed:
            message = f"the text is stored, but {state.failed} indexing jobs failed"
            raise RecollectError(f"{message}; see the Brain's status", code="indexing_failed")

    def _ask(self, shape: type[M], path: str, body: object = None, repeatable: bool = True) -> M:
        return _shaped(shape, self._in_brain("POST", path, body, repeatable=repeatable))

    def _get(self, path: str, **params: Any) -> Json:
        given = {name: str(value) for name, value in params.items() if value is not None}
        return self._in_brain("GET", path, params=given, repeatable=True)

    def _all(self, shape: type[M], path: str, **params: Any) -> Iterator[M]:
        page: Json = {"next_cursor": None}
        while "items" not in page or page["next_cursor"]:
            page = self._get(path, **params, limit=500, cursor=page["next_cursor"])
            yield from (_shaped(shape, item) for item in page["items"])

    def _in_brain(self, method: str, path: str, body: object = None, **options: Any) -> Json:
        route = f"/v1/brains/{segment(self.brain)}/{path}".rstrip("/")
        try:
            return self._transport.send(method, route, body, **options)
        except NotFound as error:
            if error.code != "brain_not_found" or not self._transport.endpoint.local:
                raise
        with suppress(Conflict):
            self._transport.send("POST", "/v1/brains", {"name": self.brain}, repeatable=True)
        return self._transport.send(method, route, body, **options)


def _shaped(shape: type[M], answer: Json) -> M:
    try:
        return shape.model_validate(answer)
    except ValidationError:
        message = f"the answer is no {shape.__name__} that this client knows; upgrade the client"
        raise RecollectError(message, code="unexpected_answer") from None
