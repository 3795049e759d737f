"""Storing sources: versions, their jobs and the audit event, in one transaction."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from recollect.models.sources import SourceInput, WriteResult
from recollect.services.access import Access
from recollect.services.process.runtime import Runtime
from recollect.services.write.cutting import is_blank
from recollect.services.write.declaring import Declaring
from recollect.services.write.fencing import fenced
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
    runtime: Runtime, access: Access, sources: Sequence[SourceInput]
) -> list[WriteResult]:
    """Store all of the sources or none. The results are in the same order."""
    if len(sources) > runtime.settings.max_request_sources:
        raise too_large("sources", "items", runtime.settings, "max_request_sources")
    clean, warnings = [], []
    for index, source in enumerate(sources):
        screened, notes = screen(source, runtime.settings, f"sources[{index}]")
        access.require_scopes([source.scope], f"sources[{index}].scope: ")
        clean.append(screened)
        warnings.append(notes)
    with runtime.database.transaction(access.brain.id) as connection:
        access = access.locked(connection)
        return store_screened(connection, access, clean, now(connection), warnings)


def store_screened(
    connection: Connection,
    access: Access,
    sources: list[SourceInput],
    at: datetime,
    warnings: Sequence[list[str]],
    onto: stored.Head | None = None,
) -> list[WriteResult]:
    """The gate's second half, for callers that screen first and hold the Brain's lock."""
    cut = fenced(connection, access.brain, sources)
    empty = [
        new.text != old.text and is_blank(new.text) for new, old in zip(cut, sources, strict=True)
    ]
    kept = [source for source, gone in zip(cut, empty, strict=True) if not gone]
    declaring = Declaring(connection, access, at)
    declaring.check(sources)
    verdicts = _store(connection, access, kept, at, onto, declaring)
    written = iter(declaring.record(kept, verdicts))
    results = []
    for old, new, gone, notes in zip(sources, cut, empty, warnings, strict=True):
        notes = notes if new == old else [*notes, _FENCED]
        nothing = WriteResult(id=None, key=None, version=None, outcome="fenced", warnings=notes)
        results.append(nothing if gone else _after(notes, next(written)))
    return results


def _after(notes: list[str], result: WriteResult) -> WriteResult:
    return result.model_copy(update={"warnings": [*notes, *result.warnings]}) if notes else result


def _store(
    connection: Connection,
    access: Access,
    sources: list[SourceInput],
    at: datetime,
    onto: stored.Head | None,
    declaring: Declaring,
) -> list[Verdict]:
    brain = access.brain
    prints = [digests(source, access.member, brain.secret) for source in sources]
    scopes = brains.ensure_scopes(connection, brain.id, {source.scope for source in sources})
    keys = [key for new in prints for key in (new.key, new.cut_key) if key]
    contents = [new.content for new in prints if not new.key]
    known = KnownSources(stored.heads(connection, brain.id, keys, contents))
    verdicts = [
        known.put(source, new, onto, declaring.says_again)
        for source, new in zip(sources, prints, strict=True)
    ]

    versions = []
    pins: dict[UUID, bool] = {}
    events: dict[tuple[int, str], list[UUID]] = defaultdict(list)
    for source, new, verdict in zip(sources, prints, verdicts, strict=True):
        head = verdict.head
        if verdict.new_version:
            versions.append(stored.NewVersion(head, scopes[source.scope], source, new.note))
            pins.pop(head.id, None)
        elif verdict.outcome == "updated":
            pins[head.id] = head.pinned
        if verdict.outcome != "unchanged":
            events[scopes[source.scope], verdict.outcome].append(head.id)
    if versions:
        arrivals = stored.add_versions(connection, brain.id, access.member, versions, at)
        texts = [(a, v.scope_id, v.source.text) for a, v in zip(arrivals, versions, strict=True)]
        jobs.enqueue(connection, brain.id, index_jobs(texts))
    for source_id, pinned in pins.items():
        stored.set_pinned(connection, brain.id, source_id, pinned)
    for (scope, outcome), ids in events.items():
        audit.record(connection, brain.id, access.member, f"source.{outcome}", ids, scope)
    return verdicts


def index_jobs(
    versions: Sequence[tuple[int, int, str]], *, bulk: bool = False
) -> list[jobs.NewJob]:
    """For versions given as id, scope and text."""
    bulk = bulk or sum(len(text) for _, _, text in versions) > _SMALL_WRITE_CHARS
    return [
        jobs.NewJob("index", version, scope, bulk, min(len(text), PART_CHARS), part)
        for version, scope, text in versions
        for part in range(count_parts(text))
    ]
