"""Erasures, their receipts, fences and shares."""

from datetime import datetime
from typing import Literal, Self
from uuid import UUID

from pydantic import BaseModel, Field, model_validator

from recollect.models.base import BrainName, Label, Lookup, PageQuery, Request

Target = Literal["source", "claim", "text", "scope", "author"]
FenceReach = Literal["scope", "brain", "none"]
# Cutting a value from an author can make it longer than a writer may send.
_LONGEST_AUTHOR = 2000
_LEFTOVERS = "Sources that seem to hold the value still, in a form that is not cut."
_WIDE = "Whether 0.1.0 put it across the Brain, where an erasure now fences one scope."


class ErasureRequest(Request):
    source_id: UUID | None = None
    claim_id: UUID | None = None
    text: Lookup | None = Field(default=None, description="A value, wherever it occurs.")
    scope: Label | None = None
    author: Lookup | None = Field(default=None, description="All that one person wrote.")
    fence: FenceReach | None = Field(
        default=None, description="How far its fences reach: `brain` for `text`, or else `scope`."
    )
    dry_run: bool = False

    @model_validator(mode="after")
    def _one_target(self) -> Self:
        if [self.source_id, self.claim_id, self.text, self.scope, self.author].count(None) != 4:
            raise ValueError("give exactly one of source_id, claim_id, text, scope and author")
        if self.author is not None and not 0 < len(self.author.strip()) <= _LONGEST_AUTHOR:
            raise ValueError(f"an author has 1 to {_LONGEST_AUTHOR:,} characters")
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
    leftovers: list[UUID] = Field(default=[], description=_LEFTOVERS)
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
    leftovers: list[UUID] = Field(description=_LEFTOVERS)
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
    target: Target | None = Field(description="Of its erasure.")
    reach: Literal["scope", "brain"]
    scopes: list[str] | None = Field(description="Those that it reaches and that have a name.")
    matches: Literal["sentence", "words"] = Field(description="Only a whole sentence, or anywhere.")
    wide: bool = Field(description=_WIDE)


class FenceQuery(PageQuery):
    wide: bool | None = Field(default=None, description=_WIDE)


class ExportQuery(Request):
    scope: Label | None = Field(default=None, description="Export this scope alone.")


class ShareRequest(Request):
    source_id: UUID
    to_brain: BrainName
    scope: Label | None = Field(default=None, description="Of the copy; the original's by default.")


class Imported(BaseModel):
    sources: int
    claims: int
    fences: int
    warnings: list[str]
