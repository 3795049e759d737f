"""The optional arguments of the client's methods. The server checks their values."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, TypedDict
from uuid import UUID

from recollect.models.claims import ClaimStatus, OnConflict
from recollect.models.context import Policy
from recollect.models.erasure import FenceReach
from recollect.models.recall import Route
from recollect.models.sources import Kind, TurnRole

Id = UUID | str
Moment = datetime | str


class SourceFields(TypedDict, total=False):
    title: str | None
    key: str | None
    kind: Kind
    scope: str
    author: str | None
    role: TurnRole | None
    thread: str | None
    occurred_at: Moment | None
    tags: Sequence[str]
    metadata: Mapping[str, Any]
    pinned: bool | None
    replaces: Sequence[Id]
    expires_at: Moment | None


class NewSource(SourceFields):
    text: str


class SourceFilter(TypedDict, total=False):
    scope: str | None
    kind: Kind | None
    key: str | None
    key_prefix: str | None


class _Reading(TypedDict, total=False):
    scopes: Sequence[str] | None
    filter: Mapping[str, Any] | None
    known_at: Moment | None
    conversation: Sequence[str]
    timezone: str | None
    min_confidence: float


class RecallOptions(_Reading, total=False):
    limit: int
    max_bytes: int
    routes: Sequence[Route]
    mode: Literal["current", "history"]
    valid_at: Moment | None
    min_score: float
    effort: Literal["fast", "deep"]


class ContextOptions(_Reading, total=False):
    open: Sequence[Id]
    force: Sequence[Id] | bool
    policy: Policy
    page_tokens: int
    recent: int
    label_ids: bool


class DraftOptions(TypedDict, total=False):
    scope: str
    tags: Sequence[str]
    author: str | None


class ClaimOptions(TypedDict, total=False):
    positive: bool
    single: bool | None
    scope: str
    author: str | None
    valid_from: Moment | None
    valid_to: Moment | None
    on_conflict: OnConflict
    support: Sequence[Mapping[str, Any]]
    state: Literal["accepted", "proposed"]


class ClaimFilter(TypedDict, total=False):
    subject: str
    scope: str
    source_id: Id
    status: ClaimStatus
    valid_at: Moment
    known_at: Moment


class Outlook(TypedDict, total=False):
    scopes: Sequence[str] | None
    valid_at: Moment | None
    known_at: Moment | None


class PathOptions(Outlook, total=False):
    limit: int
    max_steps: int


class ErasureTarget(TypedDict, total=False):
    text: str
    source_id: Id
    claim_id: Id
    scope: str
    author: str
    fence: FenceReach | None


class ModelOptions(TypedDict, total=False):
    ask: bool
    extract: bool
    hide: bool
    token_ceiling: int
