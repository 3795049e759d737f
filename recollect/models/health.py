"""The state of a process and its stores."""

from typing import Literal, Self

from pydantic import BaseModel, Field

from recollect.models.base import Request

CheckState = Literal["ok", "warning", "failing"]


class Check(BaseModel):
    name: str
    state: CheckState
    detail: str

    @classmethod
    def unless(cls, problem: str | None, name: str, detail: str) -> Self:
        return cls(name=name, state="failing" if problem else "ok", detail=problem or detail)


class Checks(BaseModel):
    items: list[Check]


class ReadinessQuery(Request):
    strict: bool = Field(default=False, description="Answer 503 when degraded, too.")


class Readiness(BaseModel):
    status: Literal["ready", "degraded", "unavailable"]
    checks: dict[str, CheckState]
