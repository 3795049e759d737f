"""The graph route: from the best passages, through entities, to their partners."""

import math
from collections.abc import Container, Iterator, Mapping, Sequence

import numpy as np

from recollect.models.graph import HUB, EntityPassages, Graph, Mark, View
from recollect.models.recall import Relation
from recollect.search import hyperlinks
from recollect.search.bm25 import Bm25
from recollect.search.bridges import TO_A_SOURCE, Bridge, Link, rarity
from recollect.search.indexes import Indexes
from recollect.search.query import Query
from recollect.store.search import Linking, PassageRow
from recollect.text import names, sketches
from recollect.text.sketches import NameSpan

_COMMON_NAME = 20
_FEW, _FADING = 3, 2.0
_BY_TITLE, _BY_WORDS = 2.0, 6.0


def from_query(graph: Graph, view: View, query: Query) -> list[Link]:
    """Link to the passages around the query's names. They are the seeds if no other route runs."""
    found = graph.around(view, [*query.names.values()], HUB)
    entities = {one.entity: one for one in found.entities}
    links = []
    for span in names.longest([span for span, entity in query.names.items() if entity in entities]):
        around, name = entities[query.names[span]], query.text[span.start : span.end]
        weak = rarity(1 + _size(around))
        links += [Link(None, id_, 1, "named_in_query", name) for id_ in around.about]
        links += [Link(None, id_, weak, "named_in_query", name) for id_ in around.mentions]
    return links


def from_seeds(
    indexes: Indexes, query: Query, seeds: Sequence[PassageRow], rest: Sequence[Linking] = ()
) -> tuple[list[Bridge], Mark]:
    """Return the seeds' bridges, and how far the graph had followed its log.

    A seed's spans are matched against titles now, not when it arrived. That way a mention links
    whichever of the two sources came first, in any case and with no need to look like a name.
    `rest` is more of the first seed's page, whose links count as its own.
    """
    named = sketches.entities(b"".join(seed.spans for seed in seeds))
    if indexes.graph.shared:
        # Nine spans in ten are no name. Postgres tells that quicker than a graph server can.
        named = indexes.search.titles_or_held(named, [seed.id for seed in seeds])
    named += [address for one in seeds for address in hyperlinks.addresses(one.links)]
    named += [address for one in rest for address in hyperlinks.addresses(one.links)]
    found = indexes.graph.around(indexes.view, named, HUB)
    # A name that one passage alone holds, and that is no title, leads nowhere.
    entities = {one.entity: one for one in found.entities if one.about or len(one.mentions) > 1}
    asked = set(query.names.values())
    by_link = [
        one
        for place, seed in enumerate(seeds)
        for one in hyperlinks.bridges(seed, entities, () if place else rest)
    ]
    return by_link + [one for seed in seeds for one in _bridges(seed, entities, asked)], found.mark


def worth_following(
    bridges: Sequence[Bridge],
    behind: Mapping[int, float],
    known: Container[int],
    bm25: Bm25 | None,
    most: int,
) -> set[int]:
    """Choose new partners to fetch. `behind` is how far each seed trails the best, in log odds.

    One of many partners of a weak seed cannot reach the top, unless the seed names its title. If
    that leaves more than `most`, the query's words decide along with the same signs.
    """
    promise: dict[int, float] = {}
    for one in bridges:
        fading, titled = behind[one.seed] / _FADING, one.relation in TO_A_SOURCE
        if titled or len(one.partners) <= max(_FEW, HUB * math.exp(-fading)):
            odds = _BY_TITLE * titled - fading - math.log(len(one.partners))
            for partner in one.partners:
                if partner not in known and odds > promise.get(partner, -math.inf):
                    promise[partner] = odds
    if len(promise) <= most:
        return set(promise)
    ids = np.array([*promise], np.int64)
    scores = np.array([*promise.values()]) + _BY_WORDS * (bm25.relative(ids) if bm25 else 0)
    # Those that tie at the cut all stay, so that it does not depend on ids.
    bar = np.partition(scores, -most)[-most]
    return set(ids[scores >= bar].tolist())


def _bridges(
    seed: PassageRow, entities: Mapping[int, EntityPassages], asked: set[int]
) -> Iterator[Bridge]:
    spans = sketches.spans_of(seed.spans, entities)
    own = {span.entity for span in spans if span.part == sketches.TITLE}
    in_text = [span for span in spans if span.part != sketches.TITLE]

    def bridge(span: NameSpan, partners: list[int], relation: Relation, rare: float) -> Bridge:
        name = seed.text[span.start : span.end] or seed.title or ""
        around, is_asked = entities[span.entity], span.entity in asked
        mentions = HUB if around.is_hub else len(around.mentions)
        return Bridge(seed.id, partners, relation, name, rare, mentions, is_asked, span.part)

    for span in names.longest([span for span in in_text if entities[span.entity].about]):
        around = entities[span.entity]
        if span.entity not in own:
            rare = rarity(len(around.mentions)) if seed.id in around.mentions else 0
            yield bridge(span, around.about, "mentions", rare)
    for span in spans:
        around = entities[span.entity]
        if span.part == sketches.TITLE and around.mentions:
            yield bridge(span, around.mentions, "mentioned_by", rarity(len(around.mentions)))
        elif span.entity not in asked and _is_shared(around, seed.id):
            yield bridge(span, around.mentions, "shares_name", rarity(_size(around)))


def _is_shared(around: EntityPassages, seed: int) -> bool:
    return len(around.mentions) > 1 and _size(around) <= _COMMON_NAME and seed in around.mentions


def _size(around: EntityPassages) -> int:
    return len(around.about) + len(around.mentions)
