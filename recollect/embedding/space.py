"""What the rest of the code knows about an embedder."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Space:
    """Vectors can be compared only within one space."""

    model: str
    fingerprint: str
    width: int
    threshold: float
    """The cosine above which a passage is relevant although it shares no word with the query."""


@dataclass(frozen=True)
class Embedding:
    vector: NDArray[np.float32]
    """Of unit length."""
    tokens: int


class Embedder(Protocol):
    space: Space

    def load(self) -> None:
        """Get ready, which may take long. Raises `Unavailable` with the reason."""

    def problem(self) -> str | None:
        """Why `embed` cannot work just now, or None. Never blocks."""

    def embed(self, text: str) -> Embedding:
        """Raises `Unavailable` until `load` has succeeded."""
