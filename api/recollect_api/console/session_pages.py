"""Signing in and out."""

from fastapi import APIRouter, Request, Response

from recollect.errors import Unauthorized
from recollect.models.base import PageQuery
from recollect.services.access import identify
from recollect.services.admin import brains as admin
from recollect.services.admin import sessions
from recollect_api.console import paths
from recollect_api.console.forms import Fields
from recollect_api.console.screens import Show
from recollect_api.http.dependencies import Core, Who

router = APIRouter()


@router.get("/")
@router.get(paths.ROOT)
def home(runtime: Core, caller: Who, screen: Show) -> Response:
    brains = admin.list_brains(runtime, caller, PageQuery(limit=2)).items
    return screen.go(f"{paths.BRAINS}/{brains[0].name}" if len(brains) == 1 else paths.BRAINS)


@router.get(paths.SIGN_IN)
def sign_in_page(request: Request, screen: Show) -> Response:
    # Another site could sign a visitor in as its own member, so a link from one needs a click.
    return screen.show("sign_in", direct=request.headers.get("sec-fetch-site") == "none")


@router.post(paths.SIGN_IN)
def sign_in(runtime: Core, request: Request, screen: Show, fields: Fields) -> Response:
    if "link" in fields:
        caller = sessions.follow_link(runtime, fields["link"])
    elif key := fields.get("key", "").strip():
        caller = identify(runtime, key)
    else:
        raise Unauthorized("enter a key")
    site = request.state.site
    response = screen.go(paths.destination(fields.get("next")))
    site.set_session(
        response, sessions.start_session(runtime, caller, request.cookies.get(site.cookie))
    )
    return response


@router.post(f"{paths.ROOT}/sign-out")
def sign_out(runtime: Core, request: Request, screen: Show) -> Response:
    site = request.state.site
    sessions.end_session(runtime, request.cookies[site.cookie])
    response = screen.go(paths.SIGN_IN, "signed-out")
    site.set_session(response, None)
    return response


@router.post(paths.LINK)
def link(runtime: Core, caller: Who) -> dict[str, str | int]:
    """For `recollect open`, which sends a key and no cookie."""
    seconds = int(sessions.LINK_LIFETIME.total_seconds())
    return {"token": sessions.make_link(runtime, caller), "seconds": seconds}
