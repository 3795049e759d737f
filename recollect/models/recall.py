"""A recall request and its answer."""

from datetime import UTC, datetime, tzinfo
from typing import Any, Literal, Self, get_args
from uuid import UUID
from zoneinfo import ZoneInfo

from pydantic import BaseModel, Field, field_validator, model_validator

from recollect.models.base import BrainName, Label, LocalTime, Lookup, Request, Time, ZoneName
from recollect.models.claims import ClaimStatus, Origin
from recollect.models.filters import Filter
from recollect.models.sources import Kind, Lifecycle, Status, TurnRole

Route = Literal["exact", "lexical", "semantic", "graph"]
ROUTES: tuple[Route, ...] = get_args(Route)
RouteState = Literal["ok", "off", "empty", "partial", "unavailable"]
Relation = Literal[
    "mentions",
    "mentioned_by",
    "shares_name",
    "links_to",
    "linked_from",
    "named_in_query",
    "next_to",
    "superseded_by",
    "disputed_by",
]


CONFIDENT = 0.5
"""The confidence from which an item more likely bears on the query than not."""


class Asking(Request):
    """The circumstances of a query, which a recall and a window take alike."""

    conversation: list[Lookup] = Field(
        default=[], description="The turns before the query, oldest first. The last six are read."
    )
    timezone: ZoneName | None = Field(
        default=None, description="For dates. By default the offset of `valid_at`, or else UTC."
    )
    min_confidence: float = Field(default=0, ge=0, le=1)

    @field_validator("conversation", mode="before")
    @classmethod
    def _null_is_no_turns(cls, value: object) -> object:
        return [] if value is None else value

    @property
    def zone(self) -> tzinfo:
        """The zone in which the asker's days begin and end."""
        return ZoneInfo(self.timezone) if self.timezone else UTC


class RecallRequest(Asking):
    query: Lookup
    limit: int = Field(default=10, ge=1)
    max_bytes: int = Field(default=16384, ge=1)
    routes: list[Route] = Field(default=list(ROUTES), min_length=1)
    scopes: list[Label] | None = Field(default=None, description="An empty list searches nothing.")
    filter: Filter | None = None
    mode: Literal["current", "history"] = "current"
    valid_at: LocalTime | None = Field(default=None, description="What was true at this time.")
    known_at: Time | None = Field(default=None, description="What was recorded by this time.")
    min_score: float = 0
    effort: Literal["fast", "deep"] = "fast"

    @property
    def zone(self) -> tzinfo:
        own = self.valid_at.tzinfo if self.valid_at and not self.timezone else None
        return own or super().zone


class SpanningRequest(RecallRequest):
    brains: list[BrainName] = Field(min_length=1, max_length=20)


class Hop(BaseModel):
    """One step to an item: from a source (none when from the query), through an entity."""

    source_id: UUID | None
    title: str | None
    relation: Relation
    entity: str = Field(description="Empty between claims or turns, and for an implied title.")
    start: int | None = Field(default=None, description="Of that source's passage with the link.")
    end: int | None = None


class ItemClaim(BaseModel):
    """A claim that an item makes. Offsets are in the source."""

    id: UUID
    status: ClaimStatus
    stale_since: datetime | None
    valid_from: datetime | None
    valid_to: datetime | None
    origin: Origin
    start: int
    end: int
    clause: tuple[int, int]


class Item(BaseModel):
    brain: str | None = Field(default=None, description="In a recall that spans Brains.")
    source_id: UUID
    key: str | None
    version: int
    title: str | None
    heading: str
    text: str = Field(description="In mode `current`, a label stands in for each stale span.")
    start: int = Field(description="Where `text` starts in the source, in code points.")
    end: int
    file: str | None = Field(default=None, description="The file that the source came from.")
    line: int | None = Field(default=None, description="Where `text` starts in that file.")
    page: int | None = None
    score: float
    confidence: float = Field(
        default=0, description="From 0 to 1, how likely it is to bear on the query, in any Brain."
    )
    routes: list[Route]
    status: Status
    newer: list[UUID] = Field(
        default=[],
        description="The sources of later items in this answer that probably outdate it.",
    )
    lifecycle: Lifecycle
    claims: list[ItemClaim]
    path: list[Hop]
    kind: Kind
    scope: str
    author: str | None
    role: TurnRole | None
    thread: str | None
    occurred_at: datetime | None
    recorded_at: datetime
    tags: list[str]
    metadata: dict[str, Any]
    replaced_by: list[UUID] = Field(default=[], description="Sources declared to supersede it.")
    expires_at: datetime | None = None
    ended_at: datetime | None = Field(default=None, description="When it was replaced or expired.")

    @model_validator(mode="after")
    def _cite_file(self) -> Self:
        file, line = self.metadata.get("file"), self.metadata.get("line")
        self.file = file if isinstance(file, str) else None
        if self.file and self.kind == "turn" and type(line) is int:
            self.line = line
        return self


class RouteReport(BaseModel):
    state: RouteState
    reason: str | None = None
    ms: float = 0
    hits: int = 0


class Diagnosis(BaseModel):
    routes: dict[Route, RouteReport]
    rerank: RouteReport | None = Field(default=None, description="With `effort: deep`.")
    warnings: list[str]
    ms: float


class RecallResponse(BaseModel):
    items: list[Item]
    context: str
    diagnosis: Diagnosis


class SpanningResponse(RecallResponse):
    brains: dict[str, Diagnosis] = Field(description="`diagnosis` has each route's worst state.")
