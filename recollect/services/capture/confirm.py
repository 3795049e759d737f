"""Saving a draft in the way that the caller chose."""

from uuid import UUID

from recollect.errors import Conflict, NotFound
from recollect.models.capture import Confirmation
from recollect.models.sources import Source, SourceInput, WriteResult
from recollect.services.access import Access
from recollect.services.capture.suggest import check_draft
from recollect.services.process.runtime import Runtime
from recollect.services.write.gate import store_screened
from recollect.services.write.screening import screen
from recollect.store import decisions, sources
from recollect.store.database import Connection, now


def confirm(runtime: Runtime, access: Access, choice: Confirmation) -> WriteResult:
    check_draft(runtime, access, choice)
    brain = access.brain.id
    given = choice.model_dump(include={"text", "scope", "tags", "author"}, exclude_unset=True)
    with runtime.database.transaction(access.brain.id) as connection:
        access = access.locked(connection)
        old = _note(connection, access, choice, choice.source_id) if choice.source_id else None
        new_version_of = None
        if old and choice.action == "update":
            new_version_of = sources.head(connection, brain, old.id)
            given = old.model_dump(include={"title", "key", "author", "tags", "metadata"}) | given
        note, warnings = screen(SourceInput(kind="note", **given), runtime.settings, "the draft")
        (result,) = store_screened(
            connection, access, [note], now(connection), [warnings], new_version_of
        )
        if old and result.id and choice.action == "keep_both":
            decisions.keep_apart(connection, brain, result.id, old.id)
    return result


def _note(connection: Connection, access: Access, choice: Confirmation, source_id: UUID) -> Source:
    note = sources.read(connection, access.visible(connection, [choice.scope]), source_id, None)
    if note is None or note.kind != "note":
        raise NotFound("there is no such note in this scope", code="source_not_found")
    if choice.expected_version not in (None, note.version):
        message = f"the note is at version {note.version}, not {choice.expected_version}"
        raise Conflict(message, code="stale_version")
    if note.lifecycle != "active":
        raise Conflict(f"the note is {note.lifecycle}; restore it first", code="wrong_state")
    return note
