"""Erasures, their receipts, fences and shares."""

from datetime import datetime
from typing import Literal, Self
from uuid import UUID

from pydantic import BaseModel, Field, model_validator

from recollect.models.base import BrainName, Label, Lookup, Request

Target = Literal["source", "claim", "text", "scope"]


class ErasureRequest(Request):
    source_id: UUID | None = None
    claim_id: UUID | None = None
    text: Lookup | None = Field(default=None, description="A value, wherever it occurs.")
    scope: Label | None = None
    dry_run: bool = False

    @model_validator(mode="after")
    def _one_target(self) -> Self:
        if [self.source_id, self.claim_id, self.text, self.scope].count(None) != 3:
            raise ValueError("give exactly one of source_id, claim_id, text and scope")
        return self


class Removed(BaseModel):
    """What left each store."""

    sources: int = 0
    versions: int = 0
    rewritten_versions: int = 0
    passages: int = 0
    postings: int = 0
    vectors: int = 0
    entities: int = 0
    claims: int = 0
    jobs: int = 0
    graph_nodes: int = 0
    copies: int = Field(default=0, description="Sources erased or rewritten in other Brains.")
    fences: int = Field(default=0, description="Put up, not removed.")


class Receipt(BaseModel):
    id: UUID | None = Field(description="Null for a dry run.")
    target: Target
    status: Literal["preview", "pending", "complete"]
    complete: bool
    stores: dict[str, bool] = Field(description="Whether each has confirmed.")
    counts: Removed
    erased: list[UUID] = Field(description="Sources that went whole.")
    rewritten: list[UUID] = Field(description="Sources that the value was cut from.")
    actor: str
    at: datetime
    warnings: list[str] = []


class VerifyRequest(Request):
    text: Lookup | None = Field(default=None, description="Also look for this in every store.")


class Traces(BaseModel):
    """What the stores themselves hold of a text, whether or not recall would return it."""

    versions: int
    postings: int = Field(description="Passages that hold all of its terms.")
    nearest_cosine: float | None
    entities: int = Field(description="Names in it that the graph knows.")


class Verification(BaseModel):
    clean: bool
    remaining: dict[str, int | None] = Field(description="By store; null if it cannot be asked.")
    traces: Traces | None


class Tombstone(BaseModel):
    id: UUID
    status: Literal["erased"] = "erased"
    erasure_id: UUID
    erased_at: datetime
    text: None = None
    title: None = None
    key: None = None


class FenceInfo(BaseModel):
    id: UUID
    erasure_id: UUID
    tokens: int
    created_at: datetime


class ShareRequest(Request):
    source_id: UUID
    to_brain: BrainName
    scope: Label | None = Field(default=None, description="Of the copy; the original's by default.")


class Imported(BaseModel):
    sources: int
    claims: int
    fences: int
    warnings: list[str]
