"""Recall."""

from fastapi import APIRouter, Response

from recollect.errors import InvalidInput
from recollect.models.browsing import SourceFilter
from recollect.models.recall import ROUTES, RecallRequest
from recollect.services import browsing
from recollect.services.recall.service import recall
from recollect.services.replacements import long_sources
from recollect_api.console import paths
from recollect_api.console.forms import Fields, listed, parsed
from recollect_api.console.marking import Marker
from recollect_api.console.screens import Show
from recollect_api.http.dependencies import Core, Meters, Reader

router = APIRouter(prefix=paths.IN_BRAIN)


@router.get("")
def recall_page(runtime: Core, access: Reader, screen: Show) -> Response:
    return screen.show(
        "recall",
        asked=RecallRequest(query=""),
        found=None,
        routes=ROUTES,
        scopes=browsing.some_scopes(runtime, access),
        latest=browsing.latest_sources(runtime, access, SourceFilter(limit=5)).items,
    )


@router.post("")
def recall_results(
    runtime: Core, access: Reader, meters: Meters, screen: Show, fields: Fields
) -> Response:
    if "routes" not in fields:
        raise InvalidInput("choose at least one route, under More options")
    scopes = listed(fields.get("scopes")) or None
    asked = parsed(RecallRequest, {"query": "", **fields, "scopes": scopes})
    found = recall(runtime, access, asked)
    meters.recall(found.diagnosis)
    numbers = {item.source_id: number for number, item in [*enumerate(found.items, 1)][::-1]}
    return screen.show(
        "recall",
        asked=asked,
        found=found,
        routes=ROUTES,
        scopes=browsing.some_scopes(runtime, access),
        numbers=numbers,
        long=long_sources(runtime, access, {item.source_id for item in found.items if item.newer}),
        marker=Marker(asked.query),
    )
