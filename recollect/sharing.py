"""Copying a source to another Brain, with the lineage that lets an erasure follow it."""

from recollect.access import Access, Caller, enter
from recollect.errors import InvalidInput, NotFound
from recollect.gate.screening import screen
from recollect.gate.write import store_screened
from recollect.models.erasure import ShareRequest
from recollect.models.sources import SourceInput, WriteResult
from recollect.runtime import Runtime
from recollect.store import audit, brains, shares, sources
from recollect.store.database import now
from recollect.store.wall import EVERY_BRAIN, reaching


def share(runtime: Runtime, caller: Caller, access: Access, request: ShareRequest) -> WriteResult:
    """Sharing again brings the copy up to date."""
    target = enter(runtime, caller, request.to_brain, "writer")
    if target.brain.id == access.brain.id:
        raise InvalidInput("to_brain: is the source's own Brain")
    with runtime.database.transaction(access.brain.id) as connection:
        shares.lock_lineages(connection)
        original = sources.read(connection, access.visible(connection), request.source_id, None)
        if original is None or original.lifecycle == "deleted":
            raise NotFound("there is no such source", code="source_not_found")
        fields = original.model_dump(include=set(SourceInput.model_fields) - {"pinned"})
        fields |= {"key": f"share:{original.id}", "scope": request.scope or original.scope}
        if original.kind != "document":
            # "I" must not become whoever shares it.
            fields["author"] = original.author or original.written_by
        copy, warnings = screen(SourceInput(**fields), runtime.settings, "the copy")
        target.require_scopes([copy.scope])

        with reaching(connection, target.brain.id):
            brains.lock(connection, target.brain.id)
            (result,) = store_screened(connection, target, [copy], now(connection), [warnings])
        if result.id is None:
            raise InvalidInput("the other Brain has erased all of this text", code="fenced")
        with reaching(connection, EVERY_BRAIN):
            shares.add(connection, access.brain.id, original.id, target.brain.id, result.id)
        scope = brains.scope_ids(connection, access.brain.id, [original.scope])[original.scope]
        ids = [original.id, result.id]
        audit.record(connection, access.brain.id, access.member, "source.shared", ids, scope)
    return result
