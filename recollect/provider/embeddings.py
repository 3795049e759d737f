"""A provider's embeddings."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from pydantic import BaseModel, FiniteFloat, ValidationError

from recollect.embedding.space import Deferred, Embedding, Purpose, Recipe, Vector
from recollect.errors import RecollectError
from recollect.provider.endpoint import DOWN, Call, Endpoint, Ledger, Refused, Usage
from recollect.text.hashing import content_digest

T = TypeVar("T")

# Gemini takes 100 inputs a call. OpenAI's limits are in tokens, and no token is shorter than a
# byte, so bytes keep within them.
_MOST_INPUTS, _INPUT_BYTES, _REQUEST_BYTES, _MARKS_PER_INPUT = 100, 8000, 300_000, 2
_WAIT_S: dict[Purpose, float] = {"query": 3, "passage": 60}
_ANSWER_S = 120
# An input that is too long is cut to this share again and again, down to this many characters.
_SHORTER, _SHORTEST = 0.7, 64
_SLOW = "the provider is slow to answer, and may be loading its model"


class _Row(BaseModel):
    index: int = 0
    """Gemini leaves it out where it is 0."""
    embedding: list[FiniteFloat]


class _Answer(BaseModel):
    data: list[_Row]
    usage: Usage | None = None


class PartlyRefused(RecollectError):
    """The provider refused some inputs. `made` has each input's vector or its refusal."""

    code = Refused.code

    def __init__(self, made: Sequence[Embedding | Refused]) -> None:
        super().__init__(str(next(one for one in made if isinstance(one, Refused))))
        self.made = made


class EmbeddingProvider:
    """One process's way to a provider's embeddings."""

    def __init__(self, url: str, key: str | None, concurrency: int) -> None:
        self._endpoint = Endpoint(url, "embeddings", key, concurrency)
        self._overdue: set[Future[Any]] = set()

    def fingerprint(self, model: str, recipe: Recipe) -> str:
        prefixes = recipe.query_prefix, recipe.passage_prefix
        given = [] if prefixes == (None, None) else [*map(repr, prefixes)]
        return content_digest(self._endpoint.address, model, str(recipe.dimensions), *given).hex()

    def problem(self) -> str | None:
        return self._endpoint.problem() or (_SLOW if self._overdue else None)

    def embed(
        self, model: str, recipe: Recipe, texts: Sequence[str], purpose: Purpose, ledger: Ledger
    ) -> list[Embedding]:
        """Return a vector for each text, or raise `PartlyRefused` with those that there are."""
        prefix = recipe.prefix(model, purpose) or ""
        inputs = [(prefix + text).encode()[:_INPUT_BYTES].decode(errors="ignore") for text in texts]
        calls = _Calls(self._endpoint, model, recipe, purpose, ledger)
        made = [one for batch in _batches(inputs) for one in calls.as_many_as_it_takes(batch)]
        if len(vectors := [one for one in made if isinstance(one, Embedding)]) < len(made):
            raise PartlyRefused(made)
        return vectors

    def briefly(self, embed: Callable[[], T]) -> T:
        """Wait a few seconds for a query's vector, and then let its call go on alone.

        Ollama loads a model at the first call, and gives that up if the caller hangs up.
        """
        future: Future[T] = Future()

        def run() -> None:
            try:
                future.set_result(embed())
            except Exception as error:
                future.set_exception(error)

        threading.Thread(target=run, name="provider", daemon=True).start()
        if wait([future], _WAIT_S["query"]).done:
            return future.result()
        self._overdue.add(future)
        future.add_done_callback(self._overdue.discard)
        raise Deferred(_SLOW, 1, code=DOWN)


@dataclass
class _Calls:
    """The calls for some texts."""

    endpoint: Endpoint
    model: str
    recipe: Recipe
    purpose: Purpose
    ledger: Ledger
    takes_something: bool = False

    def as_many_as_it_takes(self, batch: list[str]) -> list[Embedding | Refused]:
        """Halve a batch that is refused, and shorten a text that is too long, as a model would."""
        try:
            return [*self._call(batch)]
        except Refused as refusal:
            if not (refusal.is_too_long or self.takes_something):
                self._require_working()
            if half := len(batch) // 2:
                first = self.as_many_as_it_takes(batch[:half])
                return first + self.as_many_as_it_takes(batch[half:])
            if refusal.is_too_long and len(batch[0]) > _SHORTEST:
                return self.as_many_as_it_takes([batch[0][: int(len(batch[0]) * _SHORTER)]])
            return [refusal]

    def _require_working(self) -> None:
        """Some providers answer a wrong key or model as they do a bad input, so try a good one."""
        try:
            self._call(["a"])
        except Refused:
            reason = "the provider refuses every input; check its URL, key and model"
            raise self.endpoint.rest(reason) from None

    def _call(self, batch: list[str]) -> list[Embedding]:
        body: dict[str, object] = {"model": self.model, "input": batch, "encoding_format": "float"}
        body |= {"dimensions": self.recipe.dimensions} if self.recipe.dimensions else {}
        call = Call(self.model, self.purpose, len(batch), sum(map(_most_tokens, batch)))
        limits = {"wait_s": _WAIT_S[self.purpose], "answer_s": _ANSWER_S}
        with self.endpoint.calling(body, call, self.ledger, **limits) as reply:
            try:
                answer = _Answer.model_validate_json(b"".join(reply.chunks()))
            except ValidationError:
                raise self.endpoint.rest("the provider's answer holds no embeddings") from None
            reply.tokens = answer.usage.total_tokens if answer.usage else 0
        self.takes_something = True
        shares = [round(reply.tokens * _most_tokens(text) / call.tokens) for text in batch]
        return [*map(Embedding, self._vectors(answer, len(batch)), shares)]

    def _vectors(self, answer: _Answer, count: int) -> list[Vector]:
        rows = sorted(answer.data, key=lambda row: row.index)
        numbered = [row.index for row in rows] in ([*range(count)], [0] * count)
        if not numbered or not all(any(row.embedding) for row in rows):
            raise self.endpoint.rest("the provider's answer lacks a vector for some input")
        vectors = (np.array(row.embedding) for row in rows)
        return [(vector / np.linalg.norm(vector)).astype(np.float32) for vector in vectors]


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
