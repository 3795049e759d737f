"""The recall filter. Every condition that is given must hold."""

from contextlib import suppress
from datetime import date, datetime, time, tzinfo
from typing import Annotated, Any, Self

from pydantic import (
    BeforeValidator,
    Field,
    PlainValidator,
    StrictBool,
    StrictFloat,
    StrictInt,
    model_validator,
)

from recollect.models.base import Lookup, Request, parse_time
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


def _day_or_time(value: object) -> date | datetime:
    """Keep a bare date as a date, since it stands for a whole day."""
    if isinstance(value, str):
        with suppress(ValueError):
            return date.fromisoformat(value)
    return value if type(value) is date else parse_time(value)


_Bound = Annotated[
    date | datetime, PlainValidator(_day_or_time, json_schema_input_type=datetime | date)
]


class TimeRange(_Conditions):
    gt: _Bound | None = None
    gte: _Bound | None = None
    lt: _Bound | None = None
    lte: _Bound | None = None

    def bounds(self, zone: tzinfo) -> dict[str, datetime]:
        """Return the moment of each given bound. A bare date is that whole day in `zone`."""
        return {
            name: bound if isinstance(bound, datetime) else datetime.combine(bound, edge, zone)
            for name, edge in (
                ("gt", time.max),
                ("gte", time.min),
                ("lt", time.min),
                ("lte", time.max),
            )
            if (bound := getattr(self, name)) is not None
        }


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
