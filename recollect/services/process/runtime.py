"""What one process needs to serve requests and run jobs."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Self
from uuid import UUID

from recollect.embedding.minilm import MiniLM
from recollect.embedding.reranker import Reranker
from recollect.errors import Unavailable
from recollect.extraction import model
from recollect.extraction.extractor import name_in
from recollect.models.graph import Graph
from recollect.search.term_cache import TermCache
from recollect.search.title_cache import TitleCache
from recollect.search.vector_cache import VectorCache
from recollect.services.process.chat import ChatModel
from recollect.services.process.embedders import Embedders
from recollect.services.process.extractors import Extractors
from recollect.services.process.journal import Journal
from recollect.services.process.language import Language
from recollect.settings import Settings
from recollect.store import receipts
from recollect.store.brains import Brain
from recollect.store.database import Database
from recollect.store.wall import EVERY_BRAIN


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
    chat: ChatModel
    journal: Journal
    owner_key: str = field(repr=False)
    vectors: VectorCache
    terms: TermCache
    titles: TitleCache

    def forget(self, brain: UUID) -> None:
        """Take out of every cache what text erased from a Brain may have left there."""
        self.language.forget()
        self.terms.forget(brain)
        self.titles.forget(brain)
        self.vectors.erase(brain, partial(self._erased_passages, brain))

    def _erased_passages(self, brain: UUID) -> list[int] | None:
        with suppress(Unavailable), self.database.connection(EVERY_BRAIN, aside=True) as connection:
            return receipts.erased_passages(connection, brain)
        return None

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
        language, chat = Language(tagger, default), ChatModel(settings, database)
        extractors = Extractors(language, has_model=chat.provider is not None)
        models = default, embedders, reranker, language, extractors, chat
        third, of_titles = settings.cache_bytes // 3, settings.cache_bytes // 64
        caches = VectorCache(2 * third), TermCache(third - of_titles), TitleCache(of_titles)
        return cls(settings, database, graph, *models, journal, owner_key, *caches)

    def extractor_problem(self, brain: Brain) -> str | None:
        """Why this process cannot read that Brain's text for claims just now."""
        if name_in(brain.extractor) == model.NAME:
            return self.chat.why_off(brain, "extraction") or self.chat.required().problem()
        return self.extractors.problem(brain.extractor)

    def embedder_problem(self, brain: Brain) -> str | None:
        """Why this process cannot make vectors for that Brain just now."""
        return self.embedders.of(brain.id, brain.space_id).problem()
