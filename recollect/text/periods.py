"""The period that a query asks about, from a date as people say it in English.

dateparser does not serve here: it takes "we" for Wednesday and "may" for a month, misses
"last weekend", and gives moments where periods and ranges are needed.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from recollect.text.dates import MONTHS, WEEKDAYS

EARLIEST, LATEST = datetime(1000, 1, 1, tzinfo=UTC), datetime(9000, 1, 1, tzinfo=UTC)
"""The ends of a range that is open."""

_UNITS = {
    "hour": relativedelta(hours=1),
    "day": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "weekend": relativedelta(weeks=1),
    "fortnight": relativedelta(weeks=2),
    "month": relativedelta(months=1),
    "quarter": relativedelta(months=3),
    "year": relativedelta(years=1),
}
_SPELT = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
_COUNTS = {word: number for number, word in enumerate(_SPELT.split(), 1)} | {
    "a": 1, "an": 1, "twenty": 20, "thirty": 30, "couple": 2, "few": 3, "several": 4,
}  # fmt: skip
_VAGUE = ("couple", "few", "several")
_STEPS = {"last": -1, "previous": -1, "past": -1, "this": 0, "next": 1}
_DAYS = {"day before yesterday": -2, "yesterday": -1, "tomorrow": 1}

_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DAY = r"(?P<day>0?[1-9]|[1-3]\d)(?:st|nd|rd|th)?"
_MONTH = rf"(?P<month>{'|'.join(MONTHS)})\b\.?"
_WEEKDAY = rf"(?P<weekday>{'|'.join(WEEKDAYS)})"
_UNIT = rf"(?P<unit>{'|'.join(_UNITS)})"
_COUNT = rf"(?:a )?(?P<count>\d{{1,4}}|{'|'.join(_COUNTS)})(?: of)?"
_STEP = rf"(?P<step>{'|'.join(_STEPS)})"
_FLAGS = re.IGNORECASE | re.ASCII


def _ending(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words})(?: the)?[ -]?\Z", _FLAGS)


# A month, a year or a weekday by itself is a date only after one of these words, or in a range.
_INTRODUCES = _ending("in|on|during|of|early|late|mid")
_OPENS = _ending(
    "(?P<since>since|starting(?: from| in| on)?)|(?P<after>after)"
    "|(?P<before>before|prior to)|(?P<until>until|till|up to)|(?P<first>from|between)"
)
_NEXT_TO = _ending(rf"(?:{_WEEKDAY}|(?P<unit>day|week|weekend|month)) (?P<side>before|after)")
_DAYS_FROM = re.compile(rf"\b{_DAY}(?: ?[-–] ?| (?:to|and|until|through) )(?:the )?\Z", _FLAGS)
_JOINS = re.compile(r" ?[-–] ?| (?:to|(and)|until|till|through)(?: the)? ", _FLAGS)
_ONWARDS = re.compile(r" (?:onwards?|on\b(?! \w)|(?:to|until|till|and) now\b)", _FLAGS)
# The words before a date that matter are all within this many characters of it.
_LOOK_BACK = 32


class Period(NamedTuple):
    """From `start` to just before `end`."""

    start: datetime
    end: datetime
    words: str = ""
    """What the query calls it."""


_Parts = dict[str, str]
_Reader = Callable[[_Parts, datetime], Period]


def _written(parts: _Parts, now: datetime) -> Period:
    """Read a day, a month or a year. Without its year, it is the latest that has begun."""
    name, day = parts.get("month", "1"), int(parts.get("day", 1))
    month = MONTHS.get(name) or int(name)
    year = int(parts.get("year") or now.year - ((month, day) > (now.month, now.day)))
    if step := parts.get("step"):
        is_beyond = (month - now.month) * _STEPS[step] > 0
        year = now.year + _STEPS[step] * (not is_beyond)
    unit = "day" if "day" in parts else "month" if "month" in parts else "year"
    return _holding(datetime(year, month, day, tzinfo=now.tzinfo), unit)


def _in_figures(parts: _Parts, now: datetime) -> Period:
    """Read 25/12/2026 or 12/25/2026. One that could be either is refused, unless it has dots."""
    first, second = int(parts["first"]), int(parts["second"])
    if parts["mark"] != "." and first != second and max(first, second) <= 12:
        raise ValueError
    day, month = (second, first) if second > 12 else (first, second)
    return _holding(datetime(int(parts["year"]), month, day, tzinfo=now.tzinfo), "day")


def _quarter(parts: _Parts, now: datetime) -> Period:
    first_month = _written(parts | {"month": str(3 * int(parts["number"]) - 2)}, now)
    return _holding(first_month.start, "quarter")


def _near_day(parts: _Parts, now: datetime) -> Period:
    return _holding(now + timedelta(days=_DAYS.get(parts.get("name", ""), 0)), "day")


def _last_night(_: _Parts, now: datetime) -> Period:
    midnight = _holding(now, "day").start
    return Period(midnight - timedelta(hours=7), midnight + timedelta(hours=6))


def _ago(parts: _Parts, now: datetime) -> Period:
    """Read "three days ago". A count of weeks or hours is meant to the nearest one."""
    count, unit = _count(parts), parts["unit"]
    most, least = (count + 1, 2) if parts["count"] in _VAGUE else (count, count)
    first, last = (now - _UNITS[unit] * number for number in (most, least))
    if unit == "hour":
        return Period(first - timedelta(hours=1), last + timedelta(hours=1))
    if unit in ("week", "fortnight"):
        first, last, unit = first - timedelta(days=3), last + timedelta(days=3), "day"
    return Period(_holding(first, unit).start, _holding(last, unit).end)


def _until_now(parts: _Parts, now: datetime) -> Period:
    """Read "the past two weeks"."""
    start = now - _UNITS[parts["unit"]] * _count(parts)
    whole = start if parts["unit"] == "hour" else _holding(start, "day").start
    return Period(whole, _holding(now, "day").end)


def _stepped(parts: _Parts, now: datetime) -> Period:
    """Read "last month". "Over the weekend" is the latest one that has begun."""
    steps = _STEPS[parts["step"]] if "step" in parts else -(now.weekday() < 5)
    return _holding(now + _UNITS[parts["unit"]] * steps, parts["unit"])


def _weekday(parts: _Parts, now: datetime) -> Period:
    """Read "last Tuesday" as the latest before today, and "this Tuesday" as the one of its week."""
    ahead, step = WEEKDAYS.index(parts["weekday"]) - now.weekday(), parts.get("step")
    if step and ("week" in parts or step == "this"):
        days = ahead + 7 * _STEPS[step]
    elif step == "next":
        days = ahead % 7 or 7
    else:
        days = -(-ahead % 7 or 7 * bool(step))
    return _holding(now + timedelta(days=days), "day")


class _Form(NamedTuple):
    pattern: re.Pattern[str]
    read: _Reader
    bare: bool
    """Whether the words are as often something else than a date."""


def _form(pattern: str, read: _Reader, *, bare: bool = False) -> _Form:
    return _Form(re.compile(rf"(?<![\w./]){pattern}(?![\w/]|\.\d)", _FLAGS), read, bare)


_NO_OF, _UNPLACED = r"(?!s? of\b)", r"(?! (?:of|before|after)\b)"
_FORMS = (
    _form(rf"{_YEAR}[-/](?P<month>\d\d)[-/](?P<day>\d\d)", _written),
    _form(rf"(?P<first>\d\d?)(?P<mark>[./-])(?P<second>\d\d?)(?P=mark){_YEAR}", _in_figures),
    _form(rf"{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?", _written),
    _form(rf"{_MONTH} (?:the )?{_DAY}\b(?:,? ?{_YEAR})?", _written),
    _form(rf"{_MONTH},? (?:of )?{_YEAR}", _written),
    _form(rf"{_STEP} (?!may [a-z]){_MONTH}(?!,? \d)", _written),
    _form(rf"q(?P<number>[1-4]),? (?:of )?{_YEAR}", _quarter),
    _form(rf"(?P<name>{'|'.join(_DAYS)}|today)", _near_day),
    _form("(?:tonight|this (?:morning|afternoon|evening))", _near_day),
    _form("last night", _last_night),
    _form(rf"{_COUNT} {_UNIT}s? (?:ago|back)", _ago),
    _form(rf"(?:last|past|previous) {_COUNT} {_UNIT}s{_NO_OF}", _until_now),
    _form(rf"(?:the last|past) (?!weekend){_UNIT}{_NO_OF}", _until_now),
    _form(rf"(?:{_STEP}) (?!hour|day|fortnight){_UNIT}{_NO_OF}", _stepped),
    _form(r"(?:over|at|on|during) the (?P<unit>weekend)" + _UNPLACED, _stepped),
    _form(rf"{_WEEKDAY},? (?:of )?{_STEP} (?P<week>week)", _weekday),
    _form(rf"{_STEP} (?P<week>week),? on {_WEEKDAY}", _weekday),
    _form(rf"{_STEP} {_WEEKDAY}{_NO_OF}", _weekday),
    _form(rf"{_YEAR}-(?P<month>0[1-9]|1[0-2])(?!-)", _written, bare=True),
    _form(r"q(?P<number>[1-4])", _quarter, bare=True),
    _form(rf"{_WEEKDAY}{_UNPLACED}(?!,? (?:the )?(?:\d|{'|'.join(MONTHS)}))", _weekday, bare=True),
    _form(_MONTH, _written, bare=True),
    _form(rf"{_YEAR}(?!-\d\d\b)", _written, bare=True),
)


class _Date(NamedTuple):
    """One date in a query, not yet placed in time."""

    start: int
    end: int
    form: _Form
    parts: _Parts

    @property
    def floats(self) -> bool:
        """Whether it could be of any year or week, so that the other end of a range places it."""
        return self.form.read in (_written, _weekday) and not self.parts.keys() & {"year", "step"}

    def at(self, now: datetime) -> Period:
        return self.form.read(self.parts, now)


def period(query: str, now: datetime, zone: tzinfo = UTC) -> Period | None:
    """Return the first period that a query names. Days begin and end in the asker's `zone`."""
    text = " ".join(query.split())
    dates = [*_dates(text)]
    for date, following in zip(dates, [*dates[1:], None], strict=False):
        # There may be no such day, or the calendar may end first.
        with suppress(ValueError, OverflowError):
            if found := _around(text, date, following, now.astimezone(zone)):
                start, end = (moment.astimezone(UTC) for moment in found[:2])
                return Period(start, min(end, LATEST), found.words) if start < end else None
    return None


def _dates(text: str) -> Iterator[_Date]:
    """Yield the dates in order. Of several that overlap, the first and longest counts."""
    matches = [(match, form) for form in _FORMS for match in form.pattern.finditer(text)]
    reached = 0
    for match, form in sorted(matches, key=lambda one: (one[0].start(), -one[0].end())):
        if match.start() >= reached:
            reached = match.end()
            parts = {name: value.lower() for name, value in match.groupdict().items() if value}
            yield _Date(*match.span(), form, parts)


def _around(text: str, date: _Date, following: _Date | None, now: datetime) -> Period | None:
    """Return the period of a date together with the words around it, or None if it is none."""
    before = max(date.start - _LOOK_BACK, 0), date.start
    opens = _OPENS.search(text, *before)
    first, word = (opens.start(), opens.lastgroup) if opens else (date.start, None)
    joined = following and _JOINS.fullmatch(text, date.end, following.start)
    if following and joined and (word == "first" or not (joined[1] or following.form.bare)):
        return _between(date, following, now)._replace(words=text[first : following.end])
    start, end, _ = date.at(now)
    if "day" in date.parts and (days := _DAYS_FROM.search(text, *before)):
        return Period(start.replace(day=int(days["day"])), end, text[days.start() : date.end])
    if beside := _NEXT_TO.search(text, *before):
        return _next_to(beside, start, end)._replace(words=text[beside.start() : date.end])
    words = text[first : date.end]
    if word == "since" or (word and _ONWARDS.match(text, date.end)):
        return Period(start, max(_holding(now, "day").end, end), words)
    ranges = {"after": (end, LATEST), "before": (EARLIEST, start), "until": (EARLIEST, end)}
    if word in ranges:
        return Period(*ranges[word], words)
    is_all = date.end - date.start >= len(text.rstrip("?.")) and "year" not in date.parts
    counts = not date.form.bare or word or is_all or _INTRODUCES.search(text, *before)
    return Period(start, end, text[date.start : date.end]) if counts else None


def _between(first: _Date, last: _Date, now: datetime) -> Period:
    """Return the range from one date to another, both included."""
    if not last.floats or first.form.read is not last.form.read:
        end = last.at(now).end
        return Period(first.at(end - timedelta(hours=1) if first.floats else now).start, end)
    start, cycle = first.at(now).start, _UNITS["year" if last.form.read is _written else "week"]
    return Period(start, last.at(start + cycle - timedelta(hours=1)).end)


def _next_to(beside: re.Match[str], start: datetime, end: datetime) -> Period:
    """Read "the week before" or "the Friday after" some period."""
    unit, weekday = (beside["unit"] or "").lower(), (beside["weekday"] or "").lower()
    is_before = beside["side"].lower() == "before"
    if unit in ("day", "week", "month"):
        return Period(start - _UNITS[unit], start) if is_before else Period(end, end + _UNITS[unit])
    parts = {"weekday": weekday or "saturday", "step": "last" if is_before else "next"}
    day = _weekday(parts, start if is_before else end - timedelta(hours=1))
    return _holding(day.start, unit or "day")


def _count(parts: _Parts) -> int:
    count = parts.get("count", "1")
    return _COUNTS.get(count) or int(count)


def _holding(moment: datetime, unit: str) -> Period:
    """Return the calendar's day, week, month, quarter or year that a moment lies in.

    A week starts on Monday, and the weekend is the last two days of the moment's week.
    """
    start = moment.replace(hour=0, minute=0, second=0, microsecond=0)
    if unit in ("week", "weekend"):
        monday = start - timedelta(days=start.weekday())
        return Period(monday + timedelta(days=5 * (unit == "weekend")), monday + _UNITS[unit])
    if unit != "day":
        months = {"month": 1, "quarter": 3, "year": 12}[unit]
        start = start.replace(month=(start.month - 1) // months * months + 1, day=1)
    return Period(start, start + _UNITS[unit])
