"""Sources as they are written and read."""

from datetime import datetime
from typing import Any, Literal, Self
from uuid import UUID

from pydantic import BaseModel, Field, field_validator, model_validator

from recollect.models.base import Label, Lookup, PageQuery, Request, Time
from recollect.models.replacements import EarlierNote

Kind = Literal["document", "note", "turn"]
TurnRole = Literal["user", "assistant", "tool"]
Status = Literal[
    "current", "partly_superseded", "superseded", "retracted", "disputed", "upcoming", "erased"
]
Lifecycle = Literal["active", "archived", "deleted"]
Outcome = Literal["created", "updated", "unchanged", "fenced"]


class SourceInput(Request):
    text: str
    title: str | None = None
    key: str | None = Field(default=None, description="A known key makes a new version.")
    kind: Kind = "document"
    scope: Label = "default"
    author: str | None = None
    role: TurnRole | None = Field(default=None, description="Of a turn; `user` by default.")
    thread: str | None = None
    occurred_at: Time | None = None
    tags: list[str] = Field(default=[])
    metadata: dict[str, Any] = Field(default={})
    pinned: bool | None = Field(default=None, description="Left as it is when not given.")
    replaces: list[UUID] = Field(
        default=[], max_length=100, description="Sources in its scope that it supersedes."
    )
    expires_at: Time | None = Field(default=None, description="When it stops being true.")

    @field_validator("replaces", mode="before")
    @classmethod
    def _null_replaces_nothing(cls, value: object) -> object:
        return [] if value is None else value

    @model_validator(mode="after")
    def _expires_after_it_occurs(self) -> Self:
        if self.expires_at and self.occurred_at and self.expires_at <= self.occurred_at:
            raise ValueError("`expires_at` must be after `occurred_at`")
        return self

    @model_validator(mode="after")
    def _role_is_for_turns(self) -> Self:
        if self.kind == "turn":
            self.role = self.role or "user"
        elif self.role is not None:
            raise ValueError("only a source of kind `turn` has a role")
        return self


class WriteRequest(Request):
    sources: list[SourceInput]
    once: bool = Field(
        default=False,
        description="Leave a turn as it is if it is stored already, even under another key.",
    )
    moved: dict[Lookup, Lookup] = Field(
        default={},
        description="By a file's new path, its old one. A source under the new path continues "
        "the one that has the old path in its key.",
    )


class WriteResult(BaseModel):
    id: UUID | None = Field(description="Null when nothing but erased text was sent.")
    key: str | None
    version: int | None
    outcome: Outcome
    warnings: list[str]


class SavedNote(WriteResult):
    may_replace: list[EarlierNote] = Field(
        default=[], description="Earlier notes that it may outdate. Nothing is done about them."
    )


class WriteResponse(BaseModel):
    results: list[WriteResult]


class VersionQuery(Request):
    version: int | None = Field(default=None, ge=1, lt=2**31, description="The newest by default.")


class SourceQuery(PageQuery):
    scope: Label | None = None
    kind: Kind | None = None
    key: Lookup | None = None
    key_prefix: Lookup | None = None
    text_sha256: Lookup | None = Field(default=None, description="Only sources with this digest.")
    digests: bool = Field(default=False, description="Whether to work out `text_sha256`.")


class ScopeQuery(PageQuery):
    prefix: Lookup | None = Field(default=None, description="Of the scope's name.")
    key_prefix: Lookup | None = Field(default=None, description="Count only such sources.")


class ScopeInfo(BaseModel):
    name: str
    sources: int = Field(description="Those that are not deleted.")


class SourceSummary(BaseModel):
    id: UUID
    key: str | None
    version: int
    title: str | None
    kind: Kind
    scope: str
    author: str | None
    role: TurnRole | None
    thread: str | None
    written_by: str
    occurred_at: datetime | None
    recorded_at: datetime
    tags: list[str]
    metadata: dict[str, Any]
    pinned: bool
    status: Status
    lifecycle: Lifecycle
    replaces: list[UUID] = Field(default=[], description="The sources that it supersedes.")
    replaced_by: list[UUID] = Field(default=[])
    expires_at: datetime | None = None
    ended_at: datetime | None = Field(default=None, description="When it was replaced or expired.")


class ListedSource(SourceSummary):
    text_sha256: str | None = Field(description="Of the text as it now stands, if asked for.")


class Source(SourceSummary):
    text: str
