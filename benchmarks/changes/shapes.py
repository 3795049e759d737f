"""The one shape that every set of changes is read into."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import Self

from recollect.client.endpoint import Json
from recollect_api.proof.client import Brain

FOLDS = 5


@dataclass(frozen=True)
class Question:
    """A question, with the names of the sources that its labels speak of."""

    text: str
    scope: str | None = None
    old: frozenset[str] = frozenset()
    new: frozenset[str] = frozenset()
    gold: frozenset[str] = frozenset()
    """Evidence that is all still true."""
    answers: tuple[str, ...] = ()
    """Words that the evidence holds, where a set does not name its sources."""
    hops: int = 1


@dataclass(frozen=True)
class History:
    """What is written into one Brain, in order, and what is then asked of it."""

    sources: dict[str, Json]
    """By name."""
    questions: list[Question]
    group: str | None = None
    """A name, if all the questions are to be held out together."""
    restated: frozenset[tuple[str, str]] = frozenset()
    """Pairs of an old and a new source that no question names."""

    def known_changes(self) -> frozenset[tuple[str, str]]:
        """Return every pair of an old and a new source."""
        return self.restated.union(*(product(one.old, one.new) for one in self.questions))


@dataclass(frozen=True)
class Stored:
    """A history that has been written into a Brain."""

    set: str
    history: History
    brain: str
    names: Mapping[str, str]
    """By source id."""
    statuses: Mapping[str, str]
    """By name, of each source that a label speaks of."""

    @classmethod
    def write(cls, set_: str, history: History, brain: Brain) -> Self:
        """Write the sources and wait for them. No question or label is written."""
        results = brain.write([*history.sources.values()])
        brain.settle()
        ids = {name: result["id"] for result, name in zip(results, history.sources, strict=True)}
        labelled = {name for one in history.questions for name in one.old | one.new | one.gold}
        statuses = {name: brain.get(f"sources/{ids[name]}")["status"] for name in labelled}
        return cls(set_, history, brain.name, {id_: name for name, id_ in ids.items()}, statuses)

    def fold(self, question: Question) -> int:
        """Return the part that a question is held out with: that of its scope, if it has one."""
        return zlib.crc32((self.history.group or question.scope or question.text).encode()) % FOLDS
