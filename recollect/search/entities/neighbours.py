"""The entities that matter beside one: close to it, in several sources, and not everywhere."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

from recollect.search.entities.explorer import Explorer, Thing
from recollect.search.entities.naming import Passage

# What a name counts for in another sentence, if it has a source of its own, and as a hub.
_APART, _TITLED, _AS_HUB = 0.3, 1.3, 0.15
_WEIGHED, _FROM_ONE_SOURCE = 60, 4


class Tie(NamedTuple):
    thing: Thing
    sources: list[UUID]
    """The clearest come first."""


def neighbours(
    explorer: Explorer, thing: Thing, passages: Sequence[Passage], most: int
) -> list[Tie]:
    """Return the closest ties. One source gives only a few, as long as others have any to give."""
    by_key, spelt = _strengths(explorer, thing, passages)
    best = sorted(by_key, key=lambda key: -sum(by_key[key].values()))[:_WEIGHED]
    names = {key: spelt[key] for key in best}
    meant, rare = explorer.things(names), explorer.telling(names)
    ties: dict[int, tuple[Thing, dict[UUID, float]]] = {}
    for key in best:
        # A name that several titles answer to stays as it is written.
        other = meant[key][0] if len(meant[key]) == 1 else Thing(key, spelt[key], {key})
        weight = (_TITLED if other.versions else 1) * (1 if key in rare else _AS_HUB)
        _, held = ties.setdefault(other.id, (other, {}))
        held |= {id_: max(held.get(id_, 0), weight * one) for id_, one in by_key[key].items()}
    ties.pop(thing.id, None)
    given: Counter[UUID] = Counter()
    ranked: list[Tie] = []
    surplus: list[Tie] = []
    for other, held in sorted(ties.values(), key=lambda one: -round(sum(one[1].values()), 6)):
        sources = sorted(held, key=lambda id_: -held[id_])
        given[sources[0]] += len(sources) == 1
        is_surplus = len(sources) == 1 and given[sources[0]] > _FROM_ONE_SOURCE
        (surplus if is_surplus else ranked).append(Tie(other, sources))
    return [*ranked, *surplus][:most]


def _strengths(
    explorer: Explorer, thing: Thing, passages: Sequence[Passage]
) -> tuple[dict[int, dict[UUID, float]], dict[int, str]]:
    """Return how clearly each source ties each key to the thing, and the keys' spellings."""
    strengths: defaultdict[int, dict[UUID, float]] = defaultdict(dict)
    spelt: dict[int, str] = {}
    for passage in passages:
        places, source = explorer.places(passage, thing), passage.row.source_id
        others = [
            one
            for one in explorer.namings(passage)
            if one.entity == passage.subject or not one.is_own
            if not any(map(one.overlaps, places))
        ]
        for one in (one for one in others if one.entity not in thing.keys):
            close = any(one.is_close_to(place) for place in places)
            strength = (1 if close else _APART) / math.sqrt(len(others))
            held = strengths[one.entity]
            held[source] = max(held.get(source, 0), strength)
            spelt.setdefault(one.entity, one.name)
    return strengths, spelt
