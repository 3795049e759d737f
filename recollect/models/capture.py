"""How a draft relates to the notes of a scope."""

from typing import Literal, Self
from uuid import UUID

from pydantic import BaseModel, Field, model_validator

from recollect.models.base import Label, Lookup, Request

Relationship = Literal["exact_duplicate", "update_candidate", "related", "independent", "uncertain"]


class Draft(Request):
    text: Lookup
    scope: Label = "default"
    tags: list[str] = Field(default=[])
    author: Label | None = None


class Confirmation(Draft):
    action: Literal["create", "update", "keep_both"]
    source_id: UUID | None = Field(default=None, description="The note to update, or to keep.")
    expected_version: int | None = None

    @model_validator(mode="after")
    def _names_its_note(self) -> Self:
        if (self.source_id is None) != (self.action == "create"):
            raise ValueError("`update` and `keep_both` need a source_id, and `create` takes none")
        if self.action == "update" and self.expected_version is None:
            raise ValueError("`update` needs the expected_version")
        return self


class Candidate(BaseModel):
    source_id: UUID
    version: int
    title: str | None
    text: str
    relationship: Relationship
    score: float
    matched_terms: list[str]
    reason: str


class Suggestion(BaseModel):
    relationship: Relationship
    primary_id: UUID | None
    candidates: list[Candidate]
    evaluated: int
    exhaustive: bool = Field(description="No note that could be related went unexamined.")
    truncated: bool = Field(description="More notes matched than are evaluated.")
    reason: str
