"""Filling a window with pages in order, each shrunk to the room that is left."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from uuid import UUID

from recollect.models.context import ContextPage, ContextRequest, PageAddress, Reason
from recollect.models.recall import Item
from recollect.search import blocks
from recollect.search.blocks import GAP
from recollect.search.changes.resolving import lifted
from recollect.search.excerpts import Clues
from recollect.text.quoting import quoted
from recollect.text.tokens import QUARTERS, count_tokens, quarters
from recollect.text.weights import indexed_text
from recollect.text.words import terms

_ROOM_FOR_PREAMBLE = 1000
# In tokens. A page that would get less says too little to be worth its label.
_LEAST_EXCERPT = 24


@dataclass(frozen=True)
class PageCandidate:
    item: Item
    """The passage that the page is built around."""
    reason: Reason


def coverage(item: Item, idf: Mapping[str, int]) -> float:
    """The share of the query's weight that an item holds."""
    searched = indexed_text(item.title, item.author, item.heading, item.text)
    held = idf.keys() & terms(searched, indexing=True)
    return sum(idf[term] for term in held) / max(sum(idf.values()), 1)


def by_coverage(candidates: Sequence[PageCandidate], idf: Mapping[str, int]) -> list[PageCandidate]:
    """The order of the policy `hybrid`."""
    return sorted(
        candidates,
        key=lambda one: (-coverage(one.item, idf), -one.item.score, quarters(one.item.text)),
    )


def newer_pages_first(candidates: Sequence[PageCandidate]) -> list[PageCandidate]:
    """Move each page to before those that it outdates. A forced page keeps its place."""
    forced = [one for one in candidates if one.reason == "forced"]
    others = [one for one in candidates if one.reason != "forced"]

    def later_than(old: PageCandidate) -> list[PageCandidate]:
        return [
            one for one in others if one.item.source_id in old.item.newer and not one.item.newer
        ]

    ordered = lifted([*forced, *others], later_than, lambda new, _: new)
    return [*forced, *(one for one in ordered if one.reason != "forced")]


def page_id(item: Item) -> str:
    return str(PageAddress(item.source_id, item.version, item.start))


def _dearest_id(item: Item) -> PageAddress:
    """What room is kept for, so that a window does not depend on the digits of random ids."""
    return PageAddress(UUID(int=0), item.version, item.end)


class ContextWindow:
    def __init__(self, request: ContextRequest, notice: str) -> None:
        self._budget = request.max_tokens * QUARTERS
        self._page_budget, self._ids = request.page_tokens * QUARTERS, request.label_ids
        self._parts: list[str] = []
        self._used = -quarters(GAP)
        self._preamble = request.max_tokens >= _ROOM_FOR_PREAMBLE
        self.pages: list[ContextPage] = []
        self._numbers: dict[UUID, int] = {}
        if notice and quarters(notice) <= self._budget:
            self._append(notice)

    @property
    def context(self) -> str:
        return GAP.join(self._parts)

    def shows(self, item: Item) -> bool:
        """Whether a page holds all of a passage already."""
        return any(
            page.source_id == item.source_id and page.start <= item.start and item.end <= page.end
            for page in self.pages
        )

    def add(
        self,
        candidate: PageCandidate,
        widen: Callable[[PageCandidate], Item],
        clues: Callable[[Item, Item], Clues],
    ) -> bool:
        """Add a page, or return False if there is no room for it or for what outdates it.

        `clues` takes the page's text and its passage, and is asked only if that cannot go in whole.
        """
        passage = candidate.item
        if candidate.reason != "forced" and not self._numbers.keys() >= {*passage.newer}:
            return False
        if self._room(passage, candidate.reason)[0] < self._least(passage):
            return False
        item = self._unshown(widen(candidate), passage)
        if item is None:
            return True
        room, brief = self._room(item, candidate.reason)
        if room < self._least(item):
            item, (room, brief) = passage, self._room(passage, candidate.reason)
        if quarters(quoted(item.text)) > room:
            own = max(passage.start - item.start, 0), min(passage.end, item.end) - item.start
            whole = quarters(quoted(item.text[own[0] : own[1]])) <= room
            wanted = Clues({}, spans=[own]) if whole else clues(item, passage)
            item = blocks.shortened(item, wanted, room, quarters)
        if item.text:
            self._show(item, candidate.reason, brief)
        return bool(item.text)

    def _least(self, item: Item) -> int:
        """The first page is worth showing however little of it fits."""
        return min(quarters(quoted(item.text)), (_LEAST_EXCERPT if self.pages else 4) * QUARTERS)

    def _room(self, item: Item, reason: Reason) -> tuple[int, bool]:
        """For an item's quoted text, and whether that takes the short label."""
        marks = blocks.marks_size(blocks.stale_in(item, cut=True), quarters)
        most = max(self._page_budget - marks, _LEAST_EXCERPT * QUARTERS) if marks else None
        if reason == "forced":
            return most or self._page_budget, False
        left = self._budget - self._used - quarters(GAP) - marks
        left -= quarters(blocks.PREAMBLE + GAP) if self._preamble else 0
        number, numbers = len(self.pages) + 1, self._numbers
        longest = blocks.label(number, item, _dearest_id(item) if self._ids else None, numbers)
        label = blocks.label_size(longest, item, quarters)
        if brief := 2 * label > self._budget:
            label = blocks.label_size(blocks.short_label(number, item, numbers), item, quarters)
        return min(left - label, most or self._page_budget), brief

    def _unshown(self, item: Item, passage: Item) -> Item | None:
        """The item's longest part that no page shows, among those that reach into its passage."""
        parts = [(item.start, item.end)]
        for page in (page for page in self.pages if page.source_id == item.source_id):
            sides = [((a, min(b, page.start)), (max(a, page.end), b)) for a, b in parts]
            parts = [(a, b) for pair in sides for a, b in pair if a < b]
        overlaps = [(min(b, passage.end) - max(a, passage.start), a, b) for a, b in parts]
        overlap, start, end = max(overlaps, default=(0, 0, 0))
        text = item.text[start - item.start : end - item.start]
        if overlap <= 0 or not text.strip():
            return None
        start += len(text) - len(text.lstrip()) - item.start
        return blocks.narrowed(item, start, start + len(text.strip()))

    def _show(self, item: Item, reason: Reason, brief: bool) -> None:
        if self._preamble:
            self._append(blocks.PREAMBLE)
            self._preamble = False
        number, id_ = len(self.pages) + 1, page_id(item)
        cited = id_ if self._ids else None
        self._numbers.setdefault(item.source_id, number)
        if brief:
            label = blocks.short_label(number, item, self._numbers)
        else:
            label = blocks.label(number, item, cited, self._numbers)
        text = blocks.shown(item, blocks.stale_in(item, cut=True))
        self._append(block := f"{label}\n{quoted(text)}")
        if cited and not brief:
            self._used += quarters(str(_dearest_id(item))) - quarters(id_)
        fields = dict(item) | {"text": text, "tokens": count_tokens(block)}
        self.pages.append(ContextPage(**fields, id=id_, reason=reason))

    def _append(self, part: str) -> None:
        self._parts.append(part)
        self._used += quarters(GAP + part)
