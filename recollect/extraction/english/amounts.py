"""Reads an amount, in digits or in words, and says whether two are the same.

An amount's figures are its number. With a unit, that number in the unit's base follows, and then
any currency or other system: "2 minutes" is ("2", "120"), and "$5k" is ("5000", "5000", "$").
"""

import math
from typing import NamedTuple

import regex

from recollect.extraction.english.lexicon import MEASURES, NOUNS, read_data
from recollect.extraction.english.words import Token, Tokens, lows, stem, terms

Figures = tuple[str, ...]

_NUMBERS = read_data("numbers")
_TENS: dict[str, int] = _NUMBERS["tens"]
_COMPOUNDS = {
    f"{tens}-{ones}": _TENS[tens] + number
    for tens in _TENS
    for ones, number in _NUMBERS["small"].items()
    if 0 < number < 10
}
_CARDINALS: dict[str, int] = _NUMBERS["small"] | _TENS | _COMPOUNDS
NUMBER_WORDS: dict[str, int] = _CARDINALS | _NUMBERS["repetitions"]
_ORDINALS: dict[str, int] = _NUMBERS["ordinals"]
_MULTIPLES: dict[str, float] = _NUMBERS["multiples"]
_OF_MONEY: dict[str, float] = _NUMBERS["multiples_of_money"]
NUMBER = regex.compile(
    r"([$€£¥₹#v]?)(-?\d[\d,]*+(?:\.[\dx]++)*+)(?:st|nd|rd|th)?-?(\p{L}{1,7}|%)?\+?"
)
_DECIMAL = regex.compile(r"-?[0-9]+(?:\.[0-9]+)?")
# Other zeros at the end stay, since version 3.10 is not 3.1.
_POINT_ZERO = regex.compile(r"(?<=^-?\d+)\.0+$")
_MEASURES: dict[str, dict[str, float]] = _NUMBERS["units"]
_AMBIGUOUS: dict[str, list[float]] = _NUMBERS["ambiguous_units"]
_COMPOUND = ("duration", "length", "mass")
_FREEZING_IN_FAHRENHEIT = 32
# People round when they convert: 6 feet is 183 cm, 1 GB is 1000 MB, and a month is 4 weeks.
_ROUNDING = 0.075
_SCALES = MEASURES.lookup("temperature_scales")


class Unit(NamedTuple):
    """A unit's size in the base of its family, and its currency or that it is imperial."""

    family: str
    scale: float
    system: tuple[str, ...]


def _system(family: str, name: str) -> tuple[str, ...]:
    return (name,) if family == "money" else ("imperial",) if name in MEASURES.imperial else ()


_SINGULAR = {
    name: Unit(family, scale, _system(family, names.split()[0]))
    for family, units in _MEASURES.items()
    for names, scale in units.items()
    for name in names.split()
}
UNITS = {f"{name}s": unit for name, unit in _SINGULAR.items() if len(name) > 1} | _SINGULAR
_UNIT_STEMS = {stem(unit) for unit in UNITS}
_PERIOD_STEMS = {stem(name) for name in MEASURES.rate_periods}
_MONTH, _YEAR = UNITS["month"].scale, UNITS["year"].scale


class Amount(NamedTuple):
    """An amount, whose `unit` is the family of its unit and the terms of what it counts."""

    figures: Figures
    words: tuple[Token, ...]
    unit: tuple[str, ...]


def find_amount(words: Tokens) -> Amount | None:
    """Return the first amount in these words, if there is one."""
    lowered = lows(words)
    for index, low in enumerate(lowered):
        number, length = (
            _spelt(lowered[index:]) if low in _CARDINALS else (_ORDINALS.get(low, low), 1)
        )
        if match := NUMBER.fullmatch(str(NUMBER_WORDS.get(str(number), number))):
            rest = index + length
            ends = (i for i in range(rest, len(words)) if lowered[i] in ("of", "and", "or", ","))
            end = next(ends, len(words))
            marks = [mark for mark in (match[1].strip("#v"), match[3]) if mark]
            figures, unit = _measure(match[2].replace(",", ""), marks, words[rest:end])
            return Amount(figures, tuple(words[index:end]), unit)
    return None


def same_amount(one: Figures, other: Figures) -> bool:
    """Return whether two amounts are equal. A bare "30" or "1800" fits "30 minutes"."""
    if len(one) == 1 or len(other) == 1:
        return bool(_readings(one) & _readings(other))
    (number, size), (other_number, other_size) = map(float, one[:2]), map(float, other[:2])
    same_unit = one[2:] == other[2:] and math.isclose(size * other_number, other_size * number)
    tolerance = 0 if same_unit else _ROUNDING
    return not may_be_converted(one, other) and math.isclose(size, other_size, rel_tol=tolerance)


def may_be_converted(one: Figures, other: Figures) -> bool:
    """Return whether two amounts are in different currencies, which are never compared."""
    return len({*one[2:], *other[2:]} - {"imperial"}) > 1


def _readings(figures: Figures) -> set[str]:
    """Return what a bare number may equal. "5m" is five minutes or five million."""
    number, scales = figures[0][:-1], _AMBIGUOUS.get(figures[0][-1])
    if not scales or not _DECIMAL.fullmatch(number):
        return {*figures[:2]}
    return {figures[0], *(f"{float(number) * scale:.12g}" for scale in scales)}


def other_periods(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Return whether two units are one rate over different times: per minute, and per hour."""
    ends = {*one[-1:], *other[-1:]}
    return one[:-1] == other[:-1] and len(ends & _PERIOD_STEMS) == 2


def is_amount(name: str) -> bool:
    """Return whether these stems are figures, with nothing but units beside them."""
    others = [term for term in name.split() if not term.lstrip("-")[:1].isdigit()]
    return others != name.split() and _UNIT_STEMS.issuperset(others)


def _spelt(lowered: list[str]) -> tuple[int, int]:
    """Return the number that these words open with, and how many of them spell it."""
    total, group, room, length = 0, 0, 100, 0
    for index, low in enumerate(lowered):
        if (number := _CARDINALS.get(low, room)) < room:
            group, room = group + number, 10 if low in _TENS else 0
        elif low == "hundred" and 0 < group < 100:
            group, room = group * 100, 100
        elif low in _MULTIPLES and group:
            total, group, room = total + group * int(_MULTIPLES[low]), 0, 100
        elif low == "and" and room == 100:
            continue
        else:
            break
        length = index + 1
    return total + group, length


def _measure(number: str, marks: list[str], counted: Tokens) -> tuple[Figures, tuple[str, ...]]:
    """Return the figures and the unit of a number, given its signs and the words after it."""
    for known in (_MULTIPLES, UNITS):
        if counted and counted[0].low in known:
            marks, counted = [*marks, counted[0].low], counted[1:]
    unit = next((UNITS[mark] for mark in marks if mark in UNITS), None)
    if unit and marks[-1] in ("degree", "degrees"):
        if not counted or counted[0].low not in _SCALES:
            return (number,), (unit.family, *terms(counted, NOUNS.padding))
        unit, counted = UNITS[_SCALES[counted[0].low]], counted[1:]
    named = (*(unit[:1] if unit else ()), *terms(counted, NOUNS.padding))
    multiples = _MULTIPLES | (_OF_MONEY if unit and unit.family == "money" else {})
    multiple = next((multiples[mark] for mark in marks if mark in multiples), 1)
    if not _DECIMAL.fullmatch(number) or (multiple == 1 and unit is None):
        return (_POINT_ZERO.sub("", number) + "".join(marks),), named
    size = float(number) * multiple
    if unit is None:
        return (f"{size:.12g}",), named
    scale = _YEAR / 12 if unit.scale == _MONTH and size % 12 == 0 else unit.scale
    rest = find_amount(counted[:4]) if counted and NUMBER.fullmatch(counted[0].low) else None
    if rest and rest.unit[:1] == (unit.family,) and unit.family in _COMPOUND and rest.figures[1:]:
        whole = f"{size * scale + float(rest.figures[1]):.12g}"  # "1 hour 30 minutes"
        return (whole, whole, *unit.system), rest.unit
    zero = _FREEZING_IN_FAHRENHEIT if unit == UNITS["fahrenheit"] else 0
    return (f"{size:.12g}", f"{(size - zero) * scale:.12g}", *unit.system), named
