"""The names of the months and weekdays, and the day, month or year that a query asks about."""

import calendar
import re
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

# The standard library's names follow the locale, and these must be English.
MONTH_NAMES = (
    "january", "february", "march", "april", "may", "june", "july", "august", "september",
    "october", "november", "december",
)  # fmt: skip
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
# The number of each month, by its name and by its abbreviations.
MONTHS = {
    spelling: number for number, name in enumerate(MONTH_NAMES, 1) for spelling in (name, name[:3])
} | {"sept": 9}

_MONTH = "|".join(MONTHS)
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DAY = r"(?P<day>0?[1-9]|[1-3]\d)(?:st|nd|rd|th)?"
_NAMED = rf"(?P<month>{_MONTH})\b\.?"
_IN = r"(?:in|during|of|since|early|late|mid)[ -]"
# The most precise form comes first.
_FORMS = [
    re.compile(rf"\b{form}\b", re.IGNORECASE)
    for form in (
        rf"{_YEAR}-(?P<month>(?!00)\d\d)-(?P<day>(?!00)\d\d)",
        rf"{_DAY} (?:of )?{_NAMED}(?:,? ?{_YEAR})?",
        rf"{_NAMED} (?:the )?{_DAY}\b(?:,? ?{_YEAR})?",
        rf"{_NAMED},? (?:of )?{_YEAR}",
        rf"{_IN}(?P<month>{_MONTH})",
        rf"{_IN}{_YEAR}",
    )
]
_RELATIVE = re.compile(
    r"\b(?:(?P<day>today|yesterday)|(?P<which>this|last) (?P<unit>week|month|year)\b(?! of))",
    re.IGNORECASE,
)


class Period(NamedTuple):
    start: datetime
    end: datetime


def period(query: str, now: datetime) -> Period | None:
    """In UTC. A date without a year is the latest such date that has begun by `now`."""
    written = next(filter(None, (form.search(query) for form in _FORMS)), None)
    try:
        if written:
            return _written(written.groupdict(), now)
        relative = _RELATIVE.search(query)
        return _relative(relative, now.astimezone(UTC)) if relative else None
    except (ValueError, OverflowError):
        return None


def _written(parts: dict[str, str | None], now: datetime) -> Period:
    name, year = parts.get("month"), parts.get("year")
    month = None if not name else int(name) if name.isdigit() else _month_number(name)
    day = int(parts.get("day") or 0) or None
    if year:
        return _calendar(int(year), month, day)
    begun = (month or 1, day or 1) <= (now.month, now.day)
    return _calendar(now.year if begun else now.year - 1, month, day)


def _month_number(name: str) -> int:
    # A pattern that ignores case also matches "aprıl", which is no key.
    if (number := MONTHS.get(name.casefold())) is None:
        raise ValueError(name)
    return number


def _relative(match: re.Match[str], now: datetime) -> Period:
    today = _calendar(now.year, now.month, now.day).start
    back = (match["day"] or match["which"]).lower() in ("yesterday", "last")
    unit = (match["unit"] or "day").lower()
    if unit == "year":
        return _calendar(now.year - back, None, None)
    if unit == "month":
        inside = today.replace(day=1) - timedelta(days=back)
        return _calendar(inside.year, inside.month, None)
    length = timedelta(days=7 if unit == "week" else 1)
    start = today - timedelta(days=today.weekday() if unit == "week" else 0) - back * length
    return Period(start, start + length)


def _calendar(year: int, month: int | None, day: int | None) -> Period:
    start = datetime(year, month or 1, day or 1, tzinfo=UTC)
    days = (
        1 if day else calendar.monthrange(year, month)[1] if month else 365 + calendar.isleap(year)
    )
    return Period(start, start + timedelta(days=days))
