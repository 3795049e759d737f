"""The graph route: from the best passages, through entities, to their partners."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from recollect.graph import Graph, Hood, Mark, View
from recollect.models.recall import Item, Relation
from recollect.recall.query import Query
from recollect.store.search import Search
from recollect.text import names

_HUB = 50
_COMMON_NAME = 20
_MENTIONS, _MENTIONED_BY, _SHARES_NAME = 1.0, 0.6, 0.9


@dataclass(frozen=True)
class Link:
    seed: int | None
    """None when the query itself names the entity."""
    partner: int
    strength: float
    relation: Relation
    entity: str


def from_query(graph: Graph, view: View, query: Query) -> list[Link]:
    """The passages around the entities that the query names: seeds when no other route runs."""
    found = graph.around(view, [], sorted(set(query.names.values())), _HUB)
    hoods = {hood.entity: hood for hood in found.hoods}
    links = []
    for span in names.longest([span for span, entity in query.names.items() if entity in hoods]):
        hood, name = hoods[query.names[span]], query.text[span.start : span.end]
        weak = _by_rarity(hood)
        links += [Link(None, id_, _MENTIONS, "named_in_query", name) for id_ in hood.about]
        links += [Link(None, id_, weak, "named_in_query", name) for id_ in hood.mentions]
    return links


def from_seeds(
    graph: Graph, view: View, search: Search, query: Query, seeds: Mapping[int, Item]
) -> tuple[list[Link], Mark]:
    """Titles are matched against a seed's text now, not when it arrived.

    That way a mention links whichever of the two sources came first, in any case and with no
    need for it to look like a name.
    """
    entity = query.hasher.entity
    spans = {
        id_: {span: entity(span.key) for span in names.possible_titles(seed.text)}
        for id_, seed in seeds.items()
    }
    own = {id_: {*map(entity, names.title_keys(seed.title or ""))} for id_, seed in seeds.items()}
    titles = search.titles_among([e for found in spans.values() for e in found.values()])
    found = graph.around(view, list(seeds), sorted(titles.union(*own.values())), _HUB)
    hoods = {hood.entity: hood for hood in found.hoods}

    links: list[Link] = []
    for id_, seed in seeds.items():
        titled = {span: hoods[e] for span, e in spans[id_].items() if e in hoods and hoods[e].about}
        for span in names.longest(list(titled)):
            if titled[span].entity not in own[id_]:
                name = seed.text[span.start : span.end]
                links += [Link(id_, p, _MENTIONS, "mentions", name) for p in titled[span].about]
        for title in own[id_] & hoods.keys():
            name = seed.title or ""
            links += [
                Link(id_, p, _MENTIONED_BY, "mentioned_by", name) for p in hoods[title].mentions
            ]
    links += _shared_names(search.spellings(list(seeds)), hoods, set(query.names.values()))
    return [link for link in links if link.partner != link.seed], found.mark


def _shared_names(
    spellings: Mapping[tuple[int, int], str], hoods: Mapping[int, Hood], asked: set[int]
) -> Iterator[Link]:
    """A name in the query is no bridge: both passages would be found by it anyway."""
    for (seed, entity), name in spellings.items():
        hood = hoods.get(entity)
        if hood and entity not in asked and seed in hood.mentions and _size(hood) <= _COMMON_NAME:
            for partner in hood.mentions:
                yield Link(seed, partner, _by_rarity(hood), "shares_name", name)


def _size(hood: Hood) -> int:
    return len(hood.about) + len(hood.mentions)


def _by_rarity(hood: Hood) -> float:
    return _SHARES_NAME / math.log2(1 + _size(hood))
