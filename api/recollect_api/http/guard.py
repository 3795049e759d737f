"""What every request passes before a route sees it: the key check and the limits."""

import asyncio
import re
from contextlib import suppress
from dataclasses import replace
from functools import partial
from hmac import compare_digest
from urllib.parse import unquote

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from recollect.errors import Forbidden, InvalidInput, RecollectError
from recollect.models.base import is_label
from recollect.services.access import identify, is_owner, key_digest
from recollect.services.cursors import sealing_cursors
from recollect.services.process.runtime import Runtime
from recollect_api.http.limits import RateLimit, buffered
from recollect_api.http.problems import from_error, unexpected

OPEN_PATHS = frozenset({"/healthz", "/readyz"})
# An import has a limit of its own, and is never held in memory.
_STREAMED = re.compile(r"/v1/brains/[^/]+/import")
# Creating a Brain touches no scope, and a client of the local server does it unasked.
_WITH_SCOPES = re.compile(r"\w+ /v1/brains/[^/]+/.+|POST /v1/(?:brains|recall)")
_LINGER_S = 2


class Guard:
    """A new route needs a key without having to ask, and a stranger's body is never read."""

    def __init__(self, app: ASGIApp, runtime: Runtime) -> None:
        self._app = app
        self._runtime = runtime
        self._rate = RateLimit(runtime.settings.max_requests_per_second)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        try:
            if scope["path"] not in OPEN_PATHS:
                receive = await self._admit(scope, receive)
            with sealing_cursors(self._runtime.owner_key, scope["path"]):
                await self._app(scope, receive, send)
        except RecollectError as error:
            await _refuse(error, receive, send)
        except Exception as error:
            await _refuse(unexpected(error, "a request"), receive, send)

    async def _admit(self, scope: Scope, receive: Receive) -> Receive:
        headers, settings = Headers(scope=scope), self._runtime.settings
        key, is_narrowed, only_scope = bearer_key(headers).partition(" scope=")
        if scope["path"] == "/metrics" and settings.metrics_key:
            watcher = key_digest(settings.metrics_key.get_secret_value())
            key = self._runtime.owner_key if compare_digest(watcher, key_digest(key)) else key
        check = partial(identify, self._runtime, key)
        # Only other keys need the database, and so a thread.
        caller = check() if is_owner(self._runtime, key) else await run_in_threadpool(check)
        if is_narrowed:
            caller = replace(caller, only_scope=_narrowed(only_scope, scope))
        scope.setdefault("state", {})["caller"] = caller
        self._rate.take(caller.key_id)
        streamed = _STREAMED.fullmatch(scope["path"])
        return receive if streamed else await buffered(headers, receive, settings)


def _narrowed(escaped: str, request: Scope) -> str:
    """Return the scope that follows a key, if the route is one that a scope can limit."""
    name = unquote(escaped, errors="surrogateescape")
    if not is_label(name):
        raise InvalidInput("the scope after the key must be 1 to 200 printable characters")
    route = f"{request['method']} {request['path']}"
    if not _WITH_SCOPES.fullmatch(route):
        raise Forbidden("this route cannot be limited to a scope", code="scope_forbidden")
    return name


def bearer_key(headers: Headers) -> str:
    scheme, _, key = headers.get("authorization", "").partition(" ")
    return key.strip() if scheme.lower() == "bearer" else ""


async def _refuse(error: RecollectError, receive: Receive, send: Send) -> None:
    """Answer at once, then discard the body for a moment.

    A client that is cut off while it still sends sees a broken pipe and not the answer.
    """
    response = from_error(error)
    start = {"status": response.status_code, "headers": response.raw_headers}
    await send({"type": "http.response.start", **start})
    await send({"type": "http.response.body", "body": response.body, "more_body": True})
    with suppress(TimeoutError):
        async with asyncio.timeout(_LINGER_S):
            while (await receive()).get("more_body"):
                pass
    await send({"type": "http.response.body"})
