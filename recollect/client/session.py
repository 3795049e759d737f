"""The request layer: what is sent, when it is sent again, and what an answer means."""

from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import suppress
from functools import partial

from recollect.client.carrier import Carrier, NoAnswer, Request, Response
from recollect.client.endpoint import (
    Endpoint,
    Json,
    Locator,
    decode,
    encode,
    in_brain,
    with_query,
)
from recollect.errors import (
    Conflict,
    Forbidden,
    InvalidInput,
    NotFound,
    RecollectError,
    Unavailable,
)

_FIRST_PAUSE_S, _LONGEST_PAUSE_S = 0.25, 30.0
_OK, _RATE_LIMITED, _TEMPORARY_FAILURES = 200, 429, (502, 503, 504)


class Session:
    """Makes requests of one server through a carrier. It may be shared as widely as the carrier.

    `timeout_s` limits each attempt, and `retries` counts the attempts after the first.
    `on_created` is told the name of each Brain that is created because it was missing.
    """

    def __init__(
        self,
        server: Endpoint | Locator,
        carrier: Carrier,
        *,
        timeout_s: float | None = None,
        retries: int = 0,
        on_created: Callable[[str], object] = lambda brain: None,
    ) -> None:
        self._server, self._carrier = server, carrier
        self._timeout_s, self._retries, self._on_created = timeout_s, retries, on_created
        self.scope: str | None = None

    def within(self, scope: str) -> "Session":
        """Return a session on the same connections, whose requests are limited to one scope."""
        if not isinstance(scope, str) or not scope:
            raise InvalidInput("scope: give the name of a scope, such as user:42")
        if self.scope not in (None, scope):
            raise Forbidden("this client is bound to another scope", code="scope_forbidden")
        narrowed = Session.__new__(Session)
        vars(narrowed).update(vars(self), scope=scope)
        return narrowed

    async def close(self) -> None:
        """Close the carrier's connections, unless they are another session's."""
        if self.scope is None:
            await self._carrier.close()

    async def download(self, path: str, params: Mapping[str, object], *, brain: str) -> bytes:
        """Return what a path inside a Brain answers, which need not be JSON."""
        target = with_query(in_brain(brain, path), params)
        outcome, endpoint = await self._attempts("GET", target, None, repeatable=True, held_s=0)
        if isinstance(outcome, NoAnswer) or outcome.status != _OK:
            _result(outcome, endpoint, repeatable=True)
            raise RecollectError(f"{endpoint.url} answered, but not as Recollect")
        return outcome.content

    async def request(
        self,
        method: str,
        path: str,
        body: object = None,
        *,
        brain: str | None = None,
        params: Mapping[str, object] | None = None,
        repeatable: bool = False,
        held_s: float = 0,
    ) -> Json:
        """Return the server's answer, or raise the error that it stands for.

        With `brain`, the path lies inside that Brain, which the local server creates if it is
        missing. A request that may have arrived is sent again only if it is a GET or `repeatable`.
        `held_s` is how long the server is asked to hold its answer, and extends the timeout.
        """
        send = partial(
            self._send,
            method,
            with_query(path if brain is None else in_brain(brain, path), params or {}),
            None if body is None else encode(body),
            repeatable=repeatable or method.upper() == "GET",
            held_s=held_s,
        )
        try:
            return await send()
        except NotFound as error:
            # A name with a slash matches no route. Trying to create it says what is wrong with it.
            missing = error.code in ("brain_not_found", "not_found")
            if brain is None or not missing or not (await self._endpoint()).local:
                raise
        # Another client may be first, or the key may create none. The second answer tells which.
        with suppress(Conflict, Forbidden):
            await self.request("POST", "/v1/brains", {"name": brain}, repeatable=True)
            self._on_created(brain)
        return await send()

    async def items(
        self, path: str, params: Mapping[str, object], *, brain: str | None = None
    ) -> AsyncIterator[Json]:
        """Yield every item of a list, and fetch each page when its first item is wanted."""
        cursor = None
        while True:
            page = await self.request("GET", path, brain=brain, params={**params, "cursor": cursor})
            for item in page["items"]:
                yield item
            if not (cursor := page["next_cursor"]):
                return

    async def _send(
        self, method: str, target: str, content: bytes | None, *, repeatable: bool, held_s: float
    ) -> Json:
        final = await self._attempts(method, target, content, repeatable=repeatable, held_s=held_s)
        return _result(*final, repeatable)

    async def _attempts(
        self, method: str, target: str, content: bytes | None, *, repeatable: bool, held_s: float
    ) -> tuple[Response | NoAnswer, Endpoint]:
        """Make attempts, with growing pauses, until one is final or none is left."""
        timeout_s = None if self._timeout_s is None else self._timeout_s + held_s
        retries_left, backoff_s = self._retries, _FIRST_PAUSE_S
        while True:
            endpoint = await self._endpoint()
            outcome = await self._carrier.send(
                Request(endpoint, method, target, content, timeout_s, self.scope)
            )
            unreachable = isinstance(outcome, NoAnswer) and outcome.never_sent
            if unreachable and isinstance(self._server, Locator):
                self._server.report_unreachable(endpoint)
            if retries_left <= 0 or not _may_retry(outcome, repeatable):
                return outcome, endpoint
            await self._carrier.pause(_pause_s(outcome, backoff_s))
            retries_left, backoff_s = retries_left - 1, backoff_s * 2

    async def _endpoint(self) -> Endpoint:
        if isinstance(self._server, Endpoint):
            return self._server
        return self._server.find_at_once() or await self._carrier.call_slow(self._server.find)


def _may_retry(outcome: Response | NoAnswer, repeatable: bool) -> bool:
    """Say whether another attempt may succeed, and cannot carry anything out twice."""
    if isinstance(outcome, NoAnswer):
        return outcome.never_sent or repeatable
    return outcome.status == _RATE_LIMITED or (repeatable and outcome.status in _TEMPORARY_FAILURES)


def _pause_s(outcome: Response | NoAnswer, backoff_s: float) -> float:
    """Return the back-off with jitter, or the pause that the server asks for if that is longer."""
    import random

    asked = outcome.retry_after if isinstance(outcome, Response) else ""
    asked_s = float(asked) if asked.isdecimal() else 0
    return min(max(backoff_s * random.uniform(0.75, 1.25), asked_s), _LONGEST_PAUSE_S)


def _result(outcome: Response | NoAnswer, endpoint: Endpoint, repeatable: bool) -> Json:
    """Return the value of a final attempt, or raise its error."""
    if isinstance(outcome, Response):
        return decode(outcome.status, outcome.content, endpoint.url)
    message = f"no answer from {endpoint.url} ({outcome.cause})"
    if not (outcome.never_sent or repeatable):
        message += "; the request may or may not have been carried out"
    raise Unavailable(message, code="timeout" if outcome.timed_out else "no_answer")
