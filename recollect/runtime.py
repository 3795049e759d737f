"""What one process needs to serve requests and run jobs."""

from dataclasses import dataclass, field

from recollect.claims.loader import Language
from recollect.embedding.mirror import Mirror
from recollect.embedding.space import Embedder
from recollect.erasure.journal import Journal
from recollect.graph import Graph
from recollect.settings import Settings
from recollect.store.brains import Brain
from recollect.store.database import Database


@dataclass(frozen=True)
class Runtime:
    settings: Settings
    database: Database
    graph: Graph
    embedder: Embedder
    language: Language
    journal: Journal
    space_id: int
    """The id of the embedder's space."""
    owner_key: str = field(repr=False)
    vectors: Mirror = field(default_factory=Mirror)

    def forget(self) -> None:
        """Empty every cache that erased text may have left a trace in."""
        self.language.forget()
        self.vectors.forget()

    def embedder_problem(self, brain: Brain) -> str | None:
        """Why this process cannot make vectors for that Brain just now."""
        if brain.space_id != self.space_id:
            return "the Brain's vectors belong to another model than this server's"
        return self.embedder.problem()
