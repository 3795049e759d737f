"""Finding entities, reading one, and asking how two are connected."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from recollect.errors import InvalidInput, NotFound
from recollect.models.base import Page
from recollect.models.claims import AsOf, Claim
from recollect.models.entities import (
    ID_PATTERN,
    End,
    Entity,
    EntityDetail,
    EntityPath,
    EntityQuery,
    Mention,
    Neighbour,
    Outlook,
    PathRequest,
    Paths,
    Step,
)
from recollect.search.entities import finding
from recollect.search.entities.explorer import Explorer, Thing
from recollect.search.entities.naming import Passage
from recollect.search.entities.neighbours import neighbours
from recollect.search.entities.paths import Leg, shortest_paths
from recollect.search.entities.quoting import quotation
from recollect.search.reports import route_state
from recollect.services.access import Access
from recollect.services.cursors import paged, position
from recollect.services.process.runtime import Runtime
from recollect.store import claim_views, entities
from recollect.store.eligibility import Eligibility
from recollect.store.progress import Progress, progress
from recollect.store.search import Search
from recollect.text.hashing import Hasher
from recollect.text.names import name_key

# Of an entity: the passages that are read of its own sources and of others, and what is returned.
_OWN_READ, _OTHERS_READ = 20, 40
_PASSAGES, _NEIGHBOURS, _CLAIMS, _CANDIDATES = 20, 16, 100, 10
_UNKNOWN = "no current source in the searched scopes has this name"


@dataclass(frozen=True)
class _Asking:
    explorer: Explorer
    progress: Progress
    unknown_scopes: list[str]

    def warnings(self) -> list[str]:
        seen = self.explorer.graph_seq
        state, why = route_state(
            "graph", self.progress, self.progress.graph_seq if seen is None else seen
        )
        return self.unknown_scopes + ([why] if why and state == "partial" else [])


def find_entities(runtime: Runtime, access: Access, query: EntityQuery) -> Page[Entity]:
    """Return what answers to some words or holds them, or else what the latest sources name."""
    first = position(query.cursor)
    last = first + query.limit
    with _asking(runtime, access, query) as asking:
        found = finding.search(asking.explorer, query.q.strip())
        return paged(
            (_entities(asking.explorer, found[first:last]), last if found[last:] else None)
        )


def read_entity(runtime: Runtime, access: Access, id_: str, outlook: Outlook) -> EntityDetail:
    """Return an entity with its facts, its passages and its neighbours."""
    with _asking(runtime, access, outlook) as asking:
        explorer = asking.explorer
        if not (found := finding.with_id(explorer, _key(id_))):
            raise NotFound(_UNKNOWN, code="entity_not_found")
        (thing,), (entity,) = found, _entities(explorer, found)
        passages = explorer.load(explorer.own_passages(thing), _OWN_READ)
        read = {one.row.id for one in passages}
        others = [one for one in explorer.candidates(thing) if one not in read]
        passages += explorer.load(others, _OTHERS_READ, thing.keys)
        explorer.learn_titles(passages)
        passages = [one for one in passages if explorer.places(one, thing)]
        timeline = _claims(explorer, thing, outlook)
        return EntityDetail(
            **dict(entity),
            facts=[one for one in timeline if one.status in ("current", "disputed")],
            timeline=timeline,
            passages=_mentions(explorer, thing, passages),
            neighbours=[
                Neighbour(id=_id(other.id), name=other.name, shared=sources)
                for other, sources in neighbours(explorer, thing, passages, _NEIGHBOURS)
            ],
            warnings=asking.warnings(),
        )


def find_paths(runtime: Runtime, access: Access, request: PathRequest) -> Paths:
    """Return the shortest paths between two entities, or the candidates for an ambiguous name."""
    with _asking(runtime, access, request) as asking:
        explorer, given = asking.explorer, {"start": request.start, "end": request.end}
        ends: tuple[End, End] = "start", "end"
        meant = {end: _entities_meant(explorer, given[end], end) for end in ends}
        doubtful = [end for end in ends if len(meant[end]) > 1]
        warnings = [f"`{end}` is ambiguous; give the name or id of a candidate" for end in doubtful]
        paths: list[EntityPath] = []
        if not doubtful:
            (start,), (end,) = meant.values()
            if start.id == end.id:
                raise InvalidInput("start and end are the same entity")
            found = shortest_paths(explorer, start, end, request.limit, request.max_steps)
            paths = _quoted(explorer, found.paths, end)
            if found.is_partial and not paths:
                warnings.append("there were too many passages to read, so a path may be missed")
        shown = {end: _entities(explorer, meant[end]) for end in ends}
        return Paths(
            paths=paths,
            **{end: None if end in doubtful else shown[end][0] for end in ends},
            candidates={end: shown[end] for end in doubtful},
            warnings=warnings + asking.warnings(),
        )


@contextmanager
def _asking(runtime: Runtime, access: Access, outlook: Outlook) -> Iterator[_Asking]:
    brain = access.brain
    with runtime.database.connection(brain.id) as connection:
        visible, warnings = access.reading(connection, outlook.scopes)
        eligible = Eligibility(visible, valid_at=outlook.valid_at, known_at=outlook.known_at)
        search, indexed = Search(connection, eligible), progress(connection, visible)
        postings = partial(runtime.terms.postings, runtime.database, search, brain.uid, indexed)
        likely_titles = partial(runtime.titles.among, connection, brain.id, brain.uid, indexed)
        explorer = Explorer(search, runtime.graph, Hasher(brain.secret), postings, likely_titles)
        yield _Asking(explorer, indexed, warnings)


def _entities_meant(explorer: Explorer, given: str, field: End) -> list[Thing]:
    """A commit's hash may look like an id, so that is tried as a name too."""
    by_id = finding.with_id(explorer, _key(given)) if re.fullmatch(ID_PATTERN, given) else []
    if not (found := by_id or finding.called(explorer, given)):
        raise NotFound(f"{field}: {_UNKNOWN}", code="entity_not_found")
    return found[:_CANDIDATES]


def _entities(explorer: Explorer, things: Sequence[Thing]) -> list[Entity]:
    return [
        Entity(id=_id(one.id), name=one.name, aliases=one.aliases, sources=count)
        for one, count in zip(things, explorer.count_sources(things), strict=True)
    ]


def _claims(explorer: Explorer, thing: Thing, as_of: AsOf) -> list[Claim]:
    """Return the latest claims about a thing, less those of archived and deleted sources."""
    search, spelt = explorer.search, map(name_key, [thing.name, *thing.aliases])
    subjects = {thing.id, *map(explorer.hasher.entity, spelt)}
    ids = entities.claims_about(search, subjects, _CLAIMS)
    found = (
        claim_views.by_ids(search.connection, search.eligible.visible, ids, as_of) if ids else []
    )
    return [one for one in found if one.lifecycle == "active"]


def _mentions(explorer: Explorer, thing: Thing, passages: Sequence[Passage]) -> list[Mention]:
    """Quote each source once."""
    firsts = {one.row.source_id: one for one in reversed(passages)}
    shown = [one for one in passages if firsts[one.row.source_id] is one][:_PASSAGES]
    items, found = explorer.search.items([one.row.id for one in shown]), []
    for one in (one for one in shown if one.row.id in items):
        written = [place for place in explorer.places(one, thing) if not place.is_own][:1]
        spelling = "".join(place.name for place in written)
        quoted = quotation(items[one.row.id], written)
        found.append(Mention(**quoted, about=one.subject == thing.id, spelling=spelling))
    return sorted(found, key=lambda one: (one.about, one.said_at), reverse=True)


def _quoted(explorer: Explorer, paths: Sequence[Sequence[Leg]], end: Thing) -> list[EntityPath]:
    """A path with a passage that has ceased to be eligible meanwhile is left out."""
    items = explorer.search.items([*{leg.passage.row.id for path in paths for leg in path}])
    joints = [leg.leaving for path in paths for leg in path[:-1]]
    meant = explorer.things({one.entity: one.name for one in joints})

    def step(leg: Leg, following: Leg | None) -> Step:
        key, name = _joint(leg, following, meant) if following else (end.id, end.name)
        quoted = quotation(items[leg.passage.row.id], [leg.entering, leg.leaving])
        return Step(**quoted, entity=name, entity_id=_id(key))

    distinct: dict[object, EntityPath] = {}
    for path in paths:
        if all(leg.passage.row.id in items for leg in path):
            steps = [*map(step, path, [*path[1:], None])]
            # Only now is it known that a title and a link, say, have meant the same thing.
            through = tuple(one.entity_id for one in steps[:-1])
            distinct.setdefault(through or steps[0].source_id, EntityPath(steps=steps))
    return [*distinct.values()]


def _joint(leg: Leg, following: Leg, meant: Mapping[int, Sequence[Thing]]) -> tuple[int, str]:
    """Return the entity between two steps, by its whole title if it is clear which that is."""
    for passage, place in ((following.passage, following.entering), (leg.passage, leg.leaving)):
        if place.is_own and passage.subject is not None:
            return passage.subject, passage.row.title
    key, things = leg.leaving.entity, meant[leg.leaving.entity]
    return (things[0].id, things[0].name) if len(things) == 1 else (key, leg.leaving.name)


def _id(key: int) -> str:
    return key.to_bytes(8, signed=True).hex()


def _key(id_: str) -> int:
    return int.from_bytes(bytes.fromhex(id_), signed=True)
