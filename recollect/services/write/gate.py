"""Storing sources: versions, their jobs and the audit event, in one transaction."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from uuid import UUID

from recollect.models.sources import SourceInput, WriteResult
from recollect.services.access import Access
from recollect.services.process.runtime import Runtime
from recollect.services.write.cutting import is_blank
from recollect.services.write.declaring import Declarations
from recollect.services.write.fencing import without_erased_text
from recollect.services.write.moving import follow_moves
from recollect.services.write.screening import screen, too_large
from recollect.services.write.versioning import KnownSources, Verdict, digests
from recollect.store import audit, brains, jobs
from recollect.store import sources as stored
from recollect.store.database import Connection, now
from recollect.text.splitting import PART_CHARS, count_parts

# A write that is larger than this gives way in the queue to those that are not.
_SMALL_WRITE_CHARS = 16_000
_FENCED = "text that was erased from this Brain was cut"


def write_sources(
    runtime: Runtime,
    access: Access,
    sources: Sequence[SourceInput],
    *,
    once: bool = False,
    moved: Mapping[str, str] | None = None,
) -> list[WriteResult]:
    """Store all of the sources or none. The results are in the same order.

    With `once`, a turn that is stored already is left as it is, whatever its key. `moved` gives
    the old path of each file that has a new one.
    """
    if len(sources) > runtime.settings.max_request_sources:
        raise too_large("sources", "items", runtime.settings, "max_request_sources")
    clean, warnings = [], []
    for index, source in enumerate(sources):
        screened, warned = screen(source, runtime.settings, f"sources[{index}]")
        access.require_scopes([source.scope], f"sources[{index}].scope: ")
        clean.append(screened)
        warnings.append(warned)
    with runtime.database.transaction(access.brain.id) as connection:
        access = access.locked(connection)
        if moved:
            follow_moves(connection, access, clean, moved)
        return store_screened(connection, access, clean, now(connection), warnings, once=once)


def store_screened(
    connection: Connection,
    access: Access,
    sources: list[SourceInput],
    at: datetime,
    warnings: Sequence[list[str]],
    new_version_of: stored.Head | None = None,
    *,
    once: bool = False,
) -> list[WriteResult]:
    """Store sources that have been screened. Needs the Brain's lock.

    `new_version_of` names the source that they are a new version of, if no key does.
    """
    cut = without_erased_text(connection, access.brain, sources)
    empty = [
        new.text != old.text and is_blank(new.text) for new, old in zip(cut, sources, strict=True)
    ]
    kept = [source for source, gone in zip(cut, empty, strict=True) if not gone]
    declarations = Declarations(connection, access, at)
    declarations.check(sources)
    verdicts = _store_versions(connection, access, kept, at, new_version_of, declarations, once)
    written = iter(declarations.record(kept, verdicts))
    results = []
    for old, new, gone, warned in zip(sources, cut, empty, warnings, strict=True):
        warned = warned if new == old else [*warned, _FENCED]
        nothing = WriteResult(id=None, key=None, version=None, outcome="fenced", warnings=warned)
        results.append(nothing if gone else _with_warnings(warned, next(written)))
    return results


def _with_warnings(warned: list[str], result: WriteResult) -> WriteResult:
    if not warned:
        return result
    return result.model_copy(update={"warnings": [*warned, *result.warnings]})


def _store_versions(
    connection: Connection,
    access: Access,
    sources: list[SourceInput],
    at: datetime,
    new_version_of: stored.Head | None,
    declarations: Declarations,
    once: bool,
) -> list[Verdict]:
    brain = access.brain
    all_digests = [digests(source, access.member, brain.secret) for source in sources]
    scopes = brains.ensure_scopes(connection, brain.id, {source.scope for source in sources})
    keys = [key for new in all_digests for key in (new.key, new.cut_key) if key]
    contents = [new.content for new in all_digests if once or not new.key]
    known = KnownSources(stored.heads(connection, brain.id, keys, contents))
    verdicts = [
        (known.stored_turn(source, new) if once else None)
        or known.classify(source, new, new_version_of, declarations.says_again)
        for source, new in zip(sources, all_digests, strict=True)
    ]

    versions = []
    pins: dict[UUID, bool] = {}
    events: dict[tuple[int, str], list[UUID]] = defaultdict(list)
    for source, new, verdict in zip(sources, all_digests, verdicts, strict=True):
        head = verdict.head
        if verdict.new_version:
            versions.append(stored.NewVersion(head, scopes[source.scope], source, new.note))
            pins.pop(head.id, None)
        elif verdict.outcome == "updated":
            pins[head.id] = head.pinned
        if verdict.outcome != "unchanged":
            events[scopes[source.scope], verdict.outcome].append(head.id)
    if versions:
        version_ids = stored.add_versions(connection, brain.id, access.member, versions, at)
        texts = [(a, v.scope_id, v.source.text) for a, v in zip(version_ids, versions, strict=True)]
        jobs.enqueue(connection, brain.id, index_jobs(texts))
    for source_id, pinned in pins.items():
        stored.set_pinned(connection, brain.id, source_id, pinned)
    for (scope, outcome), ids in events.items():
        audit.record(connection, brain.id, access.member, f"source.{outcome}", ids, scope)
    return verdicts


def index_jobs(
    versions: Sequence[tuple[int, int, str]], *, bulk: bool = False
) -> list[jobs.NewJob]:
    """Return the jobs that index some versions, each given as its id, scope id and text."""
    bulk = bulk or sum(len(text) for _, _, text in versions) > _SMALL_WRITE_CHARS
    return [
        jobs.NewJob("index", version, scope, bulk, min(len(text), PART_CHARS), part)
        for version, scope, text in versions
        for part in range(count_parts(text))
    ]
