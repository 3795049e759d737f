"""Brains, keys and audit events."""

from datetime import datetime
from typing import Literal, Self
from uuid import UUID

from pydantic import BaseModel, Field, model_validator

from recollect.models.base import BrainName, Label, PageQuery, Request, Time

Role = Literal["reader", "writer", "admin"]


class BrainRequest(Request):
    name: BrainName


class BrainSettings(Request):
    retention_days: int | None = Field(ge=1, le=36500, description="Null keeps sources for ever.")


class BrainInfo(BaseModel):
    name: str
    retention_days: int | None
    created_at: datetime


class Grant(Request):
    brain: BrainName
    role: Role
    scopes: list[Label] | None = Field(default=None, description="Every scope when not given.")


class KeyRequest(Request):
    name: Label
    member: Label | None = Field(default=None, description="Outlives the key; `name` by default.")
    grants: list[Grant] = Field(min_length=1, max_length=1000)
    expires_at: Time | None = Field(default=None, description="By default, when its maker does.")

    @model_validator(mode="after")
    def _one_grant_per_brain(self) -> Self:
        if len({grant.brain for grant in self.grants}) < len(self.grants):
            raise ValueError("grants name the same Brain twice")
        return self


class NewKey(BaseModel):
    id: UUID
    key: str = Field(description="Shown this once; only its hash is stored.")
    expires_at: datetime | None


class KeyQuery(PageQuery):
    member: Label | None = None


class KeyInfo(BaseModel):
    id: UUID
    name: str
    member: str
    grants: list[Grant]
    created_at: datetime
    expires_at: datetime | None
    revoked_at: datetime | None


class Identity(BaseModel):
    member: str
    key_id: UUID | None
    grants: list[Grant] | None = Field(description="Null for the owner, who may do everything.")
    expires_at: datetime | None


class Member(BaseModel):
    name: str
    keys: int = Field(description="That are neither revoked nor expired.")
    grants: list[Grant]


class MemberQuery(Request):
    brain: BrainName | None = Field(default=None, description="Only from this Brain.")


class Withdrawn(BaseModel):
    grants: int
    revoked_keys: int = Field(description="Those that were left with no grant.")


class AuditEvent(BaseModel):
    id: int = Field(description="For a key with scopes, `at` in microseconds since 1970.")
    at: datetime
    actor: str
    action: str
    ids: list[UUID]
