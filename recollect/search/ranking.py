"""The rank stage: one score for each passage, alone and as part of a chain of evidence.

Passages are put in order of content before any sum is taken, so that no rounding depends on ids.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from recollect.search import chains, conversation, multihop, sections
from recollect.search.bridges import TO_A_SOURCE, Bridge, Link
from recollect.search.matches import Match
from recollect.search.query import Floats, Query
from recollect.search.weights import FITTED, Features, Weights, chance, weigh

SEEDS = 8

_MATCH = ("share", "cosine", "phrases", "sentence", "named", "named_share", "namesakes")
# No question set has enough literals, graph-only queries or bare dates to fit these.
_LITERAL, _ENTRY, _DATE = 8.0, 8.0, 20.0
# The fitted weight of a date serves until the date takes up more than this share of its query.
_ORDINARY_DATE = 0.35
# A term says little of one passage if this many of the best all hold it.
_RIVALS = 24
# However a question is worded, a chain can still come second, and so can a passage by itself.
_LEAST_MULTIHOP, _MOST_MULTIHOP = 0.002, 0.999
# A source that a seed names or links to keeps at least this chance of being needed.
_LEAST_IF_CITED = 0.05
_SEEDS_PER_SOURCE = 2
_CLEAREST = ("links_to", "mentions", "linked_from", "mentioned_by", "shares_name")
GOOD_PASSAGE = 20.0
"""The log odds of a very good passage, which are reported as a score of 1."""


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
    explored: Mapping[int, Sequence[Bridge]] = field(default_factory=dict)
    """By passage of a longer chain, some bridges among which are all of its own."""
    follows: float = 0
    """From 0 to 1, how far the turns before the query count."""


class Ranked(NamedTuple):
    """A passage with its score, and the link that led to it if one did."""

    match: Match
    score: float
    link: Link | None = None
    own: float = 0
    """Its log odds by itself."""
    chained: float = -math.inf
    """Its log odds as part of a chain, against those of the best chain."""
    multihop: float = 0
    """The chance that the question needs a chain, which is the same for all its passages."""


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
    """Tabulate what each passage gains from its rivals, its document, its date and its thread."""
    found, query, has_names = pool.found, pool.query, pool.query.name_shares.any()
    words = np.array([one.words for one in found]).reshape(len(found), len(query.idf))
    held = words[np.argsort(-match, kind="stable")[:_RIVALS]] > 0
    return {
        "telling_words": words @ (query.shares * (1 - held.sum(axis=0) / _RIVALS)),
        "cosine_without_names": np.array([one.cosine for one in found]) * (not has_names),
        **sections.features(found, match),
        **conversation.features(found, match, pool.following, query),
    }


def earlier_features(found: Sequence[Match]) -> Features:
    """Tabulate how each passage matches the turns before the query."""
    words, cosines = np.array([(m.earlier_words, m.earlier_cosine) for m in found]).reshape(-1, 2).T
    return {"words": words, "cosine": cosines}


def unfitted_scores(pool: Pool) -> Floats:
    """Score each passage by being of the period, if that is much of what the query asks for."""
    gain = _DATE * max(pool.query.period_share - _ORDINARY_DATE, 0)
    return np.array([gain * one.in_period for one in pool.found], np.float64)


def own_scores(pool: Pool, weights: Weights) -> Floats:
    """Score each passage by its match and its context, in log odds."""
    match = match_scores(pool.found, weights)
    context = weigh(context_features(pool, match), weights.context) + unfitted_scores(pool)
    earlier = weigh(earlier_features(pool.found), weights.earlier) if pool.follows else 0
    own = sections.with_decisions(pool.found, match + context + pool.follows * earlier, pool.query)
    return conversation.with_answers(pool.found, own, pool.following) if pool.following else own


def pairs(pool: Pool, own: Floats) -> tuple[list[int], chains.Pairs]:
    """Return the seeds' places in the pool, and the features of each seed with each passage."""
    row = {one.id: at for at, one in enumerate(pool.found)}
    rows = [row[seed] for seed in pool.seeds]
    return rows, chains.pairs(pool.found, own, rows, pool.bridges, pool.query)


def alone(found: Iterable[Match]) -> list[Ranked]:
    """Rank passages by their own match with the query, best first."""
    found = by_content(found)
    return in_order(found, match_scores(found, FITTED))


def rank(pool: Pool, weights: Weights = FITTED) -> list[Ranked]:
    """Rank a pool, best first. With seeds, a passage also scores by the odds of all its pairs."""
    own = own_scores(pool, weights)
    if not pool.seeds:
        return in_order(pool.found, own)
    rows, paired = pairs(pool, own)
    scores = pair_scores(paired, weights)
    needed = chance(multihop_signs(pool, own, paired, scores), weights.multihop)
    total = np.logaddexp.reduce(scores, axis=0)
    scores[range(len(rows)), rows] = -np.inf
    total[rows] = np.logaddexp(total[rows], np.logaddexp.reduce(scores, axis=1))
    # Both members of a pair get its score, so their own must put the better one first.
    total += weights.chain["own"] * own
    links = best_links(pool.found, pool.bridges, paired.edges, scores)
    needed = min(max(needed, _LEAST_MULTIHOP), _MOST_MULTIHOP)
    total -= total.max()
    cited = [row for row, link in links.items() if link.relation in TO_A_SOURCE]
    total[cited] += math.log(max(_LEAST_IF_CITED / needed, 1))
    return in_order(pool.found, own, total, needed, links)


def multihop_signs(
    pool: Pool, own: Floats, paired: chains.Pairs, scores: Floats
) -> dict[str, float]:
    """Measure the signs that the question needs a chain."""
    best = pool.found[int(own.argmax())]
    first = multihop.first_signs(best, pool.query, pool.follows)
    return first | multihop.pair_signs(best, float(own.max()), paired, scores)


def pair_scores(paired: chains.Pairs, weights: Weights) -> Floats:
    """Score each seed with each passage, in log odds."""
    return np.where(paired.allowed, weigh(paired.features, weights.chain), -np.inf)


def seeds(ranked: Sequence[Ranked], count: int = SEEDS) -> dict[int, float]:
    """Choose the best passages, each with how far it trails the first in log odds."""
    taken: Counter[bytes] = Counter()
    chosen = {}
    for one in ranked:
        taken[one.match.source] += 1
        if taken[one.match.source] <= _SEEDS_PER_SOURCE:
            chosen[one.match.id] = (ranked[0].score - one.score) * GOOD_PASSAGE
        if len(chosen) == count:
            break
    return chosen


def in_order(
    found: Sequence[Match],
    own: Floats,
    chained: Floats | None = None,
    needed: float = 0,
    links: Mapping[int, Link] | None = None,
) -> list[Ranked]:
    """Sort passages by their odds, turned into scores that stay above 0 and keep their order.

    The odds are those by itself and those in a chain, mixed by the chance that one is `needed`.
    """
    odds, in_chain = own, np.full(len(own), -np.inf) if chained is None else chained
    if needed:
        odds = np.logaddexp(own + math.log1p(-needed), own.max() + in_chain + math.log(needed))
    scores = np.round(np.logaddexp(odds, 0) / GOOD_PASSAGE, 9)
    cited = [*map((links or {}).get, range(len(found)))]
    columns = found, scores.tolist(), cited, own.tolist(), in_chain.tolist(), repeat(needed)
    listed = [*map(Ranked, *columns)]
    return [listed[at] for at in np.argsort(-scores, kind="stable").tolist()]


def best_links(
    found: Sequence[Match], bridges: Sequence[Bridge], edges: Sequence[chains.Edge], scores: Floats
) -> dict[int, Link]:
    """Return, by place in `found`, the clearest link of the best pair that has one."""
    table = scores.tolist()
    clarity = [(-_CLEAREST.index(one.relation), one.rarity, len(one.name)) for one in bridges]
    best = {
        edge.partner: bridges[edge.bridge]
        for edge in sorted(edges, key=lambda e: (table[e.seed][e.partner], clarity[e.bridge]))
    }
    return {
        row: Link(one.seed, found[row].id, one.rarity, one.relation, one.name)
        for row, one in best.items()
    }
