"""Reading a form, once it has shown that it came from one of the session's own pages."""

import logging
from collections.abc import AsyncIterator, Mapping
from hmac import compare_digest
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Request
from pydantic import BaseModel, ValidationError
from starlette.datastructures import FormData, UploadFile

from recollect.errors import Forbidden, InvalidInput
from recollect.models.base import Lookup, PageQuery, describe_errors

M = TypeVar("M", bound=BaseModel)
_TOKEN = "form_token"
_LISTS = ("routes", "files")

# Its warnings quote the body.
logging.getLogger("python_multipart").setLevel(logging.CRITICAL)


class SearchForm(BaseModel):
    words: Lookup = ""


async def checked_fields(request: Request) -> AsyncIterator[dict[str, Any]]:
    """The fields that were filled in. The application runs this for every route."""
    if request.method != "POST":
        yield {}
        return
    largest = request.app.state.runtime.settings.max_request_bytes
    async with request.form(max_part_size=largest) as form:
        expected, given = getattr(request.state, _TOKEN, None), str(form.get(_TOKEN, ""))
        if expected and not compare_digest(expected.encode(), given.encode(errors="replace")):
            raise Forbidden("this form is from an earlier session; reload it", code="stale_form")
        yield _filled(form)


Fields = Annotated[dict[str, Any], Depends(checked_fields)]


def parsed(shape: type[M], fields: Mapping[str, Any]) -> M:
    try:
        return shape.model_validate(fields)
    except ValidationError as error:
        raise InvalidInput(describe_errors(error.errors())) from None


def listed(text: str | None) -> list[str]:
    """The items of a field that takes several, with commas between them."""
    return [*filter(None, map(str.strip, (text or "").split(",")))]


def with_scopes(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Return the fields with `scopes` as a list. An empty field stands for every scope."""
    return {**fields, "scopes": listed(fields.get("scopes")) or None}


async def _page(cursor: str | None = None) -> PageQuery:
    return PageQuery(limit=25, cursor=cursor)


OnePage = Annotated[PageQuery, Depends(_page)]


def _filled(form: FormData) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in form.multi_items():
        if name == _TOKEN or not (value.filename if isinstance(value, UploadFile) else value):
            continue
        if isinstance(value, UploadFile) != (name == "files"):
            raise InvalidInput("files: is the one field for files, and takes nothing else")
        fields[name] = [*fields.get(name, []), value] if name in _LISTS else value
    return fields
