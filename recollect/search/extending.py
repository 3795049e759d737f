"""The extend stage: follow the best pair on to a third and a fourth passage.

Those passages need not match the query. The dev sets have too few long chains to fit weights on,
so a step scores by how few other steps there are to choose from.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

from recollect.search import hops
from recollect.search.candidates import Candidates, Linked
from recollect.search.fetching import fetch_more
from recollect.search.hops import Bridge, Link
from recollect.search.indexes import Indexes
from recollect.search.ranking import Pool, Ranked
from recollect.search.reports import route_state, running

_LONGEST_CHAIN = 4
# The best passage's partner must be among this many of the best.
_SECOND_AMONG = 3
_MOST_PARTNERS = 4
# The share of its score that a passage hands on, and how fast that falls with the number of steps.
_STEP, _FORK = 0.85, 0.25


def extend(
    indexes: Indexes,
    linked: Linked,
    ranked: Sequence[Ranked],
    limit: int,
    outdated: Collection[int] = (),
) -> tuple[Linked, list[Ranked]]:
    """Return the candidates and their ranking, with the further passages of the best chain.

    Nothing is looked up for a step that could not reach the first `limit` sources. No chain
    goes through a passage that is probably `outdated`.
    """
    found, bar = linked.candidates, _score_to_beat(ranked, limit)
    chain = _best_pair([one for one in ranked if one.match.id not in outdated])
    by_id = {one.match.id: one for one in ranked}
    while 0 < len(chain) < _LONGEST_CHAIN and chain[-1].score * _STEP > bar:
        end, sources = chain[-1], {one.match.source for one in chain}
        found, bridges = bridges_from(indexes, found, linked.pool, [end.match.id])
        shares = next_steps(bridges, {one.match.id for one in chain}, outdated)
        promising = {link: share for link, share in shares.items() if end.score * share > bar}
        found = fetch_more(indexes, found, {link.partner for link in promising})
        steps = [
            Ranked(match, round(end.score * share, 9), link)
            for link, share in promising.items()
            if (match := found.eligible.get(link.partner)) and match.source not in sources
        ]
        for step in steps:
            if step.score > by_id.setdefault(step.match.id, step).score:
                by_id[step.match.id] = step
        if len(shares) != 1 or not steps:
            break
        chain += steps
    in_order = sorted(by_id.values(), key=lambda one: (-one.score, one.match.order))
    return replace(linked, candidates=found), in_order


def next_steps(
    bridges: Sequence[Bridge], chain: set[int], outdated: Collection[int] = ()
) -> dict[Link, float]:
    """Return a link to each new partner, with the share of the score that the partner gets.

    Of several names that lead to a partner, the one with the fewest partners is taken. A name that
    leads back into the chain is not followed.
    """
    forks = []
    for bridge in bridges:
        partners = {*bridge.partners}.difference([bridge.seed], outdated)
        if not bridge.asked and len(partners) <= _MOST_PARTNERS and not partners & chain:
            forks.append((bridge, partners))
    forks.sort(key=lambda fork: (-len(fork[1]), fork[0].relation == "mentions", fork[0].name))
    narrowest = {id_: (bridge, len(partners)) for bridge, partners in forks for id_ in partners}
    names = len({one.name for one, _ in narrowest.values()})
    return {
        Link(one.seed, id_, one.rarity, one.relation, one.name): _STEP / (names * count) ** _FORK
        for id_, (one, count) in narrowest.items()
    }


def _best_pair(ranked: Sequence[Ranked]) -> list[Ranked]:
    """Return the best passage and a runner-up that it links to, or nothing if there is none."""
    for one in ranked[1:_SECOND_AMONG]:
        if one.link and one.link.seed == ranked[0].match.id:
            return [ranked[0], one]
    return []


def _score_to_beat(ranked: Sequence[Ranked], limit: int) -> float:
    """Return the score of the last of the `limit` best sources, or 0 if there are fewer."""
    by_source = {one.match.source: one.score for one in reversed(ranked)}
    return sorted(by_source.values())[-limit] if len(by_source) >= limit else 0


def bridges_from(
    indexes: Indexes, found: Candidates, pool: Pool, ids: Sequence[int]
) -> tuple[Candidates, list[Bridge]]:
    """Return some passages' bridges. The graph is asked only about those that were not seeds."""
    bridges, reports = [one for one in pool.bridges if one.seed in ids], dict(found.reports)
    if rows := [found.eligible[id_].row for id_ in ids if id_ not in pool.seeds]:
        with running("graph", indexes.progress, reports) as report:
            more, mark = hops.from_seeds(indexes.graph, indexes.view, found.query, rows)
            report.state, report.reason = route_state("graph", indexes.progress, mark.seq)
            bridges += more
    return replace(found, reports=reports), bridges
