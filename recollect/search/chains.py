"""What makes a seed and another passage a chain of evidence: features of each such pair."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recollect.search import hyperlinks
from recollect.search.bridges import TO_A_SOURCE, Bridge
from recollect.search.matches import Match
from recollect.search.query import Floats, Query
from recollect.search.weights import Features
from recollect.text import sketches

_SHARED = 1.5
_LACKING = 0.25
_SURE = 0.75


class Edge(NamedTuple):
    """A bridge from one seed to one partner."""

    seed: int
    """Its place among the seeds."""
    partner: int
    """Its place among the passages."""
    bridge: int
    """Its place among the bridges."""


class Pairs(NamedTuple):
    """The features of every pair of a seed and a passage.

    Arrays have a row for each seed and a column for each passage. Where a seed meets itself, the
    pair stands for the seed as the whole answer.
    """

    features: Features
    allowed: NDArray[np.bool_]
    edges: list[Edge]


class _Traits(NamedTuple):
    """The features of one bridge. A pair takes the largest value of each among its bridges."""

    link: float = 0
    link_by_query_words: float = 0
    mentions: float = 0
    mentions_rare: float = 0
    mentions_common: float = 0
    mentions_long: float = 0
    mentions_namesakes: float = 0
    mentions_asked: float = 0
    mentioned_by: float = 0
    mentioned_by_asked: float = 0
    shares_long: float = 0


def pairs(
    found: Sequence[Match],
    own: Floats,
    seeds: Sequence[int],
    bridges: Sequence[Bridge],
    query: Query,
) -> Pairs:
    """Compute the features of each seed paired with each passage.

    `own` is each passage's score by itself, and `seeds` are places in `found`.
    """
    at = np.array(seeds, np.intp)
    other = at[:, None] != np.arange(len(found))
    words = np.array([one.words for one in found])
    titled = np.array([one.titled for one in found])
    named = np.array([one.named for one in found], np.float64)
    union, common = np.maximum(words, words[at, None]), np.minimum(words, words[at, None])
    covered, titles = union @ query.shares, np.maximum(titled, titled[at, None]) @ query.shares
    title_shares = titled @ query.shares
    named_apart = titles - title_shares[at, None] > title_shares / 2
    # A seed that holds all that can be found needs no second hop, and rivals that hold the same
    # words are then as good as it is.
    findable = query.shares * [count > 0 for count in query.holders]
    needed = np.minimum((words[at, None] == 0) @ findable / _LACKING, 1)

    # A seed that answers another part of the query is no rival of the best, however far it trails.
    trails, lacking = own[at] - own[at].max(), words[at[own[at].argmax()]] == 0
    held = words[at] @ query.shares
    apart = np.divide(words[at] @ (query.shares * lacking), held, where=held > 0, out=held * 0)
    leading = edges(found, seeds, bridges)
    linked = link_features(found, seeds, bridges, leading)
    is_linked = np.sign(linked["link"])
    features = linked | {
        "seed": np.broadcast_to(own[at, None], other.shape),
        "partner": own * other,
        "partner_cosine": np.array([one.cosine for one in found]) * other,
        "words": covered,
        "overlap": common @ query.shares * other * needed,
        "link_needed": linked["link"] * needed,
        "link_among_many": is_linked * np.log1p(is_linked.sum(axis=1, keepdims=True)),
        "is_linked": is_linked,
        "names": union @ query.name_shares,
        "titles": titles,
        "both_named": named * named[at, None] * named_apart,
        "title_words": title_words(found, seeds, query) * other,
        "link_adds_words": linked["link"] * (covered - words[at, None] @ query.shares),
        "link_from_weaker": linked["link"] * trails[:, None],
        "link_from_another_part": linked["link"] * (trails * apart)[:, None],
        "mentions_from_another_part": linked["mentions"] * (trails * apart * named[at])[:, None],
        "mentions_from_named": linked["mentions"] * named[at, None],
    }
    sources = np.array([one.source for one in found])
    return Pairs(features, (sources != sources[at, None]) | ~other, leading)


def edges(found: Sequence[Match], seeds: Sequence[int], bridges: Sequence[Bridge]) -> list[Edge]:
    """List where each bridge leads. One to a source's title leads to all of its passages."""
    seed_place = {found[row].id: place for place, row in enumerate(seeds)}
    by_version = defaultdict(list)
    for row, one in enumerate(found):
        by_version[one.version].append(row)
    itself = {one.id: [row] for row, one in enumerate(found)}
    with_siblings = {one.id: by_version[one.version] for one in found}
    listed = []
    for number, bridge in enumerate(bridges):
        seed = seed_place[bridge.seed]
        origin = found[seeds[seed]]
        reached = with_siblings if bridge.relation in TO_A_SOURCE else itself
        rows = [row for partner in bridge.partners for row in reached.get(partner, ())]
        if bridge.relation == "links_to":
            rows = hyperlinks.meant(bridge, origin, found, rows)
        listed += [Edge(seed, row, number) for row in rows if found[row].source != origin.source]
    return listed


def link_features(
    found: Sequence[Match], seeds: Sequence[int], bridges: Sequence[Bridge], edges: list[Edge]
) -> Features:
    """Compute those features of each pair that come from its bridges."""
    parts = {found[row].id: found[row].parts.tolist() for row in seeds}
    table = np.zeros((len(seeds), len(found), len(_Traits._fields)))
    if edges:
        traits = np.array([_traits(one, parts[one.seed][one.part]) for one in bridges], np.float64)
        seed, partner, bridge = map(list, zip(*edges, strict=True))
        np.maximum.at(table, (seed, partner), traits[bridge])
    return {name: table[:, :, at] for at, name in enumerate(_Traits._fields)}


def _traits(bridge: Bridge, query_words_beside: float) -> _Traits:
    length = len(bridge.name.split())
    if bridge.relation == "links_to":
        # No dev set has chains of links, so a link counts as the surest mention of a title does.
        as_a_mention = _traits(bridge._replace(relation="mentions"), query_words_beside)
        return as_a_mention._replace(mentions_long=_SURE * bridge.rarity, mentions_namesakes=0)
    if bridge.relation == "shares_name":
        link = _SHARED * bridge.rarity
        return _Traits(link, query_words_beside, shares_long=bridge.rarity * (length > 1))
    if bridge.relation in ("mentioned_by", "linked_from"):
        if bridge.asked:
            return _Traits(mentioned_by_asked=1)
        return _Traits(link=1, mentioned_by=bridge.rarity)
    if bridge.asked:
        return _Traits(mentions_asked=1)
    return _Traits(
        link=1,
        link_by_query_words=query_words_beside,
        mentions=1,
        mentions_rare=bridge.rarity,
        mentions_common=math.log(1 + bridge.mentions),
        mentions_long=1 - 1 / max(length, 1),
        mentions_namesakes=math.log(len(bridge.partners)),
    )


def title_words(found: Sequence[Match], seeds: Sequence[int], query: Query) -> Floats:
    """Measure how much of each title a seed holds, in any order, apart from the query's terms."""
    titles = [sketches.title_terms(one.row.sketch).difference(query.term_ids) for one in found]
    wanted = set().union(*titles)
    held = [wanted.intersection(sketches.all_terms(found[row].row.sketch)) for row in seeds]
    shared = np.array([[len(title & terms) for title in titles] for terms in held], np.float64)
    return np.square(shared / [len(title) or 1 for title in titles], dtype=np.float64)
