"""What the rest of the code knows about an embedder."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from recollect.errors import Unavailable

Vector = NDArray[np.float32]
Purpose = Literal["query", "passage"]

RELEVANT = 0.28
"""The similarity above which a passage counts although it shares no word with the query."""
# Models that were trained with these words in front, and do worse without them.
_USUAL_PREFIXES = {
    "e5-": ("query: ", "passage: "),
    "nomic-embed-text": ("search_query: ", "search_document: "),
}
# E5's instruct models take a task before the query, and nothing before a passage.
_E5_INSTRUCT = (
    "Instruct: Given a question, retrieve passages that answer the question\nQuery: ",
    "",
)


class Recipe(BaseModel):
    """How a model is run."""

    model_config = ConfigDict(frozen=True)

    library: Literal["builtin", "sentence-transformers", "openai"]
    query_prefix: str | None = None
    """None for the model's own."""
    passage_prefix: str | None = None
    dimensions: int | None = None

    def prefix(self, model: str, purpose: Purpose) -> str | None:
        given = self.query_prefix if purpose == "query" else self.passage_prefix
        usual = next((p for mark, p in _USUAL_PREFIXES.items() if mark in _name(model)), None)
        return usual[purpose == "passage"] if given is None and usual else given

    def fitted_to(self, model: str) -> "Recipe":
        """Return the recipe for a new space. One that is stored must keep its old prefixes."""
        if not ("e5-" in _name(model) and "instruct" in _name(model)):
            return self
        usual = dict(zip(("query_prefix", "passage_prefix"), _E5_INSTRUCT, strict=True))
        return self.model_copy(update={k: v for k, v in usual.items() if getattr(self, k) is None})


def _name(model: str) -> str:
    return model.lower().rstrip("/").rpartition("/")[2]


@dataclass(frozen=True)
class Space:
    """Vectors can be compared only within one space."""

    model: str
    fingerprint: str
    width: int
    recipe: Recipe
    slope: float = 1
    intercept: float = 0

    @property
    def remote(self) -> bool:
        return self.recipe.library == "openai"

    def similarity(self, cosine: float) -> float:
        """On the default model's scale, which thresholds and ranking weights are made for."""
        return self.slope * cosine + self.intercept

    def cosine(self, similarity: float) -> float:
        return (similarity - self.intercept) / self.slope


@dataclass(frozen=True)
class Embedding:
    vector: Vector
    """Of unit length."""
    tokens: int


class Deferred(Unavailable):
    """The work is sound but cannot be done yet, so it waits and uses up no attempt."""

    def __init__(self, message: str, seconds: float, *, code: str) -> None:
        super().__init__(message, code=code)
        self.seconds = seconds


class Embedder(Protocol):
    def load(self) -> None:
        """Get ready, which may take long. Raises `Unavailable` with the reason."""

    def problem(self) -> str | None:
        """Why `embed_all` cannot work just now, or None. Never blocks."""

    def embed_all(self, texts: Sequence[str], purpose: Purpose) -> list[Embedding]:
        """Raises `Unavailable` until `load` has succeeded."""
