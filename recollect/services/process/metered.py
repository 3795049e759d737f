"""A provider as one Brain uses it: each call needs its consent, and is kept under its ceiling."""

from collections.abc import Sequence
from dataclasses import dataclass

from recollect.embedding.space import Deferred, Embedding, Purpose, Recipe
from recollect.errors import Unavailable
from recollect.provider.embeddings import EmbeddingProvider
from recollect.provider.endpoint import Call
from recollect.store import ledger
from recollect.store.database import Database

CEILING_REACHED = "token_ceiling"
# A new ceiling wakes the jobs at once. This is for the turn of the month.
_RECHECK_S = 3600


@dataclass(frozen=True)
class BrainLedger:
    database: Database
    brain: int
    trial_ceiling: int | None = None
    """While an admin turns the provider on, their ceiling stands for the consent to try it."""

    def reserve(self, call: Call) -> int:
        with self.database.connection(self.brain, aside=True) as connection:
            ceiling = self.trial_ceiling or ledger.ceiling_for(connection, self.brain, call.purpose)
            entry = ceiling and ledger.reserve(connection, self.brain, call, ceiling)
        if not entry:
            cause = "this Brain's token ceiling has been reached"
            cause = cause if ceiling else "the provider is off for this Brain"
            raise Deferred(cause, _RECHECK_S, code=CEILING_REACHED)
        return entry

    def close(self, entry: int, tokens: int, *, answered: bool) -> None:
        with self.database.connection(self.brain, aside=True) as connection:
            ledger.close(connection, self.brain, entry, tokens, answered=answered)


@dataclass(frozen=True)
class Metered:
    """The provider's embedder for one Brain."""

    provider: EmbeddingProvider
    ledger: BrainLedger
    model: str
    recipe: Recipe

    def load(self) -> None:
        """There is nothing to load."""

    def problem(self) -> str | None:
        return self.provider.problem()

    def embed_all(self, texts: Sequence[str], purpose: Purpose) -> list[Embedding]:
        return self.provider.embed(self.model, self.recipe, texts, purpose, self.ledger)


@dataclass(frozen=True)
class Unreachable:
    """Stands for a provider that the server's settings no longer name."""

    def load(self) -> None:
        raise Unavailable(self.problem(), code="provider_down")

    def problem(self) -> str:
        return "these vectors are from another provider; turn the provider on again, or off"

    def embed_all(self, texts: Sequence[str], purpose: Purpose) -> list[Embedding]:
        raise Unavailable(self.problem(), code="provider_down")
