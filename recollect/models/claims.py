"""Claims, their review, and the decisions between them."""

from datetime import datetime
from typing import Annotated, Literal, Self
from uuid import UUID

from pydantic import AfterValidator, BaseModel, Field, model_validator

from recollect.models.base import Label, Lookup, PageQuery, Request, Time
from recollect.models.sources import Lifecycle

Origin = Literal["note", "turn", "document", "stated"]
State = Literal["proposed", "accepted", "rejected", "retracted"]
ClaimStatus = Literal["current", "disputed", "superseded", "retracted", "upcoming", "proposed"]
Action = Literal["read", "state", "propose", "accept", "reject", "retract", "correct", "unblock"]
DecisionKind = Literal["supersedes", "retracts", "disputes"]
OnConflict = Literal["refuse", "supersede", "dispute"]
STALE = ("superseded", "retracted", "upcoming")


def _phrase(value: str) -> str:
    if not 0 < len(value.strip()) <= 1000:
        raise ValueError("must be 1 to 1,000 characters")
    return value.strip()


Phrase = Annotated[Lookup, AfterValidator(_phrase)]


class Support(Request):
    """A span of a source, in code points; all of its newest version by default."""

    source_id: UUID
    version: int | None = Field(default=None, ge=1, lt=2**31)
    start: int = Field(default=0, ge=0)
    end: int | None = Field(default=None, ge=1)


class _Window(Request):
    valid_from: Time | None = None
    valid_to: Time | None = None
    on_conflict: OnConflict = Field(
        default="refuse", description="What to do about a stated claim of equal standing."
    )


class ClaimInput(_Window):
    subject: Phrase
    predicate: Phrase
    value: Phrase
    positive: bool = True
    single: bool | None = Field(
        default=None,
        description="Whether the attribute holds one value; by default its words tell.",
    )
    scope: Label = "default"
    author: Label | None = None
    support: list[Support] = Field(default=[], max_length=20)
    state: Literal["accepted", "proposed"] = "accepted"


class Review(Request):
    base_revision: int = Field(description="The revision that the caller has seen.")


class Acceptance(Review, _Window):
    """A window that is given replaces the proposal's."""


class Correction(Review, _Window):
    """Fields that are left out stay as they are."""

    subject: Phrase | None = None
    predicate: Phrase | None = None
    value: Phrase | None = None
    positive: bool | None = None

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if not self.model_fields_set - {"base_revision", "on_conflict"}:
            raise ValueError("give at least one field to correct")
        return self


class AsOf(Request):
    valid_at: Time | None = None
    known_at: Time | None = None


class ClaimQuery(PageQuery, AsOf):
    subject: Lookup | None = None
    scope: Label | None = None
    source_id: UUID | None = None
    status: ClaimStatus | None = None


class Claim(BaseModel):
    id: UUID
    revision: int
    subject: str
    predicate: str
    value: str
    positive: bool
    single: bool
    scope: str
    author: str
    origin: Origin
    state: State
    blocked: bool
    status: ClaimStatus
    stale_since: datetime | None
    valid_from: datetime | None
    valid_to: datetime | None
    said_at: datetime
    recorded_at: datetime
    action: Action = Field(description="What made this revision.")
    actor: str
    extractor: str = Field(description="The name and version of what read it.")
    rule: str = Field("", description="That extractor's id for the rule that read it, if any.")
    lifecycle: Lifecycle | None = Field(description="Its source's. A proposal has none.")
    text: str | None = Field(description="The words that say it.")
    support: list[Support] = Field(description="The span of `text`, then any that were given.")


class DecisionInfo(BaseModel):
    id: UUID
    kind: DecisionKind
    winner: UUID = Field(description="In a dispute, merely the claim that came into it later.")
    loser: UUID
    reason: str
    explanation: str = ""
    effective_at: datetime
    recorded_at: datetime
    decided_by: str | None = Field(description="Null when it was read from the text.")
    ended_at: datetime | None
    undone_by: str | None
    part_of: UUID | None = Field(
        default=None,
        description="The first decision of the same dispute or choice. They are undone together.",
    )


class History(BaseModel):
    revisions: list[Claim]
    timeline: list[Claim] = Field(description="The claim and those tied to it, oldest first.")
    decisions: list[DecisionInfo]


class HistoryRequest(Request):
    fact: Lookup = Field(description="A claim's id, or words to find the fact by.")
    scopes: list[Label] | None = None


class Histories(BaseModel):
    items: list[History]


class Dispute(BaseModel):
    id: UUID
    reason: str
    explanation: str
    claims: list[Claim] = Field(description="Two or more. Each disagrees with at least one other.")


class Resolution(Request):
    keep: UUID | Literal["both"] = Field(
        description="The id of the claim that is right, or `both` to keep them all."
    )
