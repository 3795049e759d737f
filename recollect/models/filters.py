"""The recall filter. Every condition that is given must hold."""

from typing import Annotated, Any, Self

from pydantic import (
    BeforeValidator,
    Field,
    StrictBool,
    StrictFloat,
    StrictInt,
    model_validator,
)

from recollect.models.base import Lookup, Request, Time
from recollect.models.sources import Kind, TurnRole

_Ordered = StrictInt | StrictFloat | Lookup
_Scalar = StrictBool | _Ordered | None


def _as_list(value: Any) -> Any:
    """Accept one value, a list, `{"eq": value}` or `{"in": list}`."""
    if isinstance(value, dict) and value.keys() in ({"in"}, {"eq"}):
        (value,) = value.values()
    return value if isinstance(value, list) else [value]


def _as_tags(value: Any) -> Any:
    return value if isinstance(value, dict) else {"all": _as_list(value)}


def _as_condition(value: Any) -> Any:
    return value if isinstance(value, dict) else {"in": _as_list(value)}


class _Conditions(Request):
    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not any(getattr(self, name) is not None for name in type(self).model_fields):
            raise ValueError("give at least one condition")
        return self


class Tags(_Conditions):
    all: list[Lookup] | None = None
    any: list[Lookup] | None = None


class TimeRange(_Conditions):
    gt: Time | None = None
    gte: Time | None = None
    lt: Time | None = None
    lte: Time | None = None


class Condition(_Conditions):
    eq: _Scalar = None
    one_of: list[_Scalar] | None = Field(default=None, alias="in")
    gt: _Ordered | None = None
    gte: _Ordered | None = None
    lt: _Ordered | None = None
    lte: _Ordered | None = None


class Filter(Request):
    kind: Annotated[list[Kind], BeforeValidator(_as_list)] | None = None
    role: Annotated[list[TurnRole], BeforeValidator(_as_list)] | None = None
    author: Annotated[list[Lookup], BeforeValidator(_as_list)] | None = None
    thread: Annotated[list[Lookup], BeforeValidator(_as_list)] | None = None
    tags: Annotated[Tags, BeforeValidator(_as_tags)] | None = None
    occurred_at: TimeRange | None = Field(
        default=None, description="A source with no `occurred_at` counts by `recorded_at`."
    )
    recorded_at: TimeRange | None = None
    metadata: dict[Lookup, Annotated[Condition, BeforeValidator(_as_condition)]] = Field(
        default={}, max_length=32, description="By field name; dots reach into nested objects."
    )
