"""Running the routes of one recall and fusing what they find."""

import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from recollect.errors import Unavailable
from recollect.graph import View
from recollect.models.recall import ROUTES, Hop, Item, Route, RouteReport
from recollect.recall import links, ranking, routes
from recollect.recall.query import read_query
from recollect.recall.ranking import Evidence, Ranked
from recollect.runtime import Runtime
from recollect.status import route_state
from recollect.store import progress
from recollect.store.brains import Brain
from recollect.store.search import Search
from recollect.text.hashing import Hasher

_SIBLINGS = 2


class Retrieval:
    def __init__(
        self, runtime: Runtime, brain: Brain, search: Search, text: str, wanted: Collection[Route]
    ) -> None:
        self._runtime, self._brain, self._search, self._wanted = runtime, brain, search, wanted
        self._progress = progress.progress(search.connection, search.eligible.visible)
        self.query = read_query(text, search, Hasher(brain.secret), self._progress.passages)
        self.reports = {route: RouteReport(state="off", reason="not requested") for route in ROUTES}
        self._exact = routes.ExactHits()
        self._vector: NDArray[np.float32] | None = None
        self._entries: dict[int, links.Link] = {}
        self._seeds: dict[int, Item] = {}

    def run(self, limit: int, min_score: float) -> list[Item]:
        """The best passages, whole."""
        found = self._evidence(self._direct_hits(limit))
        ranked = ranking.alone(found, self.query.full_match)
        if "graph" in self._wanted:
            with self._reporting("graph"):
                ranked = self._follow_graph(found)
        best = [one for one in ranking.diverse(ranked) if one.score >= min_score][:limit]
        items = self._search.items([one.evidence.id for one in best]) if best else {}
        return [self._item(one, items[one.evidence.id]) for one in best if one.evidence.id in items]

    def _direct_hits(self, limit: int) -> set[int]:
        search, query, embedder = self._search, self.query, self._runtime.embedder
        hits: dict[Route, set[int]] = {}
        if "exact" in self._wanted:
            with self._reporting("exact"):
                self._exact = routes.exact(search, query, limit)
                hits["exact"] = self._exact.passages
        if "lexical" in self._wanted:
            with self._reporting("lexical"):
                hits["lexical"] = routes.lexical(search, query, limit)
        if "semantic" in self._wanted:
            with self._reporting("semantic"):
                if problem := self._runtime.embedder_problem(self._brain):
                    raise Unavailable(problem)
                self._vector = embedder.embed(query.text).vector
                space, threshold = self._brain.space_id, embedder.space.threshold
                hits["semantic"] = routes.semantic(search, space, self._vector, threshold, limit)
        for route, ids in hits.items():
            self.reports[route].hits = len(ids)
        return set().union(*hits.values())

    def _follow_graph(self, found: list[Evidence]) -> list[Ranked]:
        graph, eligible = self._runtime.graph, self._search.eligible
        view = View(self._brain.id, eligible.visible.scopes, eligible.looks_back)
        if set(self._wanted) == {"graph"}:
            entries, _ = links.from_query(graph, view, self.query)
            for link in sorted(entries, key=lambda link: (link.strength, link.entity)):
                self._entries[link.partner] = link
            found = self._evidence(self._entries.keys())

        seeds = ranking.seeds(ranking.alone(found, self.query.full_match))
        self._seeds = self._search.items([seed.id for seed in seeds])
        hops, mark = links.from_seeds(graph, view, self._search, self.query, self._seeds)
        report = self.reports["graph"]
        report.state, report.reason = route_state("graph", self._progress, mark.seq)
        partners = {link.partner for link in hops}
        titled = {link.partner for link in hops if link.relation == "mentions"}
        if titled and "lexical" in self._wanted:
            partners.update(self._search.best_siblings([*titled], self.query.term_ids, _SIBLINGS))
        found = found + self._evidence(partners - {one.id for one in found})
        ranked = ranking.chained(found, seeds, hops, self.query.full_match) if found else []

        # A sibling is fetched on the strength of a link, which may turn out not to count.
        ranked = [
            replace(one, link=one.link or self._entries.get(one.evidence.id)) for one in ranked
        ]
        ranked = [one for one in ranked if self._routes(one)]
        report.hits = sum(one.link is not None for one in ranked)
        return ranked

    def _evidence(self, ids: Collection[int]) -> list[Evidence]:
        if not ids:
            return []
        idf = self.query.term_ids if "lexical" in self._wanted else {}
        candidates = self._search.candidates([*ids], [*idf], self._brain.space_id, self._vector)
        return [
            Evidence(
                id=one.id,
                version=one.version_id,
                source=one.source_id,
                order=one.order,
                words=[a * b for a, b in zip(one.weights, idf.values(), strict=True)],
                cosine=max(one.cosine, 0),
                named=one.version_id in self._exact.named,
                literal=self._exact.literal.get(one.id, 0),
                entry=self._entries[one.id].strength if one.id in self._entries else 0,
            )
            for one in candidates
        ]

    def _routes(self, one: Ranked) -> list[Route]:
        found = one.evidence
        by_route: dict[Route, bool] = {
            "exact": found.named or found.id in self._exact.passages,
            "lexical": any(found.words),
            "semantic": found.cosine >= self._runtime.embedder.space.threshold,
            "graph": one.link is not None,
        }
        return [route for route, hit in by_route.items() if hit]

    def _item(self, one: Ranked, item: Item) -> Item:
        path = []
        if link := one.link:
            seed = None if link.seed is None else self._seeds[link.seed]
            source_id, title = (seed.source_id, seed.title) if seed else (None, None)
            path = [
                Hop(source_id=source_id, title=title, relation=link.relation, entity=link.entity)
            ]
        update = {"score": round(one.score, 6), "routes": self._routes(one), "path": path}
        return item.model_copy(update=update)

    @contextmanager
    def _reporting(self, route: Route) -> Iterator[None]:
        """Time a route, and turn its outage into a line of the diagnosis."""
        report, started = self.reports[route], time.perf_counter()
        report.state, report.reason = route_state(route, self._progress, self._progress.graph_seq)
        try:
            yield
        except Unavailable as error:
            report.state, report.reason = "unavailable", str(error)
        report.ms = round((time.perf_counter() - started) * 1000, 2)
