"""What one process needs to serve requests and run jobs."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from recollect.claims.loader import Language
from recollect.copies import Copies
from recollect.embedding.embedders import Embedders
from recollect.embedding.minilm import MiniLM
from recollect.embedding.mirror import Mirror
from recollect.embedding.reranker import Reranker
from recollect.erasure.journal import Journal
from recollect.errors import Unavailable
from recollect.graph import Graph
from recollect.recall.common_terms import MOST_BYTES, CommonTerms
from recollect.settings import Settings
from recollect.store.brains import Brain
from recollect.store.database import Database


@dataclass(frozen=True)
class Runtime:
    settings: Settings
    database: Database
    graph: Graph
    embedder: MiniLM
    """The default model. The rules for claims are made for it, whichever model a Brain uses."""
    embedders: Embedders
    reranker: Reranker
    language: Language
    journal: Journal
    owner_key: str = field(repr=False)
    vectors: Mirror = field(default_factory=Mirror)
    terms: Copies[CommonTerms] = field(default_factory=lambda: Copies(MOST_BYTES))

    def forget(self) -> None:
        """Empty every cache that erased text may have left a trace in."""
        self.language.forget()
        self.vectors.forget()
        self.terms.forget()

    @classmethod
    def assemble(
        cls,
        settings: Settings,
        database: Database,
        graph: Graph,
        tagger: Callable[[], Path],
        journal: Journal,
        owner_key: str,
    ) -> Self:
        """A default model that cannot be loaded yet does not stop it: the worker keeps trying."""
        default = MiniLM(settings.model_dir)
        with suppress(Unavailable):
            default.load()
        embedders, reranker = Embedders(settings, database, default), Reranker(settings.reranker)
        language = Language(tagger, default)
        return cls(
            settings, database, graph, default, embedders, reranker, language, journal, owner_key
        )

    def embedder_problem(self, brain: Brain) -> str | None:
        """Why this process cannot make vectors for that Brain just now."""
        return self.embedders.of(brain.id, brain.space_id).problem()
