"""Managing Brains, and reading the audit log."""

import secrets
from datetime import UTC, datetime, timedelta

from recollect.errors import Conflict
from recollect.models.access import (
    AuditEvent,
    BrainInfo,
    BrainSettings,
)
from recollect.models.base import Page, PageQuery
from recollect.services.access import Access, Caller
from recollect.services.cursors import paged, position
from recollect.services.process.runtime import Runtime
from recollect.store import audit, brains
from recollect.store.wall import EVERY_BRAIN

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def create_brain(runtime: Runtime, caller: Caller, name: str) -> BrainInfo:
    caller.require_owner("create a Brain")
    with runtime.database.transaction(EVERY_BRAIN) as connection:
        space, extractor = runtime.embedders.local_id, runtime.extractors.default.id
        brain = brains.create(connection, name, secrets.token_bytes(32), space, extractor)
        if brain is None:
            raise Conflict(f"a Brain named {name!r} exists already", code="brain_exists")
        audit.record(connection, brain.id, caller.member, "brain.created")
        (created,), _ = brains.listing(connection, [name], after=0, limit=1)
    return created


def configure_brain(runtime: Runtime, access: Access, settings: BrainSettings) -> BrainInfo:
    access.require_whole_brain("changing a Brain's settings")
    with runtime.database.transaction(access.brain.id) as connection:
        brains.set_retention(connection, access.brain.id, settings.retention_days)
        audit.record(connection, access.brain.id, access.member, "brain.configured")
        (changed,), _ = brains.listing(connection, [access.brain.name], after=0, limit=1)
    return changed


def list_brains(runtime: Runtime, caller: Caller, query: PageQuery) -> Page[BrainInfo]:
    names = None if caller.grants is None else list(caller.grants)
    with runtime.database.connection(EVERY_BRAIN) as connection:
        return paged(brains.listing(connection, names, position(query.cursor), query.limit))


def list_audit(runtime: Runtime, access: Access, query: PageQuery) -> Page[AuditEvent]:
    with runtime.database.connection(access.brain.id) as connection:
        visible, reader = access.visible(connection), audit.Reader(access.member, access.scopes)
        page = paged(
            audit.listing(connection, visible, reader, position(query.cursor), query.limit)
        )
    if access.scopes is not None:
        # The gaps between the stored ids would count the events of other scopes.
        for event in page.items:
            event.id = (event.at - _EPOCH) // timedelta(microseconds=1)
    return page
