"""Bridges by the links that authors wrote, to the pages that they lead to and back."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from recollect.models.graph import EntityPassages
from recollect.search.bridges import Bridge, rarity
from recollect.search.matches import Match
from recollect.store.search import Linking, PassageRow
from recollect.text import sketches
from recollect.text.markup import plain
from recollect.text.sketches import LinkSpan

# A page with more links than this in its other sections is an index, and says little of any.
_MOST_OF_A_PAGE = 8


def addresses(links: bytes) -> list[int]:
    """Return the addresses that a passage's links may mean, and those of its own source."""
    return [one.address for one in sketches.links_of(links) if one.address]


def meant(link: Bridge, seed: Match, found: Sequence[Match], rows: list[int]) -> list[int]:
    """Narrow down the places in `found` of the passages that a link could lead to.

    A source of the seed's own scope comes before a namesake in another, and the section that the
    link names before the rest of its source.
    """
    rows = [row for row in rows if found[row].row.scope == seed.row.scope] or rows
    if not link.anchor:
        return rows
    anchor = LinkSpan(0, link.anchor, 0, 0, sketches.FRONT)
    return [row for row in rows if anchor in sketches.links_of(found[row].row.links)] or rows


def bridges(
    seed: PassageRow, nodes: Mapping[int, EntityPassages], rest: Sequence[Linking] = ()
) -> Iterator[Bridge]:
    """Yield a bridge for each of a seed's links that has a target, and for the links to it.

    The links in the `rest` of its page count too, and the less the more of them there are.
    """
    own = [one.address for one in sketches.links_of(seed.links) if one.part == sketches.TITLE]
    yield from _leading_out(seed.id, seed, own, nodes)
    further = {
        (*one.partners, one.anchor): one
        for section in rest
        for one in _leading_out(seed.id, section, own, nodes)
    }
    if len(further) <= _MOST_OF_A_PAGE:
        for one in further.values():
            yield one._replace(rarity=rarity(1 + len(further)), part=sketches.FRONT)
    back = sorted({id_ for address in own if address in nodes for id_ in nodes[address].mentions})
    if back:
        count, name = len(back), seed.title or ""
        yield Bridge(
            seed.id, back, "linked_from", name, rarity(count), count, False, sketches.TITLE
        )


def _leading_out(
    seed: int, section: PassageRow | Linking, own: list[int], nodes: Mapping[int, EntityPassages]
) -> Iterator[Bridge]:
    """Yield a bridge for each link, by the likeliest of its addresses that some source has."""
    written = (one for one in sketches.links_of(section.links) if one.part > sketches.FRONT)
    for (start, end), possible in groupby(written, key=lambda one: (one.start, one.end)):
        held = (one for one in possible if one.address in nodes and nodes[one.address].about)
        if (link := next(held, None)) and link.address not in own:
            target, label = nodes[link.address].about, plain(section.text[start:end]).text
            yield Bridge(seed, target, "links_to", label, 1, 1, False, link.part, link.anchor)
