"""Recall's items as one block for a prompt, within a budget of bytes."""

from collections.abc import Callable, Sequence

from recollect.models.recall import Item
from recollect.search import blocks
from recollect.search.blocks import GAP
from recollect.search.excerpts import Clues
from recollect.text.quoting import quoted

_ROOM_FOR_PREAMBLE = 1024
# An item that would get less than this is left out, and the better ones get its room.
_LEAST_EXCERPT = 200


def assemble(
    items: Sequence[Item],
    clues: Callable[[Item], Clues],
    notice: str,
    max_bytes: int,
    *,
    cut: bool = True,
) -> tuple[list[Item], str]:
    """Return the items that fit, each cut to its excerpt, and the block that shows them.

    Stale words are replaced by a label if `cut`, and otherwise labelled in place.
    """
    parts = [notice[:max_bytes]] if notice else []
    if items and max_bytes >= _ROOM_FOR_PREAMBLE:
        parts.append(blocks.PREAMBLE)
    room = max_bytes - sum(len(line) + len(GAP) for line in parts)

    numbers = blocks.numbered(items)
    brief = bool(items) and _size(_label(1, items[0], numbers, brief=False)) > room // 2
    stale = [blocks.stale_in(item, cut=cut) for item in items]
    overheads = [
        blocks.label_size(_label(number, item, numbers, brief), item, _size)
        + blocks.marks_size(spans, _size)
        for number, (item, spans) in enumerate(zip(items, stale, strict=True), 1)
    ]
    sizes = [_size(quoted(item.text)) for item in items]

    kept: list[Item] = []
    shares = _shares(overheads, sizes, room)
    for item, spans, size, share in zip(items, stale, sizes, shares, strict=False):
        if share < size:
            item = blocks.shortened(item, clues(item), share, _size)
        if not item.text:
            break
        shown = blocks.shown(item, spans)
        kept.append(item.model_copy(update={"text": shown}) if cut and spans else item)
        parts.append(f"{_label(len(kept), item, numbers, brief)}\n{quoted(shown)}")
    return kept, GAP.join(parts)


def _shares(overheads: Sequence[int], sizes: Sequence[int], room: int) -> list[int]:
    """Allot bytes to each item's text. Short ones stay whole, and long ones share the rest."""
    count, needed = 0, 0
    room += len(GAP)
    for overhead, size in zip(overheads, sizes, strict=True):
        overhead += len(GAP)
        least = min(size, _LEAST_EXCERPT if count else 16)
        if overhead + needed + least > room:
            break
        count, needed, room = count + 1, needed + min(size, _LEAST_EXCERPT), room - overhead
    shares = [0] * count
    for done, index in enumerate(sorted(range(count), key=sizes.__getitem__)):
        shares[index] = min(sizes[index], room // (count - done))
        room -= shares[index]
    return shares


def _label(number: int, item: Item, numbers: blocks.Numbers, brief: bool) -> str:
    if brief:
        return blocks.short_label(number, item, numbers)
    return blocks.label(number, item, item.source_id, numbers)


def _size(text: str) -> int:
    return len(text.encode())
