"""Short cited excerpts under headings, within a budget of tokens."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple
from uuid import UUID

from recollect.models.context import ContextPage, ContextResponse, PageAddress, Reason
from recollect.models.recall import Diagnosis, Item
from recollect.search import blocks
from recollect.search.blocks import GAP, PREAMBLE
from recollect.services.context.window import page_id
from recollect.text.quoting import quoted
from recollect.text.tokens import QUARTERS, count_tokens, quarters

_ROOM_FOR_PREAMBLE = 200
_HIGHEST_NUMBER = 999


class Line(NamedTuple):
    """An item that is cut to its excerpt, and why it is shown."""

    item: Item
    reason: Reason


class Sheet:
    """Takes lines in order of importance, and shows them in the order of `headings`."""

    def __init__(self, max_tokens: int, headings: Mapping[Reason, str], *, label_ids: bool) -> None:
        self._headings, self._label_ids = headings, label_ids
        self._preamble = [PREAMBLE] if max_tokens >= _ROOM_FOR_PREAMBLE else []
        self.room = max_tokens * QUARTERS + quarters(GAP) - _size(self._preamble)
        """What is left of the budget, in quarters of a token."""
        self.lines: list[Line] = []

    def cost(self, lines: Sequence[Line]) -> int:
        """Return the most room that these lines can take, with any heading that they need."""
        opened = {one.reason for one in lines} - {one.reason for one in self.lines}
        parts = [*filter(None, (self._headings[reason] for reason in opened))]
        for item, _ in lines:
            # The dearest id stands in, so that a brief does not depend on the digits of random ids.
            dearest = PageAddress(UUID(int=0), item.version, item.start)
            numbers = dict.fromkeys(item.newer, _HIGHEST_NUMBER)
            parts.append(self._block(_HIGHEST_NUMBER, item, dearest, numbers))
        return _size(parts)

    def add(self, lines: Sequence[Line]) -> bool:
        """Add all of these lines or none, and say whether they fitted."""
        if fits := (cost := self.cost(lines)) <= self.room:
            self.room -= cost
            self.lines += lines
        return fits

    def response(self, diagnosis: Diagnosis) -> ContextResponse:
        """Return the text and its pages. With no lines, the text is empty."""
        lines = sorted(self.lines, key=lambda one: [*self._headings].index(one.reason))
        numbers = blocks.numbered([one.item for one in lines])
        parts, pages = [*self._preamble] if lines else [], list[ContextPage]()
        for number, (item, reason) in enumerate(lines, 1):
            if self._headings[reason] and (not pages or pages[-1].reason != reason):
                parts.append(self._headings[reason])
            parts.append(block := self._block(number, item, page_id(item), numbers))
            fields = dict(item) | {"text": _shown(item), "tokens": count_tokens(block)}
            pages.append(ContextPage(**fields, id=page_id(item), reason=reason))
        text = GAP.join(parts)
        return ContextResponse(
            context=text,
            pages=pages,
            tokens=count_tokens(text),
            over_budget=False,
            diagnosis=diagnosis,
        )

    def _block(self, number: int, item: Item, id_: object, numbers: blocks.Numbers) -> str:
        # The path of an agent's log would take more room than the line, and tell a reader nothing.
        cited = item.model_copy(update={"file": None}) if item.kind == "turn" else item
        label = blocks.label(number, cited, id_ if self._label_ids else None, numbers)
        return f"{label}\n{quoted(_shown(item))}"


def _shown(item: Item) -> str:
    return blocks.shown(item, blocks.stale_in(item, cut=True))


def _size(parts: Sequence[str]) -> int:
    return sum(quarters(GAP + part) for part in parts)
