"""Listing and lifting a Brain's fences."""

from uuid import UUID, uuid4

from recollect.errors import NotFound
from recollect.models.base import Page
from recollect.models.erasure import FenceInfo, FenceQuery
from recollect.models.journal import Entry
from recollect.services.access import Access
from recollect.services.cursors import paged, position
from recollect.services.process.runtime import Runtime
from recollect.store import audit, brains, fences
from recollect.text.hashing import Hasher


def list_fences(runtime: Runtime, access: Access, query: FenceQuery) -> Page[FenceInfo]:
    access.require_whole_brain("managing fences")
    brain, hasher = access.brain.id, Hasher(access.brain.secret)
    with runtime.database.connection(brain) as connection:
        after = position(query.cursor)
        found, more = fences.listing(connection, brain, after, query.limit, wide=query.wide)
        names = {hasher.entity(name): name for name in brains.all_scopes(connection, brain)}
    for one in found:
        if one.hashed_scopes is not None:
            one.scopes = sorted(names[scope] for scope in one.hashed_scopes if scope in names)
    return paged(([FenceInfo(**dict(one)) for one in found], more))


def lift_fence(runtime: Runtime, access: Access, id_: UUID) -> None:
    """`id_` is a fence's, or an erasure's to lift all of its fences."""
    access.require_whole_brain("managing fences")
    with runtime.database.transaction(access.brain.id) as connection:
        brains.lock(connection, access.brain.id)
        if not (lifted := fences.lift(connection, access.brain.id, id_)):
            raise NotFound("there is no such fence", code="fence_not_found")
        audit.record(connection, access.brain.id, access.member, "fence.lifted", [*lifted])
        by_brain = {access.brain.uid: [*lifted.values()]}
        entry = Entry(id=uuid4(), actor=access.member, lifted=by_brain)
        runtime.journal.append(entry, "nothing was lifted")
