"""Looking through a Brain's sources, receipts and audit log, newest first."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Literal
from uuid import UUID

from recollect.models.access import AuditEvent, Grant
from recollect.models.base import Page, PageQuery
from recollect.models.browsing import AgentStore, EventRow, SourceCard, SourceFilter, VersionCard
from recollect.models.erasure import Receipt
from recollect.models.sources import Source
from recollect.services.access import Access
from recollect.services.cursors import paged, position_from_end
from recollect.services.erasure.receipts import read_receipt, reader
from recollect.services.process.runtime import Runtime
from recollect.store import audit, brains, browsing, claim_views, decisions, fences, keys, receipts
from recollect.text.hashing import Hasher

_NEARBY_VERSIONS = 5
_SUGGESTED_SCOPES = _AGENTS = 100
_NAMESAKES = 20
NAMED_IN_AN_EVENT = 3


def latest_sources(runtime: Runtime, access: Access, wanted: SourceFilter) -> Page[SourceCard]:
    with runtime.database.connection(access.brain.id) as connection:
        visible = access.visible(connection, None if wanted.scope is None else [wanted.scope])
        if visible.scopes == []:
            return paged(([], None))
        return paged(browsing.latest(connection, visible, wanted, position_from_end(wanted.cursor)))


def source_cards(runtime: Runtime, access: Access, ids: Sequence[UUID]) -> list[SourceCard]:
    """Those that exist and are visible."""
    with runtime.database.connection(access.brain.id) as connection:
        return browsing.cards(connection, access.visible(connection), ids)


def nearby_versions(runtime: Runtime, access: Access, source: Source) -> list[VersionCard]:
    first, last = source.version - _NEARBY_VERSIONS, source.version + _NEARBY_VERSIONS
    with runtime.database.connection(access.brain.id) as connection:
        return browsing.versions(connection, access.visible(connection), source.id, first, last)


def some_scopes(runtime: Runtime, access: Access) -> list[str]:
    """Names to suggest. A Brain may have more."""
    with runtime.database.connection(access.brain.id) as connection:
        return browsing.scope_names(connection, access.visible(connection), _SUGGESTED_SCOPES)


def unknown_scopes(runtime: Runtime, access: Access, names: Sequence[str]) -> list[str]:
    """Return a warning for each of these scopes that nothing has been written to."""
    with runtime.database.connection(access.brain.id) as connection:
        return access.reading(connection, names)[1]


def namesakes(runtime: Runtime, access: Access, scope: str, file_name: str) -> list[SourceCard]:
    """Return a scope's documents that were read from a file of this name."""
    with runtime.database.connection(access.brain.id) as connection:
        visible = access.visible(connection, [scope])
        ids = browsing.with_file_name(connection, visible, file_name, _NAMESAKES)
        return browsing.cards(connection, visible, ids)


def agents(runtime: Runtime, access: Access) -> list[AgentStore]:
    with runtime.database.connection(access.brain.id) as connection:
        return browsing.agents(connection, access.visible(connection), _AGENTS)


def latest_events(runtime: Runtime, access: Access, query: PageQuery) -> Page[EventRow]:
    before = position_from_end(query.cursor)
    held = [Grant(brain=access.brain.name, role="admin", scopes=access.scopes)]
    with runtime.database.connection(access.brain.id) as connection:
        visible, reading = access.visible(connection), audit.Reader(access.member, access.scopes)
        events, after = audit.latest(connection, visible, reading, before, query.limit)
        ids = [*{id_ for event in events for id_ in event.ids[:NAMED_IN_AN_EVENT]}]
        cards = {one.id: one for one in browsing.cards(connection, visible, ids)}
        decided = decisions.by_ids(connection, visible, ids)
        sides = {one.id: [one.winner, one.loser] for one in decided}
        said = claim_views.by_ids(connection, visible, [*ids, *chain(*sides.values())])
        claims = {one.id: one for one in said}
        known = {one.id: one for one in keys.among(connection, held, ids)}

    def row(event: AuditEvent) -> EventRow:
        named = event.ids[:NAMED_IN_AN_EVENT]
        named = [*dict.fromkeys(chain(*(sides.get(id_, [id_]) for id_ in named)))]
        return EventRow(
            event=event,
            sources=[cards[id_] for id_ in named if id_ in cards],
            claims=[claims[id_] for id_ in named if id_ in claims],
            keys=[known[id_] for id_ in named if id_ in known],
        )

    return paged(([*map(row, events)], after))


def latest_receipts(runtime: Runtime, access: Access, query: PageQuery) -> Page[Receipt]:
    before = position_from_end(query.cursor)
    with runtime.database.connection(access.brain.id) as connection:
        found, after = receipts.latest(connection, reader(connection, access), before, query.limit)
    return paged(([read_receipt(runtime, access, one.id) for one in found], after))


def pinned_among(runtime: Runtime, access: Access, ids: Iterable[UUID]) -> set[UUID]:
    """Return those of some sources that are pinned."""
    return {one.id for one in source_cards(runtime, access, [*ids]) if one.pinned}


def fence_reach(runtime: Runtime, access: Access, erasure: UUID) -> list[str] | Literal["brain"]:
    """Return the visible scopes that an erasure's standing fences reach, unless they reach all."""
    hasher = Hasher(access.brain.secret)
    with runtime.database.connection(access.brain.id) as connection:
        reached = fences.scopes_reached(connection, access.brain.id, erasure)
        if None in reached:
            return "brain"
        names = access.scopes or [*brains.all_scopes(connection, access.brain.id)]
    return sorted(name for name in names if hasher.entity(name) in reached)


def is_fenced(runtime: Runtime, access: Access, erasure: UUID) -> bool:
    """Whether any of an erasure's fences still stands."""
    with runtime.database.connection(access.brain.id) as connection:
        return bool(fences.of_erasure(connection, access.brain.id, erasure))
