"""What an agent is given: a context window, and the brief."""

from typing import Any

from fastapi import APIRouter, Response

from recollect.models.brief import BriefRequest
from recollect.models.context import ContextRequest, ContextResponse
from recollect.services import browsing
from recollect.services.brief.service import brief
from recollect.services.context.service import context_window
from recollect_api.console import paths
from recollect_api.console.forms import Fields, parsed, with_scopes
from recollect_api.console.screens import Show
from recollect_api.http.dependencies import Core, Reader

router = APIRouter(prefix=paths.IN_BRAIN)
_DEFAULTS = {"max_tokens": 2000}


@router.get("/context")
@router.post("/context")
def window(runtime: Core, access: Reader, screen: Show, fields: Fields) -> Response:
    asked = parsed(ContextRequest, _DEFAULTS | with_scopes(fields))
    values = _values(runtime, access, context_window(runtime, access, asked))
    return screen.show("window", title="Context window", asked=asked, **values)


@router.get("/brief")
@router.post("/brief")
def brief_page(runtime: Core, access: Reader, screen: Show, fields: Fields) -> Response:
    asked = parsed(BriefRequest, _DEFAULTS | with_scopes(fields))
    values = _values(runtime, access, brief(runtime, access, asked))
    return screen.show("window", title="Brief", asked=asked, **values)


def _values(runtime: Core, access: Reader, found: ContextResponse) -> dict[str, Any]:
    return {
        "found": found,
        "scopes": browsing.some_scopes(runtime, access),
        "pinned": browsing.pinned_among(runtime, access, {page.source_id for page in found.pages}),
    }
