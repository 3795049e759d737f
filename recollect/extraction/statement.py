"""The values that reading a text and reconciling its statements exchange."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from enum import IntEnum, StrEnum
from typing import Any, Literal, Self

# The subject term of "we", which every author in a scope shares.
TEAM = "@team"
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


class Holds(IntEnum):
    """How sure it is that a second value of an attribute displaces the first."""

    IF_ALIKE = 0  # only with a change cue, and if the two are the same sort of thing
    IF_CUED = 1  # only with a change cue
    PROBABLY_ONE = 2  # without a change cue, the two are in dispute
    ONE = 3


@dataclass(frozen=True, slots=True)
class Slot:
    """An attribute and its value, reduced so that different wordings meet."""

    topic: tuple[str, ...]
    kind: str
    value: tuple[str, ...]  # empty for "whatever it was"
    holds: Holds = Holds.ONE
    unit: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()  # terms of the topic that a report of a change may leave out


@dataclass(frozen=True, slots=True)
class Outline:
    """The words of a reported change. With no values, it is a denial of all that it names."""

    parts: tuple[tuple[str, ...], ...]  # the terms of each noun phrase
    verb: str  # empty for a verb that says only that something changed
    values: tuple[Slot, ...] = ()
    old: tuple[str, ...] = ()  # the value that it says was given up
    own: bool = False
    label: tuple[str, ...] = ()  # a lead-in that may or may not narrow it: "Launch prep: …"

    @property
    def terms(self) -> tuple[str, ...]:
        return tuple(term for part in self.parts for term in part)


@dataclass(frozen=True, slots=True)
class Statement:
    """One thing that a text says.

    `start` and `end` bound the words that go stale with it. Statements that split a clause
    between them share `clause_start` and `clause_end`; once all are stale, so is the clause.
    """

    start: int
    end: int
    subject: str
    predicate: str
    value: str
    positive: bool = True
    valid_from: datetime | None = None
    valid_to: datetime | None = None
    keys: tuple[str, ...] = ()
    single: bool = False
    clause_start: int = 0
    clause_end: int = 0
    cues: tuple[Cue, ...] = ()
    # The rest is in stems, for comparison.
    about: str = ""
    speaker: str = ""
    own: bool = False  # the subject is the speaker, or something of theirs
    verb: str = ""
    things: tuple[str, ...] = ()  # the object, in each way that names all of it
    broader: tuple[str, ...] = ()  # what it is a case of: "coffee" for "iced coffee"
    conditions: tuple[str, ...] = ()
    media: tuple[str, ...] = ()  # of a liking: spy films are not spy novels
    slots: tuple[Slot, ...] = ()
    touches: tuple[str, ...] = ()  # of a liking: every term of its object
    rivals: tuple[str, ...] = ()  # of a liking: what it is now preferred to
    former: tuple[str, ...] = ()  # what the subject has given up
    gone: str = ""  # a subject that does not exist, or no longer does
    section: tuple[str, ...] = ()  # the heading that it stands under
    outline: Outline | None = None
    # The id of the rule that read it. A stated claim has none, nor has one that 0.1.0 read.
    rule: str = ""

    def has(self, *cues: Cue) -> bool:
        """Return whether the wording carries any of these cues."""
        return any(cue in self.cues for cue in cues)

    def to_json(self) -> dict[str, Any]:
        return {name: _plain(value) for name, value in asdict(self).items()}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        fields = _with_tuples(data)
        for name in ("valid_from", "valid_to"):
            fields[name] = data[name] and datetime.fromisoformat(data[name])
        fields["cues"] = tuple(map(Cue, data["cues"]))
        fields["slots"] = tuple(map(_slot, data["slots"]))
        if outline := data.get("outline"):
            parts, values = map(tuple, outline["parts"]), map(_slot, outline["values"])
            nested: dict[str, Any] = {"parts": tuple(parts), "values": tuple(values)}
            fields["outline"] = Outline(**_with_tuples(outline) | nested)
        return cls(**fields)


def _slot(data: dict[str, Any]) -> Slot:
    return replace(Slot(**_with_tuples(data)), holds=Holds(data["holds"]))


def _plain(value: object) -> object:
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, Cue | Holds):
        return value.value
    if isinstance(value, dict):
        return {name: _plain(item) for name, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, tuple) else value


def _with_tuples(data: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(v) if isinstance(v, list) else v for name, v in data.items()}


@dataclass(frozen=True, slots=True)
class Conflict:
    reason: str
    sure: bool = True
    # Set when the later statement names its attribute in fewer words than the earlier did.
    widened_from: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Heard:
    """A statement, with who made it and when."""

    id: str
    statement: Statement
    author: str
    said_at: datetime
    dated: bool
    arrival: int
    source: str
    origin: Literal["note", "turn", "document", "stated"]

    @property
    def order(self) -> tuple[datetime, int, int, str]:
        return (self.said_at, self.arrival, self.statement.start, self.id)


@dataclass(frozen=True, slots=True)
class Decision:
    """What one statement does to another. In a dispute, `winner` is merely the later one."""

    kind: Literal["supersedes", "retracts", "disputes"]
    winner: str
    loser: str
    reason: str
    effective_at: datetime
    # The rest places it in a group: see groups.py. An empty id is filled in when it is stored.
    id: str = ""
    part_of: str | None = None
    side: str | None = None
    compatible: frozenset[str] = frozenset()


REASONS: dict[str, str] = {
    "replaced": "A later statement gives another value for an attribute that holds one.",
    "reversed": "A later statement says the opposite.",
    "ended": "A later statement says that this has ended.",
    "corrected": "A later statement says that this was a mistake.",
    "document_corrected": "A note says otherwise, and the document is not dated later.",
    "late_evidence": "This is about a time before a fact that was already known.",
    "repeated": "This repeats a superseded statement, with no date and no word of a return.",
    "equal_weight": "Two authors disagree, and neither reports a change.",
    "unclear": "The two seem to conflict, but the wording does not show that one has ended.",
}
