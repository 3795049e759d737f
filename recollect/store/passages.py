"""Writing passages with their postings and mentions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from recollect.models.sources import Kind, TurnRole
from recollect.store.database import Connection, column, next_ids, rows

_POSTINGS_OF_PASSAGE = """
    brain_id = %(brain)s AND passage_id = %(id)s AND term = ANY(
        (SELECT terms FROM passages WHERE brain_id = %(brain)s AND id = %(id)s)::bigint[]
    ) AND scope_id = (SELECT scope_id FROM passages WHERE brain_id = %(brain)s AND id = %(id)s)
"""


@dataclass(frozen=True)
class VersionToIndex:
    id: int
    source_id: UUID
    kind: Kind
    title: str | None
    text: str
    author: str | None
    role: TurnRole | None
    key: str | None
    tags: list[str]
    metadata: dict[str, Any]


@dataclass(frozen=True)
class Mention:
    entity: int
    about: bool
    name: str
    """Empty for an address, which ties a link to its target and is no entity."""
    alias: bool = False


@dataclass(frozen=True)
class NewPassage:
    version_id: int
    scope_id: int
    start: int
    line: int | None
    page: int | None
    lead: bool
    digest: bytes
    heading: str
    text: str
    terms: list[int]
    weights: list[int]
    sketch: bytes
    spans: bytes
    links: bytes
    traits: int | None
    purposes: int
    mentions: list[Mention]


def versions(connection: Connection, brain: int, ids: list[int]) -> dict[int, VersionToIndex]:
    query = """
        SELECT id, source_id, kind, title, text, author, role, tags, metadata,
            (SELECT key FROM sources WHERE brain_id = v.brain_id AND id = v.source_id) AS key
        FROM versions v WHERE brain_id = %(brain)s AND id = ANY(%(ids)s)
    """
    return {v.id: v for v in rows(connection, VersionToIndex, query, {"brain": brain, "ids": ids})}


def digests(connection: Connection, brain: int, versions: list[int]) -> dict[int, bytes]:
    """Return the digest of each stored passage of these versions, by the passage's id."""
    query = "SELECT id, digest FROM passages WHERE brain_id = %s AND version_id = ANY(%s)"
    return dict(connection.execute(query, (brain, versions)).fetchall()) if versions else {}


def add(connection: Connection, brain: int, passages: Sequence[NewPassage]) -> list[int]:
    """Store passages as live, and return their ids. Needs the Brain's lock.

    One that is stored already keeps its id and its vector, and gets new postings and mentions.
    """
    query = """
        SELECT new.version_id, new.start, p.id
        FROM unnest(%s::bigint[], %s::int[]) new (version_id, start), LATERAL (
            SELECT id FROM passages
            WHERE brain_id = %s AND version_id = new.version_id AND start_at = new.start OFFSET 0
        ) p
    """
    places = [(new.version_id, new.start) for new in passages]
    found = connection.execute(query, ([v for v, _ in places], [s for _, s in places], brain))
    known = {(version, start): id_ for version, start, id_ in found}
    unindex(connection, brain, list(known.values()))
    spare = iter(next_ids(connection, "passages", len(places) - len(known)))
    ids = [known.get(place) or next(spare) for place in places]
    connection.cursor().executemany(
        """
        INSERT INTO passages (
            brain_id, id, version_id, scope_id, start_at, lead, live, digest, heading, text,
            terms, weights, line, page, sketch, spans, links, traits, purposes
        ) VALUES (
            %(brain)s, %(id)s, %(version_id)s, %(scope_id)s, %(start)s, %(lead)s, true, %(digest)s,
            %(heading)s, %(text)s, %(terms)b::bigint[], %(weights)b::smallint[],
            %(line)s, %(page)s, %(sketch)b, %(spans)b, %(links)b, %(traits)s, %(purposes)s
        ) ON CONFLICT (brain_id, id)
        DO UPDATE SET (
            lead, live, digest, heading, text, terms, weights, line, page, sketch, spans, links,
            traits, purposes
        ) = (
            excluded.lead, true, excluded.digest, excluded.heading, excluded.text, excluded.terms,
            excluded.weights, excluded.line, excluded.page, excluded.sketch, excluded.spans,
            excluded.links, excluded.traits, excluded.purposes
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
        ON CONFLICT (brain_id, term, scope_id, passage_id)
        DO UPDATE SET weight = excluded.weight, live = true
        """,
        params,
    )
    mentions = [
        (
            id_,
            one.entity,
            new.scope_id,
            one.about,
            one.name,
            one.alias,
            new.digest if one.about else None,
        )
        for id_, new in zip(ids, passages, strict=True)
        for one in new.mentions
    ]
    if mentions:
        connection.execute(
            """
            INSERT INTO mentions (
                brain_id, passage_id, entity, scope_id, about, name, alias, digest
            )
            SELECT %s, * FROM unnest(
                %b::bigint[], %b::bigint[], %b::int[], %b::bool[], %b::text[], %b::bool[],
                %b::bytea[]
            ) ON CONFLICT DO NOTHING
            """,
            (brain, *map(list, zip(*mentions, strict=True))),
        )
    _count_live(connection, brain, ids, +1)
    return ids


def unindex(connection: Connection, brain: int, ids: list[int]) -> int:
    """Remove these passages' postings and mentions. Returns how many postings went."""
    if not ids:
        return 0
    _count_live(connection, brain, ids, -1)
    cursor = connection.cursor()
    cursor.executemany(
        f"DELETE FROM postings WHERE {_POSTINGS_OF_PASSAGE}",
        [{"brain": brain, "id": id_} for id_ in ids],
    )
    connection.execute(
        "DELETE FROM mentions WHERE brain_id = %s AND passage_id = ANY(%s)", (brain, ids)
    )
    return cursor.rowcount


def repair(connection: Connection, brain: int) -> None:
    """Mend what indexing a version again cannot: stray postings, and the counts."""
    connection.execute(
        """
        DELETE FROM postings WHERE brain_id = %(brain)s
            AND passage_id NOT IN (SELECT id FROM passages WHERE brain_id = %(brain)s)
        """,
        {"brain": brain},
    )
    connection.execute(
        """
        WITH counts AS MATERIALIZED (
            SELECT scope_id, count(*) FROM passages WHERE brain_id = %(brain)s AND live GROUP BY 1
        )
        UPDATE scopes c SET live_passages = coalesce(
            (SELECT count FROM counts WHERE scope_id = c.id), 0
        ) WHERE brain_id = %(brain)s
        """,
        {"brain": brain},
    )


def retire_replaced(connection: Connection, brain: int, sources: list[UUID]) -> list[int]:
    """Take the passages of these sources' older versions out of the ranking statistics.

    They stay searchable as history. Needs the Brain's lock.
    """
    query = """
        SELECT id FROM passages
        WHERE brain_id = %(brain)s AND live AND version_id = ANY(ARRAY(
            SELECT id FROM versions
            WHERE brain_id = %(brain)s AND source_id = ANY(%(sources)s) AND replaced_at IS NOT NULL
        ))
    """
    if ids := column(connection, query, {"brain": brain, "sources": sources}):
        _count_live(connection, brain, ids, -1)
        connection.execute(
            "UPDATE passages SET live = false WHERE brain_id = %s AND id = ANY(%s)", (brain, ids)
        )
        connection.cursor().executemany(
            f"UPDATE postings SET live = false WHERE {_POSTINGS_OF_PASSAGE}",
            [{"brain": brain, "id": id_} for id_ in ids],
        )
    return ids


def _count_live(connection: Connection, brain: int, ids: list[int], sign: int) -> None:
    connection.execute(
        """
        UPDATE scopes c SET live_passages = live_passages + %(sign)s * changed.count
        FROM (
            SELECT scope_id, count(*) FROM passages
            WHERE brain_id = %(brain)s AND id = ANY(%(ids)s) AND live GROUP BY scope_id
        ) changed
        WHERE c.brain_id = %(brain)s AND c.id = changed.scope_id
        """,
        {"brain": brain, "ids": ids, "sign": sign},
    )
