"""A store's JSON values, as text to search and as objects to filter."""

import operator
from collections.abc import Callable, Iterator, Mapping
from typing import Any

_ORDERINGS: dict[str, Callable[[Any, Any], bool]] = {
    "$gt": operator.gt,
    "$gte": operator.ge,
    "$lt": operator.lt,
    "$lte": operator.le,
}


def as_text(value: Mapping[str, Any]) -> tuple[str, bool]:
    """Return the text to search, and whether it is a sentence that the value only wraps."""
    leaves = [*_leaves(value, "")]
    if len(leaves) == 1 and len(leaves[0][1].split()) > 2:
        return leaves[0][1], True
    return "\n".join(f"{path}: {text}" for path, text in leaves), False


def _leaves(value: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, Mapping):
        for name, inner in value.items():
            yield from _leaves(inner, f"{path} {name}".strip())
    elif isinstance(value, list | tuple):
        for inner in value:
            yield from _leaves(inner, path)
    elif value is not None and (text := str(value).strip()):
        yield path, text


def passes(value: Mapping[str, Any], conditions: Mapping[str, Any] | None) -> bool:
    """Say whether a value meets a filter. A field that cannot be compared does not."""
    return all(_meets(value.get(name), wanted) for name, wanted in (conditions or {}).items())


def _meets(value: Any, wanted: Any) -> bool:
    if isinstance(wanted, Mapping):
        if any(name.startswith("$") for name in wanted):
            return all(_compares(value, *condition) for condition in wanted.items())
        return isinstance(value, Mapping) and passes(value, wanted)
    if isinstance(wanted, list | tuple):
        alike = isinstance(value, list) and len(value) == len(wanted)
        return alike and all(map(_meets, value, wanted))
    return bool(value == wanted)


def _compares(value: Any, name: str, other: Any) -> bool:
    if name in ("$eq", "$ne"):
        return bool(value == other) == (name == "$eq")
    if name not in _ORDERINGS:
        raise ValueError(f"Unsupported operator: {name}")
    try:
        return _ORDERINGS[name](float(value), float(other))
    except (TypeError, ValueError):
        return isinstance(value, str) and isinstance(other, str) and _ORDERINGS[name](value, other)
