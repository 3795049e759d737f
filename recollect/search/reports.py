"""How each route fared: its state, the time that it took and its number of hits."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from recollect.errors import Unavailable
from recollect.models.recall import ROUTES, Route, RouteReport, RouteState
from recollect.store.progress import Progress

Reports = Mapping[Route, RouteReport]


def all_off(reason: str = "not requested") -> Reports:
    """Return the reports of a recall in which no route has run."""
    return {route: RouteReport(state="off", reason=reason) for route in ROUTES}


def routes_down(reports: Reports) -> list[Route]:
    """Return the routes that were requested and could not be reached."""
    return [route for route, report in reports.items() if report.state == "unavailable"]


def route_state(route: Route, done: Progress, graph_seq: int) -> tuple[RouteState, str | None]:
    """Return the state of a route that can be reached, and the reason if that is not `ok`."""
    if done.indexing:
        return "partial", "some sources are not indexed yet"
    if not done.passages:
        return "empty", "nothing is indexed"
    if route == "semantic" and done.embedding:
        return "partial", "some passages have no vector yet"
    if route == "graph" and graph_seq < done.graph_due:
        return "partial", "the graph is catching up"
    return "ok", None


@contextmanager
def running(
    route: Route, progress: Progress, reports: dict[Route, RouteReport]
) -> Iterator[RouteReport]:
    """Time a block of a route's work, and put a new report for that route into `reports`.

    An outage ends the block and is reported, so that the other routes can still answer.
    """
    state, reason = route_state(route, progress, progress.graph_seq)
    earlier, started = reports[route], time.perf_counter()
    report = reports[route] = RouteReport(state=state, reason=reason, hits=earlier.hits)
    try:
        yield report
    except Unavailable as error:
        report.state, report.reason = "unavailable", str(error)
    report.ms = round(earlier.ms + (time.perf_counter() - started) * 1000, 2)
