"""One revision of a claim, as it is stored."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from uuid import UUID

from recollect.models.claims import Action, Origin, State
from recollect.models.extraction import ExtractedClaim


@dataclass(frozen=True)
class Revision:
    id: UUID
    scope_id: int
    origin: Origin
    content: ExtractedClaim
    """What it says. The offsets count from the start of the version."""
    author: str
    actor: str
    said_at: datetime
    dated: bool
    recorded_at: datetime
    arrival: int = 0
    version_id: int | None = None
    whole: bool = True
    """Whether its passage holds nothing but claims."""
    revision: int = 1
    action: Action = "read"
    state: State = "accepted"
    blocked: bool = False
    support: list[dict[str, Any]] = field(default_factory=list)
    erased: bool = False
    """Whether its words were erased. It then only keeps the status of its span."""
    pseudonym: str = ""
    """What tells its author from others, once their name has been erased."""
    # The rest is filled in when a revision is loaded.
    replaced_at: datetime | None = None
    corrected: bool = False
    source_id: UUID | None = None
    text_replaced_at: datetime | None = None
    """When its source got a newer version."""
    source_deleted: bool = False

    @property
    def text_replaced(self) -> bool:
        return self.text_replaced_at is not None

    @property
    def reviewed(self) -> bool:
        """Whether a person made this revision, and so chose its window."""
        return self.origin == "stated" or self.revision > 1

    @property
    def expires(self) -> bool:
        """Whether it ends with its window. A report of the past stays true."""
        valid_to = self.content.valid_to
        return valid_to is not None and (self.reviewed or valid_to > self.said_at)
