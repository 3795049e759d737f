"""Shapes for looking through a Brain by eye. They are not part of the HTTP API."""

from datetime import datetime
from uuid import UUID

from pydantic import BaseModel, Field

from recollect.models.base import Label, Lookup, PageQuery
from recollect.models.claims import Claim, DecisionInfo
from recollect.models.replacements import Replacement
from recollect.models.sources import Kind, Lifecycle, Status


class SourceFilter(PageQuery):
    words: Lookup | None = Field(
        default=None, max_length=200, description="In the title, author, tags or opening."
    )
    scope: Label | None = None
    kind: Kind | None = None
    lifecycle: Lifecycle | None = Field(default=None, description="All but `deleted` by default.")


class SourceCard(BaseModel):
    id: UUID
    version: int
    title: str | None
    opening: str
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


class Ruling(BaseModel):
    """A decision, with the two claims that it is about."""

    decision: DecisionInfo
    winner: Claim
    loser: Claim
    open: bool = Field(description="Whether it is a dispute that waits for someone.")


class Moment(BaseModel):
    claim: Claim
    rulings: list[Ruling]
