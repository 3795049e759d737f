"""What the request layer needs from an HTTP library, and how blocking code runs that layer.

A coroutine only needs an event loop if something that it awaits suspends. A `BlockingCarrier`
blocks instead, so `run_blocking` takes the layer's coroutines to their end with no loop or thread.
"""

import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from typing import NamedTuple, Protocol, TypeVar
from urllib.parse import quote

from recollect.client.endpoint import Endpoint

T = TypeVar("T")


class Request(NamedTuple):
    """One attempt at a request. `target` is its path and query."""

    endpoint: Endpoint
    method: str
    target: str
    content: bytes | None
    timeout_s: float | None
    scope: str | None = None
    """The only scope that the server is to let it use."""

    @property
    def url(self) -> str:
        return self.endpoint.url + self.target

    @property
    def headers(self) -> dict[str, str]:
        # Beside the key, a scope cannot be lost: a server that does not know it refuses both.
        only = "" if self.scope is None else f" scope={quote(self.scope, errors='surrogatepass')}"
        return {
            "Authorization": f"Bearer {self.endpoint.key}{only}",
            "Content-Type": "application/json",
        }


class Response(NamedTuple):
    """What the server answered, whatever the status. `retry_after` is the header of that name."""

    status: int
    content: bytes
    retry_after: str = ""


class NoAnswer(NamedTuple):
    """Why an attempt got no response. `never_sent` means that the server cannot have seen it."""

    cause: str
    never_sent: bool = False
    timed_out: bool = False


class Carrier(Protocol):
    """Does the request layer's input, output and waiting, and decides nothing."""

    async def send(self, request: Request) -> Response | NoAnswer:
        """Make one attempt at a request."""

    async def pause(self, seconds: float) -> None:
        """Wait before the next attempt."""

    async def call_slow(self, function: Callable[[], T]) -> T:
        """Call a function that blocks, such as the one that starts the local server."""

    async def close(self) -> None:
        """Close the connections. A later request opens new ones."""


class BlockingCarrier:
    """The base of the carriers that block, and so never suspend. A subclass adds `send`."""

    async def pause(self, seconds: float) -> None:
        time.sleep(seconds)

    async def call_slow(self, function: Callable[[], T]) -> T:
        return function()

    async def close(self) -> None:
        """Do nothing, which suits a carrier that owns no connections."""


def run_blocking(call: Awaitable[T]) -> T:
    """Return the result of a coroutine whose carrier is a `BlockingCarrier`."""
    steps = call.__await__()
    try:
        next(steps)
    except StopIteration as finished:
        result: T = finished.value
        return result
    steps.close()
    raise RuntimeError("a blocking call awaited something that needs an event loop")


def iterate_blocking(items: AsyncIterator[T]) -> Iterator[T]:
    """Yield the items of an asynchronous iterator whose carrier is a `BlockingCarrier`."""
    while True:
        try:
            yield run_blocking(anext(items))
        except StopAsyncIteration:
            return
