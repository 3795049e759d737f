"""Reading sources back, and changing their lifecycle and pin."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import TypeVar
from uuid import UUID

from recollect.errors import NotFound
from recollect.models.base import Page
from recollect.models.erasure import Tombstone
from recollect.models.sources import (
    Lifecycle,
    ListedSource,
    ScopeInfo,
    ScopeQuery,
    Source,
    SourceQuery,
)
from recollect.services.access import Access
from recollect.services.claims.deleting import restore_wins, withdraw_wins
from recollect.services.cursors import paged, position
from recollect.services.process.runtime import Runtime
from recollect.services.write.declaring import follow_deletion
from recollect.services.write.replacing import ReplacementEditor
from recollect.store import audit, brains, erasing, sources
from recollect.store.database import Connection, now
from recollect.store.eligibility import Visible

T = TypeVar("T")


def read_source(
    runtime: Runtime, access: Access, source_id: UUID, version: int | None = None
) -> Source:
    with runtime.database.connection(access.brain.id) as connection:
        source = sources.read(connection, access.visible(connection), source_id, version)
    if source is None:
        raise NotFound("there is no such source or version", code="source_not_found")
    return source


def read_or_tombstone(
    runtime: Runtime, access: Access, id_: UUID, kind: str, read: Callable[[], T]
) -> T | Tombstone:
    """An erased source or claim answers with its tombstone."""
    try:
        return read()
    except NotFound:
        with runtime.database.connection(access.brain.id) as connection:
            if found := erasing.tombstone(connection, access.visible(connection), id_, kind):
                return found
        raise


def list_sources(runtime: Runtime, access: Access, query: SourceQuery) -> Page[ListedSource]:
    with runtime.database.connection(access.brain.id) as connection:
        visible = access.visible(connection, None if query.scope is None else [query.scope])
        return paged(sources.listing(connection, visible, query, position(query.cursor)))


def list_scopes(runtime: Runtime, access: Access, query: ScopeQuery) -> Page[ScopeInfo]:
    with runtime.database.connection(access.brain.id) as connection:
        visible = access.visible(connection)
        return paged(sources.scopes_in_use(connection, visible, query, position(query.cursor)))


def set_lifecycle(
    runtime: Runtime, access: Access, source_id: UUID, lifecycle: Lifecycle
) -> Source:
    """Archive, delete or restore a source. Deleting it brings back what it replaced."""
    action = "source.restored" if lifecycle == "active" else f"source.{lifecycle}"

    def store(connection: Connection, brain: int, id_: UUID) -> None:
        editor = ReplacementEditor(connection, access.locked(connection), now(connection))
        before = editor.newest_version(id_)
        if lifecycle != "deleted":
            restore_wins(connection, brain, id_)
        sources.set_lifecycle(connection, brain, id_, lifecycle)
        withdraw_wins(connection, brain, [id_])
        if before and (before.lifecycle == "deleted") != (lifecycle == "deleted"):
            follow_deletion(editor, replace(before, lifecycle=lifecycle))

    return _change(runtime, access, source_id, {"lifecycle": lifecycle}, action, store)


def set_pinned(runtime: Runtime, access: Access, source_id: UUID, pinned: bool) -> Source:
    action = "source.pinned" if pinned else "source.unpinned"
    store = partial(sources.set_pinned, pinned=pinned)
    return _change(runtime, access, source_id, {"pinned": pinned}, action, store)


def _change(
    runtime: Runtime,
    access: Access,
    source_id: UUID,
    fields: Mapping[str, object],
    action: str,
    store: Callable[[Connection, int, UUID], None],
) -> Source:
    source, brain = read_source(runtime, access, source_id), access.brain.id
    changed = source.model_copy(update=fields)
    if changed != source:
        with runtime.database.transaction(access.brain.id) as connection:
            brains.lock(connection, brain)
            store(connection, brain, source_id)
            scope = brains.scope_ids(connection, brain, [source.scope]).get(source.scope)
            audit.record(connection, brain, access.member, action, [source_id], scope)
            return sources.read(connection, Visible(brain), source_id, None) or changed
    return changed
