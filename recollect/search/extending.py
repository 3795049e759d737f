"""The extend stage: carry the best pair on to a third and a fourth passage.

Those need not match the query. They are looked for behind the chain's names and links, and by a
second search with the words of the query that the chain still lacks.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from recollect.search import hops, multihop, ranking, steps
from recollect.search.bridges import Bridge
from recollect.search.candidates import Candidates, Linked
from recollect.search.fetching import fetch_more, similarities, vectors_of
from recollect.search.indexes import Indexes
from recollect.search.matches import Match
from recollect.search.query import Query
from recollect.search.ranking import Pool, Ranked
from recollect.search.reports import route_state, running
from recollect.search.steps import Step
from recollect.search.weights import FITTED, Weights, weigh

_LONGEST_CHAIN = 4
# Below this chance that the question needs a chain, a third passage could not reach the best few.
_WORTH_A_STEP = 0.08
# The share of the query that a chain must still lack. Less will do if it describes some thing.
_LACKING, _LACKING_IF_DESCRIBED = 0.5, 0.15
# How many of the best passages a step weighs, and how many more by the graph and the second search.
_BEST, _MOST_PARTNERS, _MOST_FOUND = 20, 8, 4
# In log odds, how far the best candidate of a step trails the passage before it.
_BEHIND = 0.25


class Taken(NamedTuple):
    """The best candidate of a step."""

    id: int
    is_clear: bool
    """Whether the chain's last passage links to it, and it is likelier than all the others."""


def extend(
    indexes: Indexes,
    linked: Linked,
    ranked: Sequence[Ranked],
    limit: int,
    outdated: Collection[int] = (),
) -> tuple[Linked, list[Ranked]]:
    """Return the candidates and their ranking, with the further passages of the best chain.

    No chain goes through a passage that is probably `outdated`.
    """
    chain, ranked = best_pair(ranked, outdated), list(ranked)
    is_long = multihop.described(linked.pool.query.text) > 1
    while 1 < len(chain) < min(_LONGEST_CHAIN, limit):
        if not _is_worth_a_step(linked.pool.query, ranked, chain, limit):
            break
        linked, step = next_step(indexes, linked, ranked, chain)
        ranked, taken = take(step, ranked, outdated)
        if taken is None or not (taken.is_clear or is_long):
            break
        chain.append(taken.id)
    return linked, ranked


def best_pair(ranked: Sequence[Ranked], outdated: Collection[int] = ()) -> list[int]:
    """Return the two passages of different sources that are likeliest to be part of a chain."""
    by_source: dict[bytes, Ranked] = {}
    for one in sorted(ranked, key=lambda one: -one.chained):
        if one.match.id not in outdated and len(by_source) < 2:
            by_source.setdefault(one.match.source, one)
    pair = [*by_source.values()]
    if pair[1:] and pair[0].link and pair[0].link.seed == pair[1].match.id:
        pair.sort(key=lambda one: -one.own)
    return [one.match.id for one in pair]


def next_step(
    indexes: Indexes, linked: Linked, ranked: Sequence[Ranked], chain: Sequence[int]
) -> tuple[Linked, Step]:
    """Fetch the passages that could follow a chain, and return them with the best so far."""
    found, bridges = bridges_from(indexes, linked.candidates, linked.pool, chain)
    lacking = _lacking(found.query, [found.eligible[id_] for id_ in chain])
    by_words = found.query.holding(lacking) if "lexical" in indexes.routes else None
    known = found.ids
    new = hops.worth_following(bridges, dict.fromkeys(chain, 0), known, by_words, _MOST_PARTNERS)
    found = fetch_more(indexes, found, new | (by_words.best(_MOST_FOUND) if by_words else set()))

    earlier = {one.match.id: one for one in ranked}
    onward = {id_ for one in bridges if one.seed == chain[-1] for id_ in one.partners}
    wanted = {*chain, *[*earlier][:_BEST], *onward, *(found.ids - known)} & found.eligible.keys()
    matches = ranking.by_content(
        earlier[id_].match if id_ in earlier else found.eligible[id_] for id_ in wanted
    )
    own = ranking.own_scores(replace(linked.pool, found=matches), FITTED)
    ids = [one.id for one in matches]
    rows, table = [ids.index(id_) for id_ in chain], vectors_of(indexes, found, ids)
    step = Step(
        query=found.query,
        found=matches,
        chain=rows,
        bridges=bridges,
        own=np.array(
            [earlier[i].own if i in earlier else new for i, new in zip(ids, own, strict=True)]
        ),
        chained=np.array([earlier[id_].chained if id_ in earlier else -np.inf for id_ in ids]),
        similarities=similarities(indexes, table[rows], table),
    )
    asked = replace(linked.pool, explored={**linked.pool.explored, **dict.fromkeys(chain, bridges)})
    return replace(linked, candidates=found, pool=asked), step


def take(
    step: Step, ranked: Sequence[Ranked], outdated: Collection[int] = (), weights: Weights = FITTED
) -> tuple[list[Ranked], Taken | None]:
    """Rank the candidates behind the chain, and return all in order with the best of them."""
    allowed = step.allowed & [one.id not in outdated for one in step.found]
    if not allowed.any():
        return list(ranked), None
    features, edges = steps.features(step)
    odds = np.where(allowed, weigh(features, weights.step), -np.inf)
    # The fit sees few chains from which only one way leads on, and that way is then the best.
    odds[features["way_on"] == 1] = odds.max() + 1
    behind = step.chained[list(step.chain)].min() - _BEHIND
    chained = np.where(allowed, odds - odds.max() + behind, step.chained)
    by_id = {one.match.id: one.link for one in ranked}
    links = {row: link for row, one in enumerate(step.found) if (link := by_id.get(one.id))}
    # Of several links to a passage, the one from furthest along the chain is cited.
    order = np.arange(len(step.chain))[:, None] + np.zeros(len(step.found))
    onward = ranking.best_links(step.found, step.bridges, edges, order)
    links |= {row: link for row, link in onward.items() if allowed[row]}
    in_order = ranking.in_order(step.found, step.own, chained, ranked[0].multihop, links)
    weighed = {one.id for one in step.found}
    in_order += [one for one in ranked if one.match.id not in weighed]
    in_order.sort(key=lambda one: -one.score)
    best = int(odds.argmax())
    is_clear = features["way_on"][best] > 0 and np.exp(odds - odds[best]).sum() < 2
    return in_order, Taken(step.found[best].id, is_clear)


def bridges_from(
    indexes: Indexes, found: Candidates, pool: Pool, ids: Sequence[int]
) -> tuple[Candidates, list[Bridge]]:
    """Return some passages' bridges. The graph is asked only about those that it has not been."""
    known = {**dict.fromkeys(pool.seeds, pool.bridges), **pool.explored}
    bridges = [one for id_ in ids for one in known.get(id_, ()) if one.seed == id_]
    reports = dict(found.reports)
    if rows := [found.eligible[id_].row for id_ in ids if id_ not in known]:
        with running("graph", indexes.progress, reports) as report:
            more, mark = hops.from_seeds(indexes, found.query, rows)
            report.state, report.reason = route_state("graph", indexes.progress, mark.seq)
            bridges += more
    return replace(found, reports=reports), bridges


def _is_worth_a_step(
    query: Query, ranked: Sequence[Ranked], chain: Collection[int], limit: int
) -> bool:
    """Say whether the question may need a longer chain, or else the answer has room for one."""
    needed = ranked[0].multihop
    lacking = query.share(_lacking(query, [one.match for one in ranked if one.match.id in chain]))
    enough = _LACKING_IF_DESCRIBED if multihop.described(query.text) else _LACKING
    return (needed >= _WORTH_A_STEP and lacking >= enough) or (needed > 0 and len(ranked) < limit)


def _lacking(query: Query, chain: Sequence[Match]) -> list[str]:
    """Return the terms of the query that no passage of the chain holds."""
    held = np.any([one.words for one in chain], axis=0)
    return [term for term, is_held in zip(query.idf, held, strict=True) if not is_held]
