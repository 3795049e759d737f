"""What a claim says, as an extractor gives it, and the choice of a Brain's extractor."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import IntEnum, StrEnum
from typing import Any, Self

from pydantic import BaseModel, Field

from recollect.models.base import Label, Request


class Cue(StrEnum):
    """What the wording says about how a claim relates to earlier ones."""

    CHANGE = "change"  # now, moved, no longer
    SWAP = "swap"  # instead, switched
    RETURN = "return"  # again, back
    CORRECTION = "correction"  # I misspoke
    ADDITION = "addition"  # also, too
    STILL = "still"
    HEDGE = "hedge"  # I think
    ENDED = "ended"  # stopped, left: reports a change
    FORMERLY = "formerly"  # used to: reports the past, and that it is over
    PAST = "past"  # reports the past, and nothing about the present
    ARRIVAL = "arrival"  # moved, joined: a value began then, and may have ended since


class Cardinality(IntEnum):
    """How sure it is that a second value of an attribute displaces the first."""

    MANY = -1  # it never does
    IF_ALIKE = 0  # only with a change cue, and if the two are the same sort of thing
    IF_CUED = 1  # only with a change cue
    PROBABLY_ONE = 2  # without a change cue, the two are in dispute
    ONE = 3


@dataclass(frozen=True, slots=True)
class ExtractedClaim:
    """One thing that a text says. `start` and `end` bound the words that go stale with it."""

    start: int
    end: int
    subject: str
    attribute: str
    value: str
    positive: bool = True
    cardinality: Cardinality = Cardinality.MANY
    cues: tuple[Cue, ...] = ()
    valid_from: datetime | None = None
    valid_to: datetime | None = None
    rule: str = ""
    """The id of the rule that read it."""
    hints: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """JSON that only its own extractor understands."""
    clause: tuple[int, int] | None = None
    """The span that it shares with other claims, which is stale once all of them are."""
    section: tuple[str, ...] = ()
    """The terms of the heading that narrows it, such as "staging"."""
    keys: tuple[str, ...] = ()
    """The keys by which it finds earlier claims, if its subject and attribute are not enough."""
    passive_keys: tuple[str, ...] = ()
    """Further keys, by which it is only found."""
    mentions: tuple[str, ...] = ()
    """Further things that it concerns, each as index terms. Documents that hold one are read."""
    extractor: str = ""
    """The id of the extractor that made it, which Recollect fills in."""

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end

    @property
    def clause_span(self) -> tuple[int, int]:
        return self.clause or self.span

    @property
    def single(self) -> bool:
        return self.cardinality >= Cardinality.PROBABLY_ONE

    def has(self, *cues: Cue) -> bool:
        """Return whether the wording carries any of these cues."""
        return any(cue in self.cues for cue in cues)

    def shifted(self, by: int) -> Self:
        """Return the claim with its spans moved."""
        start, end = self.clause_span
        return replace(
            self, start=self.start + by, end=self.end + by, clause=(start + by, end + by)
        )


class ExtractorChoice(Request):
    name: Label = Field(description="One of those that are installed.")


class ReadingProgress(BaseModel):
    extractor: str = Field(description="The name and version of the Brain's extractor.")
    read: int = Field(description="The passages that it has read.")
    to_reread: int = Field(description="Those that were last read by another, or another version.")


class ExtractorInfo(ReadingProgress):
    installed: list[str] = Field(description="The names that can be chosen.")
    problem: str | None = Field(description="Why the Brain's extractor cannot run just now.")
