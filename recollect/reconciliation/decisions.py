"""What reconciliation takes and gives: dated statements, and decisions between them."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from recollect.extraction.english.statement import Statement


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
