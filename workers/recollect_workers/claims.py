"""The claims job: from passages to claims, and from claims to decisions."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from uuid import UUID

from recollect.errors import Unavailable
from recollect.extraction import model
from recollect.extraction.claims import ExtractedClaim, Passage
from recollect.extraction.extractor import Extractor
from recollect.models.status import JobKind
from recollect.services.claims import extracting, model_reading
from recollect.services.claims.comparing import AnyComparison
from recollect.services.claims.deciding import reconsider
from recollect.services.claims.deleting import WEIGH_AGAIN
from recollect.services.claims.faults import waiting_for
from recollect.services.claims.recording import Changes, Reading, has_gaps, record
from recollect.services.claims.slow_calls import SlowCalls
from recollect.services.process.runtime import Runtime
from recollect.store import brains, claims, jobs, reading
from recollect.store.brains import Brain
from recollect.store.database import Connection, now
from recollect.store.jobs import PASSAGES_PER_JOB, Job, NewJob
from recollect.store.reading import PassageToRead

# How many jobs of document passages a writer waits for. Any more are done as bulk work.
_PROMPT_JOBS = 4
_AROUND_A_CALL_S = 30
_Extract = Callable[[Sequence[PassageToRead]], Iterable[list[ExtractedClaim]]]


@dataclass(frozen=True)
class Extracted:
    readings: list[Reading]
    slow: SlowCalls
    comparison: AnyComparison
    """A batch shares these two, which keep their answers from one try at publishing to the next."""
    for_model: Sequence[PassageToRead] = ()
    """The passages that are left to a chat model."""


class ClaimsTask:
    kind: JobKind = "claims"
    budget, lease_s = 8_000, 15.0

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def get_ready(self) -> None:
        """An extractor that is down defers its own Brains' jobs, and holds up no others."""

    def load(
        self, connection: Connection, brain: Brain, batch: Sequence[Job]
    ) -> Callable[[Job], Extracted]:
        unread = reading.unread(connection, brain, [i for job in batch for i in job.passage_ids])
        notes = [one.version_id for one in unread.values() if one.stated]
        stated = claims.stated_in(connection, brain.id, notes) if notes else {}
        slow = SlowCalls()
        comparison = AnyComparison(self._runtime, slow)

        def work(job: Job) -> Extracted:
            passages = [unread[id_] for id_ in job.passage_ids if id_ in unread]
            try:
                extractor = self._runtime.extractors.with_id(brain.extractor)
            except Unavailable as error:
                raise waiting_for(error) from None
            extract: _Extract = partial(_by_extractor, extractor)
            if extractor.name == model.NAME:
                if self.kind != "model":
                    return Extracted([], slow, comparison, for_model=passages)
                extract = partial(map, partial(model_reading.read, self._runtime, brain))
            return Extracted(list(_read(extractor, extract, passages, stated)), slow, comparison)

        return work

    def publish(
        self, connection: Connection, brain: Brain, done: Sequence[tuple[Job, Extracted]]
    ) -> None:
        batch, (_, shared) = [job for job, _ in done], done[0]
        if brains.lock(connection, brain.id).extractor != brain.extractor:
            jobs.enqueue(connection, brain.id, [_again(job, made) for job, made in done])
            return
        if for_model := [_for_model(job, one) for job, made in done for one in made.for_model]:
            jobs.enqueue(connection, brain.id, for_model)
        changes = record(connection, brain, [one for _, made in done for one in made.readings])
        with shared.slow.checked():
            _decide(connection, brain.id, batch, changes, shared.comparison)
        for job in batch:
            if probes := claims.add_probes(connection, brain.id, job.version_id):
                jobs.enqueue(connection, brain.id, list(_follow_ups(connection, job, probes)))


class ModelTask(ClaimsTask):
    """In lanes of its own and a passage at a time, so that a slow model holds up no other work."""

    kind: JobKind = "model"

    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        self.budget, self.lease_s = 1, runtime.settings.chat_seconds + _AROUND_A_CALL_S


def _for_model(job: Job, passage: PassageToRead) -> NewJob:
    place = passage.version_id, passage.scope_id, job.bulk
    return NewJob("model", *place, len(passage.text), passage.start, [passage.id])


def _by_extractor(
    extractor: Extractor, passages: Sequence[PassageToRead]
) -> list[list[ExtractedClaim]]:
    given = [Passage(one.text, one.heading, one.speaker, one.said_at) for one in passages]
    return extracting.extract(extractor, given)


def _read(
    extractor: Extractor,
    extract: _Extract,
    passages: Sequence[PassageToRead],
    stated: Mapping[int, ExtractedClaim],
) -> Iterator[Reading]:
    texts = []
    for passage in passages:
        if passage.read_before and has_gaps(passage):
            yield Reading(passage, [], whole=False)
        elif claim := stated.get(passage.version_id):
            current = claim.extractor == extractor.id
            yield Reading(
                passage, [claim if current else extracting.reinterpret(extractor, claim)], True
            )
        else:
            texts.append(passage)
    for passage, found in zip(texts, extract(texts), strict=True):
        whole = extracting.says_nothing_else(extractor, passage.text, found)
        yield Reading(passage, [one.shifted(passage.start) for one in found], whole)


def _decide(
    connection: Connection,
    brain: int,
    batch: Sequence[Job],
    changes: Changes,
    comparison: AnyComparison,
) -> None:
    triggers: dict[int, set[UUID]] = defaultdict(set)
    for claim in (*changes.added, *changes.rewritten):
        triggers[claim.scope_id].add(claim.id)
    replaced = reading.replaced_winners(connection, brain, {job.version_id for job in batch})
    for scope, claim_id in [*changes.released, *(row[1:] for row in replaced)]:
        triggers[scope].add(claim_id)
    reworded = {claim.id for claim in changes.rewritten}
    for scope, ids in triggers.items():
        reconsider(connection, brain, scope, ids, comparison, reworded=ids & reworded)
    for job in batch:
        if job.part == WEIGH_AGAIN and not job.passage_ids:
            ids = claims.in_version(connection, brain, job.version_id)
            reconsider(connection, brain, job.scope_id, ids, comparison, now(connection))


def _again(job: Job, made: Extracted) -> NewJob:
    """Return the same job afresh, for a Brain whose extractor was switched while it ran."""
    cost = sum(len(one.passage.text) for one in made.readings)
    return NewJob("claims", job.version_id, job.scope_id, job.bulk, cost, job.part, job.passage_ids)


def _follow_ups(
    connection: Connection, cause: Job, probes: Sequence[tuple[int, int, int]]
) -> Iterator[NewJob]:
    """Yield jobs for the documents that a new subject concerns. The first are the cause's own."""
    found = reading.found_by(connection, cause.brain_id, probes)
    for number, at in enumerate(range(0, len(found), PASSAGES_PER_JOB)):
        group = found[at : at + PASSAGES_PER_JOB]
        prompt = number < _PROMPT_JOBS
        yield NewJob(
            "claims",
            cause.version_id if prompt else group[0].version_id,
            cause.scope_id,
            bulk=cause.bulk or not prompt,
            cost=sum(passage.size for passage in group),
            passage_ids=[passage.id for passage in group],
        )
