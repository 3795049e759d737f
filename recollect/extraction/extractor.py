"""The protocol of an extractor. docs/extractors.md says how a package supplies one."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol, runtime_checkable

from recollect.extraction.claims import Cardinality, ExtractedClaim, Passage, Similarity
from recollect.extraction.comparison import Comparison
from recollect.text.sentences import Span
from recollect.text.words import words


@runtime_checkable
class Extractor(Protocol):
    """Turns passages into claims. A subclass needs only `name`, `version` and `extract`.

    Threads share one instance. Its constructor must be quick, and leave any loading to first use.
    """

    name: str
    version: str
    """Whenever this changes, the text that the extractor has read is read again."""

    @property
    def id(self) -> str:
        return f"{self.name}/{self.version}"

    @abstractmethod
    def extract(self, passages: Sequence[Passage]) -> Sequence[Sequence[ExtractedClaim]]:
        """Return the claims of each passage. Raise `Unavailable` to be asked again later."""

    def interpret(self, claim: ExtractedClaim, single: bool | None) -> ExtractedClaim:
        """Return a stated claim as if it had been read. `single` is its writer's word, if any."""
        if single is None:
            return claim
        return replace(claim, cardinality=Cardinality.ONE if single else Cardinality.MANY)

    def comparison(self, similarity: Similarity) -> Comparison:
        """Return what compares this extractor's claims for the length of one operation."""
        return Comparison()

    def says_nothing_else(self, text: str, clauses: Sequence[Span]) -> bool:
        """Return whether a passage is out of date once these clauses are."""
        return is_covered(text, clauses)


def name_in(extractor_id: str) -> str:
    """Return the name in an extractor's id, without the version."""
    return extractor_id.partition("/")[0]


def is_covered(text: str, spans: Sequence[Span]) -> bool:
    """Return whether every content word of a text lies in one of these spans."""
    return all(word.stop or any(a <= word.start < b for a, b in spans) for word in words(text))
