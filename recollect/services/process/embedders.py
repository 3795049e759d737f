"""The embedders of one process, by the space that each one makes."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from recollect.embedding.calibration import calibrated
from recollect.embedding.minilm import MiniLM
from recollect.embedding.space import Embedder, Embedding, Purpose, Recipe, Space
from recollect.embedding.transformer import PRESETS, Transformer
from recollect.errors import InvalidInput, RecollectError, SetupError, Unavailable
from recollect.provider.embeddings import EmbeddingProvider, PartlyRefused
from recollect.services.process.metered import BrainLedger, Metered, Unreachable
from recollect.settings import Settings
from recollect.store import spaces
from recollect.store.database import Database
from recollect.store.wall import EVERY_BRAIN

# pgvector's limit for a halfvec.
_WIDEST = 16_000


class Embedders:
    def __init__(self, settings: Settings, database: Database, builtin: MiniLM) -> None:
        self._settings, self._database, self._builtin = settings, database, builtin
        self._lock = threading.Lock()
        self._spaces: dict[int, Space] = {}
        self._transformers: dict[str, Transformer] = {}
        self._provider = None
        if settings.provider_url:
            key = settings.provider_key and settings.provider_key.get_secret_value()
            self._provider = EmbeddingProvider(
                settings.provider_url, key or None, settings.provider_concurrency
            )
        try:
            self.local_id = self._local_space()
            """The space of the server's own model, which every Brain without the provider uses."""
        except Unavailable as error:
            raise SetupError(f"RECOLLECT_EMBEDDER: {error}") from None
        # Readiness must be able to name it while Postgres is down.
        self.space(self.local_id)

    def space(self, space_id: int) -> Space:
        if space_id not in self._spaces:
            with self._database.connection(EVERY_BRAIN, aside=True) as connection:
                self._spaces[space_id] = spaces.by_id(connection, space_id)
        return self._spaces[space_id]

    def of(self, brain: int, space_id: int) -> Embedder:
        space = self.space(space_id)
        if space.remote:
            provider = self._provider
            if provider and provider.fingerprint(space.model, space.recipe) == space.fingerprint:
                return Metered(
                    provider, BrainLedger(self._database, brain), space.model, space.recipe
                )
            return Unreachable()
        if space.recipe.library == "builtin":
            return self._builtin
        with self._lock:
            fresh = Transformer(space.model, space.recipe, space.fingerprint)
            return self._transformers.setdefault(space.fingerprint, fresh)

    def embed(
        self, brain: int, space_id: int, texts: list[str], purpose: Purpose
    ) -> list[Embedding]:
        try:
            made = self.of(brain, space_id).embed_all(texts, purpose)
        except PartlyRefused as refusal:
            self._require_width(space_id, refusal.made)
            raise
        self._require_width(space_id, made)
        return made

    def _require_width(self, space_id: int, made: Sequence[object]) -> None:
        widths = {len(one.vector) for one in made if isinstance(one, Embedding)}
        if widths - {self.space(space_id).width}:
            raise Unavailable("the model's vectors have changed their width", code="provider_down")

    def query(self, brain: int, space_id: int, text: str) -> Embedding:
        """Whatever goes wrong is the semantic route's outage, and not the recall's."""
        embed = partial(self.embed, brain, space_id, [text], "query")
        try:
            provider = self._provider if self.space(space_id).remote else None
            return (provider.briefly(embed) if provider else embed())[0]
        except RecollectError as error:
            raise Unavailable(str(error), code=error.code) from None

    def load_those_in_use(self) -> None:
        """A Brain that is moving to a new model is searched with its old one meanwhile."""
        with self._database.connection(EVERY_BRAIN) as connection:
            used = spaces.in_use(connection)
        for space_id in used:
            with suppress(Unavailable):
                self.of(0, space_id).load()

    def provider_space(self, brain: int, ceiling: int) -> int:
        """The first time, it asks the provider for some samples, at this Brain's expense."""
        settings = self._settings
        if not (self._provider and settings.provider_model):
            raise InvalidInput(
                "provider: the server has none; set RECOLLECT_PROVIDER_URL and _MODEL",
                code="no_provider",
            )
        model = settings.provider_model
        recipe = Recipe(
            library="openai",
            query_prefix=settings.query_prefix,
            passage_prefix=settings.passage_prefix,
            dimensions=settings.provider_dimensions,
        ).fitted_to(model)
        ledger = BrainLedger(self._database, brain, ceiling)
        embedder = Metered(self._provider, ledger, model, recipe)
        return self._registered(model, self._provider.fingerprint(model, recipe), recipe, embedder)

    def _local_space(self) -> int:
        settings = self._settings
        if settings.embedder == "default":
            with self._database.connection(EVERY_BRAIN) as connection:
                return spaces.register(connection, self._builtin.space)
        model = PRESETS.get(settings.embedder, settings.embedder)
        if (folder := Path(model).expanduser()).is_dir():
            model = str(folder.resolve())
        recipe = Recipe(
            library="sentence-transformers",
            query_prefix=settings.query_prefix,
            passage_prefix=settings.passage_prefix,
        ).fitted_to(model)
        embedder = Transformer(model, recipe)
        embedder.load()
        fingerprint = embedder.fingerprint or ""
        self._transformers[fingerprint] = embedder
        return self._registered(model, fingerprint, recipe, embedder)

    def _registered(self, model: str, fingerprint: str, recipe: Recipe, embedder: Embedder) -> int:
        with self._database.connection(EVERY_BRAIN) as connection:
            known = spaces.rename(connection, fingerprint, model, recipe)
        if known is not None:
            return known
        self._builtin.load()
        space = calibrated(Space(model, fingerprint, 0, recipe), embedder, self._builtin)
        if space.width > _WIDEST:
            raise Unavailable(f"the model's vectors are wider than {_WIDEST:,}")
        with self._database.connection(EVERY_BRAIN) as connection:
            return spaces.register(connection, space)
