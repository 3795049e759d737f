"""What an agent is given: a context window, and the brief."""

from fastapi import APIRouter, Response

from recollect.models.brief import BriefRequest
from recollect.models.context import ContextRequest
from recollect.services import browsing
from recollect.services.brief.service import brief
from recollect.services.context.service import context_window
from recollect_api.console import paths
from recollect_api.console.forms import Fields, listed, parsed
from recollect_api.console.screens import Show
from recollect_api.http.dependencies import Core, Reader

router = APIRouter(prefix=paths.IN_BRAIN)
_TOKENS = 2000


@router.get("/context")
@router.post("/context")
def window(runtime: Core, access: Reader, screen: Show, fields: Fields) -> Response:
    asked = parsed(ContextRequest, _with_defaults(fields))
    found, scopes = context_window(runtime, access, asked), browsing.some_scopes(runtime, access)
    return screen.show("window", title="Context window", asked=asked, found=found, scopes=scopes)


@router.get("/brief")
@router.post("/brief")
def brief_page(runtime: Core, access: Reader, screen: Show, fields: Fields) -> Response:
    asked = parsed(BriefRequest, _with_defaults(fields))
    found, scopes = brief(runtime, access, asked), browsing.some_scopes(runtime, access)
    return screen.show("window", title="Brief", asked=asked, found=found, scopes=scopes)


def _with_defaults(fields: Fields) -> Fields:
    return {"max_tokens": _TOKENS, **fields, "scopes": listed(fields.get("scopes")) or None}
