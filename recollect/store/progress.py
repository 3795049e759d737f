"""Counts that tell how far indexing has got."""

from dataclasses import dataclass
from uuid import UUID

from recollect.errors import NotFound
from recollect.models.status import Counts, JobCounts, Usage
from recollect.store.database import Connection, rows, value
from recollect.store.eligibility import Visible, in_scope

_DEFERRED = "attempts = 0 AND error IS NOT NULL AND run_at > now()"
_READING = "('claims', 'model')"


@dataclass(frozen=True)
class Progress:
    """Cheap enough to read for every recall."""

    passages: int
    indexing: bool
    embedding: bool
    reading: bool
    has_claims: bool
    has_replacements: bool
    graph_seq: int
    graph_stamp: str
    graph_due: int
    """The newest entry of the graph's log that concerns a visible scope."""
    newest_vector: str | None
    """Tells the Brain's newest vector from any other."""


@dataclass(frozen=True)
class Backlog:
    pending: int
    failed: int
    to_embed: int
    """In the active space, and not deferred."""
    deferred: int
    deferred_for: str | None
    switching: bool
    """All that is left of a change of space is the switch, which is no scope's work."""
    to_read: int
    for_model: int
    reading_deferred_for: str | None
    graph_seq: int
    graph_due: int
    """The newest entry of the graph's log that concerns one of the scopes, if any are named."""


def progress(connection: Connection, visible: Visible) -> Progress:
    seen = "true" if visible.scopes is None else "id = ANY(%(scopes)s::int[])"
    query = f"""
        SELECT graph_seq, seen.passages,
        CASE WHEN %(scopes)s::int[] IS NULL THEN graph_seq ELSE seen.due END AS graph_due,
        EXISTS (SELECT FROM jobs j WHERE {in_scope("j")} AND kind = 'index') AS indexing,
        EXISTS (SELECT FROM jobs j WHERE {in_scope("j")} AND space_id = b.space_id) AS embedding,
        EXISTS (SELECT FROM jobs j WHERE {in_scope("j")} AND kind IN {_READING}) AS reading,
        EXISTS (SELECT FROM claim_revisions WHERE brain_id = %(brain)s) AS has_claims,
        EXISTS (
            SELECT FROM replacements x
            WHERE {visible.rows_of("x")} AND later IS NOT NULL AND kind <> 'kept'
        ) AS has_replacements,
        coalesce((
            SELECT stamp::text FROM graph_log WHERE brain_id = b.id AND seq = b.graph_seq
        ), '') AS graph_stamp,
        (
            SELECT serial || ' ' || passage_id FROM vectors WHERE brain_id = %(brain)s
            ORDER BY serial DESC LIMIT 1
        ) AS newest_vector
        FROM brains b, (
            SELECT coalesce(sum(live_passages), 0)::bigint AS passages,
                coalesce(max(graph_seq), 0) AS due
            FROM scopes WHERE brain_id = %(brain)s AND {seen}
        ) seen WHERE id = %(brain)s
    """
    if found := rows(connection, Progress, query, visible.params):
        return found[0]
    raise NotFound("the Brain no longer exists", code="brain_not_found")


def backlog(connection: Connection, visible: Visible, sources: list[UUID] | None) -> Backlog:
    """One statement, so that no work slips between a job and what the job leaves to do."""
    query = f"""
        SELECT count(run_at) AS pending, count(*) - count(run_at) AS failed,
            count(run_at) FILTER (WHERE NOT ({_DEFERRED})
                AND space_id = (SELECT space_id FROM brains WHERE id = %(brain)s)) AS to_embed,
            count(run_at) FILTER (WHERE {_DEFERRED} AND kind NOT IN {_READING}) AS deferred,
            min(error) FILTER (WHERE {_DEFERRED} AND kind NOT IN {_READING}) AS deferred_for,
            min(error) FILTER (WHERE {_DEFERRED} AND kind IN {_READING})
                AS reading_deferred_for,
            %(scopes)s::int[] IS NULL AND EXISTS (
                SELECT FROM brains b WHERE id = %(brain)s AND next_space_id IS NOT NULL
                    AND NOT EXISTS (
                        SELECT FROM jobs WHERE brain_id = b.id AND space_id = b.next_space_id
                    )
            ) AS switching,
            count(run_at) FILTER (WHERE kind = 'claims') AS to_read,
            count(run_at) FILTER (WHERE kind = 'model') AS for_model,
            coalesce((SELECT graph_seq FROM brains WHERE id = %(brain)s), 0) AS graph_seq,
            (
                SELECT coalesce(max(graph_seq), 0) FROM scopes
                WHERE brain_id = %(brain)s AND id = ANY(%(scopes)s)
            ) AS graph_due
        FROM jobs j
        WHERE {in_scope("j")}
        AND (%(sources)s::uuid[] IS NULL OR kind <> 'model' AND version_id IN (
            SELECT id FROM versions WHERE brain_id = %(brain)s AND source_id = ANY(%(sources)s)
        ))
    """
    return rows(connection, Backlog, query, {**visible.params, "sources": sources})[0]


def counts(connection: Connection, visible: Visible) -> Counts:
    query = f"""
        SELECT count(*) AS sources, count(DISTINCT scope_id) AS scopes, (
            SELECT count(*) FROM versions v WHERE {visible.rows_of("v")}
        ) AS versions,
        (SELECT count(*) FROM passages p WHERE {visible.rows_of("p")} AND live) AS passages,
        (SELECT count(DISTINCT id) FROM claim_revisions r
            WHERE {visible.rows_of("r")} AND NOT erased) AS claims,
        (SELECT count(DISTINCT id) FROM entities e WHERE {visible.rows_of("e")}) AS entities
        FROM sources s WHERE {visible.rows_of("s")}
    """
    return rows(connection, Counts, query, visible.params)[0]


def embedded(connection: Connection, visible: Visible, space: int) -> int:
    """Live passages that have a vector in this space."""
    query = f"""
        SELECT count(*) FROM vectors e
        JOIN passages p ON (p.brain_id, p.id) = (e.brain_id, e.passage_id)
        WHERE {visible.rows_of("e")} AND e.space_id = %(space)s AND p.live
    """
    return int(value(connection, query, {**visible.params, "space": space}))


def job_counts(connection: Connection, visible: Visible) -> JobCounts:
    query = f"""
        SELECT count(run_at) AS pending, count(*) - count(run_at) AS failed,
            count(run_at) FILTER (WHERE error IS NOT NULL) AS retrying,
            ARRAY(
                SELECT error FROM jobs j WHERE {in_scope("j")} AND error IS NOT NULL
                GROUP BY error ORDER BY count(*) DESC, error LIMIT 3
            ) AS errors
        FROM jobs j WHERE {in_scope("j")}
    """
    return rows(connection, JobCounts, query, visible.params)[0]


def usage(connection: Connection, visible: Visible) -> list[Usage]:
    query = f"""
        SELECT s.model, s.provider, sum(u.passages)::bigint AS passages,
            sum(u.tokens)::bigint AS tokens
        FROM model_usage u JOIN spaces s ON s.id = u.space_id
        WHERE {in_scope("u")} GROUP BY s.id ORDER BY s.id
    """
    return rows(connection, Usage, query, visible.params)
