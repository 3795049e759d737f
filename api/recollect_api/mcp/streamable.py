"""MCP over streamable HTTP. It keeps no session, so any process can answer any request."""

import anyio
import httpx
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import ASGIApp, Receive, Scope, Send

from recollect import AsyncClient
from recollect.client.endpoint import Endpoint
from recollect.client.httpx_carriers import AsyncHttpxCarrier
from recollect.client.session import Session
from recollect_api.mcp.server import create_server


class _InProcess(httpx.ASGITransport):
    """Hands a tool's requests to the application, where they meet the checks that any does."""

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        # As over a socket, a request that has begun is finished even if its caller gives up.
        with anyio.CancelScope(shield=True):
            response = await super().handle_async_request(request)
        return response  # noqa: RET504 (mypy takes it that the scope may swallow an error)


def for_caller(app: ASGIApp, key: str, brain: str, *, create: bool, max_bytes: int) -> ASGIApp:
    """Return an application that answers one MCP request with the caller's key.

    With `create`, a Brain that is missing is created.
    """
    endpoint = Endpoint("http://recollect.invalid", key, local=create)
    client = AsyncClient._over(Session(endpoint, AsyncHttpxCarrier(_InProcess(app))), brain)
    manager = StreamableHTTPSessionManager(
        create_server(client), json_response=True, stateless=True, max_request_body_size=max_bytes
    )

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        async with client, manager.run():
            await manager.handle_request(scope, receive, send)

    return answer
