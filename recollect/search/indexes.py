"""What the stages of one recall may read."""

from concurrent.futures import Future
from dataclasses import dataclass
from functools import cached_property

from recollect.embedding.space import Embedding, Space
from recollect.models.graph import Graph, View
from recollect.models.recall import Route
from recollect.search.vector_cache import VectorCache
from recollect.store.brains import Brain
from recollect.store.database import Database
from recollect.store.progress import Progress
from recollect.store.search import Search


@dataclass(frozen=True)
class Indexes:
    """One Brain's indexes, as one request sees them."""

    brain: Brain
    routes: frozenset[Route]
    """The routes that were requested."""
    progress: Progress
    search: Search
    database: Database
    """For what is read in the background, once the request has ended."""
    graph: Graph
    vectors: VectorCache
    space: Space
    query_embedding: Future[Embedding] | None
    """It is computed while the words are looked up. None if the semantic route cannot run."""
    embedder_problem: str | None

    @cached_property
    def view(self) -> View:
        """The passages that a traversal of the graph may see."""
        return self.search.eligible.view

    @property
    def follows_stale(self) -> bool:
        """Whether passages that are no longer true are looked for, to find what replaced them."""
        may_be_stale = self.progress.has_claims or self.progress.has_replacements
        return "graph" in self.routes and may_be_stale and not self.search.eligible.history

    @cached_property
    def wide_search(self) -> Search:
        """A search that also finds stale passages if they are followed, and otherwise `search`."""
        if not self.follows_stale:
            return self.search
        return Search(self.search.connection, self.search.eligible.with_stale())
