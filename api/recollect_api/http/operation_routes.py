"""Health, readiness and metrics."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from recollect.models.health import Checks, Readiness, ReadinessQuery
from recollect.services.admin import health
from recollect.store.wall import EVERY_BRAIN
from recollect_api.http.dependencies import Core, Draining, Meters, Who

router = APIRouter()


@router.get("/healthz")
def alive(runtime: Core) -> dict[str, str]:
    """Answer 200 if Postgres does. Needs no key."""
    with runtime.database.connection(EVERY_BRAIN):
        return {"status": "ok"}


@router.get("/readyz", responses={503: {"model": Readiness}})
def ready(
    runtime: Core, draining: Draining, query: Annotated[ReadinessQuery, Query()], response: Response
) -> Readiness:
    """Say whether every part works. Needs no key."""
    found = health.readiness(runtime, draining=draining.is_set())
    if found.status == "unavailable" or (query.strict and found.status == "degraded"):
        response.status_code = 503
    return found


@router.api_route("/openapi.json", methods=["GET", "HEAD"], include_in_schema=False)
def openapi(request: Request) -> dict[str, Any]:
    document: dict[str, Any] = request.app.openapi()
    return document


@router.get("/v1/checks")
def checks(runtime: Core, caller: Who) -> Checks:
    """Readiness with its reasons, for the owner."""
    caller.require_owner("read the checks")
    return Checks(items=health.checks(runtime))


@router.get("/metrics", response_class=Response)
def metrics(caller: Who, meters: Meters) -> Response:
    """Prometheus metrics, for the owner or the metrics key."""
    caller.require_owner("read the metrics")
    return Response(meters.text(), media_type=CONTENT_TYPE_PLAIN_0_0_4)
