"""Rewrites spoken times, dates and fractions in digits: "half past nine", "two and a half"."""

from collections.abc import Callable

import regex

from recollect.extraction.english.amounts import NUMBER_WORDS, UNITS
from recollect.extraction.english.lexicon import MEASURES, read_data
from recollect.extraction.english.words import Token, Tokens, lows
from recollect.text.dates import MONTHS

_COUNT = rf"(?:\d{{1,6}}|{'|'.join(sorted(NUMBER_WORDS, key=len, reverse=True))})"
_HOUR = r"(?:[1-9]|1[0-2]|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
_UNIT = rf"(?:{'|'.join(name for name in UNITS if name.isalpha())})"
_LARGE = r"(?:hundred|thousand|million|billion)"
_MINUTES = NUMBER_WORDS | {"half": 30, "quarter": 15}
_MONTH = rf"(?:{'|'.join(MONTHS)})"
_DAYS: list[str] = read_data("numbers")["days_of_month"].split()
_DAY = rf"(?:{'|'.join(_DAYS)})"
_PARTS: dict[str, int] = read_data("numbers")["fractions"]
_FRACTION = rf"(?P<count>a|one|two|three|four|nine)[ -](?P<part>{'|'.join(_PARTS)})s?"
_LONGEST = 7
_Match = regex.Match[str]


def _number(word: str) -> int:
    return int(word) if word.isdecimal() else {"a": 1, "an": 1}.get(word) or _MINUTES[word]


def _clock(match: _Match) -> str:
    hour, minutes = _number(match["hour"]), _number(match["minutes"])
    if match.groupdict().get("way") == "to":
        hour, minutes = hour - 1 or 12, 60 - minutes
    return f"{hour}:{minutes:02}"


def _fraction(match: _Match) -> float:
    return _number(match["count"]) / _PARTS[match["part"]]


def _percentage(match: _Match) -> str:
    return f"{100 * _fraction(match):.3g}%"


_FORMS: list[tuple[regex.Pattern[str], Callable[[_Match], str]]] = [
    (regex.compile(rf"(?:{pattern})(?!\S)"), digits)
    for pattern, digits in (
        # "Ten to nine" is left alone: it is as often a range or a change.
        (rf"(?:a )?(?P<minutes>quarter) (?P<way>to) (?P<hour>{_HOUR})", _clock),
        (rf"(?:a )?(?P<minutes>half|quarter|five|ten|twenty|twenty-five) past (?P<hour>{_HOUR})",
         _clock),
        (rf"(?=\D)(?P<hour>{_HOUR}) (?P<minutes>fifteen|thirty|forty-five)(?= [ap]\.?m| \W|$)",
         _clock),
        (rf"({_COUNT}) and a half", lambda match: f"{_number(match[1])}.5"),
        (rf"(an?|{_COUNT}) ({_UNIT}) and a half", lambda m: f"{_number(m[1])}.5 {m[2]}"),
        (rf"{_FRACTION} of an?(?= (?:{_UNIT}|{_LARGE})(?!\S))", lambda m: f"{_fraction(m):.15g}"),
        (rf"{_FRACTION}(?= of )", _percentage),
        # Elsewhere "a third" may be an ordinal, and "three quarters" may be nine months.
        (rf"(?<=^(?:is|to|now) )(?!\w+ quarter){_FRACTION}(?= \W|$)", _percentage),
        (r"per cent", lambda _: "percent"),
        (r"half a dozen", lambda _: "6"),
        (rf"half an?(?= (?:{_UNIT}|{_LARGE})(?!\S))", lambda _: "0.5"),
        (rf"(a|{_COUNT}) dozen", lambda match: str(12 * _number(match[1]))),
        (rf"a(?= {_LARGE}(?!\S))", lambda _: "one"),
        (rf"{_DAY}(?= of {_MONTH}(?!\S))|(?<=^{_MONTH} ){_DAY}(?= \W| \d| at |$)",
         lambda match: str(_DAYS.index(match[0]) + 1)),
        (r"between (\d{1,3}) and (\d{1,3})", lambda match: f"{match[1]} to {match[2]}"),
    )
]  # fmt: skip
_TELLING = MEASURES.spoken_numbers | {*_DAYS, *(f"{part}s" for part in _PARTS)}


def in_digits(words: Tokens) -> list[Token]:
    """Return the words with spoken figures in digits, which take the span that they replace."""
    lowered = lows(words)
    if _TELLING.isdisjoint([*lowered, *(low.partition("-")[2] for low in lowered)]):
        return list(words)
    plain, index = [], 0
    while index < len(words):
        behind = f"{lowered[index - 1]} " if index else ""
        near = behind + " ".join(lowered[index : index + _LONGEST])
        tried = ((form.match(near, len(behind)), digits) for form, digits in _FORMS)
        found = next(((match, digits) for match, digits in tried if match), None)
        if found is None:
            plain.append(words[index])
            index += 1
            continue
        match, digits = found
        start, index = words[index].start, index + len(match[0].split())
        plain += [Token(text, text, start, words[index - 1].end) for text in digits(match).split()]
    return plain
