"""Copying a source to another Brain, with the lineage that lets an erasure follow it."""

from datetime import timedelta

from recollect.errors import InvalidInput, NotFound
from recollect.models.erasure import ShareRequest
from recollect.models.sources import Source, SourceInput, WriteResult
from recollect.services.access import Access, Caller, enter
from recollect.services.process.runtime import Runtime
from recollect.services.write.gate import store_screened
from recollect.services.write.screening import screen
from recollect.store import audit, brains, shares, sources
from recollect.store.database import Connection, now
from recollect.store.locks import Locks, across_brains
from recollect.store.wall import EVERY_BRAIN, as_tenant


def share(runtime: Runtime, caller: Caller, access: Access, request: ShareRequest) -> WriteResult:
    """Sharing again brings the copy up to date."""
    target = enter(runtime, caller, request.to_brain, "writer")
    if target.brain.id == access.brain.id:
        raise InvalidInput("to_brain: is the source's own Brain")

    def work(connection: Connection, _: Locks) -> WriteResult:
        original = sources.read(connection, access.visible(connection), request.source_id, None)
        if original is None or original.lifecycle == "deleted":
            raise NotFound("there is no such source", code="source_not_found")
        copy, warnings = screen(_copy_of(original, request.scope), runtime.settings, "the copy")
        target.require_scopes([copy.scope])

        with as_tenant(connection, target.brain.id):
            writer = target.locked(connection)
            (result,) = store_screened(connection, writer, [copy], now(connection), [warnings])
        if result.id is None:
            raise InvalidInput("the other Brain has erased all of this text", code="fenced")
        with as_tenant(connection, EVERY_BRAIN):
            shares.add(connection, access.brain.id, original.id, target.brain.id, result.id)
        scope = brains.scope_ids(connection, access.brain.id, [original.scope])[original.scope]
        ids = [original.id, result.id]
        audit.record(connection, access.brain.id, access.member, "source.shared", ids, scope)
        return result

    # The original's Brain is locked too, so that no copy is made while it is being erased.
    both = [access.brain.id, target.brain.id]
    return across_brains(runtime.database, access.brain.id, both, work)


def _copy_of(original: Source, scope: str | None) -> SourceInput:
    fields = original.model_dump(include=set(SourceInput.model_fields) - {"pinned", "replaces"})
    # The successor stays behind, so the copy of a replaced source expires when it was replaced.
    fields["expires_at"] = end = original.ended_at or original.expires_at
    if end and original.occurred_at:
        fields["expires_at"] = max(end, original.occurred_at + timedelta.resolution)
    fields |= {"key": f"share:{original.id}", "scope": scope or original.scope}
    if original.kind != "document":
        # "I" must not become whoever shares it.
        fields["author"] = original.author or original.written_by
    return SourceInput(**fields)
