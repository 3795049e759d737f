"""Refusing a query parameter that its route does not take."""

from collections.abc import Iterator

from fastapi import Request
from fastapi.dependencies.models import Dependant
from starlette.concurrency import run_in_threadpool

from recollect.errors import InvalidInput
from recollect.models.base import describe_errors
from recollect_api.http.dependencies import checked_access, role_needed

_LONGEST_NAME = 200


async def refuse_unknown(request: Request) -> None:
    """Run before every route, since ignoring a misspelt filter would widen an answer."""
    if not request.scope["query_string"]:
        return
    dependant = request.scope["route"].dependant
    known = {*_taken_by(dependant)}
    unknown = [name[:_LONGEST_NAME] for name in request.query_params if name not in known]
    if not unknown:
        return
    if brain := request.path_params.get("name"):
        # A key that may not use the route in this Brain is told that first.
        await run_in_threadpool(checked_access, request, brain, role_needed(dependant))
    errors = [{"type": "", "loc": [name], "msg": "unknown query parameter"} for name in unknown]
    raise InvalidInput(describe_errors(errors))


def _taken_by(dependant: Dependant) -> Iterator[str]:
    """Yield the names that a handler and its dependencies take, one by one or as a model."""
    for parameter in dependant.query_params:
        if fields := getattr(parameter.field_info.annotation, "model_fields", None):
            yield from (field.alias or name for name, field in fields.items())
        else:
            yield parameter.alias
    for dependency in dependant.dependencies:
        yield from _taken_by(dependency)
