"""What one process needs to serve requests and run jobs."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self
from uuid import UUID

from recollect.embedding.minilm import MiniLM
from recollect.embedding.reranker import Reranker
from recollect.errors import Unavailable
from recollect.models.graph import Graph
from recollect.search.term_cache import TermCache
from recollect.search.vector_cache import VectorCache
from recollect.services.process.embedders import Embedders
from recollect.services.process.extractors import Extractors
from recollect.services.process.journal import Journal
from recollect.services.process.language import Language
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
    extractors: Extractors
    journal: Journal
    owner_key: str = field(repr=False)
    vectors: VectorCache = field(default_factory=VectorCache)
    terms: TermCache = field(default_factory=TermCache)

    def forget(self, brain: UUID) -> None:
        """Empty every cache that text erased from a Brain may have left a trace in."""
        self.language.forget()
        self.vectors.forget(brain)
        self.terms.forget(brain)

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
        models = default, embedders, reranker, language, Extractors(language)
        return cls(settings, database, graph, *models, journal, owner_key)

    def embedder_problem(self, brain: Brain) -> str | None:
        """Why this process cannot make vectors for that Brain just now."""
        return self.embedders.of(brain.id, brain.space_id).problem()
