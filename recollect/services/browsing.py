"""Looking through a Brain's sources, receipts and audit log, newest first."""

from collections.abc import Sequence
from uuid import UUID

from recollect.models.access import AuditEvent
from recollect.models.base import Page, PageQuery
from recollect.models.browsing import SourceCard, SourceFilter, VersionCard
from recollect.models.erasure import Receipt
from recollect.models.sources import Source
from recollect.services.access import Access
from recollect.services.cursors import paged, position_from_end
from recollect.services.erasure.receipts import read_receipt, reader
from recollect.services.process.runtime import Runtime
from recollect.store import audit, browsing, fences, receipts

_NEARBY_VERSIONS = 5
_SUGGESTED_SCOPES = 100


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


def latest_events(runtime: Runtime, access: Access, query: PageQuery) -> Page[AuditEvent]:
    before = position_from_end(query.cursor)
    with runtime.database.connection(access.brain.id) as connection:
        return paged(audit.latest(connection, access.visible(connection), before, query.limit))


def latest_receipts(runtime: Runtime, access: Access, query: PageQuery) -> Page[Receipt]:
    before = position_from_end(query.cursor)
    with runtime.database.connection(access.brain.id) as connection:
        found, after = receipts.latest(connection, reader(connection, access), before, query.limit)
    return paged(([read_receipt(runtime, access, one.id) for one in found], after))


def is_fenced(runtime: Runtime, access: Access, erasure: UUID) -> bool:
    """Whether any of an erasure's fences still stands."""
    with runtime.database.connection(access.brain.id) as connection:
        return bool(fences.of_erasure(connection, access.brain.id, erasure))
