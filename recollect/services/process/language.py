"""Loading the reader on demand, and the similarity that it is used with."""

import threading
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from recollect.embedding.minilm import MiniLM
from recollect.errors import RecollectError, Unavailable
from recollect.extraction.english.words import stem
from recollect.search.changes.phrasing import forget_tokens
from recollect.text.words import forget_stems

if TYPE_CHECKING:
    from recollect.extraction.english.reader import Reader


class Language:
    """The two small models that claims need. Importing spaCy takes a second, so it waits."""

    def __init__(self, find_tagger: Callable[[], Path], embedder: MiniLM) -> None:
        self._find_tagger, self._embedder = find_tagger, embedder
        self._loading = threading.Lock()
        self._reader: Reader | None = None
        self._problem: str | None = None
        self._vector = lru_cache(maxsize=2048)(lambda text: embedder.embed(text).vector)

    def problem(self) -> str | None:
        """Why claims cannot be read just now. Never blocks."""
        return self._problem or self._embedder.problem()

    def reader(self) -> "Reader":
        """Raises `Unavailable` unless both models work."""
        self._embedder.load()
        with self._loading:
            if self._reader is None:
                from recollect.extraction.english.reader import Reader

                try:
                    self._reader, self._problem = Reader(self._find_tagger()), None
                except (RecollectError, OSError, ValueError) as error:
                    cause = error if isinstance(error, RecollectError) else type(error).__name__
                    self._problem = f"the tagger en_core_web_sm cannot be loaded: {cause}"
                    raise Unavailable(self._problem, code="model_unavailable") from None
            return self._reader

    def forget(self) -> None:
        """Empty the caches in which this process keeps words."""
        self._vector.cache_clear()
        stem.cache_clear()
        forget_stems()
        forget_tokens()

    def similarity(self, one: str, other: str) -> float:
        return float(self._vector(one) @ self._vector(other))
