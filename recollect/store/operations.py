"""What an operator asks of the database, across all Brains."""

from dataclasses import dataclass

from recollect.models.status import JobKind
from recollect.store.database import Connection, Database, column, rows, value
from recollect.store.wall import EVERY_BRAIN

_APPLICATION = "recollect "


@dataclass(frozen=True)
class Queue:
    kind: JobKind
    pending: int
    retrying: int
    failed: int
    oldest_s: float
    """The age of the oldest job that is still to be done."""
    unserved_s: float
    """For how long a job has been due with no worker taking any of this kind."""


def queues(connection: Connection) -> list[Queue]:
    query = """
        SELECT l.kind, coalesce(pending, 0) AS pending, coalesce(retrying, 0) AS retrying,
            coalesce(failed, 0) AS failed,
            coalesce(extract(epoch FROM now() - oldest), 0)::float8 AS oldest_s,
            CASE WHEN due < now() THEN extract(epoch FROM now() - greatest(due, served_at))
                ELSE 0 END::float8 AS unserved_s
        FROM lanes l LEFT JOIN (
            SELECT kind, count(run_at) AS pending, count(*) - count(run_at) AS failed,
                count(run_at) FILTER (WHERE error IS NOT NULL) AS retrying, min(run_at) AS due,
                min(created_at) FILTER (WHERE run_at IS NOT NULL) AS oldest
            FROM jobs GROUP BY kind
        ) j USING (kind) ORDER BY l.kind
    """
    return rows(connection, Queue, query, {})


def application_name(setup: str) -> str:
    """By which other processes can see how this one is set up, for as long as it lives."""
    return _APPLICATION + setup


def setups(database: Database) -> list[str]:
    """Of every process that is connected to this database.

    A pooler's sessions keep the name of their last user, who may be gone. There, only those count
    that are used while this one is held for a second.
    """
    query = """
        SELECT DISTINCT application_name FROM pg_stat_activity
        WHERE datname = current_database() AND starts_with(application_name, %(prefix)s)
            AND (state_change > now() OR NOT %(pooled)s)
    """
    with database.transaction(EVERY_BRAIN) as connection:
        if database.pooled:
            connection.execute("SELECT pg_sleep(1)")
        names = column(connection, query, {"prefix": _APPLICATION, "pooled": database.pooled})
    return [name.removeprefix(_APPLICATION) for name in names]


def describe(connection: Connection) -> str:
    query = """
        SELECT format(
            'Postgres %s, pgvector %s, schema %s, %s, as the role %s',
            split_part(current_setting('server_version'), ' ', 1),
            (SELECT extversion FROM pg_extension WHERE extname = 'vector'),
            (SELECT max(number) FROM migrations),
            pg_size_pretty(pg_database_size(current_database())), current_user
        )
    """
    return str(value(connection, query))
