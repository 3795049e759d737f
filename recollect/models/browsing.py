"""Shapes for looking through a Brain by eye. They are not part of the HTTP API."""

from datetime import datetime
from uuid import UUID

from pydantic import BaseModel, Field

from recollect.models.access import AuditEvent, KeyInfo
from recollect.models.base import Label, Lookup, PageQuery
from recollect.models.claims import Claim, DecisionInfo
from recollect.models.replacements import Replacement
from recollect.models.sources import Kind, Lifecycle, Status


class SourceFilter(PageQuery):
    words: Lookup | None = Field(
        default=None, max_length=200, description="In the title, file, author, tags or opening."
    )
    scope: Label | None = None
    kind: Kind | None = None
    lifecycle: Lifecycle | None = Field(default=None, description="All but `deleted` by default.")


class SourceCard(BaseModel):
    id: UUID
    version: int
    title: str | None
    opening: str
    file: str | None
    kind: Kind
    scope: str
    author: str | None
    said_at: datetime
    pinned: bool
    status: Status
    lifecycle: Lifecycle


class ReplacementRow(BaseModel):
    """A replacement, with its sources. One that has been erased is missing."""

    replacement: Replacement
    earlier: SourceCard | None
    later: SourceCard | None


class VersionCard(BaseModel):
    version: int
    written_by: str
    recorded_at: datetime


class AgentStore(BaseModel):
    """What one member's agent has stored in one scope. The agent is told by its log's path."""

    agent: str
    member: str
    scope: str
    conversations: int
    turns: int
    latest: datetime


class Ruling(BaseModel):
    """A decision, with the two claims that it is about."""

    decision: DecisionInfo
    winner: Claim
    loser: Claim
    open: bool = Field(description="Whether it is a dispute that waits for someone.")


class Moment(BaseModel):
    claim: Claim
    rulings: list[Ruling]
    lost_to_erased: bool = Field(description="Whether what replaced it has been erased since.")


class EventRow(BaseModel):
    """An audit event, with those of the things that it names that the reader may see."""

    event: AuditEvent
    sources: list[SourceCard]
    claims: list[Claim]
    keys: list[KeyInfo]
