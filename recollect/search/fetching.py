"""The fetch stage: run the exact, lexical and semantic routes, and measure what they find."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from recollect.embedding.space import RELEVANT, Vector
from recollect.errors import Unavailable
from recollect.models.claims import STALE
from recollect.models.recall import Route
from recollect.search import routes
from recollect.search.candidates import Candidates, Earlier
from recollect.search.indexes import Indexes
from recollect.search.matches import Match, measure, shares_held
from recollect.search.nearest import SHORTLIST
from recollect.search.query import Query
from recollect.search.reports import running
from recollect.search.routes import TopHits, pool_size
from recollect.search.vector_cache import BrainVectors, Stored
from recollect.store import vectors
from recollect.store.eligibility import Visible
from recollect.store.search import PassageRow, Search, Siblings

_NO_SIBLINGS = Siblings()
# From this many passages on, their vectors are scanned while the words are looked up.
_WORTH_A_THREAD = 50_000
_SCANNERS = ThreadPoolExecutor(16, thread_name_prefix="scan")
_LOADING = "the vectors are still being loaded"


def fetch(indexes: Indexes, query: Query, limit: int, threshold: float = RELEVANT) -> Candidates:
    """Return the passages that the direct routes find, enough to choose `limit` sources from.

    `threshold` is the least similarity that the semantic route accepts.
    """
    found, hits = _run_routes(indexes, indexes.wide_search, Candidates(query), limit, threshold)
    found = _admit(indexes, found, hits)
    if found.stale and len(hits) >= pool_size(limit):
        # Stale passages may have crowded eligible ones out, so look again without them.
        found, hits = _run_routes(indexes, indexes.search, found, limit, threshold)
        found = replace(found, eligible={**hits, **found.eligible})
    return found


def fetch_more(
    indexes: Indexes, found: Candidates, ids: set[int], siblings: Siblings = _NO_SIBLINGS
) -> Candidates:
    """Add the eligible ones among these passages and their siblings, whether or not they match."""
    rows = _load(indexes, indexes.search, found, ids - found.ids, siblings)
    new = _measure(indexes, found, (row for row in rows.values() if row.id not in found.eligible))
    added = {id_: match._replace(is_hit=False) for id_, match in new.items()}
    return replace(found, eligible={**added, **found.eligible})


def fetch_entries(indexes: Indexes, found: Candidates, entries: Mapping[int, float]) -> Candidates:
    """Add passages that the graph ties to a name in the query, each with that tie's strength."""
    rows = _load(indexes, indexes.wide_search, found, entries.keys())
    matches = _measure(indexes, found, rows.values())
    tied = {id_: match._replace(entry=entries[id_]) for id_, match in matches.items()}
    return _admit(indexes, found, tied)


def fetch_following(indexes: Indexes, found: Candidates, ids: set[int]) -> Candidates:
    """Add the passages that the query found together with the turns before it."""
    rows = _load(indexes, indexes.wide_search, found, ids - found.ids)
    return _admit(indexes, found, _measure(indexes, found, rows.values()))


def with_earlier(indexes: Indexes, found: Candidates, earlier: Earlier) -> Candidates:
    """Return the candidates as measured against the turns before the query too."""
    found = replace(found, earlier=earlier)
    eligible, stale = (_with_earlier(indexes, found, m) for m in (found.eligible, found.stale))
    return replace(found, eligible=eligible, stale=stale)


def vectors_of(indexes: Indexes, found: Candidates, ids: Sequence[int]) -> NDArray[np.float32]:
    """Return a row for each passage, which is all zeros if it has not been embedded yet."""
    if found.cached_vectors and (table := found.cached_vectors.of(ids)) is not None:
        return table
    brain, connection = indexes.brain, indexes.search.connection
    return vectors.of_passages(connection, brain.id, brain.space_id, indexes.space.width, ids)


def similarities(
    indexes: Indexes, some: NDArray[np.float32], others: NDArray[np.float32]
) -> NDArray[np.float64]:
    """Return the cosines of some vectors with some others, on the default model's scale."""
    cosines, space = (some @ others.T).astype(np.float64), indexes.space
    return np.where(cosines == 0, 0, space.slope * cosines + space.intercept).round(4)


def _run_routes(
    indexes: Indexes, search: Search, found: Candidates, limit: int, threshold: float
) -> tuple[Candidates, dict[int, Match]]:
    """Return `found` with what the routes learnt and reported, and apart from it their hits."""
    query, exact, vector, cached = found.query, found.exact, found.vector, found.cached_vectors
    progress, reports = indexes.progress, dict(found.reports)
    hits: dict[Route, set[int]] = {}
    unchecked: dict[Route, TopHits] = {}
    # This route begins first and ends last, since the query is being embedded meanwhile.
    nearest: Callable[[], tuple[Vector, TopHits]] | None = None
    if "semantic" in indexes.routes:
        with running("semantic", progress, reports):
            copy = _cached_vectors(indexes)
            was_loading = copy.is_loading
            nearest = partial(_nearest, indexes, search, copy, limit, threshold)
            if progress.passages > _WORTH_A_THREAD:
                nearest = _SCANNERS.submit(nearest).result
    if "exact" in indexes.routes:
        with running("exact", progress, reports):
            exact = exact.merged(routes.exact(search, query, limit))
            hits["exact"] = exact.passages
    if "lexical" in indexes.routes:
        with running("lexical", progress, reports):
            hits["lexical"] = routes.of_period(search, query, limit)
            unchecked["lexical"] = routes.lexical(search, query, limit)
    if nearest:
        with running("semantic", progress, reports):
            vector, unchecked["semantic"] = nearest()
            cached = copy
    found = replace(found, exact=exact, vector=vector, cached_vectors=cached)

    # One statement checks and loads the best hits of every route.
    tried = set().union(*hits.values(), *(top.worth_trying(limit) for top in unchecked.values()))
    rows = _load(indexes, search, found, tried)
    for route, top in unchecked.items():
        with running(route, progress, reports):
            hits[route] = hits.get(route, set()) | top.hits(rows, limit)
    if "semantic" in unchecked and was_loading and reports["semantic"].state == "ok":
        reports["semantic"].state, reports["semantic"].reason = "partial", _LOADING
    for route, ids in hits.items():
        reports[route].hits = len(ids)
    every = set().union(*hits.values())
    rows |= _load(indexes, search, found, every - tried)
    matches = _measure(indexes, found, (rows[id_] for id_ in every & rows.keys()))
    return replace(found, reports=reports), matches


def _cached_vectors(indexes: Indexes) -> BrainVectors:
    """Return this process's copy of the vectors to be searched, brought up to date."""
    brain, progress, visible = indexes.brain, indexes.progress, indexes.search.eligible.visible
    if indexes.query_embedding is None:
        raise Unavailable(indexes.embedder_problem or "the query was not embedded")
    # A few vectors are cached by themselves, so that their reader never waits for the Brain's.
    copied = visible if progress.passages <= SHORTLIST else Visible(brain.id)
    key = brain.uid, (brain.space_id, None if copied.scopes is None else frozenset(copied.scopes))
    database = indexes.database

    def read_later(serial: int) -> vectors.Rows:
        with database.connection(brain.id) as connection:
            return vectors.since(connection, copied, brain.space_id, serial)

    read = partial(vectors.since, indexes.search.connection, copied, brain.space_id)
    stored = Stored(read, read_later, progress.newest_vector, progress.passages)
    return indexes.vectors.fresh(key, indexes.space.width, stored)


def _nearest(
    indexes: Indexes, search: Search, cached: BrainVectors, limit: int, threshold: float
) -> tuple[Vector, TopHits]:
    """Wait for the query's vector, and return it with the nearest passages."""
    assert indexes.query_embedding is not None
    vector, least = indexes.query_embedding.result().vector, indexes.space.cosine(threshold)
    return vector, routes.semantic(search, cached, indexes.brain.space_id, vector, least, limit)


def _load(
    indexes: Indexes,
    search: Search,
    found: Candidates,
    ids: Collection[int],
    siblings: Siblings = _NO_SIBLINGS,
) -> dict[int, PassageRow]:
    """Read those of these passages that `search` lets through."""
    if not (ids or siblings.leads or siblings.centres):
        return {}
    rows = search.candidates(ids, indexes.brain.space_id, found.vector, siblings)
    return {row.id: row for row in rows}


def _measure(indexes: Indexes, found: Candidates, rows: Iterable[PassageRow]) -> dict[int, Match]:
    """Measure passages against the query, with cosines on the default model's scale."""
    if indexes.space.intercept:
        # A passage with no vector has the cosine 0, and must keep it.
        scaled = indexes.space.similarity
        rows = (row._replace(cosine=row.cosine and scaled(row.cosine)) for row in rows)
    listed, by_words = list(rows), "lexical" in indexes.routes
    matches = measure(listed, found.query, found.exact, by_words=by_words) if listed else {}
    return _with_earlier(indexes, found, matches)


def _with_earlier(
    indexes: Indexes, found: Candidates, matches: Mapping[int, Match]
) -> dict[int, Match]:
    if not (found.earlier and matches):
        return dict(matches)
    query, vector, _ = found.earlier
    words = cosines = [0.0] * len(matches)
    if "lexical" in indexes.routes:
        words = shares_held([one.row for one in matches.values()], query.without(found.query))
    if vector is not None:
        table = vectors_of(indexes, found, [*matches])
        cosines = similarities(indexes, vector[None], table)[0].clip(0).tolist()
    return {
        id_: match._replace(earlier_words=held, earlier_cosine=cosine)
        for (id_, match), held, cosine in zip(matches.items(), words, cosines, strict=True)
    }


def _admit(indexes: Indexes, found: Candidates, matches: Mapping[int, Match]) -> Candidates:
    """Add the results of the wide search, keeping the stale ones apart."""
    eligible, stale, follows_stale = dict(found.eligible), dict(found.stale), indexes.follows_stale
    for id_, match in matches.items():
        (stale if follows_stale and match.status in STALE else eligible)[id_] = match
    return replace(found, eligible=eligible, stale=stale)
