"""The values that one stage of a recall hands to the next."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from recollect.embedding.space import RELEVANT, Vector
from recollect.models.recall import Route
from recollect.search.bridges import Link
from recollect.search.matches import Match
from recollect.search.query import Query
from recollect.search.ranking import Pool
from recollect.search.reports import Reports, all_off
from recollect.search.routes import ExactHits
from recollect.search.vector_cache import BrainVectors


class Earlier(NamedTuple):
    """A query together with the turns before it."""

    query: Query
    vector: Vector | None
    best_cosine: float
    """Of any passage with that vector."""


@dataclass(frozen=True)
class Candidates:
    """The passages that have been found for a query so far, by id."""

    query: Query
    eligible: Mapping[int, Match] = field(default_factory=dict)
    stale: Mapping[int, Match] = field(default_factory=dict)
    """Hits that are no longer true. They are never returned, but lead to their successors."""
    exact: ExactHits = field(default_factory=ExactHits)
    vector: Vector | None = None
    """The query's embedding, if the semantic route ran."""
    cached_vectors: BrainVectors | None = None
    """The Brain's vectors, which that route has brought up to date."""
    reports: Reports = field(default_factory=all_off)
    earlier: Earlier | None = None
    """Given only if the query may follow on from the turns before it."""
    follows: float = 0
    """From 0 to 1, how far those turns count."""

    @property
    def ids(self) -> set[int]:
        """The ids of the eligible and the stale passages together."""
        return self.eligible.keys() | self.stale.keys()

    def direct_routes(self, id_: int) -> list[Route]:
        """Return the routes, apart from the graph, by which an eligible passage matches."""
        match = self.eligible[id_]
        by_route: dict[Route, bool] = {
            "exact": self.exact.holds(match.row),
            "lexical": match.share > 0 or match.earlier_words > 0,
            "semantic": max(match.cosine, match.earlier_cosine) >= RELEVANT,
        }
        return [route for route, hit in by_route.items() if hit]


@dataclass(frozen=True)
class Linked:
    """The candidates, together with the links that lead to them."""

    candidates: Candidates
    pool: Pool
    """What is to be ranked."""
    origins: Mapping[int, Link] = field(default_factory=dict)
    """By passage, the link from a name in the query or from a claim that it replaces or disputes.

    It is cited in place of any link that the ranking chooses.
    """
    nearby: Mapping[int, Link] = field(default_factory=dict)
    """By turn, the link from a hit that it is next to. It is cited if nothing else leads there."""
