"""Where an erasure would cut a value, for a person to check before they confirm it."""

from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

from recollect.services.access import Access
from recollect.services.process.runtime import Runtime
from recollect.store import sources
from recollect.text.fingerprints.matching import Finder, Fingerprints

_PLACES, _BESIDE = 3, 80


class Place(NamedTuple):
    before: str
    cut: str
    after: str


def places_of(
    runtime: Runtime, access: Access, value: str, ids: Sequence[UUID]
) -> dict[UUID, list[Place]]:
    """Return the first places in each source's newest version, as the erasure itself finds them."""
    maker = Fingerprints(access.brain.secret)
    finder, found = Finder(maker, maker.of_value(value)), {}
    with runtime.database.connection(access.brain.id) as connection:
        visible = access.visible(connection)
        for source in filter(None, (sources.read(connection, visible, id_, None) for id_ in ids)):
            found[source.id] = [
                _place(text, start, end)
                for text in filter(None, (source.title, source.author, source.text))
                for start, end in finder.spans(text)[:_PLACES]
            ][:_PLACES]
    return found


def _place(text: str, start: int, end: int) -> Place:
    """Return a span with the text beside it, and an ellipsis on each side that goes on."""
    first, last = max(start - _BESIDE, 0), end + _BESIDE
    before, after = "…" * (first > 0), "…" * (last < len(text))
    return Place(before + text[first:start], text[start:end], text[end:last] + after)
