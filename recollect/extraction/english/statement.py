"""The English reader's working form of a claim."""

from dataclasses import asdict, dataclass, replace
from datetime import datetime
from typing import Any, Self

from recollect.extraction.claims import Cardinality, Cue

# The subject term of "we", which every author in a scope shares.
TEAM = "@team"


@dataclass(frozen=True, slots=True)
class Slot:
    """An attribute and its value, reduced so that different wordings meet."""

    topic: tuple[str, ...]
    kind: str
    value: tuple[str, ...]  # empty for "whatever it was"
    holds: Cardinality = Cardinality.ONE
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
    return replace(Slot(**_with_tuples(data)), holds=Cardinality(data["holds"]))


def _plain(value: object) -> object:
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, Cue | Cardinality):
        return value.value
    if isinstance(value, dict):
        return {name: _plain(item) for name, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, tuple) else value


def _with_tuples(data: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(v) if isinstance(v, list) else v for name, v in data.items()}
