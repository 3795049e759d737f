"""The queries of recall. Each orders its hits by score and then by content, never by id."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple, TypeVar
from uuid import UUID

import numpy as np
from numpy.typing import NDArray
from pgvector import HalfVector

from recollect.models.recall import Item
from recollect.models.sources import Kind, Status, TurnRole
from recollect.store.database import Connection, array, rows
from recollect.store.eligibility import (
    CLAIMS_OF_PASSAGE,
    Eligibility,
    declared_fields,
    in_scope,
    item_claims,
)

ItemFields = Mapping[str, Any]
"""The fields of an `Item`, apart from its score, its routes and its path."""
_Row = TypeVar("_Row", bound=tuple[Any, ...])

_HIT = "p.id, v.source_id, p.digest, v.occurred_at, v.thread"
# The same words may be said many times.
_BY_CONTENT = "e.digest, e.occurred_at DESC, e.thread"
_NOT_SKIPPED = "v.source_id <> ALL(%(skip)s::uuid[])"
_MATCHES = "(p.text ~ %(pattern)s OR (p.lead AND v.title ~ %(pattern)s))"
IDF_SUM = """(
    SELECT sum(q.idf * p.weights[array_position(p.terms, q.term)])
    FROM unnest(%(terms)s::bigint[], %(idf)s::bigint[]) q (term, idf)
)"""
_BEST_SIBLINGS = f"""
    SELECT best.id FROM passages first, LATERAL (
        SELECT * FROM (
            SELECT p.id, p.digest, {IDF_SUM} AS score FROM passages p
            WHERE p.brain_id = first.brain_id AND p.version_id = first.version_id
                AND p.start_at > first.start_at OFFSET 0
        ) scored WHERE score > 0 ORDER BY score DESC, digest LIMIT 2
    ) best
    WHERE first.brain_id = %(brain)s AND first.id = ANY(%(leads)s::bigint[])
"""
_SAME_VERSION = "SELECT id FROM passages WHERE (brain_id, version_id) = (o.brain_id, o.version_id)"
_SURROUNDINGS = f"""
    SELECT near.id FROM passages o, LATERAL (
        ({_SAME_VERSION} ORDER BY start_at LIMIT 1)
        UNION ({_SAME_VERSION} AND start_at < o.start_at ORDER BY start_at DESC LIMIT 3)
        UNION ({_SAME_VERSION} AND start_at > o.start_at ORDER BY start_at LIMIT 4)
    ) near
    WHERE o.brain_id = %(brain)s AND o.id = ANY(%(centres)s::bigint[])
"""


class Siblings(NamedTuple):
    """Which other passages of the same sources are to be loaded along with some."""

    leads: Collection[int] = ()
    """First passages, each of which adds the later ones that hold `terms` best."""
    terms: Mapping[int, int] = {}
    """The weight of each term."""
    centres: Collection[int] = ()
    """Passages that each add those around them, and their source's first."""


class Hit(NamedTuple):
    """An eligible passage that a route found."""

    id: int
    source_id: UUID


class Titled(NamedTuple):
    """The first passage of a source whose title or alias is in the query."""

    id: int
    version_id: int
    entity: int
    alias: bool


class PassageRow(NamedTuple):
    """An eligible passage, with what the ranking needs to know of it."""

    id: int
    version_id: int
    source: bytes
    order: bytes
    """Breaks ties by content."""
    status: Status
    said_at: float
    """In seconds since 1970."""
    cosine: float
    title: str | None
    text: str
    start: int
    sketch: bytes
    spans: bytes
    links: bytes
    heading: str
    lead: bool
    """Whether it is the first passage of its source."""
    source_bytes: int
    scope: int
    kind: Kind
    role: TurnRole | None
    author: str
    """If the writer named none, it is the member who wrote the source."""
    dated: bool
    """Whether the writer gave its time."""
    active: bool
    """Whether its source is neither archived nor deleted."""
    traits: int | None
    """This and the rest are None unless it is a turn."""
    thread: str | None
    """Together with its scope."""
    speaker: str | None


class Linking(NamedTuple):
    """A passage's text, and the packed links that stand in it."""

    text: str
    links: bytes


class NearbyTurn(NamedTuple):
    """The first passage of a turn that is near another, its anchor."""

    anchor: int
    step: int
    """How many turns after the anchor it comes. Negative for one before."""
    id: int


@dataclass(frozen=True)
class Search:
    """One recall's view of the indexes."""

    connection: Connection
    eligible: Eligibility

    def rows_of(self, table: str) -> str:
        """Return the condition that finds a table's visible rows by their scope."""
        return self.eligible.visible.rows_of(table)

    def _rows(self, shape: type[_Row], query: str, **params: Any) -> list[_Row]:
        return [shape(*row) for row in self._tuples(query, **params)]

    def _tuples(self, query: str, **params: Any) -> list[Any]:
        params |= self.eligible.params
        return self.connection.execute(query, params, binary=True).fetchall()

    def best_of(
        self,
        ids: Iterable[int],
        scores: Iterable[int],
        limit: int,
        skip: list[UUID],
        *,
        said: tuple[datetime, datetime] | None = None,
        pattern: str | None = None,
    ) -> list[Hit]:
        """Return the eligible passages that score highest, if need be of one period or pattern."""
        also = _NOT_SKIPPED + (" AND v.said_at >= %(a)s AND v.said_at < %(b)s" if said else "")
        also += f" AND {_MATCHES}" if pattern else ""
        query = f"""
            SELECT e.id, e.source_id FROM (
                SELECT * FROM unnest(%(ids)s::bigint[], %(scores)s::bigint[]) u (id, score)
                ORDER BY score DESC OFFSET 0
            ) hit, {self.eligible.passage("hit.id", _HIT, also)} e
            ORDER BY hit.score DESC, {_BY_CONTENT} LIMIT %(limit)s
        """
        start, end = said or (None, None)
        params = {"ids": array(ids), "scores": array(scores), "a": start, "b": end}
        return self._rows(Hit, query, **params, pattern=pattern, limit=limit, skip=skip)

    def said_between(self, start: datetime, end: datetime, most: int) -> list[int] | None:
        """List the passages of a period, eligible or not, or None if there are over `most`."""
        query = f"""
            SELECT p.id FROM versions v, LATERAL (
                SELECT id FROM passages WHERE brain_id = v.brain_id AND version_id = v.id OFFSET 0
            ) p
            WHERE {self.rows_of("v")} AND v.said_at >= %(start)s AND v.said_at < %(end)s
                AND v.version > 0
            ORDER BY v.said_at LIMIT %(most)s + 1
        """
        found = self._tuples(query, start=start, end=end, most=most)
        return None if len(found) > most else [id_ for (id_,) in found]

    def latest_between(self, start: datetime, end: datetime, limit: int) -> list[Hit]:
        """Find the first passages of the latest eligible sources of a period."""
        query = f"""
            SELECT e.id, e.source_id FROM (
                SELECT id, said_at FROM versions w
                WHERE {self.rows_of("w")} AND said_at >= %(start)s AND said_at < %(end)s
                    AND version > 0
                ORDER BY said_at DESC OFFSET 0
            ) said, LATERAL (
                SELECT id FROM passages WHERE brain_id = %(brain)s AND version_id = said.id
                ORDER BY start_at LIMIT 1
            ) first, {self.eligible.passage("first.id", _HIT)} e
            ORDER BY said.said_at DESC, {_BY_CONTENT} LIMIT %(limit)s
        """
        return self._rows(Hit, query, start=start, end=end, limit=limit)

    def by_vector(
        self,
        space: int,
        vector: NDArray[np.float32],
        least: float,
        among: Iterable[int] | None,
        limit: int,
        skip: list[UUID],
    ) -> list[Hit]:
        """Find the nearest passages in one space by an exact scan, of `among` or else of all."""
        listed = f"{in_scope('x')} AND passage_id = ANY(%(ids)s::bigint[])"
        chosen = self.rows_of("x") if among is None else listed
        query = f"""
            SELECT e.id, e.source_id FROM (
                SELECT * FROM (
                    SELECT passage_id, embedding <#> %(vector)b AS distance FROM vectors x
                    WHERE {chosen} AND space_id = %(space)s OFFSET 0
                ) scanned WHERE distance <= %(most)s ORDER BY distance
            ) hit, {self.eligible.passage("hit.passage_id", _HIT, _NOT_SKIPPED)} e
            ORDER BY hit.distance, {_BY_CONTENT} LIMIT %(limit)s
        """
        params = {"space": space, "vector": HalfVector(vector), "most": -least}
        return self._rows(Hit, query, **params, ids=array(among or ()), limit=limit, skip=skip)

    def by_pattern(self, pattern: str, limit: int, skip: list[UUID]) -> list[Hit]:
        """Find the passages that match a pattern, by reading every one."""
        passage = self.eligible.passage("o.id", _HIT, _NOT_SKIPPED)
        query = f"""
            SELECT e.id, e.source_id FROM (
                SELECT id FROM passages o
                WHERE {self.rows_of("o")} AND (text ~ %(pattern)s OR lead AND (
                    SELECT title FROM versions WHERE brain_id = o.brain_id AND id = o.version_id
                ) ~ %(pattern)s) OFFSET 0
            ) o, {passage} e
            ORDER BY {_BY_CONTENT} LIMIT %(limit)s
        """
        return self._rows(Hit, query, pattern=pattern, limit=limit, skip=skip)

    def by_title(self, entities: Iterable[int], limit: int) -> list[Titled]:
        """Find the first passage of up to `limit` sources for each of these titles or aliases."""
        # Thousands may share a title, so they are put in order before any is checked.
        query = f"""
            SELECT found.id, found.version_id, named.entity, found.alias FROM (
                SELECT DISTINCT entity FROM mentions m
                WHERE {self.rows_of("m")} AND about AND entity = ANY(%(entities)s::bigint[])
            ) named, LATERAL (
                SELECT e.id, e.version_id, namesake.alias FROM (
                    SELECT passage_id, alias, digest FROM mentions m
                    WHERE {self.rows_of("m")} AND about AND entity = named.entity
                    ORDER BY alias, digest OFFSET 0
                ) namesake, {self.eligible.passage("namesake.passage_id", "p.id, p.version_id")} e
                ORDER BY namesake.alias, namesake.digest LIMIT %(limit)s
            ) found
        """
        return self._rows(Titled, query, entities=array(entities), limit=limit)

    def titles_or_held(self, entities: Iterable[int], passages: Iterable[int]) -> list[int]:
        """Return those of some entities that are a title or an alias, and all of some passages'."""
        query = """
            SELECT array_agg(entity) FROM (
                SELECT entity FROM mentions
                WHERE brain_id = %(brain)s AND about AND entity = ANY(%(entities)s::bigint[])
                UNION SELECT entity FROM mentions
                WHERE brain_id = %(brain)s AND passage_id = ANY(%(ids)s::bigint[])
            ) held
        """
        ((found,),) = self._tuples(query, entities=array({*entities}), ids=array(passages))
        return found or []

    def neighbours(self, anchors: Iterable[int], each_side: int) -> list[NearbyTurn]:
        """Find the first passages of the turns around each of these, in its thread and scope."""

        def side(sign: str, comparison: str, direction: str) -> str:
            return f"""
                SELECT {sign}row_number() OVER () AS step, id FROM (
                    SELECT first.id FROM versions t, LATERAL (
                        SELECT id FROM passages
                        WHERE brain_id = t.brain_id AND version_id = t.id AND lead AND live
                        OFFSET 0
                    ) first
                    WHERE t.brain_id = %(brain)s AND t.kind = 'turn' AND t.thread = e.thread
                        AND t.scope_id = e.scope_id
                        AND (t.said_at, t.id) {comparison} (e.said_at, e.version_id)
                    ORDER BY t.said_at {direction}, t.id {direction} LIMIT %(each_side)s
                ) nearest
            """

        anchor = self.eligible.passage("wanted", "p.scope_id, p.version_id, v.thread, v.said_at")
        query = f"""
            SELECT wanted, near.step, near.id FROM unnest(%(ids)s::bigint[]) wanted, {anchor} e,
            LATERAL ({side("-", "<", "DESC")} UNION ALL {side("+", ">", "ASC")}) near
        """
        return self._rows(NearbyTurn, query, ids=array(anchors), each_side=each_side)

    def rest_of_page(self, id_: int) -> list[Linking]:
        """Load the eligible passages near one in its source, and those at either end of it."""
        query = f"""
            SELECT e.text, e.links FROM passages o, LATERAL (
                ({_SAME_VERSION} ORDER BY start_at LIMIT 1)
                UNION ({_SAME_VERSION} AND start_at < o.start_at ORDER BY start_at DESC LIMIT 4)
                UNION ({_SAME_VERSION} AND start_at > o.start_at ORDER BY start_at LIMIT 4)
                UNION ({_SAME_VERSION} ORDER BY start_at DESC LIMIT 2)
            ) near, {self.eligible.passage("near.id", "p.text, p.links, p.start_at")} e
            WHERE o.brain_id = %(brain)s AND o.id = %(id)s AND near.id <> o.id ORDER BY e.start_at
        """
        return self._rows(Linking, query, id=id_)

    def candidates(
        self,
        ids: Iterable[int],
        space: int,
        vector: NDArray[np.float32] | None,
        siblings: Siblings,
    ) -> list[PassageRow]:
        """Load the eligible ones among these passages and their siblings."""
        columns = f"""
            p.id, p.version_id, uuid_send(v.source_id),
            p.digest || convert_to(concat(s.key, v.occurred_at, v.thread), 'UTF8'),
            c.status,
            date_part('epoch', v.said_at),
            coalesce((
                SELECT -(embedding <#> %(vector)b::halfvec) FROM vectors
                WHERE brain_id = p.brain_id AND passage_id = p.id AND space_id = %(space)s
            ), 0),
            v.title, p.text, p.start_at, p.sketch, p.spans, p.links, p.heading, p.lead,
            octet_length(v.text),
            p.scope_id, v.kind, v.role, coalesce(v.author, v.written_by), v.occurred_at IS NOT NULL,
            {self.eligible.lifecycle} = 'active', p.traits,
            CASE WHEN v.kind = 'turn' THEN p.scope_id || ' ' || v.thread END,
            CASE WHEN v.kind = 'turn' THEN v.author END
        """
        leads, idf, centres = siblings
        wanted = ["SELECT unnest(%(ids)s::bigint[])"]
        wanted += [_BEST_SIBLINGS] * bool(leads and idf) + [_SURROUNDINGS] * bool(centres)
        query = f"""
            SELECT e.* FROM ({" UNION ".join(wanted)}) wanted (id),
                {self.eligible.passage("wanted.id", columns)} e
        """
        params = {"leads": array(leads), "terms": array(idf), "idf": array(idf.values())}
        params["centres"] = array(centres)
        half = None if vector is None else HalfVector(vector)
        return self._rows(PassageRow, query, **params, ids=array(ids), space=space, vector=half)

    def closest_passages(
        self, pairs: Sequence[tuple[int, UUID]], idf: Mapping[int, int]
    ) -> list[tuple[int, int]]:
        """For each pair of a passage and a source, find the source's best eligible passage.

        That is the one that matches these terms best, and then shares the most with the passage.
        """
        query = f"""
            SELECT old.id, best.id
            FROM unnest(%(ids)s::bigint[], %(sources)s::uuid[]) wanted (id, source), LATERAL (
                SELECT id, terms FROM passages
                WHERE brain_id = %(brain)s AND id = wanted.id OFFSET 0
            ) old, LATERAL (
                SELECT e.id FROM (
                    SELECT p.id, p.start_at, coalesce({IDF_SUM}, 0) AS merit,
                        (SELECT count(*) FROM unnest(p.terms) t WHERE t = ANY(old.terms)) AS shared
                    FROM (
                        SELECT id FROM versions
                        WHERE brain_id = %(brain)s AND source_id = wanted.source
                            AND by_then(recorded_at, %(known_at)s)
                            AND (%(valid_at)s::timestamptz IS NULL OR said_at <= %(valid_at)s)
                        ORDER BY version DESC LIMIT 1
                    ) newest, passages p WHERE p.brain_id = %(brain)s AND p.version_id = newest.id
                    ORDER BY merit DESC, shared DESC, p.start_at OFFSET 0
                ) ranked, {self.eligible.passage("ranked.id", "p.id")} e
                ORDER BY merit DESC, shared DESC, start_at LIMIT 1
            ) best
        """
        ids, sources = array(id_ for id_, _ in pairs), [source for _, source in pairs]
        params = {"ids": ids, "sources": sources, "terms": array(idf), "idf": array(idf.values())}
        return self._tuples(query, **params) if pairs else []

    def items(self, ids: Sequence[int]) -> dict[int, Item]:
        """Load the eligible ones among these passages as items, not yet scored."""
        found = self.item_fields(ids)
        return {id_: Item(**fields, score=0, routes=[], path=[]) for id_, fields in found.items()}

    def item_fields(self, ids: Sequence[int]) -> dict[int, ItemFields]:
        """Load what is stored of the eligible ones among these passages."""
        columns = f"""
            p.id, v.source_id, s.key, v.version, v.title, p.heading, p.text, p.start_at AS start,
            p.end_at AS end, {self.eligible.lifecycle} AS lifecycle, v.kind,
            c.status,
            (SELECT name FROM scopes WHERE brain_id = p.brain_id AND id = p.scope_id) AS scope,
            v.author, v.role, v.thread, v.occurred_at, v.recorded_at, v.tags, v.metadata,
            p.line, p.page, {item_claims(CLAIMS_OF_PASSAGE)} AS claims,
            {declared_fields("%(known_at)s")}, {self.eligible.declared_end} AS ended_at
        """
        passage = self.eligible.passage("wanted", columns)
        query = f"SELECT e.* FROM unnest(%(ids)s::bigint[]) wanted, {passage} e"
        params = self.eligible.params | {"ids": array(ids)}
        found = rows(self.connection, dict, query, params) if ids else []
        return {row["id"]: row for row in found}
