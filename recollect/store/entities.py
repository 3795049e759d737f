"""The passages behind entities, read through the eligibility rule."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from recollect.store.database import Connection, array, column
from recollect.store.eligibility import CLAIMS_OF_PASSAGE, in_scope, item_claims
from recollect.store.search import Search
from recollect.text.sketches import packed_entity

# A document without a title may imply one, which only its first passage's mentions spell.
_TITLE = """coalesce(v.title, (
    SELECT m.name FROM (
        SELECT id FROM passages WHERE brain_id = p.brain_id AND version_id = p.version_id
            AND v.kind = 'document' ORDER BY start_at LIMIT 1
    ) first, mentions m
    WHERE m.brain_id = p.brain_id AND m.passage_id = first.id AND m.about AND m.name <> '' LIMIT 1
), '')"""
_HOLDS = "EXISTS (SELECT FROM unnest({}) key WHERE position(key IN p.spans || p.links) > 0)"


class NamingRow(NamedTuple):
    """An eligible passage, with what tells the names in it."""

    id: int
    source_id: UUID
    digest: bytes
    title: str
    text: str
    start: int
    spans: bytes
    links: bytes
    mentions: list[int]
    metadata: dict[str, Any] | None
    """Only the fields that give aliases, if it has any."""
    claims: list[dict[str, Any]] | None
    """None while the whole passage is current."""


def naming(
    search: Search, ids: Iterable[int], limit: int, holding: Collection[int] = ()
) -> list[NamingRow]:
    """Load the first eligible ones of these passages that have a span of any entity `holding`."""
    columns = f"""
        p.id, v.source_id, p.digest, {_TITLE}, p.text, p.start_at, p.spans, p.links,
        ARRAY(SELECT entity FROM mentions
            WHERE brain_id = p.brain_id AND passage_id = p.id AND NOT about),
        CASE WHEN v.metadata ?| ARRAY['aliases', 'alias'] THEN jsonb_build_object(
            'aliases', v.metadata -> 'aliases', 'alias', v.metadata -> 'alias'
        ) END,
        CASE WHEN c.status <> 'current' THEN {item_claims(CLAIMS_OF_PASSAGE)} END
    """
    also = _HOLDS.format("%(keys)s::bytea[]") if holding else "true"
    query = f"""
        SELECT e.* FROM unnest(%(ids)s::bigint[]) WITH ORDINALITY wanted (id, place),
            {search.eligible.passage("wanted.id", columns, also)} e
        ORDER BY place LIMIT %(limit)s
    """
    params = {"ids": array(ids), "limit": limit, "keys": [*map(packed_entity, holding)]}
    found = search.connection.execute(query, search.eligible.params | params, binary=True)
    return [NamingRow(*row) for row in found.fetchall()]


def count_sources(
    search: Search, wanted: Sequence[tuple[Collection[int], Sequence[int]]], most: int
) -> list[int]:
    """For each pair of keys and passages, count the sources that hold a key, up to about `most`.

    A source's passages mostly follow each other, so the count can stop without reading them all.
    """
    also = _HOLDS.format("one.keys::bytea[]")
    query = f"""
        SELECT (
            SELECT count(DISTINCT source_id) FROM (
                SELECT source_id FROM (
                    SELECT place, e.source_id, lag(e.source_id) OVER (ORDER BY place) AS before
                    FROM unnest(one.ids::bigint[]) WITH ORDINALITY w (id, place),
                        {search.eligible.passage("w.id", "v.source_id", also)} e
                ) each WHERE source_id IS DISTINCT FROM before ORDER BY place LIMIT %(most)s
            ) held
        ) FROM unnest(%(keys)s::text[], %(ids)s::text[]) WITH ORDINALITY one (keys, ids, place)
        ORDER BY place
    """
    keys = [[rf'"\\x{packed_entity(key).hex()}"' for key in some] for some, _ in wanted]
    params = {"keys": [f"{{{','.join(some)}}}" for some in keys], "most": most}
    params["ids"] = [array(ids) for _, ids in wanted]
    return column(search.connection, query, search.eligible.params | params) if wanted else []


def titles_among(search: Search, entities: Iterable[int]) -> dict[int, str]:
    """Return a title that answers to each of some entities, in a visible scope, if there is one."""
    query = f"""
        SELECT entity, (
            SELECT name FROM mentions
            WHERE brain_id = %(brain)s AND passage_id = first.id AND entity = first.entity
        ) FROM (
            SELECT entity, min(passage_id) AS id FROM mentions m
            WHERE {in_scope("m")} AND about AND entity = ANY(%(entities)s::bigint[]) GROUP BY entity
        ) first
    """
    params = search.eligible.params | {"entities": array(entities)}
    return dict(search.connection.execute(query, params).fetchall())


def title_keys(
    connection: Connection, brain: int, passages: Collection[int] | None = None
) -> NDArray[np.int64]:
    """Return the ascending keys of a Brain's titles and addresses, or those of some passages."""
    query = f"""
        SELECT coalesce(string_agg(int8send(entity), ''), '') FROM mentions
        WHERE brain_id = %(brain)s AND about
            AND {"true" if passages is None else "passage_id = ANY(%(ids)s::bigint[])"}
    """
    params = {"brain": brain, "ids": array(passages or ())}
    ((packed,),) = connection.execute(query, params, binary=True)
    return np.unique(np.frombuffer(packed, ">i8").astype(np.int64))


def with_the_rest(search: Search, versions: Sequence[int], each: int) -> list[int]:
    """List the first passages of each of these versions, eligible or not."""
    query = """
        SELECT p.id FROM unnest(%(versions)s::bigint[]) WITH ORDINALITY v (id, place), LATERAL (
            SELECT id, row_number() OVER (ORDER BY start_at) AS number FROM passages
            WHERE brain_id = %(brain)s AND version_id = v.id ORDER BY start_at LIMIT %(each)s
        ) p ORDER BY p.number, v.place
    """
    params = search.eligible.params | {"versions": array(versions), "each": each}
    return column(search.connection, query, params) if versions else []


def latest_passages(search: Search, limit: int) -> list[int]:
    """List the first passages of the latest versions, eligible or not."""
    query = f"""
        SELECT first.id FROM (
            SELECT id, said_at FROM versions w WHERE {search.rows_of("w")} AND version > 0
                AND by_then(recorded_at, %(known_at)s)
                AND (%(valid_at)s::timestamptz IS NULL OR said_at <= %(valid_at)s)
            ORDER BY said_at DESC, id DESC LIMIT %(limit)s
        ) latest, LATERAL (
            SELECT id FROM passages WHERE brain_id = %(brain)s AND version_id = latest.id
            ORDER BY start_at LIMIT 1
        ) first ORDER BY latest.said_at DESC, latest.id DESC
    """
    return column(search.connection, query, search.eligible.params | {"limit": limit})


def claims_about(search: Search, subjects: Collection[int], limit: int) -> list[UUID]:
    """List the latest claims about these subjects that were ever accepted."""
    query = f"""
        SELECT r.id FROM unnest(%(subjects)s::bigint[]) wanted, LATERAL (
            SELECT id, coalesce(valid_from, said_at) AS since, number FROM claim_revisions r
            WHERE {in_scope("r")} AND subject = wanted AND revision > 0 AND NOT erased
                AND by_then(recorded_at, %(known_at)s) AND NOT by_then(replaced_at, %(known_at)s)
                AND state NOT IN ('proposed', 'rejected')
            ORDER BY coalesce(valid_from, said_at) DESC, number DESC LIMIT %(limit)s
        ) r ORDER BY since DESC, number DESC LIMIT %(limit)s
    """
    params = search.eligible.params | {"subjects": array(subjects), "limit": limit}
    return column(search.connection, query, params)
