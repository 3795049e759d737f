"""One route of a provider, with its cap on calls, its back-off and its entries in a ledger.

No error quotes an answer, which may quote the input or the key.
"""

import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import NamedTuple, Protocol

import httpx
from pydantic import BaseModel

from recollect.embedding.space import Deferred
from recollect.errors import RecollectError, SetupError
from recollect.models.embedders import CallPurpose

DOWN = "provider_down"
_FIRST_REST_S, _LONGEST_REST_S, _LONGEST_ASKED_S = 1.0, 60.0, 3600.0
_CONNECT_S, _LARGEST_REPLY, _LARGEST_ERROR = 10.0, 64 << 20, 16 << 10
_BAD_INPUT = (400, 413, 422)
_TOO_LONG = re.compile(
    r"too (?:large|long|big)|context (?:length|size|window)|maximum (?:input|number of tokens)"
    r"|(?:less|fewer) than \d+ tokens"
)


class Usage(BaseModel):
    """What a provider says that a call cost."""

    total_tokens: int = 0


class Call(NamedTuple):
    model: str
    purpose: CallPurpose
    inputs: int
    tokens: int
    """The most that it can cost."""


class Ledger(Protocol):
    def reserve(self, call: Call) -> int:
        """Record a call that is about to be made, and return its id. May raise `Deferred`."""

    def close(self, entry: int, tokens: int, *, answered: bool) -> None:
        """Replace what was reserved by what the call cost."""


class Refused(RecollectError):
    """The provider will not take this input, though it may take another."""

    code = "provider_refused"

    def __init__(self, status: int, said: str) -> None:
        self.said = said
        """Its own words in lower case, which are to be searched and never shown."""
        self.is_too_long = status == httpx.codes.REQUEST_ENTITY_TOO_LARGE or _is_too_long(said)
        cause = " as too long" if self.is_too_long else ""
        super().__init__(f"the provider refused the input{cause}, with status {status}")


class TimedOut(Deferred):
    """The provider took the call, and did not finish its answer in time."""


class Reply:
    """A successful answer as it arrives. Its reader sets `tokens` if the answer reports them."""

    def __init__(self, response: httpx.Response, deadline: float) -> None:
        self._response, self._deadline = response, deadline
        self.is_stream = "event-stream" in response.headers.get("content-type", "")
        self.tokens = 0

    def chunks(self, most_bytes: int = _LARGEST_REPLY) -> Iterator[bytes]:
        """Yield the body, up to about a size."""
        for chunk in self._response.iter_bytes():
            if time.monotonic() > self._deadline:
                raise httpx.ReadTimeout("the answer went on for too long")
            yield chunk
            if (most_bytes := most_bytes - len(chunk)) <= 0:
                return


class Endpoint:
    def __init__(self, url: str, route: str, key: str | None, concurrency: int) -> None:
        """`url` is the API's base, or one of its routes, and may have a query as Azure's has."""
        base, _, query = url.partition("?")
        base = base.rstrip("/").removesuffix("/embeddings").removesuffix("/chat/completions")
        self.address = f"{base}/{route}"
        """The URL without its query, which tells one provider from another."""
        self._url = f"{self.address}?{query}" if query else self.address
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        # Azure's dated versions take a bearer for a token of its directory, and a key only so.
        if key and "api-version" in httpx.QueryParams(query):
            headers = {"api-key": key}
        try:
            self._http = httpx.Client(headers=headers)
        except ValueError:
            raise SetupError(
                "the provider cannot be reached through the proxy that the environment names; "
                "its URL must start with http, https, socks5 or socks5h"
            ) from None
        self._slots = threading.Semaphore(concurrency)
        self._rest_until, self._rest_s, self._reason = 0.0, 0.0, ""

    def problem(self) -> str | None:
        """Return why the provider is being left alone, if it is."""
        return self._reason if time.monotonic() < self._rest_until else None

    @contextmanager
    def calling(
        self, body: object, call: Call, ledger: Ledger, *, wait_s: float, answer_s: float
    ) -> Iterator[Reply]:
        """Make one call, once one of the slots is free.

        A call that may have been served stays in the ledger at the most that it can cost.
        """
        with self._slot(wait_s):
            entry, deadline = ledger.reserve(call), time.monotonic() + answer_s
            timeout = httpx.Timeout(answer_s, connect=min(_CONNECT_S, answer_s))
            try:
                with self._http.stream("POST", self._url, json=body, timeout=timeout) as response:
                    reply = Reply(response, deadline)
                    if not response.is_success:
                        ledger.close(entry, 0, answered=False)
                        raise self._failure(response, b"".join(reply.chunks(_LARGEST_ERROR)))
                    yield reply
            except httpx.HTTPError as error:
                if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError):
                    ledger.close(entry, 0, answered=False)
                # The wait itself was a rest, and the next input may be one that it can finish.
                if isinstance(error, httpx.ReadTimeout):
                    late = f"the provider did not answer within {answer_s:g} s"
                    raise TimedOut(late, _FIRST_REST_S, code=DOWN) from None
                raise self.rest(f"the provider is not answering ({type(error).__name__})") from None
            self._rest_s = 0
            reported = 0 < reply.tokens < 2**31
            reply.tokens = reply.tokens if reported else call.tokens
            ledger.close(entry, reply.tokens, answered=True)

    def rest(self, reason: str, asked_s: float | None = None) -> Deferred:
        """Leave the provider alone for as long as it asks, or else for longer each time."""
        self._rest_s = min(max(2 * self._rest_s, _FIRST_REST_S), _LONGEST_REST_S)
        seconds = self._rest_s if asked_s is None else min(max(asked_s, 0.1), _LONGEST_ASKED_S)
        self._reason, self._rest_until = reason, max(self._rest_until, time.monotonic() + seconds)
        return Deferred(reason, seconds, code=DOWN)

    @contextmanager
    def _slot(self, wait_s: float) -> Iterator[None]:
        if not self._slots.acquire(timeout=wait_s):
            raise Deferred("the provider's calls are all in use", 1, code=DOWN)
        try:
            if problem := self.problem():
                raise Deferred(problem, self._rest_until - time.monotonic(), code=DOWN)
            yield
        finally:
            self._slots.release()

    def _failure(self, response: httpx.Response, body: bytes) -> RecollectError:
        status, said = response.status_code, body.decode(errors="replace").lower()
        # llama.cpp reports an input that is past its batch size as a fault of its own.
        own_fault = status == httpx.codes.INTERNAL_SERVER_ERROR
        if status in _BAD_INPUT or (own_fault and _is_too_long(said)):
            return Refused(status, said)
        hint = "; check its URL, key and model" if status < httpx.codes.TOO_MANY_REQUESTS else ""
        asked_s = _asked_wait(response.headers.get("retry-after", ""))
        return self.rest(f"the provider answered {status}{hint}", asked_s)


def _is_too_long(said: str) -> bool:
    return _TOO_LONG.search(said) is not None


def _asked_wait(retry_after: str) -> float | None:
    """The header holds seconds or a date."""
    if retry_after.replace(".", "", 1).isdecimal():
        return float(retry_after)
    with suppress(ValueError, TypeError):
        return (parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds()
    return None
