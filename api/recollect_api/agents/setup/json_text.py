"""Changing one value in a JSON file's text. Its comments, order and layout stay as they are."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

Place = Sequence[str | int]
"""The names and indexes that lead from the root to a value."""

_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*+|/\*.*?\*/|^\ufeff)|/\*.*", re.S)
_LAST_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*+[\]}}])")
_SPACE = re.compile(r"[\s,:]*+")
_INDENT = re.compile(r'^([ \t]+)"', re.M)
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    name: str | int
    start: int
    value: int
    end: int


def parse(text: str) -> Any:
    """Return the value of JSON that may have comments and trailing commas, or raise ValueError."""
    return json.loads(_blanked(_LAST_COMMA, _blanked(_COMMENT, text)))


def is_blank(text: str) -> bool:
    """Say whether a text holds nothing but comments and space."""
    return not _blanked(_COMMENT, text).strip()


def add(text: str, container: Place, name: str | None, value: object) -> str:
    """Add a last member to an object, or with no name to a list."""
    plain, opening, members, closing = _find(text, container)
    newline = "\r\n" if "\r\n" in text else "\n"
    unit = found[1] if (found := _INDENT.search(plain)) else "  "
    outer, label = _indent_at(plain, opening), "" if name is None else f"{json.dumps(name)}: "
    # The new member goes after any comment that follows the last one.
    at = len(text[:closing].rstrip())
    if members and "\n" not in text[at:closing]:
        added = f" {label}{json.dumps(value)}"
    else:
        indent = _indent_at(plain, members[-1].start) if members else outer + unit
        added = f"\n{label}{json.dumps(value, indent=unit)}".replace("\n", newline + indent)
        added += "" if "\n" in text[at:closing] else newline + outer
    if not members:
        return text[:at] + added + text[at:]
    end = members[-1].end
    if "," in plain[end:closing]:
        return f"{text[:at]}{added},{text[at:]}"
    return f"{text[:end]},{text[end:at]}{added}{text[at:]}"


def remove(text: str, place: Place) -> str:
    """Remove a member with the space before it and one comma, which undoes `add`."""
    plain, opening, members, closing = _find(text, place[:-1])
    number = _number(members, place[-1])
    member, following = members[number], [*(one.start for one in members), closing][number + 1]
    start = len(text[: member.start].rstrip())
    # The line break that ends a comment must stay, unless another follows.
    ends_a_comment = text[start - 1] != plain[start - 1] and "\n" in text[start : member.start]
    if ends_a_comment and "\n" not in text[member.end : following]:
        start = member.start
    cuts = [(start, member.end)]
    if (comma := plain.find(",", member.end, following)) >= 0:
        cuts.append((comma, comma + 1))
    elif number:
        comma = plain.index(",", members[number - 1].end)
        cuts.append((comma, comma + 1))
    elif not (text[opening + 1 : start] + text[member.end : closing]).strip():
        cuts = [(opening + 1, closing)]
    for left, right in sorted(cuts, reverse=True):
        text = text[:left] + text[right:]
    return text


def source_of(text: str, place: Place) -> str:
    """Return a value as it is written."""
    member = _member(text, place)
    return text[member.value : member.end]


def replace(text: str, place: Place, source: str) -> str:
    """Put other text in the place of a value."""
    member = _member(text, place)
    return text[: member.value] + source + text[member.end :]


def _member(text: str, place: Place) -> _Member:
    if not place:
        _, opening, _, closing = _find(text, place)
        return _Member("", opening, opening, closing + 1)
    members = _find(text, place[:-1])[2]
    return members[_number(members, place[-1])]


def _number(members: Sequence[_Member], name: str | int) -> int:
    """Return a member's index. Of two with one name, the later one counts."""
    return max(number for number, one in enumerate(members) if one.name == name)


def _find(text: str, container: Place) -> tuple[str, int, list[_Member], int]:
    """Return the text without comments, and in it a container's brackets and members."""
    plain = _blanked(_COMMENT, text)
    strict = _blanked(_LAST_COMMA, plain)
    opening = _after_space(strict, 0)
    members, closing = _members(strict, opening)
    for name in container:
        opening = members[_number(members, name)].value
        members, closing = _members(strict, opening)
    return plain, opening, members, closing


def _members(strict: str, opening: int) -> tuple[list[_Member], int]:
    members, at = list[_Member](), _after_space(strict, opening + 1)
    while strict[at] not in "]}":
        name, value = len(members), at
        if strict[opening] == "{":
            name, after = _DECODER.raw_decode(strict, at)
            value = _after_space(strict, after)
        members.append(_Member(name, at, value, _DECODER.raw_decode(strict, value)[1]))
        at = _after_space(strict, members[-1].end)
    return members, at


def _after_space(text: str, at: int) -> int:
    return space.end() if (space := _SPACE.match(text, at)) else at


def _indent_at(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip())] if "\n" in text[:at] else ""


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    """Put spaces for what a pattern's group matches, so that every offset stays as it is."""
    return pattern.sub(lambda m: re.sub(r"[^\r\n]", " ", m[1]) if m[1] else m[0], text)
