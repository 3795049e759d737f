"""The three routes that go straight from a query to passages."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from recollect.recall.query import Query
from recollect.store.search import Hit, Search
from recollect.text import names

_ROUNDS = 4


@dataclass
class ExactHits:
    passages: set[int] = field(default_factory=set)
    named: set[int] = field(default_factory=set)
    """Versions whose title the query contains."""
    literal: dict[int, float] = field(default_factory=dict)
    """By passage, the share of the query that it holds to the letter."""


def pool_size(limit: int) -> int:
    return 20 + 2 * limit


def exact(search: Search, query: Query, limit: int, hits: ExactHits) -> None:
    """Adds to `hits`."""
    titled = search.by_title(list(set(query.names.values())), pool_size(limit))
    known = {row.entity for row in titled}
    matched = names.longest([span for span, entity in query.names.items() if entity in known])
    entities = {query.names[span] for span in matched}
    for row in titled:
        if row.entity in entities:
            hits.passages.add(row.id)
            hits.named.add(row.version_id)

    shares: dict[int, float] = {}
    for literal in query.literals:
        rarest_first = sorted(literal.terms, key=lambda term: -query.idf.get(term, 0))
        terms = [query.hasher.term(term) for term in rarest_first]
        share = 1.0 if literal.text == query.text.strip() else query.share(literal.terms)
        for id_ in _from_many_sources(partial(search.by_literal, terms, literal.pattern), limit):
            hits.passages.add(id_)
            shares[id_] = min(shares.get(id_, 0) + share, 2)
    hits.literal |= shares


def lexical(search: Search, query: Query, limit: int) -> set[int]:
    if not query.term_ids:
        return set()
    return _from_many_sources(partial(search.by_terms, query.term_ids), limit)


def semantic(
    search: Search, space: int, vector: NDArray[np.float32], threshold: float, limit: int
) -> set[int]:
    return _from_many_sources(partial(search.by_vector, space, vector, threshold), limit)


def _from_many_sources(fetch: Callable[[int, list[UUID]], list[Hit]], limit: int) -> set[int]:
    """Fetch a pool of hits, and look past the sources that fill it if they are too few."""
    found: set[int] = set()
    sources: set[UUID] = set()
    for _ in range(_ROUNDS):
        hits = fetch(pool_size(limit), list(sources))
        found.update(hit.id for hit in hits)
        sources.update(hit.source_id for hit in hits)
        if len(hits) < pool_size(limit) or len(sources) >= limit:
            break
    return found
