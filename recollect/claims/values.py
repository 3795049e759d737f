"""Recognises values by their form: times, dates, amounts, addresses and states."""

from dataclasses import dataclass

import regex

from recollect.claims.classes import EXCLUSIVE, PADDING
from recollect.claims.lexicon import word_set
from recollect.claims.times import MONTHS, NUMBER_WORDS, WEEKDAYS
from recollect.claims.words import Word, Words, lows, stem, terms

_CLOCK = regex.compile(r"([0-2]?\d)(?:[:h]([0-5]\d))?([ap]m)?")
_ZONES = word_set("utc gmt cet cest est edt pst pdt et pt bst ist o'clock sharp")
_NUMBER = regex.compile(r"([$€£#v]?)(\d[\d,]*+(?:\.[\dx]++)*+)(?:st|nd|rd|th)?-?(\p{L}{1,7}|%)?\+?")
_DATE = regex.compile(r"\d{4}-\d\d-\d\d|\d\d?/\d\d?(?:/\d{2,4})?|q[1-4]")
_ORDINAL = regex.compile(r"(\d\d?)(?:st|nd|rd|th)")
_PHONE = regex.compile(r"\+?\d[\d\-]{6,}")
_CODE = regex.compile(r"^[#/~@]\w|\w[_/:.]+\w|\p{L}-?\d")
_ORDINAL_WORDS = {
    "first": 1, "second": 2, "third": 3, "fourth": 4, "fifth": 5, "sixth": 6, "seventh": 7,
}  # fmt: skip
_WHICH_DAY = word_set("next first second third last other")
_DAYS = {form: day for day in WEEKDAYS for form in (day, f"{day}s")} | {
    "mon": "monday", "tue": "tuesday", "tues": "tuesday", "thu": "thursday", "thurs": "thursday",
    "fri": "friday", "weekends": "weekend", "weekdays": "weekday",
}  # fmt: skip
_MEASURES: dict[str, dict[str, float]] = {
    "duration": {
        "ms millisecond": 0.001, "s sec second": 1, "min minute": 60, "h hr hour": 3600,
        "d day": 86_400, "week": 604_800, "month": 2_592_000, "year yr": 31_536_000,
    },
    "size": {"kb kib": 1, "mb mib mi": 2**10, "gb gib gi gig": 2**20, "tb tib": 2**30},
    "mass": {"mcg": 1e-6, "mg": 0.001, "g gram": 1, "kg kilo": 1000, "lb": 453.6},
    "length": {"cm": 0.01, "meter metre": 1, "km": 1000, "mile": 1609},
    "money": {"$ € £ dollar euro pound usd eur gbp buck": 1},
    "share": {"% percent": 1},
}  # fmt: skip
_UNITS: dict[str, tuple[str, float]] = {
    form: (family, scale)
    for family, units in _MEASURES.items()
    for names, scale in units.items()
    for name in names.split()
    for form in (f"{name}s", name)
}
_UNIT_STEMS = {stem(unit) for unit in _UNITS}
_PERIODS = {
    "3600": "hourly", "86400": "daily", "604800": "weekly", "1209600": "biweekly",
    "2592000": "monthly", "7776000": "quarterly", "31536000": "yearly",
}  # fmt: skip
_MULTIPLES = {"k": 1e3, "thousand": 1e3, "million": 1e6}


@dataclass(frozen=True, slots=True)
class Value:
    kind: str
    value: tuple[str, ...]
    words: tuple[Word, ...]
    unit: tuple[str, ...] = ()


def find_value(words: Words, preposition: str = "") -> Value | None:
    """The value in a phrase, if it has one of a recognisable form."""
    if preposition == "every" and (interval := _interval(words)):
        return interval
    found = _range(words) or _contact(words) or _date(words) or _days(words)
    return found or _clock(words, preposition) or _code(words) or _amount(words) or _state(words)


def _interval(words: Words) -> Value | None:
    """Reads what follows "every" as a frequency, so that 24 hours is "daily"."""
    amount = _amount(words[:2])
    if amount and amount.unit == ("duration",):
        return Value("frequency", (_PERIODS.get(amount.value[-1], amount.value[-1]),), amount.words)
    family, seconds = _UNITS.get(words[-1].low, ("", 0))
    if family != "duration" or lows(words[:-1]) not in ([], ["other"]):
        return None
    length = f"{seconds * len(words):.12g}"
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
    parts = [word.low[:3] if word.low in MONTHS else word.low for word in named]
    parts += [word.low.rstrip("stndrh").lstrip("0") for word in numbers]
    extra = [word for word in words if word.low in _DAYS or word.low in ("end", "early", "late")]
    return Value("date", tuple(parts), (*named, *numbers, *extra))


def _days(words: Words) -> Value | None:
    days = [word for word in words if word.low in _DAYS]
    if not days:
        return None
    extra = [w for w in words if w.low in _WHICH_DAY or EXCLUSIVE.get(w.low, ("",))[0] == "daypart"]
    return Value("day", tuple(_DAYS[day.low] for day in days), (*days, *extra))


def _clock(words: Words, preposition: str) -> Value | None:
    for index, word in enumerate(words):
        low = {"noon": "12pm", "midnight": "12am"}.get(word.low, word.low)
        if not (match := _CLOCK.fullmatch(str(NUMBER_WORDS.get(low, low)))):
            continue
        after = [w for w in words[index + 1 :] if w.low.replace(".", "") in _ZONES | {"am", "pm"}]
        half = match[3] or next((w.low[0] + "m" for w in after if w.low not in _ZONES), "")
        hour = int(match[1])
        if half or match[2] or after or (preposition == "at" and len(words) == 1 and hour < 13):
            half = half or ("pm" if hour > 12 else "am" if match[1][0] == "0" else "")
            time = f"{hour % 12}:{match[2] or '00'}"
            return Value("clock", (time, half) if half else (time,), (word, *after))
    return None


def _code(words: Words) -> Value | None:
    for word in words:
        brand = word.text[0].isupper() and word.low.replace(".", "").isalpha()
        if _CODE.search(word.low) and not (brand or _NUMBER.fullmatch(word.low)):
            return Value("code", (word.low,), (word,))
    return None


def _amount(words: Words) -> Value | None:
    for index, word in enumerate(words):
        number = NUMBER_WORDS.get(word.low, _ORDINAL_WORDS.get(word.low, word.low))
        if match := _NUMBER.fullmatch(str(number)):
            after = list(words[index + 1 :])
            said = lows(after)
            counted = after[: said.index("of")] if "of" in said else after
            marks = [mark for mark in (match[1].strip("#v"), match[3]) if mark]
            value, unit = _measure(match[2].replace(",", ""), marks, counted)
            return Value("number", value, (word, *counted), unit)
    return None


def _measure(
    number: str, marks: list[str], counted: Words
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """A number as written and, if it has a unit, in that unit's base; and what it counts."""
    if counted and (counted[0].low in _UNITS or counted[0].low in _MULTIPLES):
        marks, counted = [*marks, counted[0].low], counted[1:]
    units = [_UNITS[mark] for mark in marks if mark in _UNITS]
    unit = (*(family for family, _ in units[:1]), *terms(counted, PADDING))
    scale = units[0][1] if units else 1
    scale *= next((_MULTIPLES[mark] for mark in marks if mark in _MULTIPLES), 1)
    if not regex.fullmatch(r"[0-9]+(?:\.[0-9]+)?", number) or (scale == 1 and not units):
        return (number + "".join(marks),), unit
    return (number, f"{float(number) * scale:.12g}"), unit


def _state(words: Words) -> Value | None:
    content = [word for word in words if word.low not in ("a", "an", "the") and not word.is_mark]
    if len(content) == 1 and content[0].low in EXCLUSIVE:
        kind, value = EXCLUSIVE[content[0].low]
        return Value(kind, (value,), (content[0],))
    return None


def _range(words: Words) -> Value | None:
    if "to" not in lows(words[1:-1]):
        return None
    return Value("range", (" ".join(lows(words)),), tuple(words))


def is_amount(name: str) -> bool:
    """Whether these stems are only figures and units."""
    return all(term[0].isdigit() or term in _UNIT_STEMS for term in name.split())
