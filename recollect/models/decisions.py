"""Decisions between claims, before and after they are stored, and their reasons."""

from dataclasses import dataclass, replace
from datetime import datetime
from uuid import UUID

from recollect.models.claims import DecisionInfo, DecisionKind

PROPOSED = "proposed"
"""The reason of a decision that rests on a chat model's word alone."""


@dataclass(frozen=True, slots=True)
class Decision:
    """What one claim does to another. In a dispute, `winner` is merely the later one."""

    kind: DecisionKind
    winner: str
    loser: str
    reason: str
    effective_at: datetime
    # The rest places it in a group: see reconciliation/groups.py. Storing fills in an empty id.
    id: str = ""
    part_of: str | None = None
    side: str | None = None
    compatible: frozenset[str] = frozenset()


class Recorded(DecisionInfo):
    """A decision with the columns that clients do not see."""

    number: int
    scope_id: int
    side: UUID | None
    compatible: list[UUID]

    @property
    def group(self) -> UUID:
        return self.part_of or self.id

    @property
    def plain(self) -> Decision:
        return Decision(
            self.kind,
            str(self.winner),
            str(self.loser),
            self.reason,
            self.effective_at,
            id=str(self.id),
            part_of=str(self.part_of) if self.part_of else None,
            side=str(self.side) if self.side else None,
            compatible=frozenset(map(str, self.compatible)),
        )

    def renewed(self) -> Decision:
        """Return the same decision, to be stored afresh. A choice stays one with its first."""
        return replace(
            self.plain, id="", part_of=str(self.group) if self.reason == "chosen" else None
        )


EXPLANATIONS = {
    "replaced": "A later statement gives another value for an attribute that holds one.",
    "reversed": "A later statement says the opposite.",
    "ended": "A later statement says that this has ended.",
    "corrected": "A later statement says that this was a mistake.",
    "document_corrected": "A note says otherwise, and the document is not dated later.",
    "late_evidence": "This is about a time before a fact that was already known.",
    "repeated": "This repeats a superseded statement, with no date and no word of a return.",
    "equal_weight": "Two authors disagree, and neither reports a change.",
    "unclear": "The two seem to conflict, but the wording does not show that one has ended.",
    "blocked": "This value was rejected, and its block has not been lifted.",
    "chosen": "Someone chose between them.",
    "later_date": "A stated claim gives another value from a later date.",
    PROPOSED: "A chat model proposed it, and the Brain's admin lets such proposals hide text.",
    "reviewed": "Someone took these words back in an earlier version of their source.",
}
