"""Which entities a passage names, and where. A name inside stale words does not count."""

import re
from bisect import bisect_right
from collections.abc import Collection, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recollect.models.recall import ItemClaim
from recollect.search.staleness import stale_spans
from recollect.store.entities import NamingRow
from recollect.text import markup, names, sketches
from recollect.text.sketches import TITLE
from recollect.text.words import fold, words

Titles = Mapping[int, str]
"""A title that answers to each key. That of an address is empty."""

_START = attrgetter("start")
_REDACTED = "[REDACTED:"
# The index also takes "Ana and Omar" for a name, which says less than its parts do.
_JOINED = re.compile(r" (?:and|for|in|on|at|to|a|the) (?<! of the )")


class Naming(NamedTuple):
    """One place of an entity in a passage."""

    entity: int
    name: str
    start: int
    end: int
    part: int
    """The sentence's number, or `TITLE` for a name of the passage's own source."""

    @property
    def is_own(self) -> bool:
        return self.part == TITLE

    def is_close_to(self, other: "Naming") -> bool:
        return self.is_own or other.is_own or self.part == other.part

    def overlaps(self, other: "Naming") -> bool:
        """Say whether the two share any characters, as a name and a part of it do."""
        return self.start < other.end and other.start < self.end


@dataclass(frozen=True, eq=False)
class Passage:
    """An eligible passage, as a set of names."""

    row: NamingRow

    @cached_property
    def own(self) -> list[int]:
        """The keys of its source: the whole title, any other names, and its addresses."""
        addresses = [one.address for one in self._links if one.part == TITLE]
        return [*sketches.own_entities(self.row.spans), *addresses]

    @cached_property
    def subject(self) -> int | None:
        """The entity that its source is about."""
        return next(iter(sketches.own_entities(self.row.spans)), None)

    @cached_property
    def addresses(self) -> list[int]:
        """Its source's own, and all that its links may mean."""
        return [one.address for one in self._links]

    def namings(self, titles: Titles) -> list[Naming]:
        """Return its own names, the longest titles in its text, and the other longest names."""
        written = self._names(titles, self.row.mentions)
        titled = names.longest([one for one in written if one.entity in titles])
        proper = [o for o in written if o.entity not in titles and not _JOINED.search(o.name)]
        proper = [one for one in names.longest(proper) if not _is_inside(one, titled)]
        own = [Naming(key, self.row.title, 0, 0, TITLE) for key in self.own]
        found = [*titled, *proper, *self._linked(titles)]
        return own + sorted((o for o in found if o.entity not in self.own), key=lambda o: o.start)

    def places_of(self, entity: int, keys: Collection[int], titles: Titles) -> list[Naming]:
        """Return where it names one entity by any of its keys, unless as part of another name."""
        if self.subject == entity:
            return [Naming(entity, self.row.title, 0, 0, TITLE), *self._written(keys)]
        # A namesake's text means itself.
        wanted = {*keys}.difference(self.own)
        if not any(sketches.packed_entity(key) in self._packed for key in wanted):
            return []
        written, text = self._names(titles, [*wanted, *self.row.mentions]), self.row.text
        longest = names.longest([o for o in written if o.entity in titles or o.entity in wanted])
        found = [
            one
            for one in longest
            if one.entity in wanted
            # "New York" is not named in "New York Times".
            if not (text[one.end : one.end + 2].istitle() and _goes_on(one, written))
        ]
        return found + [one for one in self._linked(titles) if one.entity in wanted]

    def _names(self, titles: Titles, others: Collection[int]) -> list[Naming]:
        written = self._written({*others}, titles)
        return [o for o in written if o.entity not in titles or _can_mean(o.name, titles[o.entity])]

    @cached_property
    def _packed(self) -> bytes:
        return self.row.spans + self.row.links

    @cached_property
    def _links(self) -> list[sketches.LinkSpan]:
        return [one for one in sketches.links_of(self.row.links) if one.address]

    @cached_property
    def _stale(self) -> list[tuple[int, int]]:
        claims = [ItemClaim(**one) for one in self.row.claims or ()]
        spans = stale_spans(claims, cut=True) if claims else []
        return [(one.start - self.row.start, one.end - self.row.start) for one in spans]

    def _written(self, wanted: Container[int], titles: Container[int] = ()) -> list[Naming]:
        text = self.row.text
        found = [
            Naming(entity, text[start:end], start, end, part)
            for entity, start, end, part in sketches.all_spans(self.row.spans)
            if (entity in titles or entity in wanted) and part != TITLE
        ]
        if self._stale:
            found = [one for one in found if self._stands(one.start, one.end)]
        if _REDACTED in text:
            found = [one for one in found if not text.startswith(_REDACTED, max(one.start - 1, 0))]
        return found

    def _linked(self, titles: Titles) -> Iterator[Naming]:
        """Yield each link's likeliest address that some source has."""
        written = (one for one in self._links if one.part != TITLE)
        for (start, end), possible in groupby(written, key=lambda one: (one.start, one.end)):
            link = next((one for one in possible if one.address in titles), None)
            if link and self._stands(start, end):
                label = markup.plain(self.row.text[start:end]).text
                yield Naming(link.address, label, start, end, link.part)

    def _stands(self, start: int, end: int) -> bool:
        return not any(a < end and start < b for a, b in self._stale)


def possible_in(passages: Sequence[Passage]) -> NDArray[np.int64]:
    """Return what could be an entity in them, if some source had that title or address."""
    linked = np.array([key for one in passages for key in one.addresses], np.int64)
    written = sketches.entity_array(b"".join(one.row.spans for one in passages))
    # Keys that ascend are looked up several times as fast.
    return np.sort(np.append(written, linked))


def _is_inside(name: Naming, others: Sequence[Naming]) -> bool:
    """Say whether a name lies inside one of some others, as `names.longest` gives them."""
    after = bisect_right(others, name.start, key=_START)
    return after > 0 and name.end <= others[after - 1].end


def _goes_on(name: Naming, others: Sequence[Naming]) -> bool:
    return any(one.start <= name.start and name.end < one.end for one in others)


def _can_mean(written: str, title: str) -> bool:
    """Plain words must be a whole title, so "silent film" does not name "A Silent Film"."""
    if written.istitle():
        return True
    telling = 0
    for word in words(written):
        if not (word.stop or word.text.islower()):
            return True
        telling += not word.stop
    whole = fold(names.bare_title(title))
    return telling > 1 and (fold(written) == whole or fold(written) not in whole)
