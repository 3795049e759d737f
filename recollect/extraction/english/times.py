"""Reads the phrases that say when something began or ended."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import regex

from recollect.extraction.english.amounts import NUMBER_WORDS
from recollect.extraction.english.words import Token, Tokens
from recollect.text.dates import MONTHS, WEEKDAYS

_Parts = dict[str, str | None]
_DAYS_IN = {"day": 1, "night": 1, "week": 7, "weekend": 7, "month": 30, "year": 365}
_SEASON = "spring|summer|autumn|fall|winter|quarter|sprint|semester|term|season"
_YEAR = r"(?:19|20)\d\d"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?"
_POINT = (
    rf"(?:(?:early|late|mid|about|around|the (?:end|start|beginning|middle|{_SEASON}) of"
    rf"|{_SEASON}) )?"
    rf"(?:(?P<iso>{_YEAR}-\d\d-\d\d)"
    rf"|(?:{_DAY} )?(?P<month>{'|'.join(MONTHS)})(?: {_DAY})?(?: ,)?(?: (?P<year>{_YEAR}))?"
    rf"|(?P<year>{_YEAR})|(?P<weekday>{'|'.join(WEEKDAYS)}))"
)
_RELATIVE = (
    rf"(?:yesterday|last (?P<unit>{'|'.join(_DAYS_IN)})|last (?:{_SEASON})|last {_POINT}"
    r"|(?:a )?(?P<count>\w+)(?: of)? (?P<unit>day|week|month|year)s? (?:ago|back)"
    r"|(?:a while|weeks|months) (?:ago|back))"
)
_RANGE = regex.compile(rf"(?:from|between) ({_YEAR}) (?:to|and|until|-|–) ({_YEAR}) ")
_BOUND = regex.compile(
    rf"(?:(?P<word>since|as of|starting|effective|until|till) (?:{_RELATIVE}|{_POINT})"
    r"|(?P<word>starting|effective|as of)"
    rf" (?:today|tomorrow|this (?:morning|week|month|year|{_SEASON})"
    rf"|next (?:(?P<unit>week|month|year)|{_SEASON}|{_POINT}))"
    rf"|{_RELATIVE}) "
)
# "Have lived here for ten years" is a time, but "are kept for ten years" is a value.
_SO_FAR = regex.compile(r"for (?:about |over |almost )?(?:\w+ )?(?:years|ages|decades) ")
_EVENT = regex.compile(
    rf"(?:(?:back )?(?:in|on|at|around|during) {_POINT}|today"
    rf"|(?:earlier )?(?:this|over the|in the) (?:morning|week|weekend|month|year|{_SEASON})) "
)


@dataclass(frozen=True, slots=True)
class Validity:
    """When a fact began and ended, as far as its clause says."""

    start: datetime | None = None
    end: datetime | None = None


def take_validity(
    words: Tokens, now: datetime, validity: Validity, *, event: bool = False, past: bool = False
) -> tuple[list[Token], Validity]:
    """Return the words without their time phrases, and `validity` with what those phrases said.

    "In March" is a time only for an `event`; otherwise it may be the value itself.
    """
    kept: list[Token] = []
    perfect = any(word.low in ("have", "has", "had", "been", "i") for word in words)
    index = 0
    while index < len(words):
        ahead = " ".join(word.low for word in words[index : index + 8]) + " "
        if words[index].low == "last" and index and words[index - 1].low == "the":
            match = None  # "the last Friday of the month"
            kept.append(words[index])
        elif match := _RANGE.match(ahead):
            validity = Validity(_day(now, int(match[1])), _day(now, int(match[2]) + 1))
        elif perfect and (match := _SO_FAR.match(ahead)):
            pass
        elif match := (_EVENT if event else _BOUND).match(ahead):
            parts = match.groupdict()
            if parts.get("word") in ("until", "till"):
                validity = replace(validity, end=_resolve(match[0], parts, now, ahead=not past))
            else:
                coming = parts.get("word") in ("starting", "effective") or "next" in match[0]
                validity = replace(validity, start=_resolve(match[0], parts, now, ahead=coming))
        else:
            kept.append(words[index])
        index += len(match[0].split()) if match else 1
    return kept, validity


def _resolve(phrase: str, parts: _Parts, now: datetime, *, ahead: bool) -> datetime | None:
    """Return the start of the time named. One with no year is the nearest, `ahead` or behind."""
    try:
        if iso := parts.get("iso"):
            return _day(now, *map(int, iso.split("-")))
        if month := parts.get("month"):
            year = parts.get("year")
            found = _day(now, int(year or now.year), MONTHS[month], int(parts.get("day") or 1))
            if not year and (found > now) != ahead:
                return found.replace(year=found.year + (1 if ahead else -1))
            return found
        if year := parts.get("year"):
            return _day(now, int(year))
        days = _days_ago(phrase, parts, now, ahead=ahead)
        return None if days is None else _day(now, now.year, now.month, now.day) - timedelta(days)
    except (ValueError, OverflowError):
        return None


def _days_ago(phrase: str, parts: _Parts, now: datetime, *, ahead: bool) -> int | None:
    """Return how many days back a phrase such as "last week" or "on Monday" points."""
    if weekday := parts.get("weekday"):
        behind = (now.weekday() - WEEKDAYS.index(weekday)) % 7
        return behind - 7 if ahead else behind
    if unit := parts.get("unit"):
        count = parts.get("count") or "one"
        times = int(count) if count.isdecimal() else NUMBER_WORDS.get(count)
        days = _DAYS_IN[unit] * (times or {"a": 1, "couple": 2}.get(count, 3))
        return -days if "next" in phrase else days
    if phrase.startswith("until last"):
        return _DAYS_IN["month"] * 3  # It ended within the last season or so.
    return 1 if "yesterday" in phrase else -1 if "tomorrow" in phrase else None


def _day(now: datetime, year: int, month: int = 1, day: int = 1) -> datetime:
    return datetime(year, month, day, tzinfo=now.tzinfo)
