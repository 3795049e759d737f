"""The marks before the items of an HTML page's lists."""

import re
from dataclasses import dataclass

from recollect_api.files.numbers import spelt
from recollect_api.files.web.events import Attributes

_INTEGER = re.compile(r"-?\d{1,9}")
_STYLES = {"lower-alpha": "a", "lower-latin": "a", "upper-alpha": "A", "upper-latin": "A"}
_STYLES |= {"lower-roman": "i", "upper-roman": "I"}
_DEEPEST_INDENT = 9


@dataclass
class _List:
    next: int | None
    """The next item's number, or None if the items have bullets."""
    step: int
    kind: str


class Lists:
    """The lists that are open, the innermost last."""

    def __init__(self) -> None:
        self._open: list[_List] = []

    def __bool__(self) -> bool:
        return bool(self._open)

    def open(self, tag: str, attributes: Attributes) -> None:
        """Start a list. One that counts down from its own length gets bullets, which never lie."""
        start, counts_down = attributes.get("start", ""), "reversed" in attributes
        first = int(start) if _INTEGER.fullmatch(start) else None if counts_down else 1
        style = attributes.get("style", "")
        kind = next((v for k, v in _STYLES.items() if k in style), attributes.get("type", ""))
        self._open.append(_List(first if tag == "ol" else None, -1 if counts_down else 1, kind))

    def close(self) -> None:
        self._open.pop()

    def marker(self, attributes: Attributes) -> str:
        """Return what starts the line of the next item."""
        indent = "  " * min(len(self._open) - 1, _DEEPEST_INDENT)
        # The reader of Word documents works out its own numbers.
        if label := attributes.get("data-list-label"):
            return f"{indent}{label} "
        if not self._open or (innermost := self._open[-1]).next is None:
            return f"{indent}- "
        value = attributes.get("value", "")
        number = int(value) if _INTEGER.fullmatch(value) else innermost.next
        innermost.next = number + innermost.step
        return f"{indent}{spelt(number, innermost.kind)}. "
