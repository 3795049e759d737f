"""An entity's neighbourhood: the current sources that name it, and what else they name."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from recollect.errors import NotFound
from recollect.models.graph import View
from recollect.models.recall import RecallRequest
from recollect.services.access import Access
from recollect.services.cursors import paged, position_from_end
from recollect.services.process.runtime import Runtime
from recollect.services.recall.service import recall
from recollect.store import neighbourhoods
from recollect.store.neighbourhoods import Evidence
from recollect.text import names
from recollect.text.hashing import Hasher

_SOURCES = 10
_ABOUT = 4
_LARGEST_HUB = 20_000
_NAMESAKES = 50
_LATEST = 40


@dataclass(frozen=True)
class Entity:
    id: int
    name: str


@dataclass(frozen=True)
class Neighbour:
    evidence: Evidence
    about: bool
    """Whether the entity is the source's title, and not only mentioned."""
    others: list[Entity]


@dataclass(frozen=True)
class Surroundings:
    entity: Entity
    neighbours: list[Neighbour]
    next_cursor: str | None


def surroundings(runtime: Runtime, access: Access, entity: int, cursor: str | None) -> Surroundings:
    """The sources that are about it come first, then those that mention it from the newest back."""
    before = position_from_end(cursor)
    with runtime.database.connection(access.brain.id) as connection:
        visible = access.visible(connection)
        view = View(visible.brain, visible.scopes)
        around = runtime.graph.around(view, [entity], _LARGEST_HUB).entities
        titled = [id_ for one in around for id_ in reversed(one.about)]
        about = neighbourhoods.evidence(connection, visible, titled, entity, _ABOUT)
        rest = {id_ for one in around for id_ in (*one.about, *one.mentions) if id_ < before}
        earlier = sorted(rest - {one.id for one in about}, reverse=True)
        naming = neighbourhoods.evidence(connection, visible, earlier, entity, _SOURCES + 1)
    name = next((one.name for one in (*about, *naming) if one.name), None)
    if name is None:
        raise NotFound(
            f"no current source names this, or more than {_LARGEST_HUB:,} passages do",
            code="entity_not_found",
        )
    page = paged((naming[:_SOURCES], naming[_SOURCES - 1].id if naming[_SOURCES:] else None))
    found: list[Evidence] = [*about, *page.items]
    if about and not cursor and not page.next_cursor:
        # A title in plain words, such as "billing service", is no name, so the graph lacks it.
        found += _recalled(runtime, access, RecallRequest(query=f'"{name}"', routes=["exact"]))
    by_source: dict[UUID, Evidence] = {}
    for one in found:
        by_source.setdefault(one.source_id, one)
    shown = [*by_source.values()][: len(about) + _SOURCES]
    own = {one.source_id for one in (*about, *naming) if one.id in titled}
    neighbours = [
        Neighbour(one, one.source_id in own, [other for other in named if other.id != entity])
        for one, named in zip(shown, _entities_in(runtime, access, view, shown), strict=True)
    ]
    return Surroundings(Entity(entity, name), neighbours, page.next_cursor)


def find_entities(runtime: Runtime, access: Access, words: str | None) -> list[Entity]:
    """The names in what these words recall, or in the latest sources. The likeliest come first."""
    with runtime.database.connection(access.brain.id) as connection:
        visible = access.visible(connection)
        latest = [] if words else neighbourhoods.latest_passages(connection, visible, _LATEST)
        found: Sequence[Evidence] = neighbourhoods.evidence(connection, visible, latest, 0, _LATEST)
    if words:
        found = _recalled(runtime, access, RecallRequest(query=words))
    view = View(visible.brain, visible.scopes)
    named = [one for some in _entities_in(runtime, access, view, found) for one in some]
    counts, key = Counter(one.id for one in named), names.name_key(words or "")

    def rank(entity: Entity) -> tuple[bool, bool, int]:
        spelt = names.name_key(entity.name)
        return spelt != key, key not in spelt, -counts[entity.id]

    return sorted({one.id: one for one in named}.values(), key=rank)


def _recalled(runtime: Runtime, access: Access, request: RecallRequest) -> list[Evidence]:
    items = recall(runtime, access, request).items
    return [Evidence(one.source_id, one.title, one.text, one.start, one.status) for one in items]


def _entities_in(
    runtime: Runtime, access: Access, view: View, passages: Sequence[Evidence]
) -> list[list[Entity]]:
    """Of each passage: its title, the titles of other sources that it holds, and its names."""
    hasher = Hasher(access.brain.secret)
    spans = [names.possible_titles(one.text) for one in passages]
    ids = sorted({hasher.entity(span.key) for some in spans for span in some})
    around = runtime.graph.around(view, ids, _NAMESAKES).entities
    titles = {one.entity for one in around if one.about}
    with runtime.database.connection(access.brain.id) as connection:
        indexed = neighbourhoods.names_in(connection, access.brain.id, passages)
    found = []
    for passage, some in zip(passages, spans, strict=True):
        spelt = dict.fromkeys(names.title_keys(passage.title or "")[:1], passage.title or "")
        known = [span for span in some if hasher.entity(span.key) in titles]
        proper = [n for n in names.proper_names(passage.text) if hasher.entity(n.key) in indexed]
        for span in names.longest([*known, *proper]):
            spelt.setdefault(span.key, passage.text[span.start : span.end])
        found.append([Entity(hasher.entity(key), name) for key, name in spelt.items()])
    return found
