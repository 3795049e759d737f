"""The shortlist of some scopes' vectors, chosen without regard to any other scope's."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from recollect.search.nearest import SHORTLIST, QuantisedVectors, Signs

# The nearest may all be in one group, so each keeps at least this share of the shortlist.
_LEAST_SHARE = 0.25
# More large scopes than this make one group, since each group adds to the time of a search.
_APART = 3


class ScopedShortlists:
    """The vectors of one Brain by scope, grouped so that each group has signs of its own.

    Each large scope is a group, and so are the small ones together. Readers who share one large
    scope thus share its signs. Callers hold the lock of the `BrainVectors` that owns this.
    """

    def __init__(self) -> None:
        self._places: dict[int, array[int]] = defaultdict(partial(array, "q"))
        self._scopes = array("i")
        """By place."""
        self._signs: dict[frozenset[int], Signs] = {}
        """By group, the one that was used longest ago first."""
        self.size = 0

    def add(self, scope: int) -> None:
        """Note the vector in the next place."""
        self._places[scope].append(len(self._scopes))
        self._scopes.append(scope)

    def remove(self, places: list[int]) -> None:
        """Forget some vectors, and the signs of the groups that they were in."""
        scopes = {self._scopes[place] for place in places}
        for scope in scopes:
            left = np.setdiff1d(self._places[scope], places, assume_unique=True)
            self._places[scope] = array("q", left.tobytes())
        self._signs = {group: one for group, one in self._signs.items() if not group & scopes}

    def forget_signs(self) -> None:
        self._signs, self.size = {}, 0

    def shortlist(
        self,
        quantised: QuantisedVectors,
        vector: NDArray[np.float32],
        scopes: Iterable[int],
        size: int,
    ) -> NDArray[np.intp]:
        """Return about `size` places in these scopes, which should hold the nearest vectors."""
        counts = {scope: len(self._places[scope]) for scope in scopes if scope in self._places}
        large = frozenset(scope for scope, count in counts.items() if count > 2 * SHORTLIST)
        groups = [frozenset([scope]) for scope in large] if len(large) <= _APART else [large]
        groups.append(frozenset(counts.keys() - large))
        total, found = sum(counts.values()), [np.empty(0, np.intp)]
        for group in filter(None, groups):
            places = self._places_of(group)
            share = int(size * max(len(places) / total, _LEAST_SHARE))
            if len(places) > 2 * max(share, SHORTLIST):
                places = places[self._signs_of(quantised, group, places).closest(vector, share)]
            found.append(places)
        return np.concatenate(found)

    def _places_of(self, group: frozenset[int]) -> NDArray[np.intp]:
        places = np.frombuffer(b"".join(self._places[scope] for scope in group), np.int64)
        return np.sort(places) if len(group) > 1 else places

    def _signs_of(
        self, quantised: QuantisedVectors, group: frozenset[int], places: NDArray[np.intp]
    ) -> Signs:
        signs = self._signs[group] = quantised.signs_of(places, self._signs.pop(group, None))
        while sum(one.held for one in self._signs.values()) > 2 * len(self._scopes):
            del self._signs[next(iter(self._signs))]
        self.size = sum(one.bits.nbytes for one in self._signs.values())
        return signs
