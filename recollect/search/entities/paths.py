"""The shortest paths between two entities. Each step is a passage that names two things.

The search grows from both ends in rounds. The graph store tells which passages hold each name on
the frontier, and Postgres which of those are eligible and what else they name. A query for whole
paths in the graph store could not follow time or status, which only Postgres knows.
"""

import math
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from heapq import heappop, heappush
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from recollect.search.entities.explorer import Explorer, Thing
from recollect.search.entities.naming import Naming, Passage

SECONDS = 2.0
# The passages that are read: that may name both ends, that name one, and that lie one step further.
_OF_BOTH, _OF_AN_END, _FURTHER, _TRIED = 20, 60, 120, 1000
_MOST_WALKS = 2000


class Leg(NamedTuple):
    """A passage, with the places of the names by which a path enters and leaves it."""

    passage: Passage
    entering: Naming
    leaving: Naming
    joint: int | None = None
    """What ties it to the next leg. A source counts as one, whichever of its names is used."""


class Found(NamedTuple):
    paths: list[list[Leg]]
    is_partial: bool
    """Whether passages were left unread, because there were too many or the time was up."""


def shortest_paths(explorer: Explorer, start: Thing, end: Thing, limit: int, steps: int) -> Found:
    """Return the best paths from the first round that finds any."""
    search, deadline = _Search(explorer, start, end), time.monotonic() + SECONDS
    for reach in search.rounds():
        if (paths := search.best(limit, min(reach, steps))) or reach >= steps:
            return Found(paths, search.is_partial)
        if time.monotonic() > deadline:
            break
    return Found([], is_partial=True)


class _Search:
    def __init__(self, explorer: Explorer, start: Thing, end: Thing) -> None:
        self._explorer, self._start, self._end = explorer, start, end
        self._pool: dict[int, Passage] = {}
        self._crowded: set[int] = set()
        """The ends that more passages name than were read."""
        self.is_partial = False

    def rounds(self) -> Iterator[int]:
        """Read more passages, and yield the length of the paths that they can be trusted for."""
        explorer, start, end = self._explorer, self._start, self._end
        explorer.read_ahead([start, end])
        own = [explorer.own_passages(start), explorer.own_passages(end)]
        others = [explorer.candidates(start), explorer.candidates(end)]
        both = {*own[0], *others[0]} & {*own[1], *others[1]}
        both.update(np.intersect1d(explorer.worded(start), explorer.worded(end)).tolist())
        self._add(own[0], _OF_BOTH, end)
        self._add(own[1], _OF_BOTH, start)
        self._add(sorted(both, reverse=True)[:_TRIED], _OF_BOTH, start)
        yield 1
        for thing, its_own, naming_it in zip((start, end), own, others, strict=True):
            self._add(its_own, _OF_AN_END)
            if len(self._add(naming_it, _OF_AN_END, thing)) == _OF_AN_END:
                self._crowded.add(thing.id)
        self._close_in(end, self._naming(start))
        self._close_in(start, self._naming(end))
        yield 2
        sides = self._naming(start), self._naming(end)
        # The graph store is asked about both ends at once.
        explorer.around(self._names_in(chain(*sides)))
        near, far = map(self._beyond, sides)
        self._add([id_ for id_ in near if id_ in far], _FURTHER)
        yield 3
        for other, ids in ((end, near), (start, far)):
            further = self._add([*ids], _FURTHER)
            if other.id in self._crowded:
                self._close_in(other, further)
                self._close_in(other, self._add([*self._beyond(further)], _FURTHER))
        yield 4

    def best(self, limit: int, steps: int) -> list[list[Leg]]:
        """Return the best paths through the passages that have been read."""
        explorer, pool = self._explorer, sorted(self._pool.values(), key=_content)
        entries, exits = (
            {one: places for one in pool if (places := explorer.places(one, thing))}
            for thing in (self._start, self._end)
        )
        holders, sizes = self._joints(pool, self._usable(entries, exits, steps))
        return _Walk(exits, holders, sizes).best(entries, limit, steps)

    def _add(self, ids: Sequence[int], most: int, holding: Thing | None = None) -> list[Passage]:
        new = [id_ for id_ in ids if id_ not in self._pool]
        found = self._explorer.load(new, most, holding.keys if holding else ())
        self.is_partial |= len(found) == most < len(new)
        self._explorer.learn_titles(found)
        self._pool |= {one.row.id: one for one in found}
        return found

    def _naming(self, thing: Thing) -> list[Passage]:
        return [one for one in self._pool.values() if self._explorer.places(one, thing)]

    def _close_in(self, end: Thing, reached: Sequence[Passage]) -> None:
        """Read those passages of a crowded end that lie next to what the other end has reached."""
        if end.id in self._crowded:
            ids = np.array([*self._beyond(reached)], np.int64)
            self._add(ids[np.isin(ids, self._explorer.worded(end))].tolist(), _OF_BOTH, end)

    def _beyond(self, near: Sequence[Passage]) -> dict[int, None]:
        """Return the passages that share a name with some others, rarest names first."""
        around = self._explorer.around(self._names_in(near))
        tied = [[*one.about, *one.mentions] for one in around.values()]
        return dict.fromkeys(chain(*sorted(tied, key=len)))

    def _names_in(self, passages: Iterable[Passage]) -> dict[int, None]:
        namings = self._explorer.namings
        return {one.entity: None for passage in passages for one in namings(passage)}

    def _usable(
        self, entries: Collection[Passage], exits: Collection[Passage], steps: int
    ) -> Collection[int]:
        """Return the names by which a path of so many steps could pass from passage to passage."""
        if steps < 2 or not entries or not exits:
            return ()
        if steps == 2:
            return self._names_in(entries).keys() & self._names_in(exits)
        return self._names_in([*entries, *exits] if steps == 3 else self._pool.values())

    def _joints(
        self, pool: Sequence[Passage], usable: Collection[int]
    ) -> tuple[dict[int, list[tuple[Passage, Naming]]], dict[int, int]]:
        """Return the places and the sizes of the names that tie passages together."""
        holders = defaultdict(list)
        for passage in pool if usable else ():
            for one in self._explorer.namings(passage):
                if one.entity in usable:
                    holders[one.entity].append((passage, one))
        ends = self._start.keys | self._end.keys
        shared = [key for key, at in holders.items() if at[0][0] is not at[-1][0]]
        written = {key: min(holders[key], key=lambda at: at[1].is_own)[1].name for key in shared}
        sizes = self._explorer.telling({k: name for k, name in written.items() if k not in ends})
        return {key: holders[key] for key in sizes}, sizes


class _Walk:
    """Best-first search, guided by each passage's distance from the end."""

    def __init__(
        self,
        exits: Mapping[Passage, Sequence[Naming]],
        holders: Mapping[int, Sequence[tuple[Passage, Naming]]],
        sizes: Mapping[int, int],
    ) -> None:
        self._exits, self._holders, self._sizes = exits, holders, sizes
        self._joints: defaultdict[Passage, list[Naming]] = defaultdict(list)
        for passage, naming in chain(*holders.values()):
            self._joints[passage].append(naming)

    def best(
        self, entries: Mapping[Passage, Sequence[Naming]], limit: int, steps: int
    ) -> list[list[Leg]]:
        left, order = self._steps_left(steps), count()
        # By the least length, then by how loose the steps and how common the names are.
        due: list[tuple[int, float, int, list[Leg], tuple[Passage, Naming] | None]] = []
        for passage in (one for one in entries if one in left):
            for place in entries[passage]:
                heappush(due, (left[passage], 0, next(order), [], (passage, place)))
        found: dict[object, list[Leg]] = {}
        for _ in range(_MOST_WALKS):
            if not due or len(found) == limit:
                break
            _, cost, _, legs, at = heappop(due)
            if at is None:
                through = tuple(leg.joint for leg in legs[:-1])
                found.setdefault(through or legs[0].passage.row.source_id, legs)
                continue
            for leg, onward in self._legs_from(*at, legs):
                length = len(legs) + 1 + (left.get(onward[0], steps) if onward else 0)
                more = not leg.entering.is_close_to(leg.leaving)
                rarity = math.log1p(self._sizes[leg.leaving.entity]) / 3 if onward else 0
                if length <= steps:
                    total = round(cost + more + rarity, 6)
                    heappush(due, (length, total, next(order), [*legs, leg], onward))
        return [*found.values()]

    def _legs_from(
        self, passage: Passage, entering: Naming, before: Sequence[Leg]
    ) -> Iterator[tuple[Leg, tuple[Passage, Naming] | None]]:
        """Yield each way out of a passage, with the next place unless that way reaches the end."""
        if passage in self._exits:
            for leaving in self._exits[passage]:
                if not entering.overlaps(leaving):
                    yield Leg(passage, entering, leaving), None
            return
        passed = {passage, *(leg.passage for leg in before)}
        used = {entering.entity, *(leg.entering.entity for leg in before)}
        used |= {leg.joint for leg in before if leg.joint is not None}
        for leaving in self._joints[passage]:
            if leaving.entity not in used and not entering.overlaps(leaving):
                for other, place in self._holders[leaving.entity]:
                    # Two sources with one title, such as README, need not be about one thing.
                    apart = other.row.source_id != passage.row.source_id
                    if other in passed or (apart and leaving.is_own and place.is_own):
                        continue
                    about = other if place.is_own else passage if leaving.is_own else None
                    if (joint := about.own[0] if about else leaving.entity) not in used:
                        yield Leg(passage, entering, leaving, joint), (other, place)

    def _steps_left(self, most: int) -> dict[Passage, int]:
        left = dict.fromkeys(self._exits, 1)
        for steps in range(2, most + 1):
            keys = {one.entity for passage in left for one in self._joints[passage]}
            left = {one: steps for key in keys for one, _ in self._holders[key]} | left
        return left


def _content(passage: Passage) -> bytes:
    return passage.row.digest
