"""The index job: from a version to passages, postings and mentions."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from uuid import UUID

from recollect.models.sources import Kind, TurnRole
from recollect.models.status import JobKind
from recollect.store import graph_log, jobs, passages, reading, spaces
from recollect.store.brains import Brain
from recollect.store.database import Connection
from recollect.store.jobs import PASSAGES_PER_JOB, Job, NewJob
from recollect.store.passages import NewPassage
from recollect.text.hashing import Hasher
from recollect_workers.passages import Part

# "I" and "my" name a subject that no search for its words would find.
_FIRST_PERSON = re.compile(r"(?:^|[.!?] )(?:I|My)\b", re.MULTILINE)


@dataclass(frozen=True)
class Indexed:
    source_id: UUID
    kind: Kind
    role: TurnRole | None
    passages: list[NewPassage]


class IndexTask:
    kind: JobKind = "index"
    budget, lease_s = 64_000, 15.0

    def get_ready(self) -> None:
        """Indexing needs no model, so text can be recalled by words whatever else is down."""

    def load(
        self, connection: Connection, brain: Brain, batch: Sequence[Job]
    ) -> Callable[[Job], Indexed]:
        versions = passages.versions(connection, brain.id, [job.version_id for job in batch])
        hasher = Hasher(brain.secret)

        def work(job: Job) -> Indexed:
            version = versions[job.version_id]
            made = list(Part(version, job.part, job.scope_id, hasher).passages())
            return Indexed(version.source_id, version.kind, version.role, made)

        return work

    def publish(
        self, connection: Connection, brain: Brain, done: Sequence[tuple[Job, Indexed]]
    ) -> None:
        kept = [job.version_id for job, _ in done if job.keeps_vectors]
        embedded = passages.digests(connection, brain.id, kept)
        ids = passages.add(connection, brain.id, [p for _, one in done for p in one.passages])
        retired = passages.retire_replaced(connection, brain.id, [one.source_id for _, one in done])
        graph_log.append(connection, brain.id, ids + retired)

        concerned = reading.probed(connection, brain.id, ids)
        concerned |= reading.read_by_another(connection, brain.id, ids)
        versions = [job.version_id for job, _ in done]
        protected = defaultdict(set)
        for claim in reading.protected_before(connection, brain.id, versions):
            protected[claim.successor].add(claim.clause)
        with_old_winners = {
            row[0] for row in reading.replaced_winners(connection, brain.id, versions)
        }
        numbers, targets = iter(ids), spaces.targets(connection, brain.id)
        follow_ups: list[NewJob] = []
        for job, indexed in done:
            made = [(next(numbers), passage) for passage in indexed.passages]
            # Words that someone has ruled on are read in each version, so that the ruling holds.
            concerned |= {i for i, p in made if any(c in p.text for c in protected[job.version_id])}
            to_read = [(id_, p) for id_, p in made if _needs_reading(indexed, p, id_ in concerned)]
            changed = [
                (i, p) for i, p in made if not job.keeps_vectors or embedded.get(i) != p.digest
            ]
            for target in targets:
                follow_ups += _jobs(target.kind, job, changed, target.space_id)
            follow_ups += _jobs("claims", job, to_read)
            if job.version_id in with_old_winners and not to_read:
                follow_ups.append(NewJob("claims", job.version_id, job.scope_id, job.bulk, cost=1))
        jobs.enqueue(connection, brain.id, follow_ups)


def _needs_reading(indexed: Indexed, passage: NewPassage, concerned: bool) -> bool:
    """Return whether a passage is given to the extractor.

    Reading costs half as much as embedding, so a document is read only where it may matter.
    Assistant and tool turns are evidence, but make no claims.
    """
    if indexed.kind == "document":
        return concerned or _FIRST_PERSON.search(passage.text) is not None
    return indexed.role in (None, "user")


def _jobs(
    kind: JobKind, cause: Job, made: Sequence[tuple[int, NewPassage]], space: int | None = None
) -> Iterator[NewJob]:
    for at in range(0, len(made), PASSAGES_PER_JOB):
        group = made[at : at + PASSAGES_PER_JOB]
        cost = sum(len(passage.text) for _, passage in group)
        ids = [id_ for id_, _ in group]
        yield NewJob(kind, cause.version_id, cause.scope_id, cause.bulk, cost, 0, ids, space)
