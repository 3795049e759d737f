"""The gate's step for what a written source declares: `replaces` and `expires_at`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from uuid import UUID

from recollect.errors import NotFound
from recollect.models.sources import SourceInput, WriteResult
from recollect.services.access import Access
from recollect.services.write import documents
from recollect.services.write.replacing import ReplacementEditor
from recollect.services.write.versioning import Verdict
from recollect.store import erasing, replacements
from recollect.store.database import Connection
from recollect.store.replacements import NewestVersion, StoredReplacement
from recollect.store.sources import Head


class Declarations:
    """What the sources of one write declare. Needs the Brain's lock."""

    def __init__(self, connection: Connection, access: Access, at: datetime) -> None:
        self._editor = ReplacementEditor(connection, access, at)
        self._named: dict[UUID, NewestVersion] = {}
        """The sources that are to be replaced, as they were before the write."""
        self._marked: set[UUID] = set()
        """The sources that this write has replaced or given an expiry."""

    def check(self, sources: Sequence[SourceInput]) -> None:
        """Refuse an id that is not in its source's scope, as if nothing had that id."""
        connection, access = self._editor.connection, self._editor.access
        for index, source in enumerate(sources):
            if not source.replaces:
                continue
            visible = access.visible(connection, [source.scope])
            found = replacements.newest_versions(connection, visible, source.replaces)
            for place, id_ in enumerate(source.replaces):
                if id_ not in found and not erasing.tombstone(connection, visible, id_, "source"):
                    message = f"sources[{index}].replaces[{place}]: no such source in its scope"
                    raise NotFound(message, code="source_not_found")
            self._named |= found

    def says_again(self, source: SourceInput, old: Head) -> bool:
        """Whether the text of a stored source is meant as a new statement, and not as a repeat.

        It is if it goes back on a source that came after it, or is written anew after its expiry.
        """
        if not (source.replaces or old.may_end) or not (
            twin := self._editor.newest_version(old.id)
        ):
            return False
        known = self._editor.involving(twin.id)
        new = self._named.keys() & {*source.replaces} - _declared_by(twin.id, known).keys()
        if twin.occurred_at is None and any(self._named[id_].said_at > twin.said_at for id_ in new):
            return True
        if source.replaces and {*source.replaces} & self._editor.successors(twin.id):
            return True
        # A keyed source is sent again by every sync, and that alone must not bring it back.
        anew = source.expires_at is not None or source.key is None
        expiry = _expiry(known)
        return anew and expiry is not None and source.expires_at != expiry <= self._editor.at

    def record(
        self, sources: Sequence[SourceInput], verdicts: Sequence[Verdict]
    ) -> list[WriteResult]:
        """Record what each stored source declares, and return its result."""
        stored = [*zip(sources, verdicts, strict=True)]
        results = [self._record(*pair) for pair in stored]
        written = [(source, one.head.id, one.head.version) for source, one in stored]
        warnings = documents.follow_write(self._editor, written)
        for result, verdict in zip(results, verdicts, strict=True):
            result.warnings += warnings.get(verdict.head.id, ())
        return results

    def _record(self, source: SourceInput, verdict: Verdict) -> WriteResult:
        result, head, editor = verdict.result(), verdict.head, self._editor
        may_end = head.may_end or head.id in self._marked
        if not (source.replaces or source.expires_at or may_end):
            return result
        newest = editor.newest_version(head.id)
        assert newest is not None, "it has just been stored"
        # One write can hold several versions of a source.
        own = replace(newest, version=head.version)
        if verdict.continues:
            editor.extend(_ending(own, editor.involving(own.id), own.version - 1), own.version)
        changed = self._replace(source, own, verdict, result.warnings)
        if source.expires_at or "expires_at" in source.model_fields_set:
            self._marked.add(own.id)
            changed |= self._expire(source, own, verdict, result.warnings)
        result.warnings += self._remarks(own, verdict)
        if changed and result.outcome == "unchanged":
            result.outcome = "updated"
        return result

    def _replace(
        self, source: SourceInput, own: NewestVersion, verdict: Verdict, warnings: list[str]
    ) -> bool:
        """Have a source replace those that it names, and return whether any of that is new."""
        if not source.replaces:
            return False
        editor, new = self._editor, []
        before = _declared_by(own.id, editor.involving(own.id))
        successors = editor.successors(own.id)
        for id_ in dict.fromkeys(source.replaces):
            earlier, last = self._named.get(id_), before.get(id_)
            if id_ == own.id:
                warnings.append("replaces: a source cannot replace itself")
            elif earlier is None:
                warnings.append(f"replaces: {id_} has been erased")
            elif last and last.undone_by and not verdict.again:
                warnings.append(f"replaces: {id_} is not replaced again, because that was undone")
            elif last and not last.stands and (verdict.continues or not verdict.new_version):
                warnings.append(
                    f"replaces: {id_} is not replaced again, since it has a new version"
                )
            elif id_ in successors:
                warnings.append(f"replaces: {id_} is not replaced, because it replaces this source")
            elif not (last and last.stands):
                new.append(editor.draft("declared", earlier, own.id, own.said_at))
                if earlier.pinned and not own.pinned:
                    warnings.append(f"replaces: {id_} was pinned, and this source is not")
        if new and own.said_at > editor.at:
            warnings.append("replaces: takes effect at occurred_at, which is still to come")
        editor.add(new)
        self._marked.update(one.earlier for one in new)
        return bool(new)

    def _expire(
        self, source: SourceInput, own: NewestVersion, verdict: Verdict, warnings: list[str]
    ) -> bool:
        """Give a source the expiry that it was written with, and return whether that is new."""
        undone = any(
            one.kind == "expiry" and one.undone_by and one.effective_at == source.expires_at
            for one in self._editor.involving(own.id)
        )
        if undone and not verdict.new_version:
            warnings.append("expires_at: is not set again, because that was undone")
            return False
        return self._editor.set_expiry(own, source.expires_at)

    def _remarks(self, own: NewestVersion, verdict: Verdict) -> Iterator[str]:
        """Tell a writer who may not expect it that the source is out of recall, or back in it."""
        known = self._editor.involving(own.id)
        for one in _ending(own, known, own.version):
            if one.kind == "declared" and one.effective_at <= self._editor.at:
                yield f"it stays replaced by {one.later}; name that in `replaces` to go back to it"
            elif one.kind == "expiry" and one.effective_at <= self._editor.at:
                yield "its expiry has passed, so it is left out of current recall"
        for one in known if verdict.new_version else ():
            lapsed = one.earlier == own.id and one.earlier_version == own.version - 1
            if lapsed and one.kind == "declared" and not one.ended_at:
                yield f"{one.later} replaced its last version, but does not replace this one"


def follow_deletion(editor: ReplacementEditor, source: NewestVersion) -> None:
    """Withdraw what a source declared when it is deleted, and declare it again on its restoring.

    Deleting a source that has itself been replaced, or has expired, brings nothing back.
    """
    last = {one.earlier: one for one in editor.involving(source.id) if one.kind != "document"}
    declared = [one for one in last.values() if one.kind == "declared" and one.later == source.id]
    if source.lifecycle != "deleted":
        successors = editor.successors(source.id)
        for one in declared:
            earlier = (
                editor.newest_version(one.earlier) if one.ended_at and not one.undone_by else None
            )
            if earlier and earlier.version == one.earlier_version and earlier.id not in successors:
                editor.add([editor.draft("declared", earlier, source.id, one.effective_at)])
    elif source.ended:
        return
    else:
        editor.withdraw([one for one in declared if one.stands])
    documents.follow_deletion(editor, source.id)


def _declared_by(source: UUID, known: Sequence[StoredReplacement]) -> dict[UUID, StoredReplacement]:
    """Return, for each source that this one was declared to replace, the last such declaration.

    One that was withdrawn, because this source was deleted, does not count.
    """
    last = {one.earlier: one for one in known if one.later == source and one.kind == "declared"}
    return {id_: one for id_, one in last.items() if one.undone_by or not one.ended_at}


def _ending(
    source: NewestVersion, known: Sequence[StoredReplacement], version: int
) -> list[StoredReplacement]:
    """Return what has ended one version of a source, or will."""
    return [
        one
        for one in known
        if (one.earlier, one.earlier_version, one.ended_at) == (source.id, version, None)
        and one.kind != "kept"
    ]


def _expiry(known: Sequence[StoredReplacement]) -> datetime | None:
    return next((one.effective_at for one in known if one.kind == "expiry" and one.stands), None)
