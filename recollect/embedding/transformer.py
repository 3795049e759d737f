"""Any sentence-transformers model, from the hub or a folder."""

import hashlib
import threading
from collections.abc import Sequence
from typing import Any

import numpy as np

from recollect.embedding.extra import load_model
from recollect.embedding.loading import LocalModel
from recollect.embedding.space import Embedding, Purpose, Recipe
from recollect.errors import Unavailable

PRESETS = {"multilingual": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"}
_GPU_BATCH = 32


class Transformer(LocalModel):
    def __init__(self, model: str, recipe: Recipe, fingerprint: str | None = None) -> None:
        """With a `fingerprint`, only the very model that made a space's vectors will do."""
        super().__init__(model)
        self._recipe, self.fingerprint = recipe, fingerprint
        self._running = threading.Lock()
        self._model: Any = None

    def _open(self) -> None:
        self._model = load_model(self._name, lambda library: library.SentenceTransformer)
        found = self._weights_and_prefixes()
        if found != (self.fingerprint or found):
            self._model = None
            raise Unavailable(f"the model {self._name} has changed since it made vectors")
        self.fingerprint = found

    def embed_all(self, texts: Sequence[str], purpose: Purpose) -> list[Embedding]:
        """On a CPU one text at a time, so that a vector does not depend on its batch mates."""
        if self._problem:
            raise Unavailable(self._problem, code="model_unavailable")
        step, prefix = 1 if self._model.device.type == "cpu" else _GPU_BATCH, self._prefix(purpose)
        made: list[Embedding] = []
        for at in range(0, len(texts), step):
            batch = list(texts[at : at + step])
            # Its tokeniser cannot be shared between threads.
            with self._running:
                vectors = self._model.encode(
                    batch, prompt=prefix, normalize_embeddings=True, show_progress_bar=False
                )
                counts = [self._count(prefix + text) for text in batch]
            made += map(Embedding, vectors.astype(np.float32), counts)
        return made

    def _count(self, text: str) -> int:
        encoded = self._model.tokenizer.encode(text)
        return min(len(encoded), self._model.max_seq_length or len(encoded))

    def _prefix(self, purpose: Purpose) -> str:
        given, own = self._recipe.prefix(self._name, purpose), self._model.prompts
        names = ["query"] if purpose == "query" else ["document", "passage"]
        return next((own[name] for name in names if own.get(name)), "") if given is None else given

    def _weights_and_prefixes(self) -> str:
        digest = hashlib.sha256(repr([self._prefix("query"), self._prefix("passage")]).encode())
        for weights in self._model.parameters():
            digest.update(weights.detach().float().cpu().numpy().tobytes())
        return digest.hexdigest()[:32]
