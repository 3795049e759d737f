"""What every console request passes before a page sees it, and what every answer carries."""

from urllib.parse import urlencode

from fastapi import Request, Response
from fastapi.responses import RedirectResponse
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from recollect.errors import RecollectError, TooLarge, Unauthorized
from recollect.services.access import identify
from recollect.services.admin.sessions import form_token, resume_session
from recollect.services.cursors import sealing_cursors
from recollect.services.process.runtime import Runtime
from recollect.services.write.screening import too_large
from recollect_api.console import paths
from recollect_api.console.screens import Screen
from recollect_api.console.sites import site_of
from recollect_api.http.guard import bearer_key
from recollect_api.http.limits import RateLimit
from recollect_api.http.problems import from_error, unexpected

_LARGEST_SIGN_IN = 8192
_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    # Under `no-referrer`, a browser would leave the origin out of its own forms.
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}


class Gate:
    """A new page needs a session without having to ask, and a stranger's upload is never read."""

    def __init__(self, app: ASGIApp, runtime: Runtime) -> None:
        self._app, self._runtime = app, runtime
        self._rate = RateLimit(runtime.settings.max_requests_per_second)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, static = Request(scope), scope["path"].startswith(f"{paths.STATIC}/")

        async def stamped(message: Message) -> None:
            if message["type"] == "http.response.start":
                caching = {"cache-control": "no-cache" if static else "no-store"}
                MutableHeaders(scope=message).update(_HEADERS | caching)
            await send(message)

        try:
            if not static:
                await self._admit(request)
            with sealing_cursors(self._runtime.owner_key, scope["path"]):
                await self._app(scope, self._limited(request, receive), stamped)
        except ClientDisconnect:
            return
        except RecollectError as error:
            await _refusal(request, error)(scope, receive, stamped)
        except Exception as error:
            await _refusal(request, unexpected(error, "a page"))(scope, receive, stamped)

    async def _admit(self, request: Request) -> None:
        runtime, state, path = self._runtime, request.state, request.scope["path"]
        site = state.site = site_of(request, runtime.settings.console_url)
        if path == paths.LINK:
            state.caller = await run_in_threadpool(identify, runtime, bearer_key(request.headers))
        else:
            if request.method not in ("GET", "HEAD"):
                site.require_own_page(request)
            if path == paths.SIGN_IN:
                return
            if not (token := request.cookies.get(site.cookie)):
                raise Unauthorized("sign in first")
            state.caller = await run_in_threadpool(resume_session, runtime, token)
            state.form_token = form_token(runtime, token)
        self._rate.take(state.caller.key_id)

    def _limited(self, request: Request, receive: Receive) -> Receive:
        """Stops a body as soon as it is known to be too large."""
        settings, size = self._runtime.settings, 0
        signed_in = hasattr(request.state, "caller")

        def check(known: int) -> None:
            if not signed_in and known > _LARGEST_SIGN_IN:
                raise TooLarge("that is too long to be a key")
            if known > settings.max_request_bytes:
                raise too_large("the request", "bytes", settings, "max_request_bytes")

        async def counted() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            check(size)
            return message

        check(int(request.headers.get("content-length", 0)))
        return counted


def _refusal(request: Request, error: RecollectError) -> Response:
    """A page for a person, and a problem document for the script and the command line."""
    path = request.scope["path"]
    if path == paths.LINK or "json" in request.headers.get("accept", ""):
        return from_error(error)
    if not isinstance(error, Unauthorized):
        return Screen(request).show("error", error.status, error=error)
    if path == paths.SIGN_IN:
        return Screen(request).show("sign_in", error.status, error=error)
    back = paths.destination(f"{path}?{request.url.query}" if request.method == "GET" else None)
    query = {} if back == "/" else {"next": back}
    query |= {"done": "ended"} if request.state.site.cookie in request.cookies else {}
    return RedirectResponse(f"{paths.SIGN_IN}?{urlencode(query, safe='/')}".rstrip("?"), 303)
