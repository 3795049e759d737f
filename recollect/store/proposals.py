"""What a chat model has read: its kept answers, and the changes that it proposes."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from psycopg.types.json import Jsonb

from recollect.extraction.model import NAME, EarlierClaim
from recollect.models.decisions import PROPOSED, Recorded
from recollect.store.database import Connection, array, column, rows, value
from recollect.store.reading import PassageToRead
from recollect.store.search import Search

_CLAIMS = "claims_in(e.brain_id, e.version_id, e.start_at, e.end_at, %(known_at)s)"
_PLACE = "p.brain_id, p.id, p.version_id, p.start_at, p.end_at"
_TIMED = "(r.dated OR r.origin <> 'document')"


def _standing(claim: str) -> str:
    """Return the condition that a model read a claim, and that nothing has ended it."""
    return f"""
        starts_with({claim}.extractor, '{NAME}/') AND {claim}.origin <> 'stated'
        AND NOT {claim}.erased
        AND claim_stands({claim}.brain_id, {claim}.id, %(valid_at)s, %(known_at)s)
    """


def kept_reading(
    connection: Connection, brain: int, source: UUID, digest: bytes
) -> list[dict[str, Any]] | None:
    """Return the stored claims of a passage that was read in any version of its source."""
    query = """
        SELECT coalesce(claims, '[]') FROM model_readings
        WHERE brain_id = %(brain)s AND source_id = %(source)s AND digest = %(digest)s
    """
    found: list[dict[str, Any]] | None = value(
        connection, query, {"brain": brain, "source": source, "digest": digest}
    )
    return found


def keep_reading(
    connection: Connection,
    brain: int,
    passage: PassageToRead,
    digest: bytes,
    claims: list[dict[str, Any]] | None,
) -> None:
    """Keep a reading, unless its passage has been erased meanwhile. Needs the Brain's lock."""
    query = "SELECT FROM passages WHERE brain_id = %s AND id = %s"
    if connection.execute(query, (brain, passage.id)).rowcount:
        connection.execute(
            "INSERT INTO model_readings (brain_id, source_id, digest, claims)"
            " VALUES (%s, %s, %s, %s) ON CONFLICT DO NOTHING",
            (brain, passage.source_id, digest, None if claims is None else Jsonb(claims)),
        )


def drop_readings(connection: Connection, brain: int, sources: Collection[UUID]) -> None:
    query = "DELETE FROM model_readings WHERE brain_id = %s AND source_id = ANY(%s)"
    connection.execute(query, (brain, list(sources)))


def count_readings(connection: Connection, brain: int) -> tuple[int, int]:
    """Return how many answers are kept, and how many of them were of no use."""
    query = "SELECT count(*), count(*) - count(claims) FROM model_readings WHERE brain_id = %s"
    ((every, unusable),) = connection.execute(query, (brain,))
    return every, unusable


def size_to_read(connection: Connection, brain: int) -> tuple[int, int]:
    """Return the number and bytes of the passages that wait for a model, or would in a switch."""
    query = f"""
        SELECT count(*), coalesce(sum(octet_length(text)), 0) FROM passages p
        WHERE brain_id = %(brain)s AND id = ANY(ARRAY(
            SELECT (
                SELECT id FROM passages WHERE brain_id = %(brain)s
                    AND version_id = done.version_id AND start_at = done.start_at
            ) FROM read_passages done
            WHERE brain_id = %(brain)s AND NOT starts_with(extractor, '{NAME}/')
            UNION SELECT unnest(passage_ids) FROM jobs
            WHERE brain_id = %(brain)s AND kind IN ('claims', 'model')
        ))
    """
    ((count, size),) = connection.execute(query, {"brain": brain})
    return count, size


def just_before(search: Search, passage: PassageToRead, count: int) -> list[int]:
    """Return the last passages of the few sources that came just before one in its scope."""
    query = f"""
        SELECT last.id FROM (
            SELECT id FROM versions w
            WHERE {search.rows_of("w")} AND (said_at, id) < (%(said_at)s, %(version)s)
            ORDER BY said_at DESC, id DESC LIMIT %(count)s
        ) earlier, LATERAL (
            SELECT id FROM passages WHERE brain_id = %(brain)s AND version_id = earlier.id
            ORDER BY start_at DESC LIMIT 1
        ) last
    """
    params = {"said_at": passage.said_at, "version": passage.version_id, "count": count}
    return column(search.connection, query, search.eligible.params | params)


def earlier_claims(
    search: Search, passage: PassageToRead, among: Sequence[int], most: int
) -> list[EarlierClaim]:
    """Return the standing claims of other passages that one may replace, in the order given.

    What another speaker said of themselves is left out, since that is another fact.
    """
    columns = f"{_PLACE}, p.text"
    query = f"""
        SELECT r.statement -> 'passive_keys' ->> 0 AS key, r.author AS speaker, r.said_at,
            substr(e.text, r.start_at - e.start_at + 1, r.end_at - r.start_at) AS text
        FROM unnest(%(ids)s::bigint[]) WITH ORDINALITY wanted (id, place),
            {search.eligible.passage("wanted.id", columns, "v.source_id <> %(source)s")} e,
            {_CLAIMS} r
        WHERE (NOT {_TIMED} OR (r.said_at, r.arrival) < (%(said_at)s, %(version)s))
            AND (r.author = %(speaker)s OR r.author <> r.statement ->> 'subject')
            AND r.start_at >= e.start_at AND {_standing("r")}
        ORDER BY place, r.start_at LIMIT %(most)s
    """
    params: dict[str, int | str | datetime | UUID] = {"ids": array(among), "most": most}
    params |= {"source": passage.source_id, "speaker": passage.speaker}
    params |= {"said_at": passage.said_at, "version": passage.version_id}
    return rows(search.connection, EarlierClaim, query, search.eligible.params | params)


def proposed_successors(search: Search, ids: Collection[int]) -> list[tuple[int, int]]:
    """Pair each of these passages with those whose claims are proposed to replace one of its own.

    The second of a pair may not be eligible.
    """
    query = f"""
        SELECT DISTINCT e.id, successor.id
        FROM unnest(%(ids)s::bigint[]) wanted, {search.eligible.passage("wanted", _PLACE)} e,
        {_CLAIMS} r, LATERAL (
            SELECT claim_id FROM claim_keys
            WHERE brain_id = %(brain)s AND scope_id = r.scope_id AND key = r.passive_keys[1]
                AND acts OFFSET 0
        ) k, LATERAL (
            SELECT * FROM claim_revisions
            WHERE brain_id = %(brain)s AND id = k.claim_id AND revision = 1 OFFSET 0
        ) later, LATERAL (
            SELECT id FROM passages WHERE brain_id = %(brain)s AND version_id = later.version_id
                AND start_at <= later.start_at
            ORDER BY start_at DESC LIMIT 1
        ) successor
        WHERE {_standing("r")} AND {_standing("later")} ORDER BY 1, 2
    """
    params = search.eligible.params | {"ids": array(ids)}
    return search.connection.execute(query, params).fetchall()


def proposing_versions(connection: Connection, brain: int) -> list[tuple[int, int]]:
    """Return each version that has a claim with a proposal, and its scope."""
    query = f"""
        SELECT DISTINCT version_id, scope_id FROM claim_revisions
        WHERE brain_id = %s AND starts_with(extractor, '{NAME}/') AND origin <> 'stated'
            AND keys <> '{{}}' AND version_id IS NOT NULL ORDER BY 1
    """
    return connection.execute(query, (brain,)).fetchall()


def in_force(connection: Connection, brain: int) -> list[Recorded]:
    """Return the decisions that rest on a proposal alone, and that have not ended."""
    query = """
        SELECT * FROM decisions
        WHERE brain_id = %(brain)s AND reason = %(reason)s AND ended_at IS NULL
    """
    return rows(connection, Recorded, query, {"brain": brain, "reason": PROPOSED})
