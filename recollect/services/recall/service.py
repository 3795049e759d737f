"""Recall, from a request to its answer."""

import time
from dataclasses import dataclass
from datetime import UTC
from typing import NamedTuple

from recollect.embedding import extra
from recollect.errors import InvalidInput
from recollect.models.recall import (
    CONFIDENT,
    Diagnosis,
    Item,
    RecallRequest,
    RecallResponse,
    RouteReport,
)
from recollect.search.candidates import Linked
from recollect.search.changes.finding import compare
from recollect.search.changes.resolving import Newer, newer_items_first
from recollect.search.confidence import confidences
from recollect.search.extending import extend
from recollect.search.fetching import fetch
from recollect.search.follow_ups import follow_on
from recollect.search.linking import link, relink
from recollect.search.query import Query
from recollect.search.ranking import Ranked, rank
from recollect.search.rendering import cite, render
from recollect.search.reports import Reports
from recollect.search.selecting import select
from recollect.search.walking import walk
from recollect.services.access import Access
from recollect.services.process.runtime import Runtime
from recollect.services.recall import deep
from recollect.services.recall.preparing import Prepared, prepare_asked
from recollect.settings import Settings
from recollect.store.eligibility import Eligibility
from recollect.store.progress import Progress
from recollect.store.search import Search


@dataclass(frozen=True)
class BrainResult:
    """What one Brain holds for a request, before it is cut to the budget of bytes."""

    items: list[Item]
    query: Query
    diagnosis: Diagnosis
    is_doubtful: bool


class Retrieved(NamedTuple):
    """What the stages of one recall come to."""

    items: list[Item]
    reports: Reports
    is_doubtful: bool = False
    """Whether something was found, but nothing with enough confidence."""


def recall(runtime: Runtime, access: Access, request: RecallRequest) -> RecallResponse:
    """Answer a query from one Brain, with cited passages and a block for a prompt."""
    found = search_brain(runtime, access, request)
    return render(found.items, {None: found.query}, found.diagnosis, request, found.is_doubtful)


def search_brain(runtime: Runtime, access: Access, request: RecallRequest) -> BrainResult:
    """Check a request, and find the best whole passages that the caller may see in one Brain."""
    started = time.perf_counter()
    _check(request, runtime.settings)
    limit = max(request.limit, deep.POOL) if request.effort == "deep" else request.limit
    with runtime.database.connection(access.brain.id) as connection:
        visible, warnings = access.reading(connection, request.scopes)
        eligible = Eligibility(
            visible,
            where=request.filter,
            history=request.mode == "history",
            valid_at=request.valid_at,
            known_at=request.known_at,
            zone=request.zone if request.timezone else UTC,
        )
        search = Search(connection, eligible)
        asked = prepare_asked(runtime, access.brain, search, request.query, request.routes, request)
        items, reports, doubtful = retrieve(asked, limit, request.min_score, request.min_confidence)
    rerank = None
    if request.effort == "deep":
        items, rerank = deep.reranked(runtime, request.query, items)
        items = newer_items_first(items)
        items = [item for item in items if item.score >= request.min_score][: request.limit]
        warnings += [f"the reranker was {rerank.state}: {rerank.reason}"] if rerank.reason else []
    diagnosis = diagnose(asked.indexes.progress, reports, warnings, started, rerank)
    return BrainResult(items, asked.query, diagnosis, doubtful)


def retrieve(
    prepared: Prepared, limit: int, min_score: float = 0, min_confidence: float = 0
) -> Retrieved:
    """Run the stages in order, and return the best whole passages with each route's report."""
    indexes = prepared.indexes
    linked, best, newer, reports = best_passages(prepared, limit)
    by_words = "lexical" in indexes.routes
    sure = confidences(linked.candidates, best, indexes.progress.passages, by_words=by_words)
    kept = [
        (one, confidence)
        for one, confidence in zip(best, sure, strict=True)
        if one.score >= min_score and confidence >= min_confidence
    ]
    passages = indexes.search.item_fields([one.match.id for one, _ in kept])
    is_doubtful = bool(best) and max(sure) < (CONFIDENT if kept else min_confidence)
    return Retrieved(cite(linked.candidates, kept, newer, passages), reports, is_doubtful)


def best_passages(prepared: Prepared, limit: int) -> tuple[Linked, list[Ranked], Newer, Reports]:
    """Run the stages up to the choice of passages."""
    indexes, query, joint = prepared
    candidates = fetch(indexes, query, limit)
    if joint:
        candidates = follow_on(indexes, candidates, joint, limit)
    linked = link(indexes, candidates, limit)
    ranked = rank(linked.pool)
    linked, compared = compare(indexes, linked, ranked, limit)
    if relinked := relink(indexes, linked, compared.newer, limit):
        linked, ranked = relinked, rank(relinked.pool)
    linked, ranked = extend(indexes, linked, ranked, limit, compared.newer.keys())
    linked, ranked, compared = walk(indexes, linked, ranked, compared, limit)
    # The last steps may have brought passages into the best that were not checked.
    linked, compared = compare(indexes, linked, ranked, limit, compared)
    best, reports = select(linked, ranked, compared.newer, limit)
    return linked, best, compared.newer, reports


def diagnose(
    progress: Progress,
    reports: Reports,
    warnings: list[str],
    started: float,
    rerank: RouteReport | None = None,
) -> Diagnosis:
    """Sum up how a request went. `started` is a reading of `time.perf_counter`."""
    if progress.reading:
        warnings = [*warnings, "some text has not been checked yet for facts that it outdates"]
    ms = round((time.perf_counter() - started) * 1000, 2)
    return Diagnosis(routes=dict(reports), rerank=rerank, warnings=warnings, ms=ms)


def check_query(query: str, settings: Settings) -> None:
    """Refuse a query that is empty or too long."""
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
