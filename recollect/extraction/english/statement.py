"""The English reader's working form of a claim."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime

from recollect.extraction.claims import Cardinality, Cue

# This is the subject term of "we", which every author in a scope shares.
TEAM = "@team"
# This stands for the subject of a sentence in another language, which is not parsed.
UNPARSED = "@frame"
Terms = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Slot:
    """An attribute and its value, reduced to stems so that different wordings meet.

    The topic is the set of content words around the value. So "the deadline for the grant is…"
    and "we pushed the grant deadline to…" have the same one.
    """

    topic: Terms
    kind: str
    value: Terms  # In a denial, an empty value stands for any.
    holds: Cardinality = Cardinality.ONE
    unit: Terms = ()  # This is what a number counts, or the preposition before a name.
    optional: Terms = ()  # A report of a change may leave these terms out of the topic.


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
    rule: str = ""  # A stated claim has no rule, nor has one that release 0.1.0 read.
    # The rest is in stems, for comparison.
    about: str = ""
    speaker: str = ""
    own: bool = False  # The subject is the speaker, or something of theirs.
    local: bool = False  # The subject, such as "the owner", leans on the text around it.
    verb: str = ""
    things: tuple[str, ...] = ()  # These name the whole object.
    broader: tuple[str, ...] = ()  # The object is a case of these, as iced coffee is of coffee.
    conditions: Terms = ()
    media: Terms = ()  # These tell a liking for spy films from one for spy novels.
    slots: tuple[Slot, ...] = ()
    former: tuple[str, ...] = ()  # The subject has given these up.
    gone: str = ""  # This subject does not exist, or no longer does.
    section: Terms = ()  # These are the terms of the heading above the statement.

    def has(self, *cues: Cue) -> bool:
        """Return whether the wording carries any of these cues."""
        return any(cue in self.cues for cue in cues)

    @property
    def reports_change(self) -> bool:
        """Return whether the wording announces a change or a correction."""
        return self.has(Cue.CHANGE, Cue.CORRECTION)


def capped(slots: Iterable[Slot], most: Cardinality) -> tuple[Slot, ...]:
    """Return the slots, with none surer than `most` that it holds one value."""
    return tuple(replace(slot, holds=min(slot.holds, most)) for slot in slots)


def topic(*groups: Iterable[str]) -> Terms:
    """Return the terms of these groups as a slot's topic: sorted, and once each."""
    return tuple(sorted({term for group in groups for term in group} - {TEAM}))
