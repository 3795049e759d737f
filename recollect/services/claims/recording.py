"""Storing what an extractor has read, in place of any earlier reading. Needs the Brain's lock."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from uuid import UUID, uuid4

from recollect.extraction.claims import ExtractedClaim
from recollect.extraction.extractor import is_covered
from recollect.models.revisions import Revision
from recollect.services.claims import inheriting
from recollect.services.claims.matching import Matching, match, outside
from recollect.store import claims, decisions, graph_log, reading
from recollect.store.brains import Brain
from recollect.store.database import Connection
from recollect.store.reading import PassageToRead
from recollect.text.fingerprints.tokens import MARKER


@dataclass(frozen=True)
class Reading:
    passage: PassageToRead
    claims: list[ExtractedClaim]
    """Their offsets count from the start of the version."""
    whole: bool
    """Whether the passage says nothing else."""
    since: Mapping[ExtractedClaim, datetime | None] = field(default_factory=dict)
    """When the claims that an edit has left as they were were first made."""


@dataclass
class Changes:
    """What recording has done to claims, and so which decisions may be out of date."""

    added: list[Revision] = field(default_factory=list)
    rewritten: list[Revision] = field(default_factory=list)
    removed: list[Revision] = field(default_factory=list)
    heirs: list[tuple[Revision, Revision]] = field(default_factory=list)
    """Each added claim that has a predecessor, with that one."""
    released: list[tuple[int, UUID]] = field(default_factory=list)
    """The scope and id of each claim that a removed one held down."""


def has_gaps(passage: PassageToRead) -> bool:
    """Return whether an erasure has cut a passage. What is left of it may seem to say more."""
    return any(MARKER in part for part in (passage.text, passage.heading, passage.speaker))


def record(connection: Connection, brain: Brain, readings: Sequence[Reading]) -> Changes:
    """Store readings by the Brain's extractor, less those that another job has stored meanwhile."""
    fresh = reading.mark_read(connection, brain, [one.passage for one in readings])
    by_place = {(one.passage.version_id, one.passage.start): one for one in readings}
    readings = [by_place[place] for place in sorted(fresh)]
    held = reading.claims_held(connection, brain.id, [one.passage for one in readings])
    ids = {id_ for one in held.values() for id_ in one}
    stored = defaultdict(list)
    for claim in claims.revisions(connection, brain.id, ids, erased_too=True) if ids else ():
        stored[claim.id, claim.version_id].append(claim)
    protected = _protected(connection, brain.id, stored.values())
    first_read = {one.passage.version_id for one in readings if not one.passage.read_before}
    earlier = inheriting.predecessors(connection, brain.id, first_read)

    changes = Changes()
    for one in readings:
        version = one.passage.version_id
        one = _with_times(connection, brain.id, one)
        if old := [r for id_ in held.get(one.passage.id, ()) for r in stored[id_, version]]:
            _read_again(one, old, protected, changes)
        elif not (one.passage.read_before and has_gaps(one.passage)):
            _read_first(one, earlier.get(version, []), brain.extractor, changes)

    _remove(connection, brain.id, changes)
    claims.reword(connection, brain, changes.rewritten)
    claims.add(connection, brain, changes.added)
    for heir, predecessor in changes.heirs:
        inheriting.inherit(connection, brain, heir, predecessor)
    linked = {one.version_id for one in (*changes.added, *changes.removed)}
    passages = [one.passage.id for one in readings if one.passage.version_id in linked]
    graph_log.append(connection, brain.id, passages)
    return changes


def _with_times(connection: Connection, brain: int, read: Reading) -> Reading:
    """Mending a typo in an old note must not make its other sentences the latest word."""
    passage = read.passage
    if not (passage.edited and read.claims):
        return read
    clauses = [passage.text[slice(*c.shifted(-passage.start).clause_span)] for c in read.claims]
    times = reading.first_said(connection, brain, passage.version_id, clauses)
    return replace(read, since=dict(zip(read.claims, times, strict=True)))


def _protected(connection: Connection, brain: int, stored: Collection[list[Revision]]) -> set[UUID]:
    """Return the claims that a person has ruled on, or on which an erased claim's status rests."""
    ids = {one.id for revisions in stored for one in revisions}
    lasting = decisions.lasting(connection, brain, ids) if ids else []
    reviewed = {
        one.id for revisions in stored for one in revisions if one.reviewed or one.corrected
    }
    return reviewed | {id_ for one in lasting for id_ in (one.winner, one.loser)}


def _read_first(
    read: Reading, earlier: Sequence[inheriting.Predecessor], extractor: str, changes: Changes
) -> None:
    contents, heirs = inheriting.find_heirs(read.passage, read.claims, earlier, extractor)
    whole = _is_whole(read, Matching({}, contents, complete={*read.claims} <= {*contents}))
    for claim in _new_claims(read, contents, whole):
        changes.added.append(claim)
        if claim.content in heirs:
            changes.heirs.append((claim, heirs[claim.content]))


def _read_again(
    read: Reading, old: Sequence[Revision], protected: Collection[UUID], changes: Changes
) -> None:
    passage, contents = read.passage, {one.id: one.content for one in old}
    first, last = passage.start, passage.start + len(passage.text)
    moved = any(one.content.start < first or one.content.end > last for one in old)
    if has_gaps(passage) or moved or any(one.erased for one in old):
        # An erasure left these claims as they must stay. It can also join unread text to theirs.
        if not passage.read_before:
            added = outside(read.claims, contents.values())
            changes.added += _new_claims(read, added, read.whole)
        return
    matching = match(contents, protected, read.claims)
    whole = passage.stated or _is_whole(read, matching)
    changes.added += _new_claims(read, [] if passage.stated else matching.added, whole)
    for one in old:
        if (content := matching.staying.get(one.id)) is None:
            changes.removed.append(one)
            continue
        if one.reviewed or content is contents[one.id]:
            window = one.content.valid_from, one.content.valid_to
            content = replace(content, valid_from=window[0], valid_to=window[1])
        changes.rewritten.append(replace(one, content=content, whole=whole))


def _is_whole(read: Reading, matching: Matching) -> bool:
    start = read.passage.start
    clauses = [c.shifted(-start).clause_span for c in (*matching.staying.values(), *matching.added)]
    return (read.whole and matching.complete) or is_covered(read.passage.text, clauses)


def _remove(connection: Connection, brain: int, changes: Changes) -> None:
    if ids := {one.id for one in changes.removed}:
        scopes = {one.scope_id for one in changes.removed}
        dropped = decisions.drop(connection, brain, ids, scopes)
        changes.released += [(one.scope_id, one.loser) for one in dropped if one.winner in ids]
        claims.remove(connection, brain, ids)


def _new_claims(
    read: Reading, contents: Sequence[ExtractedClaim], whole: bool
) -> Iterator[Revision]:
    passage = read.passage
    for content in contents:
        yield Revision(
            id=uuid4(),
            scope_id=passage.scope_id,
            origin=passage.kind,
            content=content,
            author=passage.speaker,
            actor=passage.written_by,
            said_at=read.since.get(content) or passage.said_at,
            dated=passage.dated,
            recorded_at=passage.recorded_at,
            arrival=passage.version_id,
            version_id=passage.version_id,
            whole=whole,
        )
