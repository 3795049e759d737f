"""What a handler asks for: the process's parts, the caller, or checked access to a Brain."""

import asyncio
import threading
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import nullcontext
from typing import Annotated, Any

from fastapi import Depends, Query, Request
from starlette.concurrency import run_in_threadpool

from recollect.access import Access, Caller, enter
from recollect.models.access import Role
from recollect.models.base import PageQuery
from recollect.runtime import Runtime
from recollect_api.http.metrics import Metrics

# A Brain's writes wait for its one lock. With no cap, they would take every thread and connection.
_AT_ONCE = 4


def _of_app(name: str) -> Callable[[Request], Awaitable[Any]]:
    async def part(request: Request) -> Any:
        return getattr(request.app.state, name)

    return part


async def _caller(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


Core = Annotated[Runtime, Depends(_of_app("runtime"))]
Meters = Annotated[Metrics, Depends(_of_app("metrics"))]
Draining = Annotated[threading.Event, Depends(_of_app("draining"))]
Who = Annotated[Caller, Depends(_caller)]
Paging = Annotated[PageQuery, Query()]


def entering(request: Request, name: str, role: Role) -> Access:
    """It blocks, so it is for a handler's own thread."""
    access = enter(request.app.state.runtime, request.state.caller, name, role)
    request.state.brain = access.brain.uid
    return access


def _as(role: Role) -> Callable[..., AsyncIterator[Access]]:
    async def access(request: Request, name: str) -> AsyncIterator[Access]:
        entered = await run_in_threadpool(entering, request, name, role)
        queued = role != "reader" and request.method != "GET"
        queues, brain = request.app.state.queues, entered.brain.uid
        async with (
            queues.setdefault(brain, asyncio.Semaphore(_AT_ONCE)) if queued else nullcontext()
        ):
            yield entered

    return access


Reader = Annotated[Access, Depends(_as("reader"))]
Writer = Annotated[Access, Depends(_as("writer"))]
Admin = Annotated[Access, Depends(_as("admin"))]
