"""Recall, from a request to its answer."""

import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from recollect.access import Access
from recollect.embedding import extra
from recollect.errors import InvalidInput
from recollect.models.recall import (
    Diagnosis,
    Item,
    RecallRequest,
    RecallResponse,
    Route,
    RouteReport,
)
from recollect.recall import deep
from recollect.recall.context import assemble
from recollect.recall.excerpts import Clues
from recollect.recall.matching import Matcher
from recollect.recall.query import Query
from recollect.recall.retrieval import Retrieval
from recollect.runtime import Runtime
from recollect.settings import Settings
from recollect.store.eligibility import Eligibility
from recollect.store.search import Search


@dataclass(frozen=True)
class Found:
    items: list[Item]
    """Whole passages."""
    query: Query
    diagnosis: Diagnosis


def recall(runtime: Runtime, access: Access, request: RecallRequest) -> RecallResponse:
    found = find(runtime, access, request)
    return answer(found.items, lambda _: found.query, found.diagnosis, request)


def find(runtime: Runtime, access: Access, request: RecallRequest) -> Found:
    started = time.perf_counter()
    _check(request, runtime.settings)
    with runtime.database.connection(access.brain.id) as connection:
        visible, warnings = access.reading(connection, request.scopes)
        eligible = Eligibility(
            visible,
            where=request.filter,
            history=request.mode == "history",
            valid_at=request.valid_at,
            known_at=request.known_at,
        )
        search = Search(connection, eligible)
        matcher = Matcher(runtime, access.brain, search, request.query, request.routes)
        limit = max(request.limit, deep.POOL) if request.effort == "deep" else request.limit
        found = Retrieval(runtime.graph, search, matcher).run(limit, request.min_score)
    report = None
    if request.effort == "deep":
        found, report = deep.reranked(runtime, request.query, found)
        found = [item for item in found if item.score >= request.min_score][: request.limit]
        warnings += [f"the reranker was {report.state}: {report.reason}"] if report.reason else []
    diagnosis = diagnose(matcher, warnings, started)
    diagnosis.rerank = report
    return Found(found, matcher.query, diagnosis)


def answer(
    found: list[Item], query: Callable[[Item], Query], diagnosis: Diagnosis, request: RecallRequest
) -> RecallResponse:
    items, context = assemble(
        found,
        lambda item: clues_for(query(item), item, found),
        routes_down(diagnosis.routes),
        request.max_bytes,
        cut=request.mode != "history",
    )
    if len(items) < len(found):
        diagnosis.warnings.append(f"{len(found) - len(items)} more items did not fit in max_bytes")
    return RecallResponse(items=items, context=context, diagnosis=diagnosis)


def routes_down(reports: Mapping[Route, RouteReport]) -> list[Route]:
    return [route for route, report in reports.items() if report.state == "unavailable"]


def diagnose(matcher: Matcher, warnings: list[str], started: float) -> Diagnosis:
    if matcher.progress.reading:
        warnings = [*warnings, "some text has not been checked yet for facts that it outdates"]
    ms = round((time.perf_counter() - started) * 1000, 2)
    return Diagnosis(routes=matcher.reports, warnings=warnings, ms=ms)


def check_query(query: str, settings: Settings) -> None:
    if not query.strip():
        raise InvalidInput("query: is empty", code="empty_query")
    if len(query) > settings.max_query_chars:
        raise InvalidInput(
            f"query: more than {settings.max_query_chars:,} characters (RECOLLECT_MAX_QUERY_CHARS)",
            code="query_too_long",
        )


def _check(request: RecallRequest, settings: Settings) -> None:
    check_query(request.query, settings)
    if request.limit > settings.max_recall_limit:
        raise InvalidInput(
            f"limit: more than {settings.max_recall_limit} (RECOLLECT_MAX_RECALL_LIMIT)"
        )
    if request.effort == "deep" and not extra.is_installed():
        raise InvalidInput(
            f"effort: the reranker of `deep` {extra.NEEDS_EXTRA}", code="no_reranker"
        )


def clues_for(query: Query, item: Item, others: list[Item]) -> Clues:
    """An excerpt keeps the query's words, and the name by which the item leads to another."""
    bridges = [hop.entity for one in others for hop in one.path if hop.source_id == item.source_id]
    return Clues(
        terms=query.idf,
        patterns=[literal.pattern for literal in query.literals],
        bridges=[re.escape(name) for name in bridges + [hop.entity for hop in item.path] if name],
    )
