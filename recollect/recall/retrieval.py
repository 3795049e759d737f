"""One recall's retrieval: direct hits, the turns around them, graph hops, and fusion."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from itertools import pairwise
from uuid import UUID

from recollect.graph import Graph, View
from recollect.models.claims import STALE
from recollect.models.recall import Hop, Item
from recollect.recall import conversation, links, onward, ranking, successors
from recollect.recall.evidence import Evidence
from recollect.recall.links import Bridge, Link
from recollect.recall.matching import Matcher
from recollect.recall.ranking import Pool, Ranked
from recollect.recall.routes import pool_size
from recollect.status import route_state
from recollect.store.search import Search

_ANCHORS = 10


class Retrieval:
    def __init__(self, graph: Graph, search: Search, matcher: Matcher) -> None:
        self._graph, self._search, self._matcher = graph, search, matcher
        self._query, eligible = matcher.query, search.eligible
        self._view = View(eligible.visible.brain, eligible.visible.scopes, eligible.looks_back)
        self._wide = search
        if "graph" in matcher.wanted and matcher.progress.has_claims and not eligible.history:
            self._wide = Search(search.connection, eligible.with_stale())
        self._found: dict[int, Evidence] = {}
        self._fallen: dict[int, Evidence] = {}
        """Hits that are no longer true. They are never returned, but lead to their successors."""
        self._following: dict[int, int] = {}
        self._ways_in: dict[int, Link] = {}
        self._beside: dict[int, Link] = {}

    def run(self, limit: int, min_score: float) -> list[Item]:
        """The best passages, whole."""
        pool = self.gather(limit)
        bridges = partial(self._bridges_on, pool)
        ranked = onward.extended(ranking.rank(pool), limit, bridges, self._fetch)
        ranked = ranking.diverse(self.reached(ranked))
        best = [one for one in ranked if one.score >= min_score][:limit]
        items = self._search.items([one.evidence.id for one in best])
        return [self._item(one, items[one.evidence.id]) for one in best if one.evidence.id in items]

    def gather(self, limit: int) -> Pool:
        matcher = self._matcher
        self._admit(matcher.hits(self._wide, limit))
        if self._fallen and len(self._found) + len(self._fallen) >= pool_size(limit):
            self._found = matcher.hits(self._search, limit) | self._found
        self._surrounding_turns()
        if "graph" in matcher.wanted:
            with matcher.reporting("graph"):
                return self._through_graph(limit)
        return self._pool([])

    def reached(self, ranked: list[Ranked]) -> list[Ranked]:
        """Those that some route leads to, each with its step through the graph if it has one.

        A sibling is fetched on the strength of a link, which may turn out not to count.
        """
        report = self._matcher.reports["graph"]
        beside = self._beside if report.state not in ("off", "unavailable") else {}
        kept = []
        for one in ranked:
            id_ = one.evidence.id
            link = self._ways_in.get(id_, one.link)
            if link or self._matcher.routes_of(self._found[id_]) or (link := beside.get(id_)):
                kept.append(one if link is one.link else one._replace(link=link))
        report.hits = sum(one.link is not None for one in kept)
        return kept

    def _pool(self, successions: list[Link]) -> Pool:
        found = successors.inheriting(self._found, self._fallen, successions)
        return Pool(self._query, ranking.by_content(found), self._following)

    def _admit(self, evidence: dict[int, Evidence]) -> None:
        for id_, one in evidence.items():
            fallen = self._wide is not self._search and one.status in STALE
            (self._fallen if fallen else self._found)[id_] = one

    def _fetch(self, ids: set[int], leads: Collection[int] = ()) -> dict[int, Evidence]:
        """Returns all that is found so far."""
        known = self._found.keys() | self._fallen.keys()
        self._found = self._matcher.evidence(self._search, ids - known, leads) | self._found
        return self._found

    def _surrounding_turns(self) -> None:
        """A turn that is not eligible breaks the thread there, and lends nothing."""
        if not any(one.row.thread for one in self._found.values()):
            return
        ranked = [one for one in ranking.rank(self._pool([])) if one.evidence.row.thread]
        windows = {anchor: {0: anchor} for anchor in ranking.seeds(ranked, _ANCHORS)}
        near = self._search.neighbours(windows, conversation.REACH)
        self._fetch({one.id for one in near})
        for one in near:
            windows[one.anchor][one.step] = one.id
        for anchor, window in windows.items():
            turns = [self._found.get(window[step]) for step in sorted(window)]
            self._following |= {a.version: b.version for a, b in pairwise(turns) if a and b}
            for id_ in window.values():
                self._beside.setdefault(id_, Link(anchor, id_, 1, "next_to", ""))

    def _through_graph(self, limit: int) -> Pool:
        ways_in = self._entries() if self._matcher.wanted == {"graph"} else {}
        successions = self._successions()
        seeds = ranking.seeds(ranking.rank(self._pool(successions)))
        bridges = self._hops(seeds, pool_size(limit))
        self._ways_in = ways_in | {link.partner: link for link in successions}
        return replace(self._pool(successions), seeds=[*seeds], bridges=bridges)

    def _entries(self) -> dict[int, Link]:
        found = links.from_query(self._graph, self._view, self._query)
        entries = {one.partner: one for one in sorted(found, key=lambda k: (k.strength, k.entity))}
        evidence = self._matcher.evidence(self._wide, entries.keys())
        self._admit(
            {id_: one._replace(entry=entries[id_].strength) for id_, one in evidence.items()}
        )
        return entries

    def _successions(self) -> list[Link]:
        """Weakest first."""
        shaken = [one for one in (self._found | self._fallen).values() if one.status != "current"]
        if not shaken:
            return []
        ids = [*ranking.seeds(ranking.alone(shaken))]
        items = self._wide.items(ids)
        found = successors.successions(self._graph, self._view, self._query, items)
        self._fetch({link.partner for link in found})
        order = {id_: -place for place, id_ in enumerate(ids)}
        return sorted(found, key=lambda link: (link.strength, order[link.seed or 0], link.relation))

    def _bridges(self, seeds: Collection[int]) -> list[Bridge]:
        rows = [self._found[id_].row for id_ in seeds]
        bridges, mark = links.from_seeds(self._graph, self._view, self._query, rows)
        report = self._matcher.reports["graph"]
        report.state, report.reason = route_state("graph", self._matcher.progress, mark.seq)
        return bridges

    def _bridges_on(self, pool: Pool, end: Evidence) -> list[Bridge]:
        if end.id in pool.seeds:
            return [one for one in pool.bridges if one.seed == end.id]
        with self._matcher.reporting("graph"):
            return self._bridges([end.id])
        return []

    def _hops(self, behind: dict[int, float], most: int) -> list[Bridge]:
        bridges = self._bridges(behind)
        titled = {id_ for one in bridges if one.relation == "mentions" for id_ in one.partners}
        known = self._found.keys() | self._fallen.keys()
        new = links.worth_following(bridges, behind, known, self._matcher.by_words, most)
        self._fetch(new, titled & (new | known))
        return bridges

    def _item(self, one: Ranked, item: Item) -> Item:
        item.score = round(one.score, 6)
        item.routes = self._matcher.routes_of(self._found[one.evidence.id])
        if link := one.link:
            seed = link.seed and (self._found.get(link.seed) or self._fallen.get(link.seed))
            source_id, title = (UUID(bytes=seed.source), seed.row.title) if seed else (None, None)
            item.routes.append("graph")
            item.path.append(
                Hop(source_id=source_id, title=title, relation=link.relation, entity=link.entity)
            )
        return item
