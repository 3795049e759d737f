"""The words of a passage that show one name in it, or two."""

from collections.abc import Sequence
from typing import Any

from recollect.models.recall import Item
from recollect.search import blocks
from recollect.search.entities.naming import Naming
from recollect.text.sentences import Span, sentences, trimmed

# In characters: the most that is quoted in one piece, and the most on either side of a name.
_IN_ONE_PIECE, _BESIDE = 400, 160


def quotation(item: Item, places: Sequence[Naming]) -> dict[str, Any]:
    """Return the fields of a `Quotation`. A source's own name needs no place in its text."""
    whole = [*sentences(item.text)]
    spans = sorted(_around(item.text, whole, one) for one in places if not one.is_own)
    spans = spans or [_cut(item.text, whole[0][0], whole[:2][-1][1], 0, _IN_ONE_PIECE)]
    start, end = spans[0][0], max(end for _, end in spans)
    if end - start <= _IN_ONE_PIECE or spans[-1][0] <= spans[0][1]:
        spans = [(start, end)]
    stale = blocks.stale_in(item, cut=True)
    pieces = [blocks.shown(blocks.narrowed(item, *span), stale) for span in spans]
    return {
        **item.model_dump(include={"source_id", "version", "kind", "title", "status"}),
        "text": " … ".join(pieces),
        "start": item.start + start,
        "end": item.start + end,
        "said_at": item.occurred_at or item.recorded_at,
    }


def _around(text: str, whole: Sequence[Span], name: Naming) -> Span:
    touched = [span for span in whole if span[0] < name.end and name.start < span[1]]
    return _cut(text, touched[0][0], touched[-1][1], name.start - _BESIDE, name.end + _BESIDE)


def _cut(text: str, start: int, end: int, first: int, last: int) -> Span:
    """Keep a long span within two offsets, and cut it between words where there are any."""
    if end - start > _IN_ONE_PIECE:
        start = max(text.find(" ", first, first + 30), first) if first > start else start
        end = (max(text.rfind(" ", last - 30, last), 0) or last) if last < end else end
    return trimmed(text, start, end)
