"""Fences: what the write gate cuts from new input, and how an admin lifts one."""

from collections.abc import Sequence
from uuid import UUID

from recollect.access import Access
from recollect.erasure.cutting import cut_source, texts_of
from recollect.erasure.fingerprints import Fingerprinter
from recollect.errors import NotFound
from recollect.models.base import Page, PageQuery
from recollect.models.erasure import FenceInfo
from recollect.models.sources import SourceInput
from recollect.paging import paged, position
from recollect.runtime import Runtime
from recollect.store import audit, brains, fences
from recollect.store.brains import Brain
from recollect.store.database import Connection
from recollect.text.hashing import Hasher


def fenced(
    connection: Connection, brain: Brain, sources: Sequence[SourceInput]
) -> list[SourceInput]:
    """The sources without erased text. Needs the Brain's lock, or an erasure could slip past."""
    if not fences.exist(connection, brain.id):
        return list(sources)
    printer, hasher = Fingerprinter(brain.secret), Hasher(brain.secret)
    anchors = printer.anchors(text for source in sources for text in texts_of(source))
    finders = {
        scope: printer.finder(fences.anchored(connection, brain.id, anchors, hasher.entity(scope)))
        for scope in {source.scope for source in sources}
    }
    return [cut_source(source, finders[source.scope]) for source in sources]


def list_fences(runtime: Runtime, access: Access, query: PageQuery) -> Page[FenceInfo]:
    access.require_whole_brain("managing fences")
    with runtime.database.connection(access.brain.id) as connection:
        return paged(
            fences.listing(connection, access.brain.id, position(query.cursor), query.limit)
        )


def lift_fence(runtime: Runtime, access: Access, id_: UUID) -> None:
    """`id_` is a fence's, or an erasure's to lift all of its fences."""
    access.require_whole_brain("managing fences")
    with runtime.database.transaction(access.brain.id) as connection:
        brains.lock(connection, access.brain.id)
        if not (lifted := fences.lift(connection, access.brain.id, id_)):
            raise NotFound("there is no such fence", code="fence_not_found")
        audit.record(connection, access.brain.id, access.member, "fence.lifted", lifted)
