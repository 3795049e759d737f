"""The link stage: add the turns around the best hits, and the passages that the graph ties to them.

Only the best hits are linked from, so this stage ranks what it has along the way.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from recollect.search import conversation, hops, multihop, ranking, successors
from recollect.search.bridges import TO_A_SOURCE, Bridge, Link
from recollect.search.candidates import Candidates, Linked
from recollect.search.changes.resolving import Newer
from recollect.search.fetching import fetch_entries, fetch_more
from recollect.search.indexes import Indexes
from recollect.search.matches import Match
from recollect.search.ranking import Pool, Ranked
from recollect.search.reports import route_state, running
from recollect.search.routes import pool_size
from recollect.search.weights import FITTED, chance
from recollect.store.search import Linking, Siblings

# The turns around this many of the best turns are fetched.
_ANCHORS = 10
# Only a change this probable turns a chain aside, since that can cost a true passage its place.
_CLEAR = 0.5
# The search is narrow if the answer is full, and a chain is at first sight less likely than this.
_UNLIKELY, _FEW_SEEDS, _FEW_PARTNERS = 0.05, 3, 6
# The section that a link names comes before any that matches the query.
_ANCHOR_WEIGHT = 10**12


class _Threads(NamedTuple):
    """What is known of the order of turns."""

    following: dict[int, int]
    """By version, the next turn of the same thread."""
    links: dict[int, Link]
    """By turn, the link from the best hit that it is near."""


class _GraphLinks(NamedTuple):
    """What the graph route found. It is empty if that route is off or fails part of the way."""

    entries: Sequence[Link] = ()
    successions: Sequence[Link] = ()
    seeds: Sequence[int] = ()
    bridges: Sequence[Bridge] = ()


def link(indexes: Indexes, found: Candidates, limit: int) -> Linked:
    """Return the candidates with the passages that are linked to them, ready to be ranked."""
    found, threads = _add_nearby_turns(indexes, found)
    graph, reports = _GraphLinks(), dict(found.reports)
    if "graph" in indexes.routes:
        with running("graph", indexes.progress, reports) as report:
            found, entries = _add_entries(indexes, found)
            found, successions = _add_successors(indexes, found)
            ranked = ranking.rank(_pool(found, threads.following, successions))
            most_seeds, most_partners = _breadth(found, ranked, limit)
            seeds = ranking.seeds(ranked, most_seeds)
            best = [found.eligible[id_] for id_ in seeds]
            rows, rest = [one.row for one in best], _rest_of_the_page(indexes, best)
            bridges, mark = hops.from_seeds(indexes, found.query, rows, rest)
            report.state, report.reason = route_state("graph", indexes.progress, mark.seq)
            found = _add_partners(indexes, found, seeds, bridges, most_partners)
            graph = _GraphLinks(entries, successions, [*seeds], bridges)

    pool = _pool(found, threads.following, graph.successions)
    return Linked(
        candidates=replace(found, reports=reports),
        pool=replace(pool, seeds=graph.seeds, bridges=graph.bridges),
        origins={one.partner: one for one in (*graph.entries, *graph.successions)},
        nearby=threads.links,
    )


def relink(indexes: Indexes, linked: Linked, newer: Newer, limit: int) -> Linked | None:
    """Let chains start from the newest facts, in place of the seeds that are clearly outdated.

    It returns None if that changes nothing.
    """
    pool, found = linked.pool, linked.candidates
    linking = {one.seed for one in pool.bridges}
    clear = [one for seed in pool.seeds for one in newer.get(seed, ()) if one.chance >= _CLEAR]
    if not any(one.old in linking or one.new not in pool.seeds for one in clear):
        return None
    kept = [seed for seed in pool.seeds if all(one.old != seed for one in clear)]
    added = [*dict.fromkeys(one.new for one in clear if one.new not in kept)]
    bridges, reports = [one for one in pool.bridges if one.seed in kept], dict(found.reports)
    with running("graph", indexes.progress, reports) as report:
        if rows := [found.eligible[id_].row for id_ in added]:
            more, mark = hops.from_seeds(indexes, found.query, rows)
            report.state, report.reason = route_state("graph", indexes.progress, mark.seq)
            found = _add_partners(indexes, found, dict.fromkeys(added, 0), more, pool_size(limit))
            bridges += more
    matches = {**found.eligible, **{one.id: one for one in pool.found}}
    heirs = [Link(one.old, one.new, 1, "superseded_by", "") for one in clear]
    ranked = ranking.by_content(successors.inheriting(matches, {}, heirs))
    pool = replace(pool, found=ranked, seeds=[*kept, *added], bridges=bridges)
    return replace(linked, candidates=replace(found, reports=reports), pool=pool)


def _pool(found: Candidates, following: Mapping[int, int], successions: Sequence[Link]) -> Pool:
    """Return the eligible candidates as the ranking takes them."""
    matches = successors.inheriting(found.eligible, found.stale, successions)
    return Pool(found.query, ranking.by_content(matches), following, follows=found.follows)


def _add_nearby_turns(indexes: Indexes, found: Candidates) -> tuple[Candidates, _Threads]:
    """Add the turns on either side of the best ones. One that is not eligible breaks the thread."""
    threads = _Threads({}, {})
    if not any(match.row.thread for match in found.eligible.values()):
        return found, threads
    turns = [one for one in ranking.rank(_pool(found, {}, ())) if one.match.row.thread]
    windows = {anchor: {0: anchor} for anchor in ranking.seeds(turns, _ANCHORS)}
    nearby = indexes.search.neighbours(windows, conversation.TURNS_EACH_SIDE)
    found = fetch_more(indexes, found, {turn.id for turn in nearby})
    for turn in nearby:
        windows[turn.anchor][turn.step] = turn.id
    for anchor, window in windows.items():
        in_order = [found.eligible.get(window[step]) for step in sorted(window)]
        threads.following.update((a.version, b.version) for a, b in pairwise(in_order) if a and b)
        for id_ in window.values():
            threads.links.setdefault(id_, Link(anchor, id_, 1, "next_to", ""))
    return found, threads


def _add_entries(indexes: Indexes, found: Candidates) -> tuple[Candidates, list[Link]]:
    """Add the passages around the query's names, if no other route supplies seeds.

    The links come weakest first, so that the last one to a passage is its strongest.
    """
    if indexes.routes != {"graph"}:
        return found, []
    links = hops.from_query(indexes.graph, indexes.view, found.query)
    links.sort(key=lambda one: (one.strength, one.entity))
    return fetch_entries(indexes, found, {one.partner: one.strength for one in links}), links


def _add_successors(indexes: Indexes, found: Candidates) -> tuple[Candidates, list[Link]]:
    """Add the passages that replace or dispute the best hits that are not current.

    The links come weakest first, so that the last one to a passage is its strongest.
    """
    matches = (*found.eligible.values(), *found.stale.values())
    challenged = [match for match in matches if match.status != "current"]
    if not challenged:
        return found, []
    best = [*ranking.seeds(ranking.alone(challenged))]
    items = indexes.wide_search.items(best)
    links = successors.successions(indexes.graph, indexes.search, indexes.view, found.query, items)
    links.sort(key=lambda one: (one.strength, -best.index(one.seed or 0), one.relation))
    return fetch_more(indexes, found, {one.partner for one in links}), links


def _breadth(found: Candidates, ranked: Sequence[Ranked], limit: int) -> tuple[int, int]:
    """Return how many seeds to link from, and about how many of their partners to fetch."""
    if len(ranked) > limit:
        signs = multihop.first_signs(ranked[0].match, found.query, found.follows)
        if chance(signs, FITTED.multihop) < _UNLIKELY:
            return _FEW_SEEDS, _FEW_PARTNERS
    return ranking.SEEDS, pool_size(limit)


def _rest_of_the_page(indexes: Indexes, best: Sequence[Match]) -> list[Linking]:
    """Load more of the best passage's document, since its links may stand in any section."""
    if best and best[0].is_section and best[0].row.kind == "document":
        return indexes.search.rest_of_page(best[0].id)
    return []


def _add_partners(
    indexes: Indexes,
    found: Candidates,
    seeds: Mapping[int, float],
    bridges: Sequence[Bridge],
    most: int,
) -> Candidates:
    """Add about `most` of the passages that the bridges lead to, the most promising ones."""
    known, bm25 = found.ids, found.query.bm25 if "lexical" in indexes.routes else None
    new = hops.worth_following(bridges, seeds, known, bm25, most)
    leads = {id_ for one in bridges if one.relation in TO_A_SOURCE for id_ in one.partners}
    wanted = {one.anchor: _ANCHOR_WEIGHT for one in bridges if one.anchor}
    wanted |= found.query.term_ids if bm25 else {}
    centres = [id_ for id_ in [*seeds][:1] if found.eligible[id_].is_section]
    siblings = Siblings(leads & (new | known), wanted, centres)
    return fetch_more(indexes, found, new, siblings)
