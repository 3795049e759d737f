"""Phone, card and account numbers, which are the same however their digits are grouped.

This is part of normaliser 2, so the digits that a number stands for must never change.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import regex

from recollect.text.sentences import Span

SHORTEST, LONGEST = 7, 24
_CARD = 13
_GAP = r"(?:\)?\p{Zs}?[\p{Pd}−/_]?\p{Zs}?\(?|[.+])"
_RUN = regex.compile(rf"(?<![\p{{L}}\p{{N}}])(?:\(?\+\(?|\()?\d++(?:{_GAP}\d++)*+")
_GROUP = regex.compile(r"\d++")
_WORD_GOES_ON = regex.compile(r"(?!x\d)\p{L}")
_PARTING = regex.compile(r"[\p{Zs}/]")
# In a decimal, an IP address or a date, the grouping is part of the value.
_NOT_A_NUMBER = regex.compile(
    r"\d+\.\d+|\d{1,3}(?:\.\d{1,3}){3}|\d\d?[-./]\d\d?[-./]\d{4}|\d{4}[-./]\d\d?[-./]\d\d?"
)
_COUNTRY = regex.compile(r"1|7|2[07]|3[0-469]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]|\d{3}")


@dataclass(frozen=True)
class Run:
    """Groups of digits that follow each other. They may make one number or several."""

    text: str
    start: int
    groups: list[Span]

    @cached_property
    def digits(self) -> str:
        found = "".join(self.text[start:end] for start, end in self.groups)
        return found if found.isascii() else "".join(str(int(digit)) for digit in found)

    @cached_property
    def offsets(self) -> list[int]:
        """Where each group starts in `digits`, and where the last one ends."""
        return [0, *accumulate(end - start for start, end in self.groups)]

    @cached_property
    def has_plus(self) -> bool:
        return "+" in self.text[self.start : self.groups[0][0]]

    def numbers_from(self, first: int) -> Iterator[tuple[str, Span]]:
        """Yield each number that starts at a group. One with a country code comes with "+" too."""
        if self.has_plus and 0 < self.offsets[first] < SHORTEST:
            return
        for last in range(first, min(first + LONGEST, len(self.groups))):
            digits = self.digits[self.offsets[first] : self.offsets[last + 1]]
            if len(digits) > LONGEST:
                return
            if len(digits) >= SHORTEST and self._stands_alone(first, last, len(digits)):
                span = self._span(first, last)
                yield digits, span
                if (self.has_plus and first == 0) or self.text[slice(*self.groups[first])] == "1":
                    yield f"+{digits}", span

    def _stands_alone(self, first: int, last: int, size: int) -> bool:
        start, end = self.groups[first][0], self.groups[last][1]
        if _WORD_GOES_ON.match(self.text, end) or _NOT_A_NUMBER.fullmatch(self.text, start, end):
            return False
        # Only a country code and a trunk prefix or area code are as short as one digit.
        if any(right - left == 1 for left, right in self.groups[first + 3 : last + 1]):
            return False
        inner = {self._gap(at) for at in range(first + 1, last + 1)}
        outer = [self._gap(at) for at in (first, last + 1) if 0 < at < len(self.groups)]
        return all(_PARTING.search(gap) and (size >= _CARD or gap not in inner) for gap in outer)

    def _gap(self, before: int) -> str:
        return self.text[self.groups[before - 1][1] : self.groups[before][0]]

    def _span(self, first: int, last: int) -> Span:
        start, end = self.groups[first][0], self.groups[last][1]
        lead = self.text[self.start : start] if first == 0 else self._gap(first)[-1:].strip()
        closed = ")" in self.text[start:end]
        taken = lead if closed and "(" in lead else "+" * lead.endswith("+")
        return start - len(taken), end


def runs(text: str) -> Iterator[Run]:
    """Yield the runs of digits that are long enough to hold a number."""
    for match in _RUN.finditer(text):
        if len(match[0]) >= SHORTEST:
            groups = [group.span() for group in _GROUP.finditer(text, *match.span())]
            yield Run(text, match.start(), groups)


def dialled_forms(value: str) -> list[str]:
    """Return the ways to write a value that is one number, or nothing for any other value."""
    value = value.strip()
    whole = (0, len(value))
    typed = [n for run in runs(value) for n, span in run.numbers_from(0) if span == whole]
    if not typed:
        return []
    digits = typed[0]
    if typed[-1].startswith("+") or (digits.startswith("00") and len(digits) > 10):
        international = digits.removeprefix("00")
        code = international[: country_code_length(international)]
        national = international[len(code) :].removeprefix("0")
        at_home = national if code == "1" else f"0{national}"
        abroad = [code + national, f"00{code}{national}", f"+{code}0{national}"]
        return [form for form in dict.fromkeys([at_home, *abroad, digits]) if _fits(form)]
    north_american = len(digits) == 10 and digits[0] not in "01"
    return [digits, f"+1{digits}"] if north_american else [digits]


def national_digits(value: str) -> str | None:
    """Return the digits that every form of a number ends in, or None if the value is no number."""
    forms = dialled_forms(value)
    return min(forms, key=len).removeprefix("0") if forms else None


def country_code_length(digits: str) -> int:
    """Return the length of the country code that these digits would start with."""
    country = _COUNTRY.match(digits)
    return country.end() if country else 0


def _fits(form: str) -> bool:
    return SHORTEST <= len(form.lstrip("+")) <= LONGEST
