"""The fetch stage: run the exact, lexical and semantic routes, and measure what they find."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import partial

from recollect.embedding.space import RELEVANT, Vector
from recollect.errors import Unavailable
from recollect.models.claims import STALE
from recollect.models.recall import Route
from recollect.search import routes
from recollect.search.candidates import Candidates
from recollect.search.indexes import Indexes
from recollect.search.matches import Match, measure
from recollect.search.query import Query
from recollect.search.reports import running
from recollect.search.routes import TopHits, pool_size
from recollect.search.vector_cache import BrainVectors
from recollect.store import vectors
from recollect.store.search import PassageRow, Search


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
    indexes: Indexes, found: Candidates, ids: set[int], leads: Collection[int] = ()
) -> Candidates:
    """Add those of these passages that are eligible, whether or not they match the query.

    Each of the `leads` also adds the later passages of its source that match the query best.
    """
    rows = _load(indexes, indexes.search, found, ids - found.ids, leads)
    return replace(found, eligible={**_measure(indexes, found, rows.values()), **found.eligible})


def fetch_entries(indexes: Indexes, found: Candidates, entries: Mapping[int, float]) -> Candidates:
    """Add passages that the graph ties to a name in the query, each with that tie's strength."""
    rows = _load(indexes, indexes.wide_search, found, entries.keys())
    matches = _measure(indexes, found, rows.values())
    tied = {id_: match._replace(entry=entries[id_]) for id_, match in matches.items()}
    return _admit(indexes, found, tied)


def _run_routes(
    indexes: Indexes, search: Search, found: Candidates, limit: int, threshold: float
) -> tuple[Candidates, dict[int, Match]]:
    """Return `found` with what the routes learnt and reported, and apart from it their hits."""
    query, exact, vector, cached = found.query, found.exact, found.vector, found.cached_vectors
    progress, reports = indexes.progress, dict(found.reports)
    hits: dict[Route, set[int]] = {}
    unchecked: dict[Route, TopHits] = {}
    if "exact" in indexes.routes:
        with running("exact", progress, reports):
            exact = exact.merged(routes.exact(search, query, limit))
            hits["exact"] = exact.passages
    if "lexical" in indexes.routes:
        with running("lexical", progress, reports):
            hits["lexical"] = routes.of_period(search, query, limit)
            unchecked["lexical"] = routes.lexical(search, query, limit)
    # This route comes last, since the query is being embedded meanwhile.
    if "semantic" in indexes.routes:
        with running("semantic", progress, reports):
            vector, cached, unchecked["semantic"] = _nearest(indexes, search, limit, threshold)
    found = replace(found, exact=exact, vector=vector, cached_vectors=cached)

    # One statement checks and loads the best hits of every route.
    tried = set().union(*hits.values(), *(top.worth_trying(limit) for top in unchecked.values()))
    rows = _load(indexes, search, found, tried)
    for route, top in unchecked.items():
        with running(route, progress, reports):
            hits[route] = hits.get(route, set()) | top.hits(rows, limit)
    for route, ids in hits.items():
        reports[route].hits = len(ids)
    every = set().union(*hits.values())
    rows |= _load(indexes, search, found, every - tried)
    matches = _measure(indexes, found, (rows[id_] for id_ in every & rows.keys()))
    return replace(found, reports=reports), matches


def _nearest(
    indexes: Indexes, search: Search, limit: int, threshold: float
) -> tuple[Vector, BrainVectors, TopHits]:
    """Wait for the query's vector, and return it with the Brain's, and the nearest passages."""
    if indexes.query_embedding is None:
        raise Unavailable(indexes.embedder_problem or "the query was not embedded")
    brain, space = indexes.brain, indexes.space
    read = partial(vectors.since, search.connection, brain.id, brain.space_id)
    cached = indexes.vectors.fresh((brain.uid, brain.space_id), space.width, read)
    vector, least = indexes.query_embedding.result().vector, space.cosine(threshold)
    return vector, cached, routes.semantic(search, cached, brain.space_id, vector, least, limit)


def _load(
    indexes: Indexes,
    search: Search,
    found: Candidates,
    ids: Collection[int],
    leads: Collection[int] = (),
) -> dict[int, PassageRow]:
    """Read those of these passages that `search` lets through."""
    leads = leads if "lexical" in indexes.routes else ()
    if not ids and not leads:
        return {}
    idf = found.query.term_ids if leads else {}
    rows = search.candidates(ids, indexes.brain.space_id, found.vector, leads, idf)
    return {row.id: row for row in rows}


def _measure(indexes: Indexes, found: Candidates, rows: Iterable[PassageRow]) -> dict[int, Match]:
    """Measure passages against the query, with cosines on the default model's scale."""
    if indexes.space.intercept:
        # A passage with no vector has the cosine 0, and must keep it.
        scaled = indexes.space.similarity
        rows = (row._replace(cosine=row.cosine and scaled(row.cosine)) for row in rows)
    listed, by_words = list(rows), "lexical" in indexes.routes
    return measure(listed, found.query, found.exact, by_words=by_words) if listed else {}


def _admit(indexes: Indexes, found: Candidates, matches: Mapping[int, Match]) -> Candidates:
    """Add the results of the wide search, keeping the stale ones apart."""
    eligible, stale, follows_stale = dict(found.eligible), dict(found.stale), indexes.follows_stale
    for id_, match in matches.items():
        (stale if follows_stale and match.status in STALE else eligible)[id_] = match
    return replace(found, eligible=eligible, stale=stale)
