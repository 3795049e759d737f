"""Writing passages with their postings and mentions."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from recollect.models.sources import Kind, TurnRole
from recollect.store.database import Connection, column, next_ids, rows


@dataclass(frozen=True)
class Version:
    id: int
    source_id: UUID
    kind: Kind
    title: str | None
    text: str
    author: str | None
    role: TurnRole | None
    written_by: str
    said_at: datetime


@dataclass(frozen=True)
class Mention:
    entity: int
    about: bool
    name: str


@dataclass(frozen=True)
class NewPassage:
    version_id: int
    scope_id: int
    start: int
    lead: bool
    digest: bytes
    heading: str
    text: str
    terms: list[int]
    weights: list[int]
    mentions: list[Mention]


def versions(connection: Connection, brain: int, ids: list[int]) -> dict[int, Version]:
    query = """
        SELECT id, source_id, kind, title, text, author, role, written_by, said_at FROM versions
        WHERE brain_id = %(brain)s AND id = ANY(%(ids)s)
    """
    return {v.id: v for v in rows(connection, Version, query, {"brain": brain, "ids": ids})}


def add(connection: Connection, brain: int, passages: Sequence[NewPassage]) -> list[int]:
    """Store passages as live, and return their ids. Needs the Brain's lock."""
    ids = next_ids(connection, "passages", len(passages))
    connection.cursor().executemany(
        """
        INSERT INTO passages (
            brain_id, id, version_id, scope_id, start_at, lead, live, digest, heading, text,
            terms, weights
        ) VALUES (
            %(brain)s, %(id)s, %(version_id)s, %(scope_id)s, %(start)s, %(lead)s, true, %(digest)s,
            %(heading)s, %(text)s, %(terms)b::bigint[], %(weights)b::smallint[]
        )
        """,
        [{**vars(new), "brain": brain, "id": id_} for id_, new in zip(ids, passages, strict=True)],
    )
    params = {"brain": brain, "ids": ids}
    connection.execute(
        """
        INSERT INTO postings (brain_id, term, passage_id, scope_id, weight, live)
        SELECT p.brain_id, t.term, p.id, p.scope_id, t.weight, true
        FROM passages p, unnest(p.terms, p.weights) t (term, weight)
        WHERE p.brain_id = %(brain)s AND p.id = ANY(%(ids)s)
        """,
        params,
    )
    mentions = [
        (id_, mention.entity, new.scope_id, mention.about, mention.name)
        for id_, new in zip(ids, passages, strict=True)
        for mention in new.mentions
    ]
    if mentions:
        connection.execute(
            """
            INSERT INTO mentions (brain_id, passage_id, entity, scope_id, about, name)
            SELECT %s, * FROM unnest(%b::bigint[], %b::bigint[], %b::int[], %b::bool[], %b::text[])
            """,
            (brain, *map(list, zip(*mentions, strict=True))),
        )
    _count_live(connection, brain, ids, +1)
    return ids


def retire_replaced(connection: Connection, brain: int, sources: list[UUID]) -> list[int]:
    """Take the passages of these sources' older versions out of the ranking statistics.

    They stay searchable as history. Needs the Brain's lock.
    """
    query = """
        UPDATE passages SET live = false
        WHERE brain_id = %(brain)s AND live AND version_id = ANY(ARRAY(
            SELECT id FROM versions
            WHERE brain_id = %(brain)s AND source_id = ANY(%(sources)s) AND replaced_at IS NOT NULL
        )) RETURNING id
    """
    ids = column(connection, query, {"brain": brain, "sources": sources})
    connection.cursor().executemany(
        """
        UPDATE postings SET live = false
        WHERE brain_id = %(brain)s AND passage_id = %(id)s AND term = ANY(
            (SELECT terms FROM passages WHERE brain_id = %(brain)s AND id = %(id)s)::bigint[]
        )
        """,
        [{"brain": brain, "id": id_} for id_ in ids],
    )
    if ids:
        _count_live(connection, brain, ids, -1)
    return ids


def _count_live(connection: Connection, brain: int, ids: list[int], sign: int) -> None:
    connection.execute(
        """
        UPDATE scopes c SET live_passages = live_passages + %(sign)s * changed.count
        FROM (
            SELECT scope_id, count(*) FROM passages
            WHERE brain_id = %(brain)s AND id = ANY(%(ids)s) GROUP BY scope_id
        ) changed
        WHERE c.brain_id = %(brain)s AND c.id = changed.scope_id
        """,
        {"brain": brain, "ids": ids, "sign": sign},
    )
