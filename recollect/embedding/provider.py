"""An OpenAI-compatible embedding API."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Protocol

import httpx
import numpy as np
from pydantic import BaseModel, FiniteFloat, ValidationError

from recollect.embedding.space import Deferred, Embedding, Purpose, Recipe, Vector
from recollect.errors import RecollectError
from recollect.text.hashing import content_digest

# The API's limits are in tokens. No token is shorter than a byte, so bytes keep within them.
_MOST_INPUTS, _INPUT_BYTES, _REQUEST_BYTES, _MARKS_PER_INPUT = 2048, 8000, 300_000, 2
_SECONDS: dict[Purpose, float] = {"query": 3, "passage": 60}
_FIRST_REST_S, _LONGEST_REST_S, _LONGEST_ASKED_S = 1.0, 60.0, 3600.0
_BAD_INPUT = (400, 413, 422)


class Ledger(Protocol):
    def reserve(self, model: str, purpose: Purpose, inputs: int, tokens: int) -> int:
        """Record a call that is about to be made, and return its id. May raise `Deferred`."""

    def close(self, call: int, tokens: int, *, answered: bool) -> None: ...


class _Row(BaseModel):
    index: int
    embedding: list[FiniteFloat]


class _Usage(BaseModel):
    total_tokens: int = 0


class _Answer(BaseModel):
    data: list[_Row]
    usage: _Usage | None = None


class Provider:
    """One process's connection. No error quotes an answer, which may quote the input or the key."""

    def __init__(self, url: str, key: str | None, concurrency: int) -> None:
        self._url = url.rstrip("/").removesuffix("/embeddings") + "/embeddings"
        self._http = httpx.Client(headers={"Authorization": f"Bearer {key}"} if key else None)
        self._slots = threading.Semaphore(concurrency)
        self._rest_until, self._rest_s, self._reason = 0.0, 0.0, ""

    def fingerprint(self, model: str, recipe: Recipe) -> str:
        return content_digest(self._url, model, str(recipe.dimensions)).hex()

    def problem(self) -> str | None:
        return self._reason if time.monotonic() < self._rest_until else None

    def embed(
        self, model: str, recipe: Recipe, texts: Sequence[str], purpose: Purpose, ledger: Ledger
    ) -> list[Embedding]:
        prefix = recipe.prefix(model, purpose) or ""
        inputs = [(prefix + text).encode()[:_INPUT_BYTES].decode(errors="ignore") for text in texts]
        made: list[Embedding] = []
        for batch in _batches(inputs):
            body: dict[str, object] = {"model": model, "input": batch, "encoding_format": "float"}
            body |= {"dimensions": recipe.dimensions} if recipe.dimensions else {}
            most = sum(map(_most_tokens, batch))
            with self._slot(purpose):
                call = ledger.reserve(model, purpose, len(batch), most)
                answer = self._post(body, purpose, call, ledger)
            tokens = answer.usage.total_tokens if answer.usage else 0
            tokens = tokens if 0 < tokens < 2**31 else most
            ledger.close(call, tokens, answered=True)
            shares = [round(tokens * _most_tokens(text) / most) for text in batch]
            made += map(Embedding, self._vectors(answer, len(batch)), shares)
        return made

    @contextmanager
    def _slot(self, purpose: Purpose) -> Iterator[None]:
        if not self._slots.acquire(timeout=_SECONDS[purpose]):
            raise Deferred("the provider's calls are all in use", 1, code="provider_down")
        try:
            if problem := self.problem():
                raise Deferred(problem, self._rest_until - time.monotonic(), code="provider_down")
            yield
        finally:
            self._slots.release()

    def _post(self, body: object, purpose: Purpose, call: int, ledger: Ledger) -> _Answer:
        """A call that may have been served stays in the ledger at the most that it can cost."""
        try:
            response = self._http.post(self._url, json=body, timeout=_SECONDS[purpose])
        except httpx.HTTPError as error:
            if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
                ledger.close(call, 0, answered=False)
            raise self._rest(f"the provider is not answering ({type(error).__name__})") from None
        if not response.is_success:
            ledger.close(call, 0, answered=False)
            if response.status_code in _BAD_INPUT:
                message = f"the provider refused the input with status {response.status_code}"
                raise RecollectError(message, code="provider_refused")
            hint = "; check its URL, key and model" if response.status_code < 429 else ""
            reason = f"the provider answered {response.status_code}{hint}"
            raise self._rest(reason, _asked_wait(response.headers.get("retry-after", "")))
        try:
            answer = _Answer.model_validate_json(response.content)
        except ValidationError:
            raise self._rest("the provider's answer holds no embeddings") from None
        self._rest_s = 0
        return answer

    def _vectors(self, answer: _Answer, count: int) -> list[Vector]:
        rows = sorted(answer.data, key=lambda row: row.index)
        whole = [row.index for row in rows] == list(range(count))
        if not whole or not all(any(row.embedding) for row in rows):
            raise self._rest("the provider's answer lacks a vector for some input")
        vectors = (np.array(row.embedding) for row in rows)
        return [(vector / np.linalg.norm(vector)).astype(np.float32) for vector in vectors]

    def _rest(self, reason: str, asked_s: float | None = None) -> Deferred:
        """Leave the provider alone for as long as it asks, or else for longer each time."""
        self._rest_s = min(max(2 * self._rest_s, _FIRST_REST_S), _LONGEST_REST_S)
        seconds = self._rest_s if asked_s is None else min(max(asked_s, 0.1), _LONGEST_ASKED_S)
        self._reason, self._rest_until = reason, max(self._rest_until, time.monotonic() + seconds)
        return Deferred(reason, seconds, code="provider_down")


def _most_tokens(text: str) -> int:
    return len(text.encode()) + _MARKS_PER_INPUT


def _batches(inputs: Sequence[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for text in inputs:
        if len(batch) == _MOST_INPUTS or size + _most_tokens(text) > _REQUEST_BYTES:
            yield batch
            batch, size = [], 0
        batch.append(text)
        size += _most_tokens(text)
    if batch:
        yield batch


def _asked_wait(retry_after: str) -> float | None:
    """The header holds seconds or a date."""
    if retry_after.replace(".", "", 1).isdecimal():
        return float(retry_after)
    with suppress(ValueError, TypeError):
        return (parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds()
    return None
