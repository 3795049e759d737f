"""Rewrites spoken times and fractions in digits: "half past nine", "two and a half", "a dozen"."""

from collections.abc import Callable

import regex

from recollect.claims.amounts import NUMBER_WORDS, UNITS
from recollect.claims.words import Word, Words, lows

_COUNT = rf"(?:\d{{1,6}}|{'|'.join(sorted(NUMBER_WORDS, key=len, reverse=True))})"
_HOUR = r"(?:[1-9]|1[0-2]|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
_UNIT = rf"(?:{'|'.join(name for name in UNITS if name.isalpha())})"
_LARGE = r"(?:hundred|thousand|million|billion)"
_MINUTES = NUMBER_WORDS | {"half": 30, "quarter": 15}
_LONGEST = 7
_Match = regex.Match[str]


def _number(said: str) -> int:
    return int(said) if said.isdecimal() else {"a": 1, "an": 1}.get(said) or _MINUTES[said]


def _clock(match: _Match) -> str:
    hour, minutes = _number(match["hour"]), _number(match["minutes"])
    if match.groupdict().get("way") == "to":
        hour, minutes = hour - 1 or 12, 60 - minutes
    return f"{hour}:{minutes:02}"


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
        (r"half a dozen", lambda _: "6"),
        (rf"half an?(?= (?:{_UNIT}|{_LARGE})(?!\S))", lambda _: "0.5"),
        (rf"(a|{_COUNT}) dozen", lambda match: str(12 * _number(match[1]))),
        (rf"a(?= {_LARGE}(?!\S))", lambda _: "one"),
    )
]  # fmt: skip
_TELLING = frozenset({"half", "quarter", "past", "dozen", "fifteen", "thirty", "forty-five"})
_TELLING |= {"hundred", "thousand", "million", "billion"}


def in_digits(words: Words) -> list[Word]:
    """New words take the span of what they replace."""
    said = lows(words)
    if _TELLING.isdisjoint(said):
        return list(words)
    plain, index = [], 0
    while index < len(words):
        ahead = " ".join(said[index : index + _LONGEST])
        found = next(((m, digits) for form, digits in _FORMS if (m := form.match(ahead))), None)
        if found is None:
            plain.append(words[index])
            index += 1
            continue
        match, digits = found
        start, index = words[index].start, index + len(match[0].split())
        plain += [Word(text, text, start, words[index - 1].end) for text in digits(match).split()]
    return plain
