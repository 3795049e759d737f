"""Reading on in a source from a page's id."""

from bisect import bisect_right
from dataclasses import replace
from itertools import accumulate

from recollect.errors import NotFound
from recollect.models.context import OpenedPage, PageAddress
from recollect.search import blocks
from recollect.search.excerpts import Clues
from recollect.services.access import Access
from recollect.services.context.widening import widened_to
from recollect.services.context.window import page_id
from recollect.services.process.runtime import Runtime
from recollect.store import context_pages
from recollect.store.eligibility import Eligibility
from recollect.store.search import Search
from recollect.text.quoting import quoted
from recollect.text.sentences import sentences
from recollect.text.splitting import LONGEST_PASSAGE
from recollect.text.tokens import QUARTERS, count_tokens, quarters


def open_page(runtime: Runtime, access: Access, place: PageAddress, max_tokens: int) -> OpenedPage:
    """What is outdated is shown, and labelled."""
    budget = max_tokens * QUARTERS
    with runtime.database.connection(access.brain.id) as connection:
        search = Search(connection, Eligibility(access.visible(connection), history=True))
        anchors = context_pages.anchors(search, [place], {})
        passage = search.items([*anchors.values()]).get(anchors.get(place, 0))
        if passage is None or (place.start or 0) >= passage.end:
            message = "there is no such page, or its source is not indexed yet"
            raise NotFound(message, code="page_not_found")
        # No character takes less than a quarter, so this reaches past all that can fit.
        reach = budget + 2 * LONGEST_PASSAGE
        # The page can start anywhere in its passage, and its neighbours are found in this too.
        first, last = max(passage.start - budget, 0), passage.end + 2 * reach
        version = passage.source_id, passage.version
        around = context_pages.stretch(search, *version, passage.start, first, last)

    def between(start: int, end: int) -> str:
        return around.text[start - first : end - first]

    end = passage.end + reach
    ahead = replace(around, start=passage.start, text=between(passage.start, end))
    wide = widened_to(passage, ahead, end, read_on=True)
    at = max(place.start or 0, passage.start) - wide.start
    item = blocks.shortened(blocks.narrowed(wide, at, len(wide.text)), Clues({}), budget, quarters)
    earliest = max(item.start - budget, 0)
    before, after = between(earliest, item.start), between(item.end, item.end + reach)

    text = blocks.shown(item, blocks.stale_in(item, cut=False))
    block = f"{blocks.label(1, item, page_id(item), {})}\n{quoted(text)}"
    previous = PageAddress(*version, earliest + _page_before(before, budget))
    following = PageAddress(*version, item.end + len(after) - len(after.lstrip()))
    return OpenedPage(
        **dict(item) | {"text": text},
        id=page_id(item),
        reason="open",
        tokens=count_tokens(block),
        context=block,
        previous=str(previous) if before.strip() else None,
        next=str(following) if after.strip() else None,
    )


def _page_before(text: str, budget: int) -> int:
    """Where a page starts that reaches the end of `text`, with a little room to spare."""
    costs = list(accumulate(blocks.quoted_size(char, quarters) for char in reversed(text)))
    least = len(text) - bisect_right(costs, budget * 9 // 10)
    return next((start for start, _ in sentences(text) if start >= least), least)
