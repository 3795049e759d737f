"""JSON values, and how they are written as text."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from typing import Any

from recollect.errors import InvalidInput
from recollect_api.files.file import MOST_VALUES, check_size, check_values
from recollect_api.files.outline import joined, plain, squeezed

# Numbers stay as they were written. People paste tabs and line breaks into strings.
DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, strict=False)

_DEEPEST, _DEEPEST_HEADING, _LONGEST_RECORD = 100, 6, 1000
_STRING = r'("(?:[^"\\]|\\.)*+(?:"|\Z))'
_ANY_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.S)
_COMMENT = re.compile(_STRING + r"|//[^\n]*|/\*.*?(?:\*/|\Z)", re.S)
_LAST_COMMA = re.compile(_STRING + r"|,(?=\s*+[}\]])", re.S)


def check_document(text: str, separators: str = ",") -> None:
    """Refuse one that is too large before it is parsed, by counting what stands between values."""
    check_size(len(text))
    if sum(map(text.count, separators)) >= MOST_VALUES:
        check_values(1 + sum(map(_ANY_STRING.sub("", text).count, separators)))


def parse(text: str) -> Any:
    """Settings files often have comments and trailing commas. They are blanked in place."""
    with suppress(json.JSONDecodeError):
        return DECODER.decode(text)
    for pattern in (_COMMENT, _LAST_COMMA):
        text = pattern.sub(lambda found: found[1] or re.sub(r".", " ", found[0]), text)
    return DECODER.decode(text)


def not_json(error: json.JSONDecodeError, line: int | None = None) -> str:
    cause = error.msg.removesuffix(" at").removesuffix(" starting")
    return f"line {line or error.lineno}: not JSON ({cause}, column {error.colno})"


def record_line(value: Any, name: str = "") -> str:
    """Each value beside its field's name, with dots for nesting."""
    return joined(_fields(value, (name,) if name else (), 0), "; ")


def outline(value: Any, level: int = 1) -> Iterator[str]:
    """The lines of a JSON document. What is too large for one line gets a heading."""
    if isinstance(value, list):
        yield from filter(None, (plain(record_line(item)) for item in value))
    elif isinstance(value, dict):
        # A field that followed a heading would seem to belong under it.
        sections = {name for name, inner in value.items() if _is_section(inner, level)}
        for name, inner in value.items():
            if name not in sections and (line := record_line(inner, squeezed(name))):
                yield plain(line)
        for name in filter(sections.__contains__, value):
            yield from ("", f"{'#' * level} {squeezed(name) or '…'}")
            yield from outline(value[name], level + 1)
    else:
        yield plain(record_line(value))


def _is_section(value: Any, level: int) -> bool:
    if not value or not isinstance(value, dict | list) or level > _DEEPEST_HEADING:
        return False
    if level == 1 and (isinstance(value, dict) or isinstance(value[0], dict | list)):
        return True
    lengths = accumulate(len(field) + len("; ") for field in _fields(value, (), 0))
    return any(length - len("; ") > _LONGEST_RECORD for length in lengths)


def _fields(value: Any, path: tuple[str, ...], depth: int) -> Iterator[str]:
    """Yield each value with its name. A path is spelt out only where there is a value to show."""
    if depth > _DEEPEST:
        raise InvalidInput(f"is nested more than {_DEEPEST} levels deep")
    if isinstance(value, dict):
        for key, inner in value.items():
            name = squeezed(key)
            yield from _fields(inner, (*path, name) if path or name else (), depth + 1)
    elif isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
        for item in value:
            yield from _fields(item, path, depth + 1)
    else:
        items = value if isinstance(value, list) else [value]
        spelt = (
            squeezed(i) if isinstance(i, str) else json.dumps(i) for i in items if i is not None
        )
        if text := ", ".join(filter(None, spelt)):
            yield f"{'.'.join(path)}: {text}" if path else text
