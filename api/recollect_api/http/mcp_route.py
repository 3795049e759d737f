"""The way from `/mcp` to the MCP server."""

import re
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from recollect.errors import Forbidden
from recollect.models.base import BrainName
from recollect_api.http.dependencies import Core, Who
from recollect_api.http.guard import bearer_key

router = APIRouter()
_LOOPBACK = re.compile(r"https?://(?:localhost|127\.0\.0\.1|\[::1\])(?::[0-9]{1,5})?")


class _HandOver(Response):
    def __init__(self, app: ASGIApp) -> None:
        super().__init__()
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._app(scope, receive, send)


def _require_known_origin(runtime: Core, request: Request) -> None:
    """Refuse a request from a stranger's web page, as the MCP specification requires.

    Programs send no origin, or one of a scheme of their own, which no web page can have.
    """
    origin = request.headers.get("origin", "").lower()
    from_a_page = origin == "null" or origin.startswith(("http:", "https:"))
    if from_a_page and origin != runtime.settings.console_url and not _LOOPBACK.fullmatch(origin):
        raise Forbidden(
            "a web page may call /mcp only from localhost or from RECOLLECT_CONSOLE_URL",
            code="cross_site",
        )


@router.post("/mcp", include_in_schema=False, dependencies=[Depends(_require_known_origin)])
def mcp(
    runtime: Core, caller: Who, request: Request, brain: Annotated[BrainName | None, Query()] = None
) -> Response:
    # The SDK takes a second to import, and many servers are never asked for it.
    from recollect_api.mcp.streamable import for_caller

    granted = list(caller.grants or ())
    name = brain or (granted[0] if len(granted) == 1 else "default")
    return _HandOver(
        for_caller(
            request.app,
            bearer_key(request.headers),
            name,
            create=caller.grants is None and name == "default",
            max_bytes=runtime.settings.max_request_bytes,
        )
    )
