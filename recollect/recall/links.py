"""The graph route: from the best passages, through entities, to their partners."""

import math
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from recollect.graph import Graph, Hood, Mark, View
from recollect.models.recall import Relation
from recollect.recall.query import Floats, Ints, Query
from recollect.store.search import Candidate
from recollect.text import names, sketches
from recollect.text.sketches import NameSpan

_HUB = 50
_COMMON_NAME = 20
_FEW, _FADING = 3, 2.0
_BY_TITLE, _BY_WORDS = 2.0, 6.0

Words = Callable[[Ints], Floats]
"""How well each of some passages matches the query's words, from 0 to 1."""


class Link(NamedTuple):
    """The step that led to a passage."""

    seed: int | None
    """None when the query itself names the entity."""
    partner: int
    strength: float
    relation: Relation
    entity: str


class Bridge(NamedTuple):
    """One name that ties a seed to some partners."""

    seed: int
    partners: Sequence[int]
    relation: Relation
    name: str
    rarity: float
    """1 for a name that only one passage holds. 0 for a hub, and for words that are no name."""
    mentions: int
    """How many passages hold the name, up to a hub's number."""
    asked: bool
    """Whether the query holds the name, so that both ends would be found by it anyway."""
    part: int
    """Where in the seed the name stands."""


def from_query(graph: Graph, view: View, query: Query) -> list[Link]:
    """The passages around the entities that the query names: seeds when no other route runs."""
    found = graph.around(view, [], sorted(set(query.names.values())), _HUB)
    hoods = {hood.entity: hood for hood in found.hoods}
    links = []
    for span in names.longest([span for span, entity in query.names.items() if entity in hoods]):
        hood, name = hoods[query.names[span]], query.text[span.start : span.end]
        weak = _rarity(1 + _size(hood))
        links += [Link(None, id_, 1, "named_in_query", name) for id_ in hood.about]
        links += [Link(None, id_, weak, "named_in_query", name) for id_ in hood.mentions]
    return links


def from_seeds(
    graph: Graph, view: View, query: Query, seeds: Sequence[Candidate]
) -> tuple[list[Bridge], Mark]:
    """A seed's spans are matched against titles now, not when it arrived.

    That way a mention links whichever of the two sources came first, in any case and with no
    need for it to look like a name.
    """
    entities = sketches.entities(b"".join(seed.spans for seed in seeds))
    found = graph.around(view, [], list(set(entities)), _HUB)
    # A name that one passage alone holds, and that is no title, leads nowhere.
    hoods = {hood.entity: hood for hood in found.hoods if hood.about or len(hood.mentions) > 1}
    asked = set(query.names.values())
    return [one for seed in seeds for one in _bridges(seed, hoods, asked)], found.mark


def worth_following(
    bridges: Sequence[Bridge],
    behind: Mapping[int, float],
    known: Container[int],
    words: Words,
    most: int,
) -> set[int]:
    """The new partners to fetch. `behind` is how far each seed trails the best one, in log odds.

    One of many partners of a weak seed cannot reach the top, unless the seed names its title. If
    that leaves more than `most`, the query's words decide along with the same signs.
    """
    promise: dict[int, float] = {}
    for one in bridges:
        fading, titled = behind[one.seed] / _FADING, one.relation == "mentions"
        if titled or len(one.partners) <= max(_FEW, _HUB * math.exp(-fading)):
            odds = _BY_TITLE * titled - fading - math.log(len(one.partners))
            for partner in one.partners:
                if partner not in known and odds > promise.get(partner, -math.inf):
                    promise[partner] = odds
    if len(promise) <= most:
        return set(promise)
    ids = np.array([*promise], np.int64)
    scores = np.array([*promise.values()]) + _BY_WORDS * words(ids)
    # Those that tie at the cut all stay, so that it does not depend on ids.
    bar = np.partition(scores, -most)[-most]
    return set(ids[scores >= bar].tolist())


def _bridges(seed: Candidate, hoods: Mapping[int, Hood], asked: set[int]) -> Iterator[Bridge]:
    spans = sketches.spans_of(seed.spans, hoods)
    own = {span.entity for span in spans if span.part == sketches.TITLE}
    in_text = [span for span in spans if span.part != sketches.TITLE]

    def bridge(span: NameSpan, partners: list[int], relation: Relation, rarity: float) -> Bridge:
        name = seed.text[span.start : span.end] or seed.title or ""
        hood, is_asked = hoods[span.entity], span.entity in asked
        mentions = _HUB if hood.common else len(hood.mentions)
        return Bridge(seed.id, partners, relation, name, rarity, mentions, is_asked, span.part)

    for span in names.longest([span for span in in_text if hoods[span.entity].about]):
        hood = hoods[span.entity]
        if span.entity not in own:
            rarity = _rarity(len(hood.mentions)) if seed.id in hood.mentions else 0
            yield bridge(span, hood.about, "mentions", rarity)
    for span in spans:
        hood = hoods[span.entity]
        if span.part == sketches.TITLE and hood.mentions:
            yield bridge(span, hood.mentions, "mentioned_by", _rarity(len(hood.mentions)))
        elif span.entity not in asked and _is_shared(hood, seed.id):
            yield bridge(span, hood.mentions, "shares_name", _rarity(_size(hood)))


def _is_shared(hood: Hood, seed: int) -> bool:
    return len(hood.mentions) > 1 and _size(hood) <= _COMMON_NAME and seed in hood.mentions


def _size(hood: Hood) -> int:
    return len(hood.about) + len(hood.mentions)


def _rarity(holders: int) -> float:
    return 1 / math.log2(1 + holders)
