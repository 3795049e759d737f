"""Every error as an RFC 9457 problem document with a stable `code`."""

import logging
from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from recollect.errors import ClaimConflict, InvalidInput, RecollectError, Unavailable, safe_summary
from recollect.models.base import describe_errors
from recollect.store import disks
from recollect.text.cleaning import storable

log = logging.getLogger("recollect.http")

_HEADERS = {401: {"WWW-Authenticate": "Bearer"}} | {s: {"Retry-After": "1"} for s in (429, 503)}
_WHERE_TO_LOOK = "GET /openapi.json lists the routes"


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str
    code: str
    conflicts: list[str] | None = None


def problem(
    status: int, code: str, detail: str, conflicts: list[str] | None = None
) -> JSONResponse:
    body = Problem(
        title=HTTPStatus(status).phrase,
        status=status,
        detail=storable(detail),
        code=code,
        conflicts=conflicts,
    )
    headers = _HEADERS.get(status)
    return JSONResponse(
        body.model_dump(exclude_none=True), status, headers, "application/problem+json"
    )


def from_error(error: RecollectError) -> JSONResponse:
    conflicts = error.claims if isinstance(error, ClaimConflict) else None
    full = isinstance(error, Unavailable) and disks.ran_out(error)
    return problem(error.status, disks.DISK_FULL if full else error.code, str(error), conflicts)


def unexpected(error: Exception, what: str) -> RecollectError:
    """Log an error that is not one of ours, and return what to tell the caller."""
    # A traceback could quote stored text, so the log gets the error's type and place.
    log.error("%s failed: %s", what, safe_summary(error))
    if disks.ran_out(error):
        return disks.disk_full("the server's")
    return RecollectError("the server failed; its log has the cause")


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(RecollectError)
    async def ours(request: Request, error: RecollectError) -> JSONResponse:
        return from_error(error)

    @app.exception_handler(RequestValidationError)
    async def refused(request: Request, error: RequestValidationError) -> JSONResponse:
        first = error.errors()[0]
        if first["type"] == "json_invalid":
            detail = f"the body is not JSON: {first['ctx']['error']} at character {first['loc'][1]}"
            return from_error(InvalidInput(detail, code="invalid_json"))
        if isinstance(error.body, bytes):
            detail = "send the body with `Content-Type: application/json`"
            return from_error(InvalidInput(detail, code="invalid_json"))
        # The first step of a location only says whether it is in the body, path or query.
        errors = [{**one, "loc": one["loc"][1:]} for one in error.errors()]
        return from_error(InvalidInput(describe_errors(errors)))

    @app.exception_handler(HTTPException)
    async def framework(request: Request, error: HTTPException) -> JSONResponse:
        if error.status_code == HTTPStatus.BAD_REQUEST:
            detail = "the body is not JSON in UTF-8, or is nested too deeply"
            return from_error(InvalidInput(detail, code="invalid_json"))
        code = HTTPStatus(error.status_code).name.lower()
        detail = {
            404: f"there is no such route; {_WHERE_TO_LOOK}",
            405: f"this route does not take {request.method}; {_WHERE_TO_LOOK}",
        }.get(error.status_code, error.detail)
        response = problem(error.status_code, code, detail)
        response.headers.update(error.headers or {})
        return response
