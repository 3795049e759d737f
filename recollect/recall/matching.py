"""Running the direct routes of one recall, and gathering what they know of each passage."""

import time
from collections.abc import Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial

import numpy as np
from numpy.typing import NDArray

from recollect.embedding.space import RELEVANT, Embedding
from recollect.errors import Unavailable
from recollect.graph import Mark
from recollect.models.recall import ROUTES, Route, RouteReport
from recollect.recall import routes
from recollect.recall.common_terms import COMMON, READ_AHEAD, CommonTerms
from recollect.recall.evidence import Evidence, measure
from recollect.recall.query import Floats, Ints, read_query
from recollect.runtime import Runtime
from recollect.status import route_state
from recollect.store import postings, progress, vectors
from recollect.store.brains import Brain
from recollect.store.search import Candidate, Search
from recollect.text.hashing import Hasher

# The model lets go of the interpreter's lock, so a query is embedded while its words are looked up.
_EMBEDDERS = ThreadPoolExecutor(16, thread_name_prefix="query")


class Matcher:
    def __init__(
        self, runtime: Runtime, brain: Brain, search: Search, text: str, wanted: Collection[Route]
    ) -> None:
        self._runtime, self._brain, self.wanted = runtime, brain, set(wanted)
        self._space = runtime.embedders.space(brain.space_id)
        self._embed = partial(runtime.embedders.query, brain.id, brain.space_id, text)
        self._embedding: Future[Embedding] | None = None
        if "semantic" in self.wanted and not runtime.embedder_problem(brain):
            self._embedding = _EMBEDDERS.submit(self._embed)
        self.progress = progress.progress(search.connection, search.eligible.visible)
        read, now = partial(self._postings, search), search.eligible.params["valid_at"]
        self.query = read_query(
            text, read, Hasher(brain.secret), self.progress.passages, now or datetime.now(UTC)
        )
        self.reports = {route: RouteReport(state="off", reason="not requested") for route in ROUTES}
        self._exact = routes.ExactHits()
        self._vector: NDArray[np.float32] | None = None

    def _postings(self, search: Search, terms: Collection[int]) -> dict[int, postings.Packed]:
        visible = search.eligible.visible
        if self.progress.passages < COMMON:
            return postings.of_terms(search.connection, visible, terms)
        head = Mark(self.progress.graph_seq, self.progress.graph_stamp)
        key = self._brain.uid, None if visible.scopes is None else frozenset(visible.scopes)
        with self._runtime.terms.filling(key, lambda: CommonTerms(head)) as common:
            found = common.read(search.connection, visible, head, terms)
        if self.progress.passages in READ_AHEAD:
            common.read_ahead(self._runtime.database, visible)
        return found

    def hits(self, search: Search, limit: int, threshold: float = RELEVANT) -> dict[int, Evidence]:
        """The eligible passages that the direct routes find."""
        query = self.query
        hits: dict[Route, set[int]] = {}
        offers: dict[Route, routes.Offer] = {}
        if "exact" in self.wanted:
            with self.reporting("exact"):
                routes.exact(search, query, limit, self._exact)
                hits["exact"] = self._exact.passages
        if "lexical" in self.wanted:
            with self.reporting("lexical"):
                hits["lexical"] = routes.of_period(search, query, limit)
                offers["lexical"] = routes.lexical(search, query, limit)
        if "semantic" in self.wanted:
            with self.reporting("semantic"):
                offers["semantic"] = self._nearest(search, limit, threshold)

        tried = set().union(*hits.values(), *(one.worth_trying(limit) for one in offers.values()))
        eligible = self._candidates(search, tried)
        for route, offer in offers.items():
            with self.reporting(route):
                hits[route] = hits.get(route, set()) | offer.hits(eligible, limit)
        for route, ids in hits.items():
            self.reports[route].hits = len(ids)
        found = set().union(*hits.values())
        eligible |= self._candidates(search, found - tried)
        return self._measured([eligible[id_] for id_ in found & eligible.keys()])

    def _nearest(self, search: Search, limit: int, threshold: float) -> routes.Offer:
        brain = self._brain
        if problem := self._runtime.embedder_problem(brain):
            raise Unavailable(problem)
        self._embedding = self._embedding or _EMBEDDERS.submit(self._embed)
        read = partial(vectors.since, search.connection, brain.id, brain.space_id)
        copy = self._runtime.vectors.fresh((brain.uid, brain.space_id), self._space.width, read)
        self._vector = self._embedding.result().vector
        least = self._space.cosine(threshold)
        return routes.semantic(search, copy, brain.space_id, self._vector, least, limit)

    def evidence(
        self, search: Search, ids: Collection[int], leads: Collection[int] = ()
    ) -> dict[int, Evidence]:
        """For those of these passages that are eligible, whichever route found them.

        Each of the `leads` adds the later passages of its source that match the query best.
        """
        return self._measured([*self._candidates(search, ids, leads).values()])

    def _candidates(
        self, search: Search, ids: Collection[int], leads: Collection[int] = ()
    ) -> dict[int, Candidate]:
        leads = leads if "lexical" in self.wanted else ()
        idf = self.query.term_ids if leads else {}
        if not ids and not leads:
            return {}
        found = search.candidates(ids, self._brain.space_id, self._vector, leads, idf)
        return {one.id: one for one in found}

    def _measured(self, found: list[Candidate]) -> dict[int, Evidence]:
        if not found:
            return {}
        if self._space.intercept:
            # A passage with no vector has the cosine 0, and must keep it.
            scaled = self._space.similarity
            found = [one._replace(cosine=one.cosine and scaled(one.cosine)) for one in found]
        return measure(found, self.query, self._exact, by_words="lexical" in self.wanted)

    def by_words(self, ids: Ints) -> Floats:
        """Each passage's score by BM25, as a share of the best one."""
        matched, scores = self.query.matches
        if "lexical" not in self.wanted or not len(matched):
            return np.zeros(len(ids))
        at = np.searchsorted(matched, ids).clip(max=len(matched) - 1)
        return np.where(matched[at] == ids, scores[at] / scores.max(), 0)

    def routes_of(self, found: Evidence) -> list[Route]:
        by_route: dict[Route, bool] = {
            "exact": found.version in self._exact.named or found.id in self._exact.passages,
            "lexical": found.share > 0,
            "semantic": found.cosine >= RELEVANT,
        }
        return [route for route, hit in by_route.items() if hit]

    @contextmanager
    def reporting(self, route: Route) -> Iterator[None]:
        """Time a route, and turn its outage into a line of the diagnosis."""
        report, started = self.reports[route], time.perf_counter()
        report.state, report.reason = route_state(route, self.progress, self.progress.graph_seq)
        try:
            yield
        except Unavailable as error:
            report.state, report.reason = "unavailable", str(error)
        report.ms = round(report.ms + (time.perf_counter() - started) * 1000, 2)
