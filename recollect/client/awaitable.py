"""The client for asyncio. Each method is `Client`'s own, run on a thread."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from recollect.client.blocking import Client

P = ParamSpec("P")
T = TypeVar("T")


def _threaded(
    method: Callable[Concatenate[Client, P], T],
) -> Callable[Concatenate["AsyncClient", P], Coroutine[Any, Any, T]]:
    @wraps(method)
    async def call(self: "AsyncClient", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await asyncio.to_thread(method, self._client, *args, **kwargs)

    return call


def _constructed(
    make: Callable[P, Client],
) -> Callable[Concatenate["AsyncClient", P], None]:
    def construct(self: "AsyncClient", /, *args: P.args, **kwargs: P.kwargs) -> None:
        self._client = make(*args, **kwargs)

    return construct


class AsyncClient:
    """Takes the arguments of `Client`. Cancelling a call does not call its request back."""

    _client: Client
    __init__ = _constructed(Client)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    close = _threaded(Client.close)
    remember = _threaded(Client.remember)
    add = _threaded(Client.add)
    recall = _threaded(Client.recall)
    recall_across = _threaded(Client.recall_across)
    context = _threaded(Client.context)
    open = _threaded(Client.open)
    source = _threaded(Client.source)
    sources = _threaded(Client.sources)
    pin = _threaded(Client.pin)
    unpin = _threaded(Client.unpin)
    archive = _threaded(Client.archive)
    restore = _threaded(Client.restore)
    delete = _threaded(Client.delete)
    forget = _threaded(Client.forget)
    suggest = _threaded(Client.suggest)
    state_claim = _threaded(Client.state_claim)
    claims = _threaded(Client.claims)
    history = _threaded(Client.history)
    disputes = _threaded(Client.disputes)
    resolve = _threaded(Client.resolve)
    undo = _threaded(Client.undo)
    settle = _threaded(Client.settle)
    status = _threaded(Client.status)
    request = _threaded(Client.request)
