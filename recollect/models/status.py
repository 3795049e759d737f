"""How far the derived stores of a Brain have caught up."""

from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import BaseModel, Field

from recollect.models.base import Request
from recollect.models.extraction import ReadingProgress
from recollect.models.recall import Route, RouteState

JobKind = Literal["index", "embed", "provider", "claims", "model"]


class SettleRequest(Request):
    timeout_s: float = Field(default=60, ge=0, le=3600)
    source_ids: list[UUID] | None = Field(
        default=None, description="Wait for these alone, and not for a chat model to read them."
    )


class Settled(BaseModel):
    pending: int = Field(description="Jobs and graph updates that are still to be done.")
    failed: int
    stalled: int = Field(description="The part of `pending` that waits for something that is down.")
    for_model: int = Field(
        default=0, description="The part of the rest that a chat model has yet to read."
    )
    unavailable: dict[Route | Literal["claims"], str]


class Counts(BaseModel):
    sources: int
    versions: int
    passages: int
    entities: int
    claims: int
    scopes: int


class JobCounts(BaseModel):
    pending: int
    retrying: int = Field(description="The part of `pending` that has failed before.")
    failed: int
    errors: list[str] = Field(description="The commonest causes of failure.")


class Coverage(BaseModel):
    state: RouteState
    reason: str | None
    indexed: int
    total: int


class Usage(BaseModel):
    model: str
    provider: str
    passages: int
    tokens: int


class BrainStatus(BaseModel):
    brain: str
    graph: str
    counts: Counts
    jobs: JobCounts
    coverage: dict[Route, Coverage]
    usage: list[Usage]
    reading: ReadingProgress


class JobInfo(BaseModel):
    id: int = Field(description="For a key with scopes, a hash of the number in the logs.")
    kind: JobKind
    source_id: UUID
    state: Literal["pending", "retrying", "failed"]
    attempts: int
    error: str | None
    created_at: datetime


class Retried(BaseModel):
    retried: int


class Maintenance(BaseModel):
    queued: int
    expired: int
    retried: int
