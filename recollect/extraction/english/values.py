"""Recognises values by their form: times, dates, amounts, addresses and states."""

from collections.abc import Iterator
from dataclasses import dataclass

import regex

from recollect.extraction.english.amounts import (
    NUMBER,
    NUMBER_WORDS,
    UNITS,
    find_amount,
    other_periods,
    same_amount,
)
from recollect.extraction.english.lexicon import (
    EXCLUSIVE,
    MEASURES,
)
from recollect.extraction.english.statement import Slot
from recollect.extraction.english.words import Word, Words, lows
from recollect.text.dates import MONTHS, WEEKDAYS

_CLOCK = regex.compile(r"([0-2]?\d)(?:[:h]([0-5]\d))?([ap]m)?")
_ZONES = MEASURES.lookup("time_zones")
_HALVES = frozenset({"am", "pm"})
_AFTER_CLOCK = _HALVES | {*_ZONES, "o'clock", "sharp"}
_ISO_DATE = regex.compile(r"(\d{4})-(0[1-9]|1[0-2])-0?(\d\d?)")
_MONTH_OF = {number: name[:3] for name, number in MONTHS.items()}
_DATE = regex.compile(r"\d{4}-\d\d-\d\d|\d\d?/\d\d?(?:/\d{2,4})?|\d\d?\.\d\d?\.20\d\d|q[1-4]")
_ORDINAL = regex.compile(r"(\d\d?)(?:st|nd|rd|th)")
_PHONE = regex.compile(r"\+?\d[\d\-]{6,}")
_CODE = regex.compile(r"^[#/~@]\w|\w[_/\\:.]+\w|\p{L}-?\d")
_DAYS = {form: day for day in WEEKDAYS for form in (day, f"{day}s")} | MEASURES.lookup("days")
_PERIODS = MEASURES.lookup("frequencies")


@dataclass(frozen=True, slots=True)
class Value:
    kind: str
    value: tuple[str, ...]
    words: tuple[Word, ...]
    unit: tuple[str, ...] = ()


def find_value(words: Words, preposition: str = "") -> Value | None:
    """Return the value in a phrase, if it has one of a recognisable form."""
    if preposition == "every" and (interval := _interval(words)):
        return interval
    return next(filter(None, _readings(words, preposition)), None)


def _readings(words: Words, preposition: str) -> Iterator[Value | None]:
    """Try each form of value in turn, from the most particular to the most general."""
    yield _range(words)
    yield _contact(words)
    yield _date(words)
    yield _days(words)
    yield _clock(words, preposition)
    yield _code(words)
    yield _amount(words)
    yield _state(words)


def same_value(one: Slot, other: Slot) -> bool:
    """Return whether one value is the other, or a more exact form of it."""
    ours, theirs = set(one.value), set(other.value)
    if ours and theirs and one.kind == other.kind == "number":
        return same_amount(one.value, other.value) and not other_periods(one.unit, other.unit)
    if ours and theirs and one.kind == other.kind == "clock":
        marks = {*one.value[1:], *other.value[1:]}
        clash = len(marks & _HALVES) > 1 or len(marks - _HALVES) > 1
        return one.value[0] == other.value[0] and not clash
    return ours <= theirs or theirs <= ours


def _interval(words: Words) -> Value | None:
    """Read what follows "every" as a frequency, so that 24 hours is "daily"."""
    amount = _amount(words[:2])
    if amount and amount.unit == ("duration",):
        return Value("frequency", (_PERIODS.get(amount.value[-1], amount.value[-1]),), amount.words)
    unit = UNITS.get(words[-1].low)
    if unit is None or unit.family != "duration" or lows(words[:-1]) not in ([], ["other"]):
        return None
    length = f"{unit.scale * len(words):.12g}"
    return Value("frequency", (_PERIODS.get(length, length),), tuple(words))


def _contact(words: Words) -> Value | None:
    for word in words:
        if "@" in word.low[1:]:
            return Value("email", (word.low,), (word,))
    digits = [w for w in words if w.low.lstrip("+").replace("-", "").isdecimal()]
    joined = "".join(lows(digits))
    grouped = len(digits) > 1 or not joined.isdecimal()
    if grouped and _PHONE.fullmatch(joined) and not any(_DATE.fullmatch(w.low) for w in digits):
        return Value("phone", (regex.sub(r"\D", "", joined),), tuple(digits))
    return None


def _date(words: Words) -> Value | None:
    numbers = [word for word in words if word.low.isdecimal() or _ORDINAL.fullmatch(word.low)]
    named = [w for w in words if _DATE.fullmatch(w.low) or w.low in MONTHS]
    if not named and not (numbers and _ORDINAL.fullmatch(words[-1].low)):
        return None
    parts = [part for word in named for part in _date_parts(word.low)]
    parts += [word.low.rstrip("stndrh").lstrip("0") for word in numbers]
    extra = [word for word in words if word.low in _DAYS or word.low in ("end", "early", "late")]
    return Value("date", tuple(parts), (*named, *numbers, *extra))


def _date_parts(low: str) -> list[str]:
    if iso := _ISO_DATE.fullmatch(low):
        return [_MONTH_OF[int(iso[2])], iso[3], iso[1]]
    return [low[:3] if low in MONTHS else regex.sub(r"\b0(?=\d)", "", low).replace(".", "/")]


def _days(words: Words) -> Value | None:
    days = [word for word in words if word.low in _DAYS]
    if not days:
        return None
    extra = [
        w
        for w in words
        if w.low in MEASURES.which_day or EXCLUSIVE.get(w.low, ("",))[0] == "daypart"
    ]
    return Value("day", tuple(_DAYS[day.low] for day in days), (*days, *extra))


def _clock(words: Words, preposition: str) -> Value | None:
    for index, word in enumerate(words):
        low = {"noon": "12pm", "midnight": "12am"}.get(word.low, word.low)
        if not (match := _CLOCK.fullmatch(str(NUMBER_WORDS.get(low, low)))):
            continue
        after = [w for w in words[index + 1 :] if w.low.replace(".", "") in _AFTER_CLOCK]
        marks = [mark.replace(".", "") for mark in lows(after)]
        half = match[3] or next((mark for mark in marks if mark in _HALVES), "")
        zone = next((_ZONES[mark] for mark in marks if mark in _ZONES), "")
        hour = int(match[1])
        if half or match[2] or after or (preposition == "at" and len(words) == 1 and hour < 13):
            half = half or ("pm" if hour > 12 else "am" if match[1][0] == "0" else "")
            time = f"{hour % 12}:{match[2] or '00'}"
            return Value("clock", tuple(filter(None, (time, half, zone))), (word, *after))
    return None


def _code(words: Words) -> Value | None:
    for word in words:
        brand = word.text[0].isupper() and word.low.replace(".", "").isalpha()
        if _CODE.search(word.low) and not (brand or NUMBER.fullmatch(word.low)):
            return Value("code", (regex.sub(r"^v(?=\d+\.)", "", word.low),), (word,))
    return None


def _amount(words: Words) -> Value | None:
    if len(words) == 1 and words[0].low in MEASURES.boundless:
        return Value("number", ("unlimited",), tuple(words))
    amount = find_amount(words)
    return Value("number", *amount) if amount else None


def _state(words: Words) -> Value | None:
    content = [word for word in words if word.low not in ("a", "an", "the") and not word.is_mark]
    if len(content) == 1 and content[0].low in EXCLUSIVE:
        kind, value = EXCLUSIVE[content[0].low]
        return Value(kind, (value,), (content[0],))
    return None


def _range(words: Words) -> Value | None:
    if "to" not in lows(words[1:-1]):
        return None
    in_figures = " ".join(str(NUMBER_WORDS.get(low, low)) for low in lows(words))
    return Value("range", (in_figures,), tuple(words))
