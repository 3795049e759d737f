"""Giving each request an id, a line in the log and a place in the metrics."""

import logging
import re
import time
from http import HTTPMethod
from uuid import uuid4

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from recollect_api.http.guard import OPEN_PATHS
from recollect_api.http.logs import request_id
from recollect_api.http.metrics import Metrics

log = logging.getLogger("recollect.http")
_GIVEN_ID = re.compile(r"[0-9a-fA-F-]{8,64}")
# nginx's status for a client that went away before the answer.
_NO_ANSWER = 499


class Observer:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        given = Headers(scope=scope).get("x-request-id", "")
        id_ = given if _GIVEN_ID.fullmatch(given) else uuid4().hex
        token, started, status = request_id.set(id_), time.perf_counter(), _NO_ANSWER

        async def stamped(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message.get("headers", ()), (b"x-request-id", id_.encode())]
            await send(message)

        try:
            await self._app(scope, receive, stamped)
        finally:
            self._record(scope, status, time.perf_counter() - started)
            request_id.reset(token)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        """By the route's template: the path itself and its query hold users' words."""
        route = getattr(scope.get("route"), "path", "unrouted")
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "OTHER"
        self._metrics.request(method, route, status, seconds)
        if route in OPEN_PATHS:
            return
        state = scope.get("state", {})
        caller = state.get("caller")
        fields = {
            "method": method,
            "route": route,
            "status": status,
            "ms": round(seconds * 1000, 1),
            "key": caller and (caller.key_id or caller.member),
            "brain": state.get("brain"),
        }
        log.log(
            logging.WARNING if status >= 500 else logging.INFO, "request", extra={"fields": fields}
        )
