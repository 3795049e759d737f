"""Running one kind of job: lease a batch, work outside any transaction, then publish."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from typing import Generic, Protocol, TypeVar

from recollect.embedding.space import Deferred
from recollect.errors import Unavailable, safe_summary
from recollect.models.status import JobKind
from recollect.services.claims.slow_calls import until_answered
from recollect.services.process.metered import CEILING_REACHED
from recollect.services.process.runtime import Runtime
from recollect.store import brains, jobs
from recollect.store.brains import Brain
from recollect.store.database import Connection
from recollect.store.jobs import Job
from recollect.store.wall import EVERY_BRAIN

log = logging.getLogger("recollect.worker")
R = TypeVar("R")

_FIRST_RETRY_S = 0.5
_SMALL_PER_BULK = 16


class Task(Protocol[R]):
    kind: JobKind
    budget: int
    """How many characters make a batch, which is about a second of work."""
    lease_s: float
    """A worker that overruns it can still publish, unless another has taken the jobs meanwhile."""

    def get_ready(self) -> None:
        """Raises `Unavailable` while jobs would be sure to fail, so that they wait instead."""

    def load(
        self, connection: Connection, brain: Brain, batch: Sequence[Job]
    ) -> Callable[[Job], R]:
        """Read what a batch needs, and return the work to do for each of its jobs."""

    def publish(self, connection: Connection, brain: Brain, done: Sequence[tuple[Job, R]]) -> None:
        """Store the results. Runs under the Brain's lock, for jobs whose lease still holds."""


class Lane(Generic[R]):
    def __init__(self, runtime: Runtime, task: Task[R]) -> None:
        self._database = runtime.database
        self._attempts = runtime.settings.job_attempts
        self._task = task
        self._served = {False: 0, True: 0}
        self._small_in_a_row = 0

    def step(self) -> bool:
        """Run one batch. False when no job was due."""
        self._task.get_ready()
        with self._database.connection(EVERY_BRAIN) as connection:
            batch = self._claim(connection)
        for job in batch:
            if job.attempts > self._attempts:
                self._give_back(job, error=None)
        if runnable := [job for job in batch if job.attempts <= self._attempts]:
            try:
                self._run_apart_on_failure(runnable)
            except Deferred as wait:
                with self._database.connection(batch[0].brain_id) as connection:
                    jobs.defer(connection, self._task.kind, batch[0], str(wait), wait.seconds)
        return bool(batch)

    def _claim(self, connection: Connection) -> list[Job]:
        """Brains take turns. Small writes go first, but cannot keep bulk work waiting for ever."""
        task = self._task
        for bulk in (True, False) if self._small_in_a_row >= _SMALL_PER_BULK else (False, True):
            rotation = jobs.Rotation(bulk, after=self._served[bulk])
            if batch := jobs.claim(connection, task.kind, task.budget, task.lease_s, rotation):
                self._served[bulk] = batch[0].brain_id
                self._small_in_a_row = 0 if bulk else self._small_in_a_row + 1
                return batch
        self._small_in_a_row = 0
        return []

    def _run_apart_on_failure(self, batch: Sequence[Job]) -> None:
        """One bad job must not fail its batch mates."""
        try:
            self._run(batch)
        except Exception as error:
            # Under a token ceiling, some of the jobs may fit although their batch does not.
            divisible = getattr(error, "code", None) == CEILING_REACHED
            if isinstance(error, Deferred) and (len(batch) == 1 or not divisible):
                raise
            if len(batch) == 1:
                self._give_back(batch[0], safe_summary(error))
                return
            if isinstance(error, Unavailable) and not divisible:
                raise
            for job in batch:
                self._run_apart_on_failure([job])

    def _run(self, batch: Sequence[Job]) -> None:
        with self._database.connection(batch[0].brain_id) as connection:
            brain = brains.by_id(connection, batch[0].brain_id)
            if brain is None:
                return
            work = self._task.load(connection, brain, batch)
        done = [(job, work(job)) for job in batch]
        until_answered(partial(self._publish, brain, done))

    def _publish(self, brain: Brain, done: Sequence[tuple[Job, R]]) -> None:
        with self._database.transaction(brain.id) as connection:
            brains.lock(connection, brain.id)
            held = jobs.finish(connection, [job for job, _ in done])
            if kept := [(job, result) for job, result in done if job.id in held]:
                self._task.publish(connection, brain, kept)

    def _give_back(self, job: Job, error: str | None) -> None:
        spent = job.attempts >= self._attempts
        delay = None if spent else _FIRST_RETRY_S * 2 ** (job.attempts - 1)
        outcome = "failed" if spent else "will be retried"
        log.warning("%s job %d %s: %s", self._task.kind, job.id, outcome, error or "abandoned")
        with self._database.connection(job.brain_id) as connection:
            jobs.fail(connection, job, error, delay)
