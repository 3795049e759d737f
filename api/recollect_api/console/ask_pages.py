"""Asking the chat model."""

from fastapi import APIRouter, Request, Response

from recollect.models.answers import AskRequest
from recollect.services import browsing
from recollect.services.ask.service import ask, ask_in_pieces
from recollect_api.console import paths
from recollect_api.console.forms import Fields, parsed, with_scopes
from recollect_api.console.screens import Show
from recollect_api.http.dependencies import Core, Reader
from recollect_api.http.streaming import JSON_LINES, streamed

router = APIRouter(prefix=paths.IN_BRAIN)


@router.get("/ask")
def ask_page(runtime: Core, access: Reader, screen: Show) -> Response:
    return screen.show(
        "ask",
        asked=AskRequest(query=""),
        found=None,
        off=runtime.chat.why_off(access.brain, "answer"),
        scopes=browsing.some_scopes(runtime, access),
    )


@router.post("/ask")
def answer(http: Request, runtime: Core, access: Reader, screen: Show, fields: Fields) -> Response:
    """The script gets the answer in pieces, and last the page that a plain form would get."""
    asked = parsed(AskRequest, {"query": ""} | with_scopes(fields))
    values = {"asked": asked, "off": None, "scopes": browsing.some_scopes(runtime, access)}
    if JSON_LINES not in http.headers.get("accept", ""):
        return screen.show("ask", found=ask(runtime, access, asked), **values)
    pieces = ask_in_pieces(runtime, access, asked)
    return streamed(pieces, lambda whole: {"page": screen.page("ask", found=whole, **values)})
