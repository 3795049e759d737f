"""From a passage to the text around it, since a page need not stop where a passage does."""

import re

from recollect.models.claims import STALE
from recollect.models.recall import Item, ItemClaim
from recollect.models.sources import Status
from recollect.search import blocks
from recollect.store import context_pages
from recollect.store.search import Search
from recollect.text.sentences import sentences, trimmed

_PARAGRAPH_BREAK = re.compile(r"\n\s*\n|\f")


def widened(search: Search, item: Item, before: int, after: int, *, read_on: bool) -> Item:
    """The item with the whole sentences that lie within so many characters of it.

    It stays in its paragraph, except forwards if it is to `read_on`.
    """
    if not (before or after):
        return item
    start, end = max(item.start - before, 0), item.end + after
    stretch = context_pages.stretch(search, item.source_id, item.version, item.start, start, end)
    return widened_to(item, stretch, end, read_on=read_on)


def widened_to(item: Item, stretch: context_pages.Stretch, end: int, *, read_on: bool) -> Item:
    """The same within a stretch that has been read already, and was asked for up to `end`."""
    start = stretch.start
    own = item.start - start, item.end - start
    if stretch.text[own[0] : own[1]] != item.text:
        # It was erased or rewritten meanwhile.
        return item
    breaks = [match.start() for match in _PARAGRAPH_BREAK.finditer(stretch.text)]
    floor = max((at for at in breaks if at < own[0]), default=None)
    ceiling = None if read_on else min((at for at in breaks if at >= own[1]), default=None)
    earlier = [left for left, _ in sentences(stretch.text, floor or 0, own[0])]
    later = [right for _, right in sentences(stretch.text, own[1], ceiling)]
    # The outermost sentences are cut short, unless a paragraph or the text ends there.
    earlier = earlier[1:] if start and floor is None else earlier
    later = later[:-1] if len(stretch.text) == end - start and ceiling is None else later
    left, right = trimmed(stretch.text, min([own[0], *earlier]), max([own[1], *later]))
    if (left, right) == own:
        return item

    claims = [ItemClaim(**claim) for claim in stretch.claims]
    claims = [one for one in claims if one.start < start + right and start + left < one.end]
    return item.model_copy(
        update={
            "text": stretch.text[left:right],
            "start": start + left,
            "end": start + right,
            "claims": claims,
            "status": item.status if item.status in STALE and stretch.replaced else _status(claims),
            **blocks.moved(item, stretch.text[left : own[0]], -1),
        }
    )


def _status(claims: list[ItemClaim]) -> Status:
    if any(claim.status == "disputed" for claim in claims):
        return "disputed"
    return "partly_superseded" if any(claim.status in STALE for claim in claims) else "current"
