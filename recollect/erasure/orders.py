"""An erasure as it is carried out and journalled: ids and fingerprints, never text."""

from typing import Annotated, Any, Literal
from uuid import UUID

from pydantic import BaseModel, BeforeValidator, Field, PlainSerializer

from recollect.erasure.fingerprints import Print
from recollect.models.erasure import Target


def _parse(value: Any) -> Any:
    return (*value[:2], bytes.fromhex(value[2])) if isinstance(value, list) else value


StoredPrint = Annotated[
    Print, BeforeValidator(_parse), PlainSerializer(lambda one: [*one[:2], one.digest.hex()])
]


class Order(BaseModel):
    """What to do in one Brain."""

    id: UUID
    brain: UUID
    target: Target
    sources: list[UUID] = []
    claims: list[UUID] = []
    scope: int | None = Field(default=None, description="A hashed name.")
    cut: list[StoredPrint] = []
    within: list[UUID] | None = Field(default=None, description="Cut from these sources alone.")
    fences: list[StoredPrint] = []
    fence_scopes: list[int] | None = None


class Entry(BaseModel):
    """One request: its order first, then those for the Brains that held copies."""

    format: Literal[1] = 1
    id: UUID
    actor: str
    orders: list[Order] = []
    deleted_brain: UUID | None = None
