"""A provider's chat model. It is given no tools, and what it returns is only ever text."""

import json
from collections.abc import Generator, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError

from recollect.models.embedders import CallPurpose
from recollect.provider.endpoint import Call, Endpoint, Ledger, Refused, Reply, Usage
from recollect.text.cleaning import storable
from recollect.text.hashing import content_digest

# What a chat template adds to the messages, at most.
_TEMPLATE_TOKENS = 128
_WAIT_S = 10
# No token is longer. This stops a model that does not keep to its limit.
_CHARS_A_TOKEN = 16


class Prompt(NamedTuple):
    instructions: str
    """The product's own words. No stored text goes in here."""
    material: str
    schema: Mapping[str, Any] | None = None
    """The JSON Schema of the answer, if it is to be JSON."""


class _Text(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    delta: _Text | None = None
    message: _Text | None = None
    finish_reason: str | None = None


class _Part(BaseModel):
    """A whole answer, or one event of a stream. Azure's first event and OpenAI's last are empty."""

    choices: list[_Choice] | None = None
    usage: Usage | None = None
    error: Any = None


@dataclass(frozen=True)
class Limits:
    tokens: int
    """Of an answer, with any reasoning before it."""
    seconds: float


class ChatProvider:
    """One process's way to a chat model."""

    def __init__(
        self, url: str, key: str | None, model: str, concurrency: int, limits: Limits
    ) -> None:
        self._endpoint = Endpoint(url, "chat/completions", key, concurrency)
        self.model, self._limits = model, limits
        self.fingerprint = content_digest(self._endpoint.address, model).hex()
        """Consent is given for this, and does not pass to another provider or model."""
        self._limit_name = "max_tokens"
        self._optional: dict[str, object] = {
            "temperature": 0,
            "stream_options": {"include_usage": True},
        }

    def problem(self) -> str | None:
        return self._endpoint.problem()

    def answer(
        self, prompt: Prompt, purpose: CallPurpose, ledger: Ledger, most_tokens: int | None = None
    ) -> Generator[str, None, bool]:
        """Yield the answer in pieces as it comes, and return whether it was cut short."""
        limit = most_tokens or self._limits.tokens
        call = Call(self.model, purpose, 1, prompt_tokens_at_most(prompt) + limit)
        while True:
            body = self._body(prompt, limit)
            waiting = {"wait_s": _WAIT_S, "answer_s": self._limits.seconds}
            try:
                with self._endpoint.calling(body, call, ledger, **waiting) as reply:
                    return (yield from self._pieces(reply, limit * _CHARS_A_TOKEN))
            except Refused as refusal:
                if refusal.is_too_long or not self._has_adapted(body, refusal.said):
                    raise

    def _body(self, prompt: Prompt, limit: int) -> dict[str, object]:
        messages = [
            {"role": "system", "content": prompt.instructions},
            {"role": "user", "content": prompt.material},
        ]
        body = {"model": self.model, "messages": messages, "stream": True, self._limit_name: limit}
        if prompt.schema:
            shape = {"name": "answer", "strict": True, "schema": prompt.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": shape}
        return body | self._optional

    def _has_adapted(self, sent: Mapping[str, object], said: str) -> bool:
        """Give up a field that the provider names in its refusal, and say whether there was one.

        OpenAI's reasoning models take no temperature, and another name for the limit. That name
        cannot be the first choice, since Ollama would pass over it and keep to no limit.
        """
        if "max_tokens" in sent and "max_completion_tokens" in said:
            self._limit_name = "max_completion_tokens"
            return True
        named = {
            name for name in ("temperature", "stream_options") if name in sent and name in said
        }
        self._optional = {name: v for name, v in self._optional.items() if name not in named}
        return bool(named)

    def _pieces(self, reply: Reply, most_chars: int) -> Generator[str, None, bool]:
        is_chat, is_cut = False, False
        for part in _parts(reply):
            if part.error:
                raise self._endpoint.rest("the provider broke its answer off with an error")
            reply.tokens = part.usage.total_tokens if part.usage else reply.tokens
            for choice in (part.choices or [])[:1]:
                is_chat, is_cut = True, is_cut or choice.finish_reason == "length"
                if text := (choice.delta or choice.message or _Text()).content:
                    yield storable(text[:most_chars])
                    if (most_chars := most_chars - len(text)) <= 0:
                        reply.tokens = 0
                        return True
        if not is_chat:
            raise self._endpoint.rest("the provider's answer is not that of a chat model")
        return is_cut


def prompt_tokens_at_most(prompt: Prompt) -> int:
    """No token is shorter than a byte."""
    texts = prompt.instructions, prompt.material, json.dumps(prompt.schema)
    return sum(len(text.encode()) for text in texts) + _TEMPLATE_TOKENS


def _parts(reply: Reply) -> Iterator[_Part]:
    """Yield the events of a stream, or the one answer of a server that does not stream."""
    for data in _data_lines(reply) if reply.is_stream else [b"".join(reply.chunks())]:
        # The last event is `[DONE]`, which is no JSON.
        with suppress(ValueError, RecursionError, ValidationError):
            yield _Part.model_validate(json.loads(data))


def _data_lines(reply: Reply) -> Iterator[bytes]:
    line = bytearray()
    for chunk in reply.chunks():
        for piece in chunk.splitlines(keepends=True):
            line += piece
            if piece.endswith((b"\n", b"\r")):
                if line.startswith(b"data:"):
                    yield bytes(line[len(b"data:") :])
                line.clear()
