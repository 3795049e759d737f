"""Field types and rules that all shapes share."""

import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Annotated, Any, Generic, TypeVar
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from recollect.text.cleaning import one_line, storable
from recollect.text.secrets import redact

T = TypeVar("T")


class Request(BaseModel):
    """An unknown field is refused: ignoring a misspelt filter would widen a search."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class PageQuery(Request):
    limit: int = Field(default=50, ge=1, le=1000)
    cursor: str | None = None


class Page(BaseModel, Generic[T]):
    items: list[T]
    next_cursor: str | None


def parse_time(value: object) -> datetime:
    """Read ISO 8601. A time without a zone is UTC; bare numbers are too ambiguous to accept."""
    return parse_local_time(value).astimezone(UTC)


def parse_local_time(value: object) -> datetime:
    """Read a time as `parse_time` does, but keep its offset."""
    try:
        moment = value if isinstance(value, datetime) else datetime.fromisoformat(value)  # type: ignore[arg-type]
        moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
        # At either end of the calendar, this fails.
        moment.astimezone(UTC)
    except (TypeError, ValueError, OverflowError):
        raise ValueError("must be an ISO 8601 time, such as 2026-03-01T09:30:00Z") from None
    return moment


def _zone_name(value: str) -> str:
    try:
        ZoneInfo(value)
    except (KeyError, ValueError, OSError):
        raise ValueError("must be the IANA name of a time zone, such as Europe/Lisbon") from None
    return value


def is_label(value: str) -> bool:
    return 0 < len(value) <= 200 and value.isprintable() and value == value.strip()


def _label(value: str) -> str:
    if not is_label(value):
        raise ValueError("must be 1 to 200 printable characters, with no space at either end")
    return value


def _brain_name(value: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}", value):
        raise ValueError(
            "must be 1 to 64 letters, digits, dots, hyphens or underscores, "
            "starting with a letter or digit"
        )
    return value


Time = Annotated[datetime, BeforeValidator(parse_time)]
LocalTime = Annotated[datetime, BeforeValidator(parse_local_time)]
ZoneName = Annotated[str, Field(max_length=64), AfterValidator(_zone_name)]
Label = Annotated[str, AfterValidator(_label)]
BrainName = Annotated[str, AfterValidator(_brain_name)]
Lookup = Annotated[str, AfterValidator(storable)]
"""Text to compare with stored text, so cleaned in the same way."""


def describe_errors(errors: Sequence[Mapping[str, Any]]) -> str:
    """One line that names the fields that Pydantic refused, and never their values."""
    lines = []
    for error in errors[:3]:
        place = "".join(
            f"[{step}]" if isinstance(step, int) else "." + one_line(redact(str(step))[0], 60)
            for step in error["loc"]
        )
        unknown = error["type"] == "extra_forbidden"
        cause = "unknown field" if unknown else error["msg"].removeprefix("Value error, ")
        lines.append(f"{place.lstrip('.') or 'the request'}: {cause}")
    more = f" (and {len(errors) - 3} more)" if len(errors) > 3 else ""
    return "; ".join(lines) + more
