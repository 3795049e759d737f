"""The provider as one Brain uses it: each call is in the Brain's ledger, under its ceiling."""

from collections.abc import Sequence
from dataclasses import dataclass

from recollect.embedding.provider import Provider
from recollect.embedding.space import Deferred, Embedding, Purpose, Recipe
from recollect.errors import Unavailable
from recollect.store import ledger
from recollect.store.database import Database

CEILING_REACHED = "token_ceiling"
# A new ceiling wakes the jobs at once. This is for the turn of the month.
_RECHECK_S = 3600


@dataclass(frozen=True)
class Metered:
    provider: Provider
    database: Database
    brain: int
    model: str
    recipe: Recipe

    def load(self) -> None:
        """There is nothing to load."""

    def problem(self) -> str | None:
        return self.provider.problem()

    def embed_all(self, texts: Sequence[str], purpose: Purpose) -> list[Embedding]:
        return self.provider.embed(self.model, self.recipe, texts, purpose, self)

    def reserve(self, model: str, purpose: Purpose, inputs: int, tokens: int) -> int:
        with self.database.connection(self.brain, aside=True) as connection:
            call = ledger.reserve(connection, self.brain, model, purpose, inputs, tokens)
        if call is None:
            message = "the provider is off for this Brain, or its token ceiling has been reached"
            raise Deferred(message, _RECHECK_S, code=CEILING_REACHED)
        return call

    def close(self, call: int, tokens: int, *, answered: bool) -> None:
        with self.database.connection(self.brain, aside=True) as connection:
            ledger.close(connection, self.brain, call, tokens, answered=answered)


@dataclass(frozen=True)
class Unreachable:
    """Stands for a provider that the server's settings no longer name."""

    def load(self) -> None:
        raise Unavailable(self.problem(), code="provider_down")

    def problem(self) -> str:
        return "these vectors are from another provider; turn the provider on again, or off"

    def embed_all(self, texts: Sequence[str], purpose: Purpose) -> list[Embedding]:
        raise Unavailable(self.problem(), code="provider_down")
