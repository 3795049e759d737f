"""What a handler asks for: the runtime, the caller, or checked access to a Brain."""

from collections.abc import Callable
from typing import Annotated

from fastapi import Depends, Request

from recollect.access import Access, Caller, enter
from recollect.models.access import Role
from recollect.runtime import Runtime


async def _runtime(request: Request) -> Runtime:
    runtime: Runtime = request.app.state.runtime
    return runtime


async def _caller(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


Core = Annotated[Runtime, Depends(_runtime)]
Who = Annotated[Caller, Depends(_caller)]


def _as(role: Role) -> Callable[..., Access]:
    def access(runtime: Core, caller: Who, name: str) -> Access:
        return enter(runtime, caller, name, role)

    return access


Reader = Annotated[Access, Depends(_as("reader"))]
Writer = Annotated[Access, Depends(_as("writer"))]
Admin = Annotated[Access, Depends(_as("admin"))]
