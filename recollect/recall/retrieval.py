"""One recall's retrieval: direct hits, the hops through the graph, and their fusion."""

from dataclasses import replace

from recollect.graph import Graph, View
from recollect.models.claims import STALE
from recollect.models.recall import Hop, Item
from recollect.recall import links, ranking, successors
from recollect.recall.links import Link
from recollect.recall.matching import Matcher
from recollect.recall.ranking import Evidence, Ranked
from recollect.recall.routes import pool_size
from recollect.status import route_state
from recollect.store.search import Search

_SIBLINGS = 2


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
        self._seeds: dict[int, Item] = {}

    def run(self, limit: int, min_score: float) -> list[Item]:
        """The best passages, whole."""
        matcher = self._matcher
        self._admit(matcher.evidence(self._wide, matcher.hits(self._wide, limit)))
        if self._fallen and len(self._found) + len(self._fallen) >= pool_size(limit):
            self._fetch(matcher.hits(self._search, limit))
        ranked = ranking.alone([*self._found.values()], self._query.full_match)
        if "graph" in matcher.wanted:
            with matcher.reporting("graph"):
                ranked = self._through_graph()
        best = [one for one in ranking.diverse(ranked) if one.score >= min_score][:limit]
        items = self._search.items([one.evidence.id for one in best])
        return [self._item(one, items[one.evidence.id]) for one in best if one.evidence.id in items]

    def _admit(self, evidence: dict[int, Evidence]) -> None:
        for id_, one in evidence.items():
            fallen = self._wide is not self._search and one.status in STALE
            (self._fallen if fallen else self._found)[id_] = one

    def _fetch(self, ids: set[int]) -> None:
        known = self._found.keys() | self._fallen.keys()
        self._found |= self._matcher.evidence(self._search, ids - known)

    def _through_graph(self) -> list[Ranked]:
        full_match = self._query.full_match
        ways_in = self._entries() if self._matcher.wanted == {"graph"} else {}
        successions = self._successions()
        ways_in |= {link.partner: link for link in successions}

        starts = successors.inheriting(self._found, self._fallen, successions)
        seeds = ranking.seeds(ranking.alone(starts, full_match))
        hops = self._hops(seeds)
        found = successors.inheriting(self._found, self._fallen, successions)
        ranked = ranking.chained(found, seeds, hops, full_match) if found else []
        ranked = [replace(one, link=ways_in.get(one.evidence.id, one.link)) for one in ranked]
        self._matcher.reports["graph"].hits = sum(one.link is not None for one in ranked)
        # A sibling is fetched on the strength of a link, which may turn out not to count.
        return [one for one in ranked if one.link or self._matcher.routes_of(one.evidence)]

    def _entries(self) -> dict[int, Link]:
        found = links.from_query(self._graph, self._view, self._query)
        entries = {one.partner: one for one in sorted(found, key=lambda k: (k.strength, k.entity))}
        evidence = self._matcher.evidence(self._wide, entries.keys())
        self._admit(
            {id_: replace(one, entry=entries[id_].strength) for id_, one in evidence.items()}
        )
        return entries

    def _successions(self) -> list[Link]:
        """Weakest first."""
        shaken = [one for one in (self._found | self._fallen).values() if one.status != "current"]
        ids = [one.id for one in ranking.seeds(ranking.alone(shaken, self._query.full_match))]
        items = self._wide.items(ids)
        self._seeds |= items
        found = successors.successions(self._graph, self._view, self._query, items)
        self._fetch({link.partner for link in found})
        order = {id_: -place for place, id_ in enumerate(ids)}
        return sorted(found, key=lambda link: (link.strength, order[link.seed or 0], link.relation))

    def _hops(self, seeds: list[Evidence]) -> list[Link]:
        items = self._search.items([seed.id for seed in seeds])
        self._seeds |= items
        hops, mark = links.from_seeds(self._graph, self._view, self._search, self._query, items)
        report = self._matcher.reports["graph"]
        report.state, report.reason = route_state("graph", self._matcher.progress, mark.seq)
        partners = {link.partner for link in hops}
        titled = {link.partner for link in hops if link.relation == "mentions"}
        if titled and "lexical" in self._matcher.wanted:
            partners.update(self._search.best_siblings([*titled], self._query.term_ids, _SIBLINGS))
        self._fetch(partners)
        return hops

    def _item(self, one: Ranked, item: Item) -> Item:
        routes, path = self._matcher.routes_of(self._found[one.evidence.id]), []
        if link := one.link:
            seed = None if link.seed is None else self._seeds[link.seed]
            source_id, title = (seed.source_id, seed.title) if seed else (None, None)
            routes.append("graph")
            path.append(
                Hop(source_id=source_id, title=title, relation=link.relation, entity=link.entity)
            )
        return item.model_copy(
            update={"score": round(one.score, 6), "routes": routes, "path": path}
        )
