"""Which model makes a Brain's vectors, and what the provider has cost."""

from datetime import datetime
from typing import Literal, Self

from pydantic import BaseModel, Field, model_validator

from recollect.models.base import Request

Consent = Literal["embeddings", "extraction", "answers"]
"""What a Brain's admin may let a provider be used for."""
CallPurpose = Literal["query", "passage", "extraction", "answer"]
CONSENT_FOR: dict[CallPurpose, Consent] = {
    "query": "embeddings",
    "passage": "embeddings",
    "extraction": "extraction",
    "answer": "answers",
}


class EmbedderChoice(Request):
    provider: bool = Field(description="Whether to send passages and queries to the provider.")
    token_ceiling: int | None = Field(default=None, ge=1, lt=2**53, description="For each month.")

    @model_validator(mode="after")
    def _ceiling_goes_with_provider(self) -> Self:
        if self.provider != (self.token_ceiling is not None):
            raise ValueError("give a token_ceiling when turning the provider on, and only then")
        return self


class SpaceInfo(BaseModel):
    model: str
    provider: bool
    width: int
    embedded: int = Field(description="Of `passages`.")


class EmbedderInfo(BaseModel):
    active: SpaceInfo
    next: SpaceInfo | None = Field(description="Takes over when every passage is embedded.")
    passages: int
    token_ceiling: int | None
    tokens_this_month: int


class ProviderCall(BaseModel):
    id: int
    at: datetime
    model: str
    purpose: CallPurpose
    inputs: int
    tokens: int = Field(description="While it is only `sent`, the most that it can have cost.")
    outcome: Literal["sent", "answered", "refused"]
