"""The earlier notes that a stored source may replace. This only reads."""

from uuid import UUID

from recollect.errors import NotFound
from recollect.models.filters import Filter
from recollect.models.replacements import EarlierNote, MayReplace
from recollect.search import blocks
from recollect.search.changes.drafts import COMPARED_CHARS, NewNote, outdated_by
from recollect.search.fetching import fetch
from recollect.services.access import Access
from recollect.services.process.runtime import Runtime
from recollect.services.recall.preparing import prepare
from recollect.store import replacements, sources
from recollect.store.eligibility import Eligibility
from recollect.store.search import Search

_SEARCHED, _RETURNED = 10, 3


def may_replace(runtime: Runtime, access: Access, source_id: UUID) -> MayReplace:
    """Search a source's scope with its own words, and list the notes that it probably outdates."""
    with runtime.database.connection(access.brain.id) as connection:
        readable = access.visible(connection)
        source = sources.read(connection, readable, source_id, None)
        stored = replacements.newest_versions(connection, readable, [source_id]).get(source_id)
        if source is None or stored is None:
            raise NotFound("there is no such source", code="source_not_found")
        if stored.ended or stored.lifecycle != "active":
            return MayReplace(items=[])
        notes = Eligibility(access.visible(connection, [source.scope]), where=Filter(kind=["note"]))
        search, text = Search(connection, notes), source.text[:COMPARED_CHARS]
        indexes, query = prepare(runtime, access.brain, search, text, ["lexical", "semantic"])
        note = NewNote(
            scope=stored.scope_id,
            author=source.author or source.written_by,
            said_at=stored.said_at.timestamp(),
            dated=stored.occurred_at is not None,
            source=source_id.bytes,
        )
        outdated = outdated_by(indexes, fetch(indexes, query, _SEARCHED), note)
        items = search.items([*outdated])
        ids = {source_id, *(item.source_id for item in items.values())}
        kept = replacements.kept_pairs(connection, access.brain.id, ids, None)

    listed: dict[UUID, EarlierNote] = {}
    for id_, probability in outdated.items():
        if (item := items.get(id_)) and frozenset((item.source_id, source_id)) not in kept:
            earlier = EarlierNote(
                **item.model_dump(include={"source_id", "version", "title"}),
                text=blocks.shown(item, blocks.stale_in(item, cut=True)),
                probability=round(probability, 2),
            )
            listed.setdefault(item.source_id, earlier)
    return MayReplace(items=[*listed.values()][:_RETURNED])
