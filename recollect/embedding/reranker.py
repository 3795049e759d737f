"""The cross-encoder behind `effort: deep`."""

import threading
import time
from collections.abc import Sequence
from typing import Any

from recollect.embedding.extra import load_model
from recollect.embedding.loading import LocalModel

_BATCH, _POSITIONS = 4, 384


class Reranker(LocalModel):
    def __init__(self, model: str) -> None:
        super().__init__(model)
        self._running = threading.Lock()
        self._model: Any = None

    def _open(self) -> None:
        self._model = load_model(self._name, lambda library: library.CrossEncoder)
        self._model.max_seq_length = min(self._model.max_seq_length or _POSITIONS, _POSITIONS)

    def odds(self, query: str, texts: Sequence[str], seconds: float) -> list[float]:
        """The log-odds that each text answers the query, for as many as there is time for."""
        deadline = time.monotonic() + seconds
        found: list[float] = []
        while len(found) < len(texts):
            left = deadline - time.monotonic()
            if left <= 0 or not self._running.acquire(timeout=left):
                break
            try:
                pairs = [(query, text) for text in texts[len(found) : len(found) + _BATCH]]
                found += self._model.predict(
                    pairs, activation_fn=lambda logits: logits, show_progress_bar=False
                ).tolist()
            finally:
                self._running.release()
        return found
