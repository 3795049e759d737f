"""What is carried out and journalled: ids and fingerprints, never text."""

import json
from datetime import datetime
from typing import Annotated, Any, Literal
from uuid import UUID

from pydantic import BaseModel, BeforeValidator, Field, PlainSerializer

from recollect.models.erasure import Target
from recollect.text.fingerprints.leftovers import Probe
from recollect.text.fingerprints.matching import Fingerprint


def _digest_at(place: int) -> BeforeValidator:
    def parse(value: Any) -> Any:
        if not isinstance(value, list):
            return value
        return (*value[:place], bytes.fromhex(value[place]), *value[place + 1 :])

    return BeforeValidator(parse)


_AS_HEX = PlainSerializer(lambda one: [v.hex() if isinstance(v, bytes) else v for v in one])
StoredFingerprint = Annotated[Fingerprint, _digest_at(2), _AS_HEX]
StoredProbe = Annotated[Probe, _digest_at(1), _AS_HEX]


class NewFence(BaseModel):
    fingerprints: list[StoredFingerprint] = Field(description="One, then its other spellings.")
    scopes: list[int] | None = Field(description="Hashed names. Null for the whole Brain.")


class Outcome(BaseModel):
    """What an order took, for an import that lacks the key of its fingerprints."""

    erased: list[UUID] = []
    rewritten: list[UUID] = []
    claims: list[UUID] = []


class Order(BaseModel):
    """What to erase in one Brain."""

    id: UUID
    brain: UUID
    target: Target
    sources: list[UUID] = []
    claims: list[UUID] = []
    scope: int | None = Field(default=None, description="A hashed name. All that it holds goes.")
    emptied_scope: int | None = Field(default=None, description="Its name goes if it is empty.")
    author: str | None = Field(default=None, description="A fingerprint. Their versions go.")
    cut: list[StoredFingerprint] = []
    within: list[UUID] | None = Field(default=None, description="Cut from these sources alone.")
    probes: list[StoredProbe] = []
    fenced: list[NewFence] = []
    receipt_scopes: list[int] | None = Field(
        default=None, description="The hashed scopes that a key needs to see it. Empty for all."
    )
    forebears: list[UUID] = Field(default=[], description="That the Brain was imported from.")
    imported_at: datetime | None = None
    outcome: Outcome = Outcome()
    # Format 1 has these two in place of `fenced`.
    fences: list[StoredFingerprint] = []
    fence_scopes: list[int] | None = None

    @property
    def all_fences(self) -> list[NewFence]:
        older = (NewFence(fingerprints=[one], scopes=self.fence_scopes) for one in self.fences)
        return [*older, *self.fenced]


class Lifted(BaseModel):
    """A fence that was taken down."""

    erasure_id: UUID
    digest: str
    scopes: list[int] | None


class Entry(BaseModel):
    """One request that a restore must not undo."""

    format: Literal[1, 2] = 2
    id: UUID
    actor: str
    orders: list[Order] = Field(default=[], description="Its own, then those for its copies.")
    deleted_brain: UUID | None = None
    lifted: dict[UUID, list[Lifted]] = Field(default={}, description="By Brain.")
    revoked_keys: list[UUID] = []
    withdrawn_grants: list[tuple[UUID, UUID]] = Field(default=[], description="Brain and key.")

    def as_json(self) -> str:
        content = self.model_dump(mode="json", exclude_defaults=True)
        return json.dumps({"format": self.format, **content}, separators=(",", ":"))
