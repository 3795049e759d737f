"""The cross-encoder behind `effort: deep`."""

import threading
import time
from collections.abc import Sequence
from typing import Any

from recollect.embedding.extra import load_model

_BATCH, _POSITIONS = 4, 384


class Reranker:
    def __init__(self, model: str) -> None:
        self._name = model
        self._loading, self._running = threading.Lock(), threading.Lock()
        self._model: Any = None

    def load(self) -> None:
        """Raises `Unavailable` with the reason."""
        with self._loading:
            if self._model is None:
                model = load_model(self._name, lambda library: library.CrossEncoder)
                model.max_seq_length = min(model.max_seq_length or _POSITIONS, _POSITIONS)
                self._model = model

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
