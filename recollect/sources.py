"""Reading sources back."""

from uuid import UUID

from recollect.access import Access
from recollect.errors import NotFound
from recollect.models.base import Page
from recollect.models.sources import Source, SourceQuery, SourceSummary
from recollect.paging import paged, position
from recollect.runtime import Runtime
from recollect.store import sources


def read_source(
    runtime: Runtime, access: Access, source_id: UUID, version: int | None = None
) -> Source:
    with runtime.database.connection() as connection:
        source = sources.read(connection, access.visible(connection), source_id, version)
    if source is None:
        raise NotFound("there is no such source or version", code="source_not_found")
    return source


def list_sources(runtime: Runtime, access: Access, query: SourceQuery) -> Page[SourceSummary]:
    with runtime.database.connection() as connection:
        visible = access.visible(connection, None if query.scope is None else [query.scope])
        return paged(sources.listing(connection, visible, query, position(query.cursor)))
