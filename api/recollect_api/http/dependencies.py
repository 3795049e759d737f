"""What a handler asks for: the process's parts, the caller, or checked access to a Brain."""

import asyncio
import threading
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import nullcontext
from typing import Annotated, Any, get_args

from fastapi import Depends, Query, Request
from fastapi.dependencies.models import Dependant
from starlette.concurrency import run_in_threadpool

from recollect.models.access import Role
from recollect.models.base import PageQuery
from recollect.services.access import Access, Caller, enter
from recollect.services.process.runtime import Runtime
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


def checked_access(request: Request, name: str, role: Role) -> Access:
    """Check that the caller has a role in a Brain. It blocks, so call it from a thread."""
    access = enter(request.app.state.runtime, request.state.caller, name, role)
    request.state.brain = access.brain.uid
    return access


def _as(role: Role) -> Callable[..., AsyncIterator[Access]]:
    async def access(request: Request, name: str) -> AsyncIterator[Access]:
        entered = await run_in_threadpool(checked_access, request, name, role)
        queued = role != "reader" and request.method != "GET"
        queues, brain = request.app.state.queues, entered.brain.uid
        async with (
            queues.setdefault(brain, asyncio.Semaphore(_AT_ONCE)) if queued else nullcontext()
        ):
            yield entered

    return access


_ACCESS = {role: _as(role) for role in get_args(Role)}
Reader = Annotated[Access, Depends(_ACCESS["reader"])]
Writer = Annotated[Access, Depends(_ACCESS["writer"])]
Admin = Annotated[Access, Depends(_ACCESS["admin"])]


def role_needed(handler: Dependant) -> Role:
    """Return the role that a handler of a Brain's route asks for, or else the least."""
    asked = [one.call for one in handler.dependencies]
    return next((role for role, access in _ACCESS.items() if access in asked), "reader")
