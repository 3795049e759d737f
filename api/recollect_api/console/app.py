"""The console's application, and the fork that keeps it apart from the API."""

from pathlib import Path

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.datastructures import State
from starlette.exceptions import HTTPException
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from recollect.errors import InvalidInput, NotFound, RecollectError
from recollect.models.base import describe_errors
from recollect_api.console import (
    admin_pages,
    ask_pages,
    erase_pages,
    fact_pages,
    graph_pages,
    key_pages,
    paths,
    recall_pages,
    replacement_pages,
    session_pages,
    source_pages,
    upload_pages,
    window_pages,
)
from recollect_api.console.forms import checked_fields
from recollect_api.console.gate import Gate

PAGES = (
    *(session_pages, recall_pages, upload_pages, source_pages, fact_pages, graph_pages),
    *(ask_pages, replacement_pages, erase_pages, admin_pages, key_pages, window_pages),
)


def create_console(state: State) -> FastAPI:
    """`state` is the API's, so that the two share their queues of writes and their metrics."""
    app = FastAPI(
        openapi_url=None,
        redirect_slashes=False,
        dependencies=[Depends(checked_fields)],
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state = state
    app.add_middleware(Gate, runtime=state.runtime)
    app.add_exception_handler(RequestValidationError, _hand_to_the_gate)
    app.add_exception_handler(HTTPException, _hand_to_the_gate)
    for module in PAGES:
        app.include_router(module.router)
    app.mount(paths.STATIC, StaticFiles(directory=Path(__file__).with_name("static")))
    return app


class Fork:
    """The API never sees a console request, so no cookie can stand in for a key there."""

    def __init__(self, app: ASGIApp, console: ASGIApp) -> None:
        self._api, self._console = app, console

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        ours = scope["type"] == "http" and paths.is_console(scope["path"])
        await (self._console if ours else self._api)(scope, receive, send)


async def _hand_to_the_gate(request: Request, error: Exception) -> Response:
    refusal: RecollectError = NotFound("there is no such page")
    if isinstance(error, RequestValidationError):
        errors = [{**one, "loc": one["loc"][1:]} for one in error.errors()]
        refusal = InvalidInput(describe_errors(errors))
    elif isinstance(error, HTTPException) and error.status_code == 400:
        refusal = InvalidInput("the form is malformed, or has too many or too large fields")
    raise refusal from None
