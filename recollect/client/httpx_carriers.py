"""The carriers of `Client` and `AsyncClient`, on httpx."""

import asyncio
import ssl
import threading
from collections.abc import AsyncGenerator, Callable
from typing import Any, TypeVar

import anyio
import anyio.lowlevel
import anyio.to_thread
import httpx

from recollect.client.carrier import BlockingCarrier, NoAnswer, Request, Response
from recollect.client.endpoint import Endpoint
from recollect.errors import SetupError

T = TypeVar("T")
_CONNECT_S = 10.0
# Further requests wait their turn here. In httpx's own queue they would time out.
_MOST_IN_FLIGHT = 32
# httpx lets some TLS errors of an asynchronous connection through, as an `OSError`.
_FAILURES = (httpx.HTTPError, httpx.InvalidURL, OSError)
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)


class HttpxCarrier(BlockingCarrier):
    """Sends requests through one `httpx.Client`. It may be shared between threads."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._http: httpx.Client | None = None

    async def send(self, request: Request) -> Response | NoAnswer:
        with self._lock:
            http = self._http = self._http or httpx.Client(trust_env=not request.endpoint.local)
        try:
            return from_httpx(http.request(**_arguments(request)))
        except _FAILURES as error:
            return _no_answer(request, error)

    async def close(self) -> None:
        with self._lock:
            if self._http:
                self._http.close()
            self._http = None


class AsyncHttpxCarrier:
    """Sends requests under asyncio or trio, over the network or through a given `transport`.

    A connection belongs to the event loop that opened it, so each loop gets a pool of its own.
    """

    def __init__(self, transport: httpx.AsyncBaseTransport | None = None) -> None:
        self._transport = transport
        self._lock = threading.Lock()
        self._pools: dict[object, _Pool] = {}
        self._tls: ssl.SSLContext | None = None

    async def send(self, request: Request) -> Response | NoAnswer:
        pool = self._pool()
        async with pool.in_flight:
            http = await pool.client(lambda: self._new_client(request.endpoint))
            try:
                return from_httpx(await http.request(**_arguments(request)))
            except _FAILURES as error:
                return _no_answer(request, error)

    async def pause(self, seconds: float) -> None:
        await anyio.sleep(seconds)

    async def call_slow(self, function: Callable[[], T]) -> T:
        limiter = self._pool().one_thread
        return await anyio.to_thread.run_sync(function, abandon_on_cancel=True, limiter=limiter)

    async def close(self) -> None:
        """Close this loop's pool, and drop the others, which their own loops then close."""
        with self._lock:
            pools, self._pools = self._pools, {}
        if pool := pools.get(anyio.lowlevel.current_token()):
            await pool.close()

    def _pool(self) -> "_Pool":
        """Return the running loop's pool. Making one drops those of loops that have ended."""
        token = anyio.lowlevel.current_token()
        with self._lock:
            if token not in self._pools:
                self._pools = {key: pool for key, pool in self._pools.items() if not pool.ended}
                self._pools[token] = _Pool()
            return self._pools[token]

    def _new_client(self, endpoint: Endpoint) -> httpx.AsyncClient:
        if self._transport:
            return httpx.AsyncClient(transport=self._transport, trust_env=False)
        # Loading the certificates takes longer than most requests, so the pools share them.
        self._tls = self._tls or httpx.create_ssl_context(trust_env=not endpoint.local)
        limits = httpx.Limits(max_connections=_MOST_IN_FLIGHT)
        return httpx.AsyncClient(verify=self._tls, trust_env=not endpoint.local, limits=limits)


class _Pool:
    """The connections of one event loop, which closes them when it shuts down."""

    def __init__(self) -> None:
        self.in_flight = anyio.Semaphore(_MOST_IN_FLIGHT)
        self.one_thread = anyio.CapacityLimiter(1)
        self._http: httpx.AsyncClient | None = None
        self._lifetime: AsyncGenerator[None, None] | None = None
        try:
            self._asyncio_loop: asyncio.AbstractEventLoop | None = asyncio.get_running_loop()
        except RuntimeError:
            self._asyncio_loop = None

    @property
    def ended(self) -> bool:
        """Say whether the loop has ended. An asyncio loop can be closed without a shutdown."""
        if self._asyncio_loop:
            return self._asyncio_loop.is_closed()
        return self._http is not None and self._http.is_closed

    async def client(self, make: Callable[[], httpx.AsyncClient]) -> httpx.AsyncClient:
        """Return the pool's open client, from `make` if there is none."""
        if self._http is None or self._http.is_closed:
            self._http = make()
            self._lifetime = _close_at_shutdown(self._http)
            await anext(self._lifetime)
        return self._http

    async def close(self) -> None:
        lifetime, self._lifetime = self._lifetime, None
        if lifetime:
            await lifetime.aclose()


async def _close_at_shutdown(http: httpx.AsyncClient) -> AsyncGenerator[None, None]:
    """Close a client when this generator is closed.

    asyncio and trio close every unfinished generator when they shut down or it is dropped. They
    offer no other way to clean up while the loop can still do so.
    """
    try:
        yield
    finally:
        await http.aclose()


def from_httpx(response: httpx.Response) -> Response:
    """Return the parts of an httpx response that the request layer reads."""
    return Response(response.status_code, response.content, response.headers.get("retry-after", ""))


def _arguments(request: Request) -> dict[str, Any]:
    connect_s = min(request.timeout_s or _CONNECT_S, _CONNECT_S)
    return {
        "method": request.method,
        "url": request.url,
        "content": request.content,
        "headers": request.headers,
        "timeout": httpx.Timeout(request.timeout_s, connect=connect_s),
    }


def _no_answer(request: Request, error: Exception) -> NoAnswer:
    if isinstance(error, httpx.InvalidURL):
        raise SetupError(f"{request.endpoint.url} cannot be used: {error}") from None
    return NoAnswer(
        type(error).__name__,
        never_sent=isinstance(error, _NEVER_SENT),
        timed_out=isinstance(error, httpx.TimeoutException),
    )
