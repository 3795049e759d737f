"""Carrying the best chain on to a third and a fourth passage, which the query need not match.

The dev sets have too few long chains to fit this, so it goes by how plain the way on is.
"""

from collections.abc import Callable, Mapping, Sequence

from recollect.recall.evidence import Evidence
from recollect.recall.links import Bridge, Link
from recollect.recall.ranking import Ranked

_LONGEST = 4
_SECOND_AMONG = 3
_MOST_PARTNERS = 4
# The share of its score that a passage hands on, and how fast that falls with the ways it can go.
_STEP, _FORK = 0.85, 0.25

Bridges = Callable[[Evidence], Sequence[Bridge]]
Fetch = Callable[[set[int]], Mapping[int, Evidence]]
"""Holds those of the passages that are eligible."""


def extended(ranked: list[Ranked], limit: int, bridges: Bridges, fetch: Fetch) -> list[Ranked]:
    """Best first. Nothing is looked up for a step that could not reach the first `limit`."""
    chain = _best_pair(ranked)
    by_id = {one.evidence.id: one for one in ranked}
    scores = {one.evidence.source: one.score for one in reversed(ranked)}
    bar = min(sorted(scores.values())[-limit:]) if len(scores) >= limit else 0
    while 0 < len(chain) < _LONGEST and chain[-1].score * _STEP > bar:
        end, passed = chain[-1], [one.evidence for one in chain]
        shares = _ways_on(bridges(end.evidence), {one.id for one in passed})
        ways = {link: share for link, share in shares.items() if end.score * share > bar}
        found, sources = fetch({link.partner for link in ways}), {one.source for one in passed}
        steps = [
            Ranked(found[link.partner], round(end.score * share, 9), link)
            for link, share in ways.items()
            if link.partner in found and found[link.partner].source not in sources
        ]
        for step in steps:
            if step.score > by_id.setdefault(step.evidence.id, step).score:
                by_id[step.evidence.id] = step
        if len(shares) != 1 or not steps:
            break
        chain += steps
    return sorted(by_id.values(), key=lambda one: (-one.score, one.evidence.order))


def _best_pair(ranked: Sequence[Ranked]) -> list[Ranked]:
    for one in ranked[1:_SECOND_AMONG]:
        if one.link and one.link.seed == ranked[0].evidence.id:
            return [ranked[0], one]
    return []


def _ways_on(bridges: Sequence[Bridge], passed: set[int]) -> dict[Link, float]:
    """Each new partner's plainest link, with its share. A name that leads back is no way on."""
    forks = []
    for bridge in bridges:
        partners = {*bridge.partners} - {bridge.seed}
        if not bridge.asked and len(partners) <= _MOST_PARTNERS and not partners & passed:
            forks.append((bridge, partners))
    forks.sort(key=lambda fork: (-len(fork[1]), fork[0].relation == "mentions", fork[0].name))
    plainest = {id_: (bridge, len(partners)) for bridge, partners in forks for id_ in partners}
    names = len({one.name for one, _ in plainest.values()})
    return {
        Link(one.seed, id_, one.rarity, one.relation, one.name): _STEP / (names * count) ** _FORK
        for id_, (one, count) in plainest.items()
    }
