"""The queries of recall. Each orders its hits by score and then by content, never by id."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

import numpy as np
from numpy.typing import NDArray
from pgvector import HalfVector

from recollect.models.recall import Item
from recollect.models.sources import Status
from recollect.store.database import Connection, rows
from recollect.store.eligibility import CLAIMS_OF_PASSAGE, Eligibility, in_scope, item_claims

_HIT = "p.id, v.source_id, p.digest"
_NOT_SKIPPED = "v.source_id <> ALL(%(skip)s::uuid[])"
IDF_SUM = """(
    SELECT sum(q.idf * p.weights[array_position(p.terms, q.term)])
    FROM unnest(%(terms)b::bigint[], %(idf)b::bigint[]) q (term, idf)
)"""


@dataclass(frozen=True)
class Hit:
    id: int
    source_id: UUID


@dataclass(frozen=True)
class Titled:
    id: int
    version_id: int
    entity: int


@dataclass(frozen=True)
class Candidate:
    id: int
    version_id: int
    source_id: UUID
    order: bytes
    """Breaks ties by content."""
    status: Status
    cosine: float
    weights: list[int]
    """Of each query term, in the order given."""


@dataclass(frozen=True)
class Search:
    """One recall's view of the indexes."""

    connection: Connection
    eligible: Eligibility

    def _rows(self, shape: type[Any], query: str, **params: Any) -> list[Any]:
        return rows(self.connection, shape, query, {**self.eligible.params, **params})

    def _pairs(self, query: str, **params: Any) -> list[Any]:
        params |= self.eligible.params
        return self.connection.execute(query, params, binary=True).fetchall()

    def holders(self, terms: Sequence[int]) -> dict[int, int]:
        """How many live passages in the visible scopes hold each term."""
        query = f"""
            SELECT wanted, (
                SELECT count(*) FROM postings o WHERE {in_scope("o")} AND term = wanted AND live
            ) FROM unnest(%(terms)b::bigint[]) wanted
        """
        return dict(self._pairs(query, terms=list(terms)))

    def by_terms(self, idf: Mapping[int, int], limit: int, skip: list[UUID]) -> list[Hit]:
        query = f"""
            SELECT e.id, e.source_id FROM (
                SELECT o.passage_id, sum(q.idf * o.weight) AS score
                FROM unnest(%(terms)b::bigint[], %(idf)b::int[]) q (term, idf), LATERAL (
                    SELECT passage_id, weight FROM postings o
                    WHERE {in_scope("o")} AND term = q.term OFFSET 0
                ) o
                GROUP BY o.passage_id ORDER BY score DESC
            ) hit, {self.eligible.passage("hit.passage_id", _HIT, _NOT_SKIPPED)} e
            ORDER BY hit.score DESC, e.digest LIMIT %(limit)s
        """
        return self._rows(Hit, query, terms=[*idf], idf=[*idf.values()], limit=limit, skip=skip)

    def by_vector(
        self, space: int, vector: NDArray[np.float32], least: float, limit: int, skip: list[UUID]
    ) -> list[Hit]:
        """An exact scan of the Brain's vectors in one space."""
        query = f"""
            SELECT e.id, e.source_id FROM (
                SELECT * FROM (
                    SELECT passage_id, embedding <#> %(vector)b AS distance FROM vectors x
                    WHERE {in_scope("x")} AND space_id = %(space)s OFFSET 0
                ) scanned WHERE distance <= %(most)s ORDER BY distance
            ) hit, {self.eligible.passage("hit.passage_id", _HIT, _NOT_SKIPPED)} e
            ORDER BY hit.distance, e.digest LIMIT %(limit)s
        """
        params = {"space": space, "vector": HalfVector(vector), "most": -least}
        return self._rows(Hit, query, **params, limit=limit, skip=skip)

    def by_literal(
        self, terms: Sequence[int], pattern: str, limit: int, skip: list[UUID]
    ) -> list[Hit]:
        """Passages that match a pattern. `terms`, rarest first, narrow down where to look."""
        if terms:
            among = f"SELECT passage_id FROM postings o WHERE {in_scope('o')} AND term = %(rarest)s"
        else:
            among = f"SELECT id AS passage_id FROM passages o WHERE {in_scope('o')}"
        matches = f"""
            {_NOT_SKIPPED} AND p.terms @> %(terms)s::bigint[]
            AND (p.text ~ %(pattern)s OR (p.lead AND v.title ~ %(pattern)s))
        """
        query = f"""
            SELECT e.id, e.source_id
            FROM ({among}) hit, {self.eligible.passage("hit.passage_id", _HIT, matches)} e
            ORDER BY e.digest LIMIT %(limit)s
        """
        params = {"terms": list(terms), "rarest": terms[0] if terms else None, "pattern": pattern}
        return self._rows(Hit, query, **params, limit=limit, skip=skip)

    def by_title(self, entities: Sequence[int], limit: int) -> list[Titled]:
        """The first passage of each source that has one of these titles; `limit` for each title."""
        query = f"""
            SELECT id, version_id, entity FROM (
                SELECT e.id, e.version_id, m.entity,
                    row_number() OVER (PARTITION BY m.entity ORDER BY e.digest) AS place
                FROM mentions m, {self.eligible.passage("m.passage_id", "p.*")} e
                WHERE {in_scope("m")} AND m.about AND m.entity = ANY(%(entities)b::bigint[])
            ) found WHERE place <= %(limit)s
        """
        return self._rows(Titled, query, entities=list(entities), limit=limit)

    def titles_among(self, entities: Sequence[int]) -> set[int]:
        query = f"""
            SELECT entity FROM mentions m
            WHERE {in_scope("m")} AND about AND entity = ANY(%(entities)b::bigint[])
        """
        return {entity for (entity,) in self._pairs(query, entities=list(entities))}

    def spellings(self, passages: Sequence[int]) -> dict[tuple[int, int], str]:
        """How each passage spells each entity that it mentions."""
        query = """
            SELECT passage_id, entity, name FROM mentions
            WHERE brain_id = %(brain)s AND passage_id = ANY(%(ids)b::bigint[])
        """
        found = self._pairs(query, ids=list(passages))
        return {(passage, entity): name for passage, entity, name in found}

    def best_siblings(self, leads: Sequence[int], idf: Mapping[int, int], each: int) -> list[int]:
        """The passages that match the query best among those that follow each first passage."""
        query = f"""
            SELECT best.id FROM passages first, LATERAL (
                SELECT * FROM (
                    SELECT p.id, p.digest, {IDF_SUM} AS score FROM passages p
                    WHERE p.brain_id = first.brain_id AND p.version_id = first.version_id
                        AND p.start_at > first.start_at OFFSET 0
                ) scored WHERE score > 0 ORDER BY score DESC, digest LIMIT %(each)s
            ) best
            WHERE first.brain_id = %(brain)s AND first.id = ANY(%(ids)b::bigint[])
        """
        found = self._pairs(query, ids=list(leads), terms=[*idf], idf=[*idf.values()], each=each)
        return [id_ for (id_,) in found]

    def candidates(
        self,
        ids: Sequence[int],
        terms: Sequence[int],
        space: int,
        vector: NDArray[np.float32] | None,
    ) -> list[Candidate]:
        """The eligible ones among these passages, with what ranking needs to know of each."""
        columns = f"""
            p.id, p.version_id, v.source_id, {self.eligible.status} AS status,
            p.digest || convert_to(coalesce(s.key, ''), 'UTF8') AS order,
            ARRAY(
                SELECT coalesce(p.weights[array_position(p.terms, term)], 0::smallint)
                FROM unnest(%(terms)b::bigint[]) term
            ) AS weights,
            coalesce((
                SELECT -(embedding <#> %(vector)b::halfvec) FROM vectors
                WHERE brain_id = p.brain_id AND passage_id = p.id AND space_id = %(space)s
            ), 0) AS cosine
        """
        query = f"""
            SELECT e.* FROM unnest(%(ids)b::bigint[]) wanted,
            {self.eligible.passage("wanted", columns)} e
        """
        half = None if vector is None else HalfVector(vector)
        return self._rows(
            Candidate, query, ids=list(ids), terms=list(terms), space=space, vector=half
        )

    def items(self, ids: Sequence[int]) -> dict[int, Item]:
        """Whole passages, not yet scored. This is the only place where recall reads text."""
        columns = f"""
            p.id, v.source_id, s.key, v.version, v.title, p.heading, p.text, p.start_at AS start,
            p.end_at AS end, {self.eligible.lifecycle} AS lifecycle, v.kind,
            {self.eligible.status} AS status,
            (SELECT name FROM scopes WHERE brain_id = p.brain_id AND id = p.scope_id) AS scope,
            v.author, v.role, v.thread, v.occurred_at, v.recorded_at, v.tags, v.metadata,
            p.line, p.page, {item_claims(CLAIMS_OF_PASSAGE)} AS claims
        """
        query = f"""
            SELECT e.* FROM unnest(%(ids)b::bigint[]) wanted,
            {self.eligible.passage("wanted", columns)} e
        """
        found = self._rows(dict, query, ids=list(ids)) if ids else []
        return {row["id"]: Item(**row, score=0, routes=[], path=[]) for row in found}
