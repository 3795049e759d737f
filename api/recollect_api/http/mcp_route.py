"""The way from `/mcp` to the MCP server."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from recollect.models.base import BrainName
from recollect_api.http.dependencies import Core, Who
from recollect_api.http.guard import bearer_key

router = APIRouter()


class _HandOver(Response):
    def __init__(self, app: ASGIApp) -> None:
        super().__init__()
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._app(scope, receive, send)


@router.post("/mcp", include_in_schema=False)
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
