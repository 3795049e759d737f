"""The gate's step for a document's own status, which gives the same result in any order of writes.

What a document says is worked out afresh whenever it is written, or any document that it names is.
Its replacements are then brought into line with that.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from recollect.models.sources import SourceInput
from recollect.services.write.replacing import ReplacementEditor
from recollect.store import brains, documents
from recollect.store.brains import Brain
from recollect.store.database import Connection
from recollect.store.documents import Document
from recollect.store.replacements import NewestVersion, StoredReplacement
from recollect.text.addresses import path_of
from recollect.text.decision_records import LONGEST_READ
from recollect.text.document_names import Reference, names_meant, names_of
from recollect.text.document_status import OwnStatus, may_declare, own_status
from recollect.text.hashing import Hasher

Pair = tuple[UUID, UUID | None]
"""An earlier document, and the later one if it is known."""
_ENDED = "its status, or a later document's, says it is out of date; current recall leaves it out"


def follow_write(
    editor: ReplacementEditor, written: Sequence[tuple[SourceInput, UUID, int]]
) -> dict[UUID, list[str]]:
    """Apply the statuses that these sources bear on, and return what to tell their writer.

    Each source comes with its id and its version.
    """
    by_scope = defaultdict(list)
    for source, id_, version in written:
        if source.kind == "document" or version > 1:
            by_scope[source.scope].append((source, id_, version))
    warnings: dict[UUID, list[str]] = defaultdict(list)
    for name, group in by_scope.items():
        paths = {id_: path_of(source.metadata, source.key) for source, id_, _ in group}
        declaring = {id_ for source, id_, _ in group if declares(source)}
        if declaring or any(paths.values()):
            scope = brains.scope_ids(editor.connection, editor.brain, [name])[name]
            for made in _review(editor, scope, paths, declaring):
                if made.earlier in paths:
                    warnings[made.earlier] = [_ENDED]
                elif made.later and made.later in paths:
                    warnings[made.later].append(f"its status supersedes the source {made.earlier}")
    return warnings


def follow_deletion(editor: ReplacementEditor, source: UUID) -> None:
    """Apply the statuses that bear on a source, now that it has been deleted or restored."""
    (document,) = documents.read(editor.connection, editor.brain, [source], 1)
    if document.kind == "document":
        _review(editor, document.scope_id, {source: document.path}, ())


def declares(source: SourceInput) -> bool:
    """Whether a source's own status says that it has ended, or names another document."""
    path = path_of(source.metadata, source.key)
    status = _status(source.kind, source.text, source.title, path, source.metadata, quickly=True)
    return bool(status.ended or status.successors or status.predecessors)


def index_references(connection: Connection, brain: Brain, ids: Collection[UUID]) -> None:
    """Record afresh which names these sources refer to, and change no replacement."""
    for document in documents.read(connection, brain.id, ids, LONGEST_READ):
        _index(connection, brain, document, _status_of(document))


def _review(
    editor: ReplacementEditor, scope: int, changed: Mapping[UUID, str], declaring: Collection[UUID]
) -> list[StoredReplacement]:
    """Review the documents that some changed ones concern, and return the new replacements."""
    connection, brain = editor.connection, editor.access.brain
    hasher = Hasher(brain.secret)
    names = [hasher.entity(name) for path in changed.values() if path for name in names_of(path)]
    ids = {*declaring, *documents.referring_among(connection, brain.id, changed)}
    ids |= documents.referring_to(connection, brain.id, scope, names)
    found = documents.read(connection, brain.id, ids, LONGEST_READ)
    if not found:
        return []
    statuses = [(one, _status_of(one)) for one in found]
    wanted = {name for pair in statuses for name in _index(connection, brain, *pair)}
    folders = {name.rpartition("/")[0] for name in wanted}
    resolver = _Resolver(editor, documents.paths(connection, brain.id, scope, folders))
    return [
        made
        for document, status in statuses
        for made in _align(
            editor,
            document.id,
            resolver.pairs(document, status),
            rewritten=document.id in changed,
        )
    ]


class _Resolver:
    """Finds the documents that a status refers to."""

    def __init__(self, editor: ReplacementEditor, paths: Mapping[UUID, str]) -> None:
        self._connection, self._brain = editor.connection, editor.brain
        self._by_name: dict[str, list[UUID]] = defaultdict(list)
        for id_, path in paths.items():
            for name in names_of(path):
                self._by_name[name].append(id_)

    def pairs(self, document: Document, status: OwnStatus) -> list[Pair]:
        """Return the replacements that one document's status calls for."""
        later = self._found(document, status.successors, loosely=status.ended)
        pairs: list[Pair] = [
            (document.id, one.id) for one, its in later if status.ended or its.in_force
        ]
        if status.ended and not pairs:
            pairs.append((document.id, None))
        for one, its in self._found(document, status.predecessors):
            mutual = document.id in self._ids(one, its.predecessors, loosely=False)
            if not (its.in_part or mutual or (document.id, one.id) in pairs):
                pairs.append((one.id, document.id))
        return pairs

    def _found(
        self, origin: Document, references: Sequence[Reference], *, loosely: bool = False
    ) -> Iterator[tuple[Document, OwnStatus]]:
        ids = self._ids(origin, references, loosely=loosely)
        for one in documents.read(self._connection, self._brain, ids, LONGEST_READ):
            yield one, _status_of(one)

    def _ids(
        self, origin: Document, references: Sequence[Reference], *, loosely: bool
    ) -> set[UUID]:
        """A name that two documents answer to stands for neither."""
        ids: set[UUID] = set()
        for reference in references:
            names = names_meant(reference, origin.path, loosely=loosely)
            matches = next(filter(None, map(self._by_name.get, names)), [])
            ids.update(matches if len(matches) == 1 else ())
        return ids - {origin.id}


def _align(
    editor: ReplacementEditor, document: UUID, pairs: Sequence[Pair], *, rewritten: bool
) -> list[StoredReplacement]:
    """Bring a document's replacements into line with what it says, and return the new ones."""
    own = editor.newest_version(document)
    assert own is not None, "it has just been read"
    if own.lifecycle == "deleted":
        if own.ended:
            return []
        pairs = []
    known = [one for one in editor.involving(document) if one.kind == "document"]
    stated = {(r.earlier, r.later): r for r in known if r.stated_in == document and not r.ended_at}
    dropped = [one for pair, one in stated.items() if pair not in pairs]
    # An erasure changes no status, and must break no chain.
    editor.withdraw(
        [one for one in dropped if not (not rewritten and _has_erased_side(editor, one))]
    )
    made = []
    for ids in pairs:
        earlier, later = (editor.newest_version(id_) if id_ else None for id_ in ids)
        assert earlier is not None, "it has just been found"
        if _was_overruled(editor, earlier, later):
            continue
        moment, old = _moment(editor, earlier, later, document), stated.get(ids)
        if old and not (later and later.occurred_at and old.effective_at != moment < editor.at):
            editor.extend([old], earlier.version)
            continue
        editor.withdraw([old] if old else [])
        if later and earlier.id in editor.successors(later.id):
            if earlier.id != document:
                continue
            later = None
        new = editor.draft("document", earlier, later.id if later else None, moment, document)
        editor.add([new])
        made += [] if earlier.ended else [new]
    return made


def _has_erased_side(editor: ReplacementEditor, one: StoredReplacement) -> bool:
    return any(id_ and not editor.newest_version(id_) for id_ in (one.earlier, one.later))


def _was_overruled(
    editor: ReplacementEditor, earlier: NewestVersion, later: NewestVersion | None
) -> bool:
    """Whether someone has undone this change, or has chosen to keep the two documents."""
    other = later.id if later else None
    for one in editor.involving(earlier.id):
        if one.kind == "kept" and one.stands and other in (one.earlier, one.later):
            return True
        undone = one.kind == "document" and one.undone_by and one.earlier == earlier.id
        if undone and (one.later == other or None in (one.later, other)):
            return True
    return False


def _moment(
    editor: ReplacementEditor, earlier: NewestVersion, later: NewestVersion | None, stated_in: UUID
) -> datetime:
    """Return when a change took effect. A document that says it has ended has done so by now."""
    if later is None:
        return editor.at
    return min(later.said_at, editor.at) if stated_in == earlier.id else later.said_at


def _index(connection: Connection, brain: Brain, document: Document, status: OwnStatus) -> set[str]:
    """Record the names that a document refers to, and return them.

    One that has ended gets a row though it names nothing, so that its next version is reviewed.
    """
    references = [*status.successors, *status.predecessors]
    names = {name for one in references for name in names_meant(one, document.path, loosely=True)}
    hashed = {*map(Hasher(brain.secret).entity, [*names, *([""] if status.ended else [])])}
    documents.set_references(connection, brain.id, document, hashed)
    return names


def _status_of(document: Document) -> OwnStatus:
    return _status(document.kind, document.text, document.title, document.path, document.metadata)


def _status(
    kind: str,
    text: str,
    title: str | None,
    path: str,
    metadata: Mapping[str, Any],
    *,
    quickly: bool = False,
) -> OwnStatus:
    """`quickly` skips a document that can declare no change, and so does not tell `in_force`."""
    format_ = metadata.get("format")
    # Any other writer's metadata is its own business, whatever its fields are called.
    front_matter = metadata if format_ == "markdown" else {}
    if kind != "document" or format_ in ("code", "table", "json", "jsonl"):
        return OwnStatus()
    if quickly and not may_declare(text, front_matter):
        return OwnStatus()
    return own_status(text, title or "", path, front_matter)
