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
    # A title of one part names no site, so the heading that the page opens with is its own.
    if opening and text.lstrip().startswith("# ") and len(parts) < 2 and not shared:
        return opening
    matching = [(hashes, words) for hashes, words in headings if words.casefold() in named]
    whole = (shared.casefold(), in_head.casefold())
    is_whole = [words for _, words in matching if words.casefold() in whole]
    # A site's name comes before the page's own, and is no lower a heading.
    highest = [words for hashes, words in matching if hashes == "#"]
    is_the_site = len(parts) > 1 and (not opening or opening.casefold() in parts[1:])
    choices = [*is_whole, *highest[::-1], shared * is_the_site, opening, in_head, shared]
    return next(filter(None, choices), "")
