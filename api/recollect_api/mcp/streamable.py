"""MCP over streamable HTTP. It keeps no session, so any process can answer any request."""

import anyio
import httpx
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import ASGIApp, Receive, Scope, Send

from recollect import Client
from recollect.client.endpoint import Endpoint
from recollect.client.transport import Transport
from recollect_api.mcp.server import create_server


class _InProcess(httpx.BaseTransport):
    """Hands a tool's requests from its thread to the application."""

    def __init__(self, app: ASGIApp) -> None:
        self._inner = httpx.ASGITransport(app)

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        return anyio.from_thread.run(self._handle, request)

    async def _handle(self, request: httpx.Request) -> httpx.Response:
        response = await self._inner.handle_async_request(request)
        content = await response.aread()
        return httpx.Response(response.status_code, headers=response.headers, content=content)


def for_caller(app: ASGIApp, key: str, brain: str, *, create: bool, max_bytes: int) -> ASGIApp:
    """Answers one request. With `create`, a Brain that is missing is created."""
    endpoint = Endpoint("http://recollect.invalid", key, local=create)
    client = Client._over(Transport(lambda: endpoint, None, 0, _InProcess(app)), brain)
    manager = StreamableHTTPSessionManager(
        create_server(client), json_response=True, stateless=True, max_request_body_size=max_bytes
    )

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        with client:
            async with manager.run():
                await manager.handle_request(scope, receive, send)

    return answer
