"""The export format. A header is first and an end last; each record follows what it refers to."""

from typing import Annotated, Literal
from uuid import UUID, uuid5

from pydantic import ConfigDict, Field, TypeAdapter, field_validator

from recollect.models.base import Label, Request, Time
from recollect.models.claims import Action, DecisionKind, Origin, State, Support
from recollect.models.replacements import ReplacementKind
from recollect.models.sources import Lifecycle, SourceInput
from recollect.models.stored_claim import FIRST_EXTRACTOR, StoredClaim
from recollect.text.fingerprints.matching import Form

FORMAT_VERSION = 2
_Small = Annotated[int, Field(ge=0, lt=2**31)]
_Big = Annotated[int, Field(ge=-(2**63), lt=2**63)]
_ExtractorId = Label | Literal[""]


class _Record(Request):
    model_config = ConfigDict(ser_json_bytes="hex", val_json_bytes="hex")


class Header(_Record):
    type: Literal["recollect-brain"] = "recollect-brain"
    version: int = FORMAT_VERSION
    forebears: list[UUID] = Field(
        description="The Brain's own id, and of those it was imported from."
    )
    past_erasures: list[UUID] = Field(description="Those that the export reflects.")
    secret: bytes = Field(min_length=16, max_length=64, description="Keys its fences.")
    retention_days: int | None = Field(ge=1, le=36500)
    scope: Label | None = Field(default=None, description="If it holds one scope alone.")
    extractor: Label = FIRST_EXTRACTOR


def origin_alias(brain: UUID) -> UUID:
    """Return what stands for a Brain in the export of one scope, whose reader may not know it."""
    return uuid5(brain, "origin")


class Fence(_Record):
    type: Literal["fence"] = "fence"
    id: UUID
    erasure_id: UUID
    normaliser: Literal[1, 2]
    form: Form = "tokens"
    spelling_of: UUID | None = None
    anchor: _Small
    length: Annotated[int, Field(ge=1, lt=2**31)]
    digest: bytes
    scopes: list[_Big] | None
    created_at: Time


class PastState(_Record):
    until: Time
    pinned: bool
    lifecycle: Lifecycle


class Version(_Record):
    """In the order of arrival."""

    type: Literal["version"] = "version"
    source_id: UUID
    version: _Small
    arrival: _Big
    lifecycle: Lifecycle
    past_states: list[PastState]
    written_by: Label
    recorded_at: Time
    read: list[_Small] = Field(description="Where the passages start that were read for claims.")
    read_by: _ExtractorId = Field(default=FIRST_EXTRACTOR, description="Empty if by several.")
    source: SourceInput

    @field_validator("source")
    @classmethod
    def _declares_nothing(cls, source: SourceInput) -> SourceInput:
        if source.replaces or source.expires_at:
            raise ValueError("`replaces` and `expires_at` belong in records of type `replacement`")
        return source


class ClaimRevision(_Record):
    type: Literal["claim"] = "claim"
    id: UUID
    revision: _Small
    scope: Label
    origin: Origin
    state: State
    blocked: bool
    action: Action
    actor: Label
    author: str
    statement: StoredClaim
    extractor: Label = FIRST_EXTRACTOR
    said_at: Time
    dated: bool
    arrival: _Big
    recorded_at: Time
    replaced_at: Time | None
    corrected: bool
    said_in: _Big | None = Field(description="The arrival number of its version.")
    whole: bool
    support: list[Support]
    erased: bool = False


class Decision(_Record):
    type: Literal["decision"] = "decision"
    id: UUID
    scope: Label
    kind: DecisionKind
    winner: UUID
    loser: UUID
    reason: Label
    effective_at: Time
    recorded_at: Time
    decided_by: Label | None
    ended_at: Time | None
    undone_by: Label | None
    part_of: UUID | None = None
    side: UUID | None = None
    compatible: list[UUID] = Field(default=[])


class KeptApart(_Record):
    type: Literal["kept_apart"] = "kept_apart"
    source_id: UUID
    other_id: UUID


class Replacement(_Record):
    type: Literal["replacement"] = "replacement"
    id: UUID
    scope: Label
    kind: ReplacementKind
    earlier: UUID
    earlier_version: _Small
    later: UUID | None
    stated_in: UUID | None
    effective_at: Time
    recorded_at: Time
    decided_by: Label
    ended_at: Time | None
    undone_by: Label | None


class Tombstone(_Record):
    type: Literal["tombstone"] = "tombstone"
    id: UUID
    kind: Literal["source", "claim"]
    scope: Label
    erasure_id: UUID
    erased_at: Time


class AuditEvent(_Record):
    type: Literal["audit"] = "audit"
    at: Time
    actor: Label
    action: Label
    scope: Label | None
    ids: list[UUID]


class End(_Record):
    """Shows that the file was not cut short."""

    type: Literal["end"] = "end"
    records: int


Plain = Fence | Decision | KeptApart | Replacement | Tombstone | AuditEvent
Record = Header | Version | ClaimRevision | Plain | End
RECORD: TypeAdapter[Record] = TypeAdapter(Annotated[Record, Field(discriminator="type")])
