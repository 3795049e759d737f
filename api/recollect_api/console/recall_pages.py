"""Recall."""

from collections.abc import Sequence
from functools import partial

from fastapi import APIRouter, Response

from recollect.errors import InvalidInput
from recollect.models.browsing import SourceFilter
from recollect.models.recall import ROUTES, Hop, Item, RecallRequest
from recollect.services import browsing
from recollect.services.recall.service import recall
from recollect.services.replacements import long_sources
from recollect_api.console import paths
from recollect_api.console.forms import Fields, parsed, with_scopes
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
        in_force=[],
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
    asked = parsed(RecallRequest, {"query": ""} | with_scopes(fields))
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
        number_of=partial(_number_of, found.items),
        pinned=browsing.pinned_among(runtime, access, numbers),
        in_force=_in_force(asked),
        long=long_sources(runtime, access, {item.source_id for item in found.items if item.newer}),
        marker=Marker(asked.query),
    )


def _number_of(items: Sequence[Item], hop: Hop) -> int | None:
    """Return the number of the result that holds a hop's link, if one does."""
    for number, item in enumerate(items, 1):
        if item.source_id == hop.source_id and (hop.start or 0) <= item.start < (hop.end or 0):
            return number
    return None


def _in_force(asked: RecallRequest) -> list[str]:
    """Put into words each option that narrows or widens a search."""
    off = [route for route in ROUTES if route not in asked.routes]
    options = [
        asked.valid_at and f"as of {asked.valid_at.date()}",
        asked.known_at and f"as recorded by {asked.known_at.date()}",
        asked.mode == "history" and "with history",
        asked.scopes and f"in {', '.join(asked.scopes)}",
        off and f"without the {' and '.join(off)} route{'s' * (len(off) > 1)}",
        asked.effort == "deep" and "reranked",
    ]
    return [one for one in options if isinstance(one, str)]
