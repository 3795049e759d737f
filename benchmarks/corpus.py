"""What an evaluation writes into one Brain, and what it then asks."""

from dataclasses import dataclass

from recollect.client.endpoint import Json
from recollect_api.proof.client import Brain


@dataclass(frozen=True)
class Question:
    text: str
    gold: frozenset[str]
    before: tuple[str, ...] = ()
    """The turns of the conversation that led up to it."""
    scope: str | None = None
    """The only one that it is asked in."""
    kind: str = ""
    """As its set calls it."""


@dataclass(frozen=True)
class Corpus:
    sources: list[Json]
    names: list[str]
    """For each source, the name by which gold evidence refers to it."""
    questions: list[Question]

    def write(self, brain: Brain) -> dict[str, str]:
        """Returns the names by source id. No question, answer or label is written."""
        results = brain.write(self.sources)
        brain.settle()
        return {result["id"]: name for result, name in zip(results, self.names, strict=True)}

    def reversed(self) -> "Corpus":
        """The turns of a thread stay in their order, which is part of their meaning."""
        threads: dict[object, list[int]] = {}
        for at, source in enumerate(self.sources):
            threads.setdefault(source.get("thread", at), []).append(at)
        order = [at for thread in reversed(threads.values()) for at in thread]
        return Corpus(
            [self.sources[at] for at in order], [self.names[at] for at in order], self.questions
        )
