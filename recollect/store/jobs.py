"""The job queue: a table claimed in batches under a lease."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID, uuid4

from recollect.models.status import JobInfo, JobKind
from recollect.store.database import Connection, column, page, rows, value
from recollect.store.eligibility import Visible, in_scope
from recollect.store.notices import announce

PASSAGES_PER_JOB = 8
_BATCH = 64
_LAST_BRAIN = 2**31 - 1
_IS_DUE = "kind = %(kind)s AND bulk = %(bulk)s AND run_at <= now()"
_ABANDONED = "a worker stopped while it was running this job"
# A model's answer is kept, so a passage that it read too early would never replace the ones before.
# It therefore waits for all that comes before it in its scope, unless that has failed for good.
# Its own version's index and claims jobs count too, since they may yet queue an earlier passage.
# The first condition leaves the other lanes to other Brains.
_IS_MODELS_TURN = """NOT EXISTS (
    SELECT FROM jobs WHERE brain_id = %(brain)s AND kind = 'model' AND lease IS NOT NULL
        AND run_at > now()
) AND id = ANY(ARRAY(
    SELECT DISTINCT ON (scope_id) id FROM jobs
    WHERE brain_id = %(brain)s AND kind IN ('index', 'claims', 'model') AND run_at IS NOT NULL
    ORDER BY scope_id, version_id, kind = 'model', part, id
))"""


@dataclass(frozen=True)
class NewJob:
    kind: JobKind
    version_id: int
    scope_id: int
    bulk: bool
    cost: int
    part: int = 0
    """For an index job it counts a version's parts. For a model job it is the passage's start."""
    passage_ids: list[int] = field(default_factory=list)
    space_id: int | None = None
    error: str | None = None
    """If given, the job has failed already, and runs only if it is retried."""


@dataclass(frozen=True)
class Job:
    id: int
    brain_id: int
    version_id: int
    scope_id: int
    part: int
    passage_ids: list[int]
    bulk: bool
    attempts: int
    lease: UUID
    space_id: int | None
    keeps_vectors: bool = False
    """Whether an index job leaves the vectors of unchanged passages as they are."""


@dataclass(frozen=True)
class Rotation:
    """Where a worker is in its round of the Brains, for bulk or for interactive jobs."""

    bulk: bool
    after: int = 0
    """The Brain that was served last."""


def enqueue(connection: Connection, brain: int, jobs: Sequence[NewJob]) -> None:
    connection.cursor().executemany(
        """
        INSERT INTO jobs (
            brain_id, kind, version_id, scope_id, bulk, cost, part, passage_ids, space_id, error,
            run_at
        ) VALUES (
            %(brain)s, %(kind)s, %(version_id)s, %(scope_id)s, %(bulk)s, %(cost)s, %(part)s,
            %(passage_ids)s, %(space_id)s, %(error)s,
            CASE WHEN %(error)s::text IS NULL THEN now() END
        )
        """,
        [{**vars(job), "brain": brain} for job in jobs],
    )
    announce(connection, brain)


def index_everything(connection: Connection, brain: int, part_chars: int) -> int:
    """Queue an index job for each part of every version, as bulk work."""
    queued = connection.execute(
        """
        INSERT INTO jobs (brain_id, kind, version_id, scope_id, bulk, cost, part)
        SELECT v.brain_id, 'index', v.id, s.scope_id, true, least(size, %(chars)s), part
        FROM versions v JOIN sources s ON (s.brain_id, s.id) = (v.brain_id, v.source_id),
            char_length(v.text) size, generate_series(0, (size - 1) / %(chars)s) part
        WHERE v.brain_id = %(brain)s ORDER BY v.id, part ON CONFLICT DO NOTHING
        """,
        {"brain": brain, "chars": part_chars},
    )
    announce(connection, brain)
    return queued.rowcount


def claim(
    connection: Connection, kind: JobKind, budget: int, lease_s: float, rotation: Rotation
) -> list[Job]:
    """Lease the due jobs of the next Brain that has any, up to a cost of `budget`."""
    query = f"""
        SELECT brain_id FROM jobs
        WHERE {_IS_DUE} AND brain_id > %(after)s AND brain_id <= %(last)s
        ORDER BY brain_id, id LIMIT 1
    """
    params: dict[str, Any] = {"kind": kind, "bulk": rotation.bulk}
    lease = {"budget": budget, "lease": uuid4(), "lease_s": lease_s, "abandoned": _ABANDONED}
    for after, last in ((rotation.after, _LAST_BRAIN), (0, rotation.after)):
        while after < last and (
            after := value(connection, query, params | {"after": after, "last": last})
        ):
            if batch := _lease(connection, params | lease | {"brain": after}):
                connection.execute(
                    "UPDATE lanes SET served_at = now()"
                    " WHERE kind = %s AND served_at < now() - interval '0.5 s'",
                    [kind],
                )
                return batch
    return []


def _lease(connection: Connection, params: Mapping[str, Any]) -> list[Job]:
    """Lease a batch of one Brain's jobs, which is empty if all are locked or have to wait.

    A job whose last worker died goes alone, so that if it was the cause it cannot take its batch
    mates down again. So does a chat model's job, when it is its turn.
    """
    is_ready, most = (_IS_MODELS_TURN, 1) if params["kind"] == "model" else ("true", _BATCH)
    query = f"""
        WITH due AS MATERIALIZED (
            SELECT id, cost, space_id, lease IS NOT NULL AS abandoned FROM jobs
            WHERE {_IS_DUE} AND brain_id = %(brain)s AND {is_ready}
            ORDER BY id LIMIT {most} FOR UPDATE SKIP LOCKED
        ), head AS (
            SELECT * FROM due ORDER BY id LIMIT 1
        ), batch AS MATERIALIZED (
            SELECT d.id, sum(d.cost) OVER (ORDER BY d.id) - d.cost AS spent
            FROM due d, head h WHERE d.id = h.id
                OR (d.space_id IS NOT DISTINCT FROM h.space_id AND NOT (d.abandoned OR h.abandoned))
        )
        UPDATE jobs SET
            error = CASE WHEN lease IS NULL THEN error ELSE %(abandoned)s END,
            lease = %(lease)s, attempts = attempts + 1,
            run_at = now() + make_interval(secs => %(lease_s)s)
        WHERE brain_id = %(brain)s
            AND id = ANY(ARRAY(SELECT id FROM batch WHERE spent < %(budget)s))
        RETURNING id, brain_id, version_id, scope_id, part, passage_ids, bulk, attempts, lease,
            space_id, keeps_vectors
    """
    return sorted(rows(connection, Job, query, params), key=lambda job: job.id)


def finish(connection: Connection, jobs: Sequence[Job]) -> set[int]:
    """Delete the jobs of one batch whose lease still holds. Only those may be published."""
    query = """
        DELETE FROM jobs WHERE brain_id = %(brain)s AND id = ANY(%(ids)s) AND lease = %(lease)s
        RETURNING id
    """
    params = {"brain": jobs[0].brain_id, "ids": [job.id for job in jobs], "lease": jobs[0].lease}
    return set(column(connection, query, params))


def fail(connection: Connection, job: Job, error: str | None, retry_in_s: float | None) -> None:
    """Give a job back with the cause. With no delay it stays failed until someone retries it."""
    connection.execute(
        """
        UPDATE jobs SET lease = NULL, error = coalesce(%s, error),
            run_at = now() + make_interval(secs => %s::float8)
        WHERE brain_id = %s AND id = %s AND lease = %s
        """,
        (error, retry_in_s, job.brain_id, job.id, job.lease),
    )


def defer(connection: Connection, kind: JobKind, job: Job, reason: str, seconds: float) -> None:
    """Put off a job's batch, and the Brain's other jobs for its model, which would fare no better.

    They get all their attempts back, which is how they are told from jobs that failed.
    """
    connection.execute(
        """
        UPDATE jobs SET lease = NULL, attempts = 0, error = %(reason)s,
            run_at = now() + make_interval(secs => %(seconds)s::float8)
        WHERE brain_id = %(brain_id)s AND (
                space_id = %(space_id)s OR kind = %(kind)s AND %(space_id)s::int IS NULL
            )
            AND (lease = %(lease)s OR (lease IS NULL AND run_at <= now()))
        """,
        {**vars(job), "kind": kind, "reason": reason, "seconds": seconds},
    )


def wake(connection: Connection, brain: int) -> None:
    """Make the jobs that were put off due now, since what they waited for may have changed."""
    connection.execute(
        "UPDATE jobs SET run_at = now()"
        " WHERE brain_id = %s AND attempts = 0 AND error IS NOT NULL AND run_at > now()",
        (brain,),
    )
    announce(connection, brain)


def retry(connection: Connection, visible: Visible) -> int:
    """Make every job that has failed due now, with all its attempts before it."""
    query = f"""
        WITH retried AS (
            UPDATE jobs j SET run_at = now(), attempts = 0
            WHERE {in_scope("j")} AND error IS NOT NULL AND lease IS NULL RETURNING 1
        )
        SELECT count(*) FROM retried
    """
    count = int(value(connection, query, visible.params))
    announce(connection, visible.brain)
    return count


def listing(
    connection: Connection, visible: Visible, after: int, limit: int
) -> tuple[list[JobInfo], int | None]:
    query = f"""
        SELECT j.id AS position, j.id, j.kind, v.source_id, j.attempts, j.error, j.created_at,
            CASE WHEN j.run_at IS NULL THEN 'failed'
                 WHEN j.error IS NULL THEN 'pending' ELSE 'retrying' END AS state
        FROM jobs j JOIN versions v ON (v.brain_id, v.id) = (j.brain_id, j.version_id)
        WHERE {in_scope("j")} AND j.id > %(after)s ORDER BY j.id
    """
    return page(connection, JobInfo, query, {**visible.params, "after": after, "limit": limit})
