"""Telling a page's own title from its site's name."""

import re

from recollect_api.files.outline import opening_heading

_HEADING = re.compile(r"^(#{1,3}) (.{1,300})$", re.M)
_DIVIDER = re.compile(r" (?:[|·•–—»«/:-]|::) ")
_MOST_HEADINGS = 30


def title_of(text: str, in_head: str, shared: str) -> str:
    """Return the heading that the titles in a page's head name, or else the best of them all."""
    opening, in_head = opening_heading(text), in_head[:1000]
    headings = [found.groups() for found in _HEADING.finditer(text, 0, 100_000)][:_MOST_HEADINGS]
    parts = _DIVIDER.split(in_head.casefold())
    named = {shared.casefold(), in_head.casefold(), *parts}
    if opening and (len(parts) < 2 or opening.casefold() not in parts):
        return opening
    matching = [(hashes, words) for hashes, words in headings if words.casefold() in named]
    is_shared = [words for _, words in matching if words.casefold() == shared.casefold()]
    # A site's name comes before the page's own, and is no lower a heading.
    highest = [words for hashes, words in matching if hashes == "#"]
    own_part = [shared] if shared.casefold() in parts else []
    return next(iter([*is_shared, *highest[::-1], *own_part]), opening or in_head or shared)
