"""The values that every extractor gives to reconciliation."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum, StrEnum

# How alike two texts are in meaning, as a cosine.
Similarity = Callable[[str, str], float]


class Cue(StrEnum):
    """What the wording says about how a statement relates to earlier ones."""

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

    IF_ALIKE = 0  # only with a change cue, and if the two are the same sort of thing
    IF_CUED = 1  # only with a change cue
    PROBABLY_ONE = 2  # without a change cue, the two are in dispute
    ONE = 3


@dataclass(frozen=True, slots=True)
class Conflict:
    reason: str
    sure: bool = True
    # Set when the later statement names its attribute in fewer words than the earlier did.
    widened_from: tuple[str, ...] = ()
