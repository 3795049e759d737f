"""The three routes that go straight from a query to passages."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import NamedTuple
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from recollect.search.bm25 import Scored
from recollect.search.query import TOLD_WITHIN, Query
from recollect.search.vector_cache import BrainVectors
from recollect.store.postings import holding_all
from recollect.store.search import Hit, PassageRow, Search
from recollect.text import names, weights
from recollect.text.literals import Literal
from recollect.text.words import terms

_ROUNDS = 4
_LEAST_POOL = 24
# In a query without capitals, one word is taken for a name if it carries this share of the weight.
_TELLING = 0.2
# How many are offered for each that is needed, since some will not be eligible.
_SPARE, _MORE = 2, 32
_FEW_SPARE, _MOST_OFFERED = 3, 3
# Up to this many, it is quicker to list a period's passages than to check each hit's time.
_SHORT_PERIOD = 1000
# A literal that has no term is looked for in this many of the best matches, and then everywhere.
_LIKELY = 1000
# The source that a label names comes before those that only hold that label in their text.
_LABELLED = 2.5
# If a date takes up this share of a query, the sources of that period need not match the rest.
_MOSTLY_A_DATE = 0.4


class TitleMatch(NamedTuple):
    """How the query holds a source's title or alias."""

    share: float
    """The title's share of the query's weight."""
    as_name: bool
    """Whether it is the title itself, and written as a name."""
    namesakes: int
    """How many sources have this title."""


@dataclass(frozen=True)
class ExactHits:
    """What the exact route found."""

    passages: set[int] = field(default_factory=set)
    named: dict[int, TitleMatch] = field(default_factory=dict)
    """By version, if the query contains its title or an alias."""
    literal: dict[int, float] = field(default_factory=dict)
    """By passage, the share of the query that it holds to the letter."""
    labelled: dict[bytes, float] = field(default_factory=dict)
    """By source, how much of the query is its id, its key, its file's name, a tag or an alias."""

    def holds(self, row: PassageRow) -> bool:
        """Return whether the route leads to a passage, or to its whole source."""
        return (
            row.id in self.passages or row.version_id in self.named or row.source in self.labelled
        )

    def merged(self, later: "ExactHits") -> "ExactHits":
        """Return these hits together with those of a later search."""
        named = {id_: max(one, self.named.get(id_, one)) for id_, one in later.named.items()}
        passages, literal = self.passages | later.passages, self.literal | later.literal
        return ExactHits(passages, self.named | named, literal, self.labelled | later.labelled)


class TopHits(NamedTuple):
    """A route's best passages, before anything has said which of them are eligible.

    Usually enough are, and the route then needs no statement of its own.
    """

    ids: list[int]
    complete: bool
    """Whether the route matches nothing else."""
    score: Callable[[PassageRow], float | None]
    fallback: Callable[[], set[int]]
    """Finds the same hits however few are eligible, and however many tie."""

    def worth_trying(self, limit: int) -> list[int]:
        """Return the ids to check, or none if so many tie that the fallback is quicker."""
        return self.ids if len(self.ids) <= _MOST_OFFERED * pool_size(limit) else []

    def hits(self, eligible: Mapping[int, PassageRow], limit: int) -> set[int]:
        """Return the route's hits, given the eligible passages among `worth_trying`."""
        if len(self.worth_trying(limit)) < len(self.ids):
            return self.fallback()
        found = [eligible[id_] for id_ in self.ids if id_ in eligible]
        scored = [(-s, one.order, one) for one in found if (s := self.score(one)) is not None]
        best = [one for _, _, one in sorted(scored)[: pool_size(limit)]]
        full = len(best) == pool_size(limit)
        enough = len({one.source for one in best}) >= limit if full else self.complete
        return {one.id for one in best} if enough else self.fallback()


def pool_size(limit: int) -> int:
    """Return how many passages a route fetches for an answer of `limit` items."""
    return max(_LEAST_POOL, 2 * limit)


def exact(search: Search, query: Query, limit: int) -> ExactHits:
    """Find the sources that the query names, labels or dates, and what holds its literals."""
    hits = ExactHits()
    titled = search.by_title(set(query.names.values()), pool_size(limit))
    namesakes = Counter(row.entity for row in titled)
    titles, lower_case = {}, query.text[1:].islower()
    for span in names.longest(
        [span for span, entity in query.names.items() if entity in namesakes]
    ):
        entity, spelling = query.names[span], query.text[span.start : span.end]
        share = query.share({*terms(spelling)})
        as_name = not spelling.islower() or (lower_case and (" " in spelling or share >= _TELLING))
        titles[entity] = TitleMatch(share, as_name, namesakes[entity])
    for row in titled:
        if title := titles.get(row.entity):
            title = title._replace(as_name=False) if row.alias else title
            hits.passages.add(row.id)
            hits.named[row.version_id] = max(title, hits.named.get(row.version_id, title))

    for literal in query.literals:
        share = len(literal.text) / len(query.text.strip())
        if literal.terms and share < 1:
            share = query.share(literal.terms)
        for id_ in _holding(search, query, literal, limit):
            hits.passages.add(id_)
            hits.literal[id_] = min(hits.literal.get(id_, 0) + share, 2)

    for holders, share in query.labels:
        scores = (query.bm25.relative(holders) * weights.SCALE).astype(np.int64)
        for hit in _best(search, Scored(holders, scores).top, pool_size(limit), []):
            hits.passages.add(hit.id)
            earlier = hits.labelled.get(hit.source_id.bytes, 0)
            hits.labelled[hit.source_id.bytes] = max(earlier, _LABELLED * share)
    if query.period and query.period_share >= _MOSTLY_A_DATE:
        latest = search.latest_between(query.period.start, query.period.end, pool_size(limit))
        hits.passages.update(hit.id for hit in latest)
    return hits


def _holding(search: Search, query: Query, literal: Literal, limit: int) -> set[int]:
    """Return those of the passages that hold a literal that match the whole query best."""
    holders = [query.postings[term] for term in query.idf if term in literal.terms]
    if holders:
        among = query.bm25.among(holding_all(holders))
    else:
        among = query.bm25.top(_LIKELY)._replace(complete=True)
    found = _from_many_sources(partial(_best, search, among.top, pattern=literal.pattern), limit)
    if holders or len(found) >= limit:
        return found
    return found | _from_many_sources(partial(search.by_pattern, literal.pattern), limit)


def lexical(search: Search, query: Query, limit: int) -> TopHits:
    """Return the best matches by BM25."""
    fallback = partial(_from_many_sources, partial(_best, search, query.bm25.top), limit)
    ids, scores, complete = query.bm25.top(pool_size(limit) + _FEW_SPARE)
    by_id = dict(zip(ids.tolist(), scores.tolist(), strict=True))
    return TopHits([*by_id], complete, lambda one: by_id[one.id], fallback)


def of_period(search: Search, query: Query, limit: int) -> set[int]:
    """Return the best matches by BM25 from the period that the query names."""
    if not query.period or not len(query.bm25.top(1).passages):
        return set()
    said, top = (query.period.start, query.period.end + TOLD_WITHIN), query.bm25.top
    if (listed := search.said_between(*said, _SHORT_PERIOD)) is not None:
        top = query.bm25.among(np.array(sorted(listed), np.int64)).top
    return {hit.id for hit in _best(search, top, limit, [], said=said)}


def _best(
    search: Search,
    top: Callable[[int], Scored],
    limit: int,
    skip: list[UUID],
    *,
    said: tuple[datetime, datetime] | None = None,
    pattern: str | None = None,
) -> list[Hit]:
    """Offer ever more of the top scores, ties included, until enough of them are eligible."""
    offered = _SPARE * limit
    while len((best := top(offered)).passages):
        ids, scores = best.passages.tolist(), best.scores.tolist()
        hits = search.best_of(ids, scores, limit, skip, said=said, pattern=pattern)
        if len(hits) == limit or best.complete:
            return hits
        offered *= _MORE
    return []


def semantic(
    search: Search,
    vectors: BrainVectors,
    space: int,
    vector: NDArray[np.float32],
    least: float,
    limit: int,
) -> TopHits:
    """Return the passages nearest to a vector, among those whose cosine is at least `least`."""
    nominate = partial(vectors.nearest, vector, least, scopes=search.eligible.visible.scopes)
    scan = partial(search.by_vector, space, vector, least)

    def nearest(count: int, skip: list[UUID]) -> list[Hit]:
        """Have Postgres score the cache's nearest, or every vector if too few are eligible."""
        for offered in (_SPARE * count, _SPARE * count * _MORE):
            if nominees := nominate(offered):
                hits = scan(nominees.passages, count, skip)
                if len(hits) == count or nominees.complete:
                    return hits
        return scan(None, count, skip)

    def score(one: PassageRow) -> float | None:
        return one.cosine if one.cosine >= least else None

    ids, complete = nominate(pool_size(limit) + _FEW_SPARE) or ([], False)
    return TopHits(ids, complete, score, partial(_from_many_sources, nearest, limit))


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
