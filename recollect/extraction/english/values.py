"""Recognises values by their form: times, dates, amounts, addresses and states."""

from dataclasses import dataclass

import regex

from recollect.extraction.english import amounts
from recollect.extraction.english.amounts import NUMBER, NUMBER_WORDS
from recollect.extraction.english.lexicon import MEASURES, STATES
from recollect.extraction.english.names import category
from recollect.extraction.english.statement import Slot
from recollect.extraction.english.words import Token, Tokens, lows, terms
from recollect.text.dates import MONTHS, WEEKDAYS

TIME_KINDS = ("clock", "day", "date", "frequency", "daypart")
_CLOCK = regex.compile(r"([0-2]?\d)(?:[:h]([0-5]\d))?([ap]m)?")
_ZONES = MEASURES.lookup("time_zones")
_HALVES = frozenset({"am", "pm"})
_AFTER_CLOCK = _HALVES | {*_ZONES, "o'clock", "sharp"}
_ISO_DATE = regex.compile(r"(\d{4})-(0[1-9]|1[0-2])-0?(\d\d?)")
_MONTH_OF = {number: name[:3] for name, number in MONTHS.items()}
_DATE = regex.compile(r"\d{4}-\d\d-\d\d|\d\d?/\d\d?(?:/\d{2,4})?|\d\d?\.\d\d?\.20\d\d|q[1-4]")
_DASHED_RANGE = regex.compile(r"^(\d\d?)-(\d\d?)$")
_ORDINAL = regex.compile(r"(\d\d?)(?:st|nd|rd|th)")
# Two plain numbers, such as two ports, are no phone number without its sign, zero or hyphen.
_PHONE = regex.compile(r"(?=(?:\D?\d){7})(?:[+0][\d -]++|\d{3}-\d{4}|\d++(?:[ -]\d++){2,}+)")
_CODE = regex.compile(r"^[#/~@]\w|\w[_/\\:.]+\w|\p{L}-?\d")
_DAYS = {form: day for day in WEEKDAYS for form in (day, f"{day}s")} | MEASURES.lookup("days")


@dataclass(frozen=True, slots=True)
class Value:
    """A value of some kind, in its usual form and in the words that give it."""

    kind: str
    value: tuple[str, ...]
    words: tuple[Token, ...]
    unit: tuple[str, ...] = ()


def find_value(words: Tokens, preposition: str = "") -> Value | None:
    """Return the value in a phrase, if it has one of a recognisable form."""
    # The most particular form is tried first.
    found = _range(words) or _contact(words) or _date(words) or _days(words)
    return found or _clock(words, preposition) or _code(words) or _amount(words) or _state(words)


def same_value(one: Slot, other: Slot) -> bool:
    """Return whether one value is the other, or a more exact form of it."""
    ours, theirs = set(one.value), set(other.value)
    if ours and theirs and one.kind == other.kind == "number":
        rerated = amounts.other_periods(one.unit, other.unit)
        return amounts.same_amount(one.value, other.value) and not rerated
    if ours and theirs and one.kind == other.kind == "clock":
        marks = {*one.value[1:], *other.value[1:]}
        clash = len(marks & _HALVES) > 1 or len(marks - _HALVES) > 1
        return one.value[0] == other.value[0] and not clash
    return ours <= theirs or theirs <= ours


def _contact(words: Tokens) -> Value | None:
    for word in words:
        if "@" in word.low[1:]:
            return Value("email", (word.low,), (word,))
    digits = [word for word in words if word.low.lstrip("+").replace("-", "").isdecimal()]
    run = words[words.index(digits[0]) : words.index(digits[-1]) + 1] if digits else []
    number = " ".join(lows(run))
    if _PHONE.fullmatch(number) and not _DATE.search(number):
        return Value("phone", (regex.sub(r"\D", "", number),), tuple(digits))
    return None


def _date(words: Tokens) -> Value | None:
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


def _days(words: Tokens) -> Value | None:
    # "Wed", "Sat" and "Sun" are days only with a capital.
    days = [w for w in words if w.low in _DAYS and (w.is_name or w.low not in MEASURES.also_words)]
    extra = [word for word in words if word.low in MEASURES.which_day]
    return Value("day", tuple(_DAYS[day.low] for day in days), (*days, *extra)) if days else None


def _clock(words: Tokens, preposition: str) -> Value | None:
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


def _code(words: Tokens) -> Value | None:
    for word in words:
        brand = word.text[0].isupper() and word.low.replace(".", "").isalpha()
        listed = category(terms([word]))  # "S3" is a name.
        if _CODE.search(word.low) and not (brand or listed or NUMBER.fullmatch(word.low)):
            return Value("code", (regex.sub(r"^v(?=\d+\.)", "", word.low),), (word,))
    return None


def _amount(words: Tokens) -> Value | None:
    if len(words) == 1 and words[0].low in MEASURES.boundless:
        return Value("number", ("unlimited",), tuple(words))
    amount = amounts.find_amount(words)
    return Value("number", *amount) if amount else None


def _state(words: Tokens) -> Value | None:
    content = [word for word in words if word.low not in ("a", "an", "the") and not word.is_mark]
    if len(content) == 1 and content[0].low in STATES:
        kind, value = STATES[content[0].low]
        return Value(kind, (value,), (content[0],))
    return None


def _range(words: Tokens) -> Value | None:
    in_figures = " ".join(str(NUMBER_WORDS.get(low, low)) for low in lows(words))
    in_figures = _DASHED_RANGE.sub(r"\1 to \2", in_figures)
    return Value("range", (in_figures,), tuple(words)) if " to " in in_figures else None
