"""Reading postings. Each travels as one number, since a row for each would cost far more."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from recollect.store.database import Connection, array
from recollect.store.eligibility import Visible, in_scope

Packed = NDArray[np.int64]
_ID_SHIFT = 16
_PACKED = f"string_agg(int8send((passage_id << {_ID_SHIFT}) + weight * 2 + live::int), '')"


class Postings(NamedTuple):
    """Of one term, in the visible scopes."""

    packed: Packed
    """They ascend, and so do their passages."""
    live: int
    """How many of the passages are live."""
    heaviest: int
    """The largest weight."""

    @classmethod
    def of(cls, packed: Packed) -> Self:
        # They come in one ascending run for each scope, and this sort merges such runs.
        packed = np.sort(packed, kind="stable")
        low = packed.astype(np.uint16)
        return cls(packed, int(np.count_nonzero(low & 1)), int(low.max(initial=0)) >> 1)

    def weights_of(self, ids: NDArray[np.int64]) -> NDArray[np.int64]:
        """Return the term's weight in each of these passages, which is 0 where it is not held."""
        if not len(self.packed):
            return np.zeros(len(ids), np.int64)
        nearest = self.packed.take(self.packed.searchsorted(ids << _ID_SHIFT), mode="clip")
        return np.where(passages_in(nearest) == ids, weights_in(nearest), 0)

    def amended(self, term: int, changed: Mapping[int, Mapping[int, int]]) -> Self:
        """Return the postings as they are once some passages have become as `of_passages` says."""
        ids = np.fromiter(changed, np.int64)
        old = self.packed.searchsorted(ids[self.weights_of(ids) > 0] << _ID_SHIFT)
        new = np.array([held[term] for held in changed.values() if term in held], np.int64)
        if len(old) or len(new):
            return self.of(np.concatenate([np.delete(self.packed, old), new]))
        return self


_NONE = Postings.of(np.empty(0, np.int64))


def passages_in(packed: Packed) -> NDArray[np.int64]:
    return packed >> _ID_SHIFT


def weights_in(packed: Packed) -> NDArray[np.int64]:
    return (packed & 0xFFFF) >> 1


def holding_all(postings: Sequence[Postings]) -> NDArray[np.int64]:
    """Return the passages that hold each of some terms, oldest first. No terms give none."""
    rarest, *others = sorted(postings, key=lambda one: len(one.packed)) or [_NONE]
    ids = passages_in(rarest.packed)
    for other in others:
        ids = ids[other.weights_of(ids) > 0]
    return ids


def of_terms(
    connection: Connection, visible: Visible, terms: Collection[int]
) -> dict[int, Postings]:
    query = f"""
        SELECT wanted, (
            SELECT {_PACKED} FROM postings o WHERE {visible.rows_of("o")} AND term = wanted
        ) FROM unnest(%(terms)s::bigint[]) wanted
    """
    params = visible.params | {"terms": array(terms)}
    return _by_term(connection.execute(query, params, binary=True)) if terms else {}


def slices(count: int) -> list[tuple[int, int]]:
    """Cut the range of all terms into equal parts, each given by its first and its last term."""
    edges = [2**64 * number // count - 2**63 for number in range(count + 1)]
    return [(first, after - 1) for first, after in pairwise(edges)]


def of_common_terms(
    connection: Connection, visible: Visible, terms: tuple[int, int], least: int
) -> dict[int, Postings]:
    """Read all of the Brain's postings in one of the `slices`, and return the common terms'."""
    query = f"""
        SELECT term, {_PACKED} FROM postings o
        WHERE {in_scope("o")} AND term BETWEEN %(first)s::bigint AND %(last)s::bigint
        GROUP BY term HAVING count(*) >= %(least)s
    """
    params = visible.params | {"first": terms[0], "last": terms[1], "least": least}
    return _by_term(connection.execute(query, params, binary=True))


def _by_term(found: Iterable[tuple[Any, ...]]) -> dict[int, Postings]:
    return {
        term: Postings.of(np.frombuffer(packed, ">i8").astype(np.int64)) if packed else _NONE
        for term, packed in found
    }


def of_passages(
    connection: Connection, visible: Visible, ids: Collection[int]
) -> dict[int, dict[int, int]]:
    """By passage and then by term. One that is gone or not visible has none."""
    query = f"""
        SELECT id, live, terms, weights FROM passages p
        WHERE {in_scope("p")} AND id = ANY(%(ids)s::bigint[])
    """
    params = visible.params | {"ids": array(ids)}
    found: dict[int, dict[int, int]] = {id_: {} for id_ in ids}
    for id_, live, terms, weights in connection.execute(query, params, binary=True) if ids else ():
        packed = ((id_ << _ID_SHIFT) + weight * 2 + live for weight in weights)
        found[id_] = dict(zip(terms, packed, strict=True))
    return found
