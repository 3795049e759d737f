"""What is declared of whole sources: that one replaces another, expires, or stays beside one."""

from datetime import datetime
from typing import Literal, Self
from uuid import UUID

from pydantic import BaseModel, Field, model_validator

from recollect.models.base import PageQuery, Request, Time

ReplacementKind = Literal["declared", "document", "expiry", "kept"]


class Replacement(BaseModel):
    id: UUID
    kind: ReplacementKind = Field(
        description="`declared` by a writer, read from a `document`'s own status, an `expiry`, "
        "or a pair that is `kept` side by side."
    )
    earlier: UUID = Field(description="The source that is replaced, unless it is kept.")
    earlier_version: int = Field(description="A version after this one is not replaced.")
    later: UUID | None = Field(description="Null when nothing takes its place.")
    effective_at: datetime
    recorded_at: datetime
    decided_by: str
    ended_at: datetime | None = None
    undone_by: str | None = Field(
        default=None, description="Null though it has ended: it was withdrawn with its grounds."
    )
    stands: bool = Field(
        default=True, description="False once it has ended, or `earlier` has a newer version."
    )


class ReplacementRequest(Request):
    earlier: UUID
    later: UUID
    keep: Literal["later", "both"] = Field(
        default="later", description="`later` supersedes all of the earlier source."
    )
    whole: bool = Field(default=False, description="Needed to replace a long source.")

    @model_validator(mode="after")
    def _names_two_sources(self) -> Self:
        if self.earlier == self.later:
            raise ValueError("`earlier` and `later` must be two different sources")
        return self


class ReplacementQuery(PageQuery):
    source_id: UUID | None = Field(default=None, description="On either side.")


class EarlierNote(BaseModel):
    """A note that a later one may replace."""

    source_id: UUID
    version: int
    title: str | None
    text: str = Field(description="The passage that seems to be outdated.")
    probability: float


class MayReplace(BaseModel):
    items: list[EarlierNote] = Field(description="Up to three, the likeliest first.")


class Expiry(Request):
    expires_at: Time | None = Field(description="Null takes the expiry away.")
