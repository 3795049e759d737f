"""One recall over several Brains."""

import time
from collections.abc import Sequence

from recollect.access import Caller, enter
from recollect.models.recall import (
    ROUTES,
    Diagnosis,
    Item,
    Route,
    RouteReport,
    SpanningRequest,
    SpanningResponse,
)
from recollect.recall.service import Found, answer, find
from recollect.runtime import Runtime

_WORST_FIRST = ("unavailable", "partial", "ok", "empty", "off")


def recall_across(runtime: Runtime, caller: Caller, request: SpanningRequest) -> SpanningResponse:
    """Each Brain is searched by itself, so no chain of evidence crosses from one to another."""
    started = time.perf_counter()
    entered = {name: enter(runtime, caller, name, "reader") for name in request.brains}
    found = {name: find(runtime, access, request) for name, access in entered.items()}

    items = [i.model_copy(update={"brain": name}) for name, f in found.items() for i in f.items]
    best = _without_copies(sorted(items, key=lambda item: -item.score))[: request.limit]
    diagnosis = Diagnosis(
        routes={route: _merged(route, found) for route in ROUTES},
        warnings=[f"{name}: {w}" for name, one in found.items() for w in one.diagnosis.warnings],
        ms=round((time.perf_counter() - started) * 1000, 2),
    )
    queries = {name: one.query for name, one in found.items()}
    merged = answer(best, lambda item: queries[item.brain or ""], diagnosis, request)
    return SpanningResponse(**dict(merged), brains={n: f.diagnosis for n, f in found.items()})


def _without_copies(items: Sequence[Item]) -> list[Item]:
    """A source that was shared would take a place for each Brain that holds it."""
    first_in: dict[tuple[str | None, ...], str | None] = {}
    return [
        item
        for item in items
        if first_in.setdefault((item.title, item.author, item.text, item.status), item.brain)
        == item.brain
    ]


def _merged(route: Route, found: dict[str, Found]) -> RouteReport:
    reports: Sequence[RouteReport] = [one.diagnosis.routes[route] for one in found.values()]
    worst = min(reports, key=lambda report: _WORST_FIRST.index(report.state))
    totals = {"ms": round(sum(r.ms for r in reports), 2), "hits": sum(r.hits for r in reports)}
    return worst.model_copy(update=totals)
