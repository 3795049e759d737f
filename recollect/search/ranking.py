"""The rank stage: one score for each passage, alone and as part of a chain of evidence.

Passages are put in order of content before any sum is taken, so that no rounding depends on ids.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from recollect.search import chains, conversation
from recollect.search.hops import Bridge, Link
from recollect.search.matches import Match
from recollect.search.query import Floats, Query
from recollect.search.weights import FITTED, Features, Weights, weigh

SEEDS = 8

_MATCH = ("share", "cosine", "phrases", "sentence", "named", "named_share", "namesakes")
# No question set has enough literals or graph-only queries to fit these.
_LITERAL, _ENTRY = 8.0, 8.0
_REPEATED_SOURCE = 0.8
_SEEDS_PER_SOURCE = 2
# The scores of a very good passage and a very good chain, which are reported as 1.
_GOOD_PASSAGE, _GOOD_CHAIN = 20.0, 36.0


@dataclass(frozen=True)
class Pool:
    """All that one recall gathered. Its ranking follows from this and the weights."""

    query: Query
    found: list[Match]
    """The candidates, in order of content."""
    following: Mapping[int, int] = field(default_factory=dict)
    """By version, the next turn of the same thread."""
    seeds: Sequence[int] = ()
    """The ids of the best passages, from which the bridges lead."""
    bridges: Sequence[Bridge] = ()


class Ranked(NamedTuple):
    """A passage with its score, and the link that led to it if one did."""

    match: Match
    score: float
    link: Link | None = None


def by_content(found: Iterable[Match]) -> list[Match]:
    """Sort passages into an order that does not depend on their ids."""
    return sorted(found, key=lambda one: one.order)


def match_features(found: Sequence[Match]) -> Features:
    """Tabulate how each passage matches the query."""
    table = np.array([*map(attrgetter(*_MATCH), found)], np.float64).reshape(-1, len(_MATCH))
    return dict(zip(_MATCH, table.T, strict=True))


def match_scores(found: Sequence[Match], weights: Weights) -> Floats:
    """Score each passage by its match with the query, in log odds."""
    fixed = [_LITERAL * one.literal + _ENTRY * one.entry for one in found]
    return weigh(match_features(found), weights.match) + np.array(fixed, np.float64)


def context_features(pool: Pool, match: Floats) -> Features:
    """Tabulate what each passage gains from its date, its speaker and the turns around it."""
    return conversation.features(pool.found, match, pool.following, pool.query)


def own_scores(pool: Pool, weights: Weights) -> Floats:
    """Score each passage by its match and its context, in log odds."""
    match = match_scores(pool.found, weights)
    return match + weigh(context_features(pool, match), weights.context)


def pairs(pool: Pool, own: Floats) -> tuple[list[int], chains.Pairs]:
    """Return the seeds' places in the pool, and the features of each seed with each passage."""
    row = {one.id: at for at, one in enumerate(pool.found)}
    rows = [row[seed] for seed in pool.seeds]
    return rows, chains.pairs(pool.found, own, rows, pool.bridges, pool.query)


def alone(found: Iterable[Match]) -> list[Ranked]:
    """Rank passages by their own match with the query, best first."""
    found = by_content(found)
    return _in_order(found, match_scores(found, FITTED), _GOOD_PASSAGE, {})


def rank(pool: Pool, weights: Weights = FITTED) -> list[Ranked]:
    """Rank a pool, best first. With seeds, a passage scores by the odds of all its pairs."""
    own = own_scores(pool, weights)
    if not pool.seeds:
        return _in_order(pool.found, own, _GOOD_PASSAGE, {})
    rows, paired = pairs(pool, own)
    scores = np.where(paired.allowed, weigh(paired.features, weights.chain), -np.inf)
    total = np.logaddexp.reduce(scores, axis=0)
    scores[range(len(rows)), rows] = -np.inf
    total[rows] = np.logaddexp(total[rows], np.logaddexp.reduce(scores, axis=1))
    # Both members of a pair get its score, so their own must put the better one first.
    total += weights.chain["own"] * own
    return _in_order(pool.found, total, _GOOD_CHAIN, _best_links(pool, paired.edges, scores))


def seeds(ranked: Sequence[Ranked], count: int = SEEDS) -> dict[int, float]:
    """Choose the best passages, each with how far it trails the first in log odds."""
    taken: Counter[bytes] = Counter()
    chosen = {}
    for one in ranked:
        taken[one.match.source] += 1
        if taken[one.match.source] <= _SEEDS_PER_SOURCE:
            chosen[one.match.id] = (ranked[0].score - one.score) * _GOOD_PASSAGE
        if len(chosen) == count:
            break
    return chosen


def diverse(ranked: Sequence[Ranked]) -> list[Ranked]:
    """Discount each further passage of a source, so that one long source cannot fill the answer."""
    seen: dict[bytes, int] = {}
    discounted = []
    for one in ranked:
        earlier = seen[one.match.source] = seen.get(one.match.source, -1) + 1
        if earlier:
            one = one._replace(score=one.score * _REPEATED_SOURCE**earlier)
        discounted.append(one)
    return sorted(discounted, key=lambda one: -one.score)


def _in_order(
    found: Sequence[Match], odds: Floats, good: float, links: Mapping[int, Link]
) -> list[Ranked]:
    """Sort by log odds, turned into scores that stay above 0 and keep their order."""
    scores = np.round(np.logaddexp(odds, 0) / good, 9)
    order, listed = np.argsort(-scores, kind="stable").tolist(), scores.tolist()
    return [Ranked(found[at], listed[at], links.get(at)) for at in order]


def _best_links(pool: Pool, edges: Sequence[chains.Edge], scores: Floats) -> dict[int, Link]:
    """Return, by place in the pool, the clearest link of the best pair that has one."""
    table = scores.tolist()
    clarity = [
        (one.relation == "mentions", one.relation == "mentioned_by", one.rarity, len(one.name))
        for one in pool.bridges
    ]
    best = {
        edge.partner: pool.bridges[edge.bridge]
        for edge in sorted(edges, key=lambda e: (table[e.seed][e.partner], clarity[e.bridge]))
    }
    return {
        row: Link(one.seed, pool.found[row].id, one.rarity, one.relation, one.name)
        for row, one in best.items()
    }
