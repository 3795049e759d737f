"""Declaring a change after the fact, settling a likely one, and undoing either."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from uuid import UUID

from recollect.errors import Conflict, InvalidInput, NotFound
from recollect.models.base import Page
from recollect.models.browsing import ReplacementRow
from recollect.models.replacements import Expiry, Replacement, ReplacementQuery, ReplacementRequest
from recollect.models.sources import Source
from recollect.services.access import Access
from recollect.services.browsing import source_cards
from recollect.services.cursors import paged, position_from_end
from recollect.services.process.runtime import Runtime
from recollect.services.sources import read_source
from recollect.services.write.replacing import ReplacementEditor
from recollect.store import replacements
from recollect.store.database import now
from recollect.store.replacements import NewestVersion, StoredReplacement

LONG_SOURCE = 1000
"""In characters. A longer source probably says more than the one thing that has changed."""


def settle_pair(runtime: Runtime, access: Access, request: ReplacementRequest) -> Replacement:
    """Have one source replace another, or keep both. A repeat answers as the first call did."""
    with _editor(runtime, access) as editor:
        earlier, later = (_newest_version(editor, request, side) for side in ("earlier", "later"))
        if earlier.scope_id != later.scope_id:
            raise InvalidInput("`earlier` and `later` must be in the same scope")
        both = {earlier.id, later.id}
        known = editor.involving(earlier.id)
        between = [one for one in known if one.stands and {one.earlier, one.later} == both]
        kept = [one for one in between if one.kind == "kept"]
        if request.keep == "both":
            for one in between:
                if one.kind != "kept":
                    editor.undo(_undone_together(editor, one))
            made = kept[0] if kept else editor.draft("kept", earlier, later.id, editor.at)
        elif same := [one for one in between if one.kind != "kept" and one.later == later.id]:
            made = same[0]
        else:
            _check_replaceable(editor, earlier, later, whole=request.whole)
            editor.undo(kept)
            made = editor.draft("declared", earlier, later.id, later.said_at)
        if made not in between:
            editor.add([made])
        return _public(made)


def undo_replacement(runtime: Runtime, access: Access, replacement_id: UUID) -> Replacement:
    """Undo a replacement, an expiry, or the keeping of a pair."""
    with _editor(runtime, access) as editor:
        connection = editor.connection
        found = replacements.by_id(connection, access.visible(connection), replacement_id)
        if found is None:
            raise NotFound("there is no such replacement", code="replacement_not_found")
        if found.ended_at:
            raise Conflict("this replacement has ended already", code="wrong_state")
        editor.undo({one.id: one for one in [found, *_undone_together(editor, found)]}.values())
        ended = {"ended_at": editor.at, "undone_by": access.member, "stands": False}
        return _public(found).model_copy(update=ended)


def set_expiry(runtime: Runtime, access: Access, source_id: UUID, request: Expiry) -> Source:
    """Set, move or remove the time at which a source stops being true."""
    with _editor(runtime, access) as editor:
        connection, moment = editor.connection, request.expires_at
        found = replacements.newest_versions(connection, access.visible(connection), [source_id])
        if (source := found.get(source_id)) is None:
            raise NotFound("there is no such source", code="source_not_found")
        if moment and source.occurred_at and moment <= source.occurred_at:
            raise InvalidInput("expires_at: must be after the source's `occurred_at`")
        if moment:
            editor.set_expiry(source, moment)
        else:
            editor.undo([one for one in editor.standing_on(source_id) if one.kind == "expiry"])
    return read_source(runtime, access, source_id)


def list_replacements(
    runtime: Runtime, access: Access, query: ReplacementQuery
) -> Page[Replacement]:
    """List replacements, newest first."""
    before = position_from_end(query.cursor)
    with runtime.database.connection(access.brain.id) as connection:
        visible = access.visible(connection)
        return paged(
            replacements.listing(connection, visible, query.source_id, before, query.limit)
        )


def replacement_rows(
    runtime: Runtime, access: Access, query: ReplacementQuery
) -> Page[ReplacementRow]:
    """List replacements with enough of their sources for a person to tell them by."""
    found = list_replacements(runtime, access, query)
    ids = {id_ for one in found.items for id_ in (one.earlier, one.later) if id_}
    cards = {card.id: card for card in source_cards(runtime, access, [*ids])} if ids else {}
    rows = [
        ReplacementRow(
            replacement=one,
            earlier=cards.get(one.earlier),
            later=cards.get(one.later) if one.later else None,
        )
        for one in found.items
    ]
    return Page(items=rows, next_cursor=found.next_cursor)


def long_sources(runtime: Runtime, access: Access, ids: Collection[UUID]) -> dict[UUID, int]:
    """Return the length of each of these sources that takes `whole` to be replaced."""
    if not ids:
        return {}
    with runtime.database.connection(access.brain.id) as connection:
        found = replacements.lengths(connection, access.visible(connection), ids)
    return {id_: length for id_, length in found.items() if length > LONG_SOURCE}


@contextmanager
def _editor(runtime: Runtime, access: Access) -> Iterator[ReplacementEditor]:
    with runtime.database.transaction(access.brain.id) as connection:
        yield ReplacementEditor(connection, access.locked(connection), now(connection))


def _newest_version(
    editor: ReplacementEditor, request: ReplacementRequest, side: str
) -> NewestVersion:
    connection, id_ = editor.connection, getattr(request, side)
    found = replacements.newest_versions(connection, editor.access.visible(connection), [id_])
    if id_ not in found:
        raise NotFound(f"{side}: there is no such source", code="source_not_found")
    return found[id_]


def _check_replaceable(
    editor: ReplacementEditor, earlier: NewestVersion, later: NewestVersion, *, whole: bool
) -> None:
    if later.lifecycle == "deleted":
        raise Conflict("the later source is deleted; restore it first", code="wrong_state")
    if earlier.id in editor.successors(later.id):
        raise Conflict(
            "the later source is itself replaced by the earlier one; undo that first",
            code="replacement_cycle",
        )
    visible = editor.access.visible(editor.connection)
    length = replacements.lengths(editor.connection, visible, [earlier.id])[earlier.id]
    if length > LONG_SOURCE and not whole:
        raise Conflict(
            f"this would hide all {length:,} characters of the earlier source; if only a part is "
            "out of date, write a new version of it, and otherwise ask again with `whole`",
            code="long_source",
        )


def _undone_together(editor: ReplacementEditor, one: StoredReplacement) -> list[StoredReplacement]:
    """Two documents may both tell of one change, and whoever undoes it wants the earlier back."""
    if one.kind != "document":
        return [one]
    return [other for other in editor.standing_on(one.earlier) if other.kind == "document"]


def _public(stored: StoredReplacement) -> Replacement:
    return Replacement.model_validate(stored.model_dump())
