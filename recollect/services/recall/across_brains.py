"""One recall over several Brains."""

import time
from collections.abc import Sequence
from itertools import compress

from recollect.models.recall import (
    CONFIDENT,
    ROUTES,
    Diagnosis,
    Item,
    Route,
    RouteReport,
    SpanningRequest,
    SpanningResponse,
)
from recollect.search.changes.resolving import newer_items_first
from recollect.search.query import Query
from recollect.search.rendering import render
from recollect.services.access import Caller, enter
from recollect.services.process.runtime import Runtime
from recollect.services.recall.service import BrainResult, search_brain

_WORST_FIRST = ("unavailable", "partial", "ok", "empty", "off")


def recall_across(runtime: Runtime, caller: Caller, request: SpanningRequest) -> SpanningResponse:
    """Answer from several Brains. Each is searched by itself, so no chain crosses between them."""
    started = time.perf_counter()
    entered = {name: enter(runtime, caller, name, "reader") for name in request.brains}
    found = {name: search_brain(runtime, access, request) for name, access in entered.items()}

    items = [i.model_copy(update={"brain": name}) for name, f in found.items() for i in f.items]
    in_order = _without_copies(sorted(items, key=lambda item: -item.score))
    best = newer_items_first(in_order)[: request.limit]
    diagnosis = Diagnosis(
        routes={route: _merged(route, found) for route in ROUTES},
        warnings=[f"{name}: {w}" for name, one in found.items() for w in one.diagnosis.warnings],
        ms=round((time.perf_counter() - started) * 1000, 2),
    )
    is_doubtful = all(item.confidence < CONFIDENT for item in best) and any(
        one.is_doubtful for one in found.values()
    )
    queries: dict[str | None, Query] = {name: one.query for name, one in found.items()}
    merged = render(best, queries, diagnosis, request, is_doubtful)
    return SpanningResponse(**dict(merged), brains={n: f.diagnosis for n, f in found.items()})


def _without_copies(items: Sequence[Item]) -> list[Item]:
    """Keep a shared passage only for the first Brain that has it, or where `newer` names it."""
    first_in: dict[tuple[str | None, ...], str | None] = {}
    first = [
        first_in.setdefault((item.title, item.author, item.text, item.status), item.brain)
        == item.brain
        for item in items
    ]
    named = {id_ for item in compress(items, first) for id_ in item.newer}
    return [
        item for item, kept in zip(items, first, strict=True) if kept or item.source_id in named
    ]


def _merged(route: Route, found: dict[str, BrainResult]) -> RouteReport:
    """Combine a route's reports into one, with the worst state and the total time and hits."""
    reports: Sequence[RouteReport] = [one.diagnosis.routes[route] for one in found.values()]
    worst = min(reports, key=lambda report: _WORST_FIRST.index(report.state))
    totals = {"ms": round(sum(r.ms for r in reports), 2), "hits": sum(r.hits for r in reports)}
    return worst.model_copy(update=totals)
