"""The queries of the context pager. Like recall's, each passes the eligibility rule."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from recollect.models.context import PageAddress
from recollect.store.database import column, rows
from recollect.store.eligibility import in_scope, item_claims
from recollect.store.search import IDF_SUM, Search


@dataclass(frozen=True)
class Stretch:
    """A span of a version that reaches past one passage."""

    start: int
    text: str
    claims: list[dict[str, Any]]
    replaced: bool


def pinned(search: Search, limit: int) -> list[UUID]:
    """Oldest first, so that a new pin does not move the start of a prompt."""
    eligible = search.eligible
    query = f"""
        SELECT id FROM sources s
        WHERE {search.rows_of("s")} AND (pinned OR past_states @> '[{{"pinned": true}}]')
            AND {eligible.pinned} AND {eligible.lifecycle} = 'active'
        ORDER BY (
            SELECT v.id FROM versions v
            WHERE v.brain_id = s.brain_id AND v.source_id = s.id AND v.version = 1
        ) LIMIT %(limit)s
    """
    return column(search.connection, query, eligible.params | {"limit": limit})


def recent(search: Search, limit: int) -> list[UUID]:
    """Newest first."""
    query = f"""
        SELECT source_id FROM (
            SELECT id, source_id, said_at FROM versions w
            WHERE {search.rows_of("w")} AND version > 0 ORDER BY said_at DESC, id DESC OFFSET 0
        ) newest
        WHERE EXISTS (
            SELECT FROM passages q, {search.eligible.passage("q.id", "1")} e
            WHERE {in_scope("q")} AND q.version_id = newest.id OFFSET 0
        ) ORDER BY said_at DESC, id DESC LIMIT %(limit)s
    """
    return column(search.connection, query, search.eligible.params | {"limit": limit})


def anchors(
    search: Search, places: Sequence[PageAddress], idf: Mapping[int, int]
) -> dict[PageAddress, int]:
    """For each place its passage, or else the source's best for the query, or else its first.

    Only a search of history goes back to the version that a place names.
    """
    query = f"""
        SELECT wanted.number, best.id
        FROM unnest(%(sources)s::uuid[], %(versions)s::int[], %(starts)s::int[])
            WITH ORDINALITY wanted (source, version, start, number),
        LATERAL (
            SELECT id, CASE WHEN version = wanted.version THEN wanted.start END AS start
            FROM versions WHERE brain_id = %(brain)s AND source_id = wanted.source
                AND by_then(recorded_at, %(known_at)s)
                AND (NOT %(history)s OR coalesce(version = wanted.version, true))
            ORDER BY version DESC LIMIT 1
        ) chosen, LATERAL (
            SELECT e.id FROM (
                SELECT p.id, p.start_at, CASE WHEN chosen.start IS NULL THEN coalesce({IDF_SUM}, 0)
                    ELSE (p.end_at > chosen.start)::int END AS merit
                FROM passages p WHERE {in_scope("p")} AND p.version_id = chosen.id
                ORDER BY merit DESC, p.start_at OFFSET 0
            ) ranked, {search.eligible.passage("ranked.id", "p.id")} e
            ORDER BY merit DESC, start_at LIMIT 1
        ) best
    """
    params = search.eligible.params | {
        "sources": [place.source_id for place in places],
        "versions": [place.version for place in places],
        "starts": [place.start for place in places],
        "history": search.eligible.history,
        "terms": [*idf],
        "idf": [*idf.values()],
    }
    found = search.connection.execute(query, params) if places else ()
    return {places[number - 1]: passage for number, passage in found}


def sizes(search: Search, versions: Sequence[tuple[UUID, int]]) -> dict[tuple[UUID, int], int]:
    """Return the bytes of text in each of some sources' versions."""
    query = """
        SELECT source, number, (
            SELECT octet_length(text) FROM versions
            WHERE brain_id = %(brain)s AND source_id = source AND version = number
        ) FROM unnest(%(sources)s::uuid[], %(numbers)s::int[]) wanted (source, number)
    """
    params = {"sources": [id_ for id_, _ in versions], "numbers": [n for _, n in versions]}
    found = search.connection.execute(query, search.eligible.params | params) if versions else ()
    return {(source, number): size for source, number, size in found}


def stretch(search: Search, source: UUID, version: int, at: int, start: int, end: int) -> Stretch:
    """Empty unless the passage that holds the offset `at` is still eligible."""
    claims = item_claims("claims_in(v.brain_id, v.id, %(start)s::int, %(end)s::int, %(known_at)s)")
    columns = f"""
        %(start)s::int AS start, {claims} AS claims,
        v.replaced_at IS NOT NULL OR {search.eligible.declared_end} IS NOT NULL AS replaced,
        substr(v.text, %(start)s::int + 1, %(end)s::int - %(start)s::int) AS text
    """
    query = f"""
        SELECT e.* FROM (
            SELECT id FROM passages WHERE brain_id = %(brain)s AND start_at <= %(at)s
                AND version_id = (
                    SELECT id FROM versions WHERE brain_id = %(brain)s AND source_id = %(source)s
                        AND version = %(version)s
                )
            ORDER BY start_at DESC LIMIT 1
        ) anchor, {search.eligible.passage("anchor.id", columns)} e
    """
    params = {"source": source, "version": version, "at": at, "start": start, "end": end}
    found = rows(search.connection, Stretch, query, search.eligible.params | params)
    return found[0] if found else Stretch(start, "", [], replaced=False)
