"""The claims job: from passages to claims, and from claims to decisions."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from uuid import UUID, uuid4

from recollect.extraction.english.chatter import says_nothing_else
from recollect.extraction.english.statement import Statement
from recollect.models.status import JobKind
from recollect.reconciliation.revisions import Revision
from recollect.services.claims.deciding import reconsider
from recollect.services.process.runtime import Runtime
from recollect.store import claims, graph_log, jobs, reading
from recollect.store.brains import Brain
from recollect.store.database import Connection
from recollect.store.jobs import PASSAGES_PER_JOB, Job, NewJob
from recollect.store.reading import Unread

# How many jobs of document passages a writer waits for. Any more are done as bulk work.
_PROMPT_JOBS = 4
# What stands where something was erased or redacted is no value.
_GAP = re.compile(r"\[erased\b|\berased\]|\[REDACTED:")


@dataclass(frozen=True)
class Read:
    passage: Unread
    statements: list[Statement]


class ClaimsTask:
    kind: JobKind = "claims"
    budget, lease_s = 8_000, 15.0

    def __init__(self, runtime: Runtime) -> None:
        self._language = runtime.language

    def get_ready(self) -> None:
        self._language.reader()

    def load(
        self, connection: Connection, brain: Brain, batch: Sequence[Job]
    ) -> Callable[[Job], list[Read]]:
        unread = reading.unread(connection, brain.id, [i for job in batch for i in job.passage_ids])
        return lambda job: [self._read(unread[id_]) for id_ in job.passage_ids if id_ in unread]

    def publish(
        self, connection: Connection, brain: Brain, done: Sequence[tuple[Job, list[Read]]]
    ) -> None:
        read = {one.passage.id: one for _, made in done for one in made}
        fresh = reading.mark_read(connection, brain.id, [one.passage for one in read.values()])
        kept = [
            one for one in read.values() if (one.passage.version_id, one.passage.start) in fresh
        ]
        # An erasure can join read text to unread text, and the claims that it kept stay.
        held = reading.claimed_spans(connection, brain.id, [one.passage for one in kept])
        new = [
            claim
            for one in kept
            for claim in _claims(one)
            if not any(
                start < claim.statement.end and claim.statement.start < end
                for start, end in held.get(one.passage.id, ())
            )
        ]
        claims.add(connection, brain, new)
        graph_log.append(connection, brain.id, [one.passage.id for one in kept if one.statements])

        changed: dict[int, list[UUID]] = defaultdict(list)
        for claim in new:
            changed[claim.scope_id].append(claim.id)
        versions = {job.version_id for job, _ in done}
        for _, scope, claim_id in reading.replaced_winners(connection, brain.id, versions):
            changed[scope].append(claim_id)
        for scope, ids in changed.items():
            reconsider(connection, brain.id, scope, ids, self._language.similarity)
        for job, _ in done:
            if probes := claims.add_probes(connection, brain.id, job.version_id):
                jobs.enqueue(connection, brain.id, list(_follow_ups(connection, job, probes)))

    def _read(self, passage: Unread) -> Read:
        reader = self._language.reader()
        found = reader.read(passage.text, speaker=passage.speaker, said_at=passage.said_at)
        whole = [
            s for s in found if not _GAP.search(passage.text, s.clause_start, s.clause_end + 1)
        ]
        return Read(passage, [s for s in whole if not _GAP.search(f"{s.subject} {s.value}")])


def _claims(read: Read) -> Iterator[Revision]:
    passage = read.passage
    whole = says_nothing_else(
        passage.text, [(s.clause_start, s.clause_end) for s in read.statements]
    )
    for said in read.statements:
        placed = replace(
            said,
            start=passage.start + said.start,
            end=passage.start + said.end,
            clause_start=passage.start + said.clause_start,
            clause_end=passage.start + said.clause_end,
        )
        yield Revision(
            id=uuid4(),
            scope_id=passage.scope_id,
            origin=passage.kind,
            statement=placed,
            author=passage.speaker,
            actor=passage.written_by,
            said_at=passage.said_at,
            dated=passage.dated,
            recorded_at=passage.recorded_at,
            arrival=passage.version_id,
            version_id=passage.version_id,
            whole=whole,
        )


def _follow_ups(
    connection: Connection, cause: Job, probes: Sequence[tuple[int, int, int]]
) -> Iterator[NewJob]:
    """Jobs for the documents that a new subject concerns. The first count as the cause's own."""
    places = reading.found_by(connection, cause.brain_id, probes)
    for number, at in enumerate(range(0, len(places), PASSAGES_PER_JOB)):
        group = places[at : at + PASSAGES_PER_JOB]
        prompt = number < _PROMPT_JOBS
        yield NewJob(
            "claims",
            cause.version_id if prompt else group[0].version_id,
            cause.scope_id,
            bulk=cause.bulk or not prompt,
            cost=sum(place.size for place in group),
            passage_ids=[place.id for place in group],
        )
