"""Dates as people and programs spell them."""

import re
from contextlib import suppress
from datetime import UTC, datetime

from dateutil import parser

from recollect.errors import InvalidInput
from recollect.text.cleaning import one_line
from recollect.text.decision_records import LONGEST_READ, outline
from recollect_api.files.file import DateOrder, File

# Seconds, or thousandths, millionths or billionths of one, from 2001 on.
_EPOCH = re.compile(r"(\d{10})((?:\d{3}){0,3})(?:\.(\d*))?")
_DATE_LABEL = re.compile(r"^[^\na-z]{0,12}+date\b|_date_", re.I | re.M)
_YEAR_FIRST = re.compile(r"\d{4}\D")
# dateutil reads GMT+2 as two hours behind, and cannot read the zone's name that JavaScript adds.
_ZONE_NOISE = re.compile(r"(?:GMT|UTC)(?=[+-]\d)|\([^()]*\)$")
# Names such as CST, BST and IST are missing because each stands for several zones.
_ZONE_HOURS = {"UTC": 0, "GMT": 0, "Z": 0, "CET": 1, "CEST": 2, "JST": 9}
_ZONE_HOURS |= {"EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}


class AmbiguousDate(InvalidInput):
    """It could be read with the day first or with the month first."""


def parse_date(spelt: str, order: DateOrder | None) -> str:
    """In ISO 8601 and UTC. A time without a zone is UTC."""
    try:
        moment = _moment(spelt.strip(), order)
        return (moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)).isoformat()
    except (ValueError, ArithmeticError):
        raise InvalidInput(
            f"cannot read {one_line(spelt, 40)!r} as a date; write it as 2026-03-01T09:30Z"
        ) from None


def record_date(file: File, text: str) -> dict[str, str]:
    """Return the field `occurred_at` if a text is a decision record that gives its date."""
    if not _DATE_LABEL.search(text, 0, LONGEST_READ):
        return {}
    layout = outline(text)
    spelt = layout.date() if layout.is_record(file.name or "") else None
    # A template has a description in its place.
    if spelt and any(map(str.isdigit, spelt)):
        try:
            return {"occurred_at": parse_date(spelt, file.options.dates)}
        except InvalidInput as error:
            file.report.warnings.append(f"goes in without its date: {error}")
    return {}


def _moment(spelt: str, order: DateOrder | None) -> datetime:
    if epoch := _EPOCH.fullmatch(spelt):
        return datetime.fromtimestamp(float(f"{epoch[1]}.{epoch[2]}{epoch[3] or ''}"), UTC)
    with suppress(ValueError):
        return datetime.fromisoformat(spelt)
    if len(spelt) > 100 or re.fullmatch(r"\d*+\.?\d*+", spelt):
        raise ValueError
    plain = _ZONE_NOISE.sub("", re.sub(r"[年月]", "-", spelt).replace("日", " "))
    if _YEAR_FIRST.match(plain):
        return _whole(plain, day_first=False)
    readings = {"dmy": _whole(plain, day_first=True), "mdy": _whole(plain, day_first=False)}
    if order is None and readings["dmy"] != readings["mdy"]:
        raise AmbiguousDate(
            f"the date {one_line(spelt, 40)!r} is ambiguous; pass --dates dmy or --dates mdy"
        )
    return readings[order or "dmy"]


def _whole(spelt: str, *, day_first: bool) -> datetime:
    """dateutil fills in what is missing from a default, so two defaults show whether it had to."""
    first, second = (
        parser.parse(spelt, default=default, dayfirst=day_first, tzinfos=_zone)
        for default in (datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 3, tzinfo=UTC))
    )
    if first != second:
        raise ValueError
    return first


def _zone(name: str | None, offset: int | None) -> int:
    if offset is None and name and name not in _ZONE_HOURS:
        raise ValueError
    return _ZONE_HOURS.get(name or "", 0) * 3600 if offset is None else offset
