"""Reading postings. Each travels as one number, since a row for each would cost far more."""

from collections.abc import Collection, Iterable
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

    passages: NDArray[np.int64]
    weights: NDArray[np.int64]
    live: int
    """How many of the passages are live."""

    @classmethod
    def of(cls, packed: Packed) -> Self:
        return cls(passages_in(packed), (packed & 0xFFFF) >> 1, int(np.count_nonzero(packed & 1)))


def passages_in(packed: Packed) -> NDArray[np.int64]:
    return packed >> _ID_SHIFT


def of_terms(connection: Connection, visible: Visible, terms: Collection[int]) -> dict[int, Packed]:
    query = f"""
        SELECT wanted, (
            SELECT {_PACKED} FROM postings o WHERE {visible.rows_of("o")} AND term = wanted
        ) FROM unnest(%(terms)s::bigint[]) wanted
    """
    params = visible.params | {"terms": array(terms)}
    return _by_term(connection.execute(query, params, binary=True)) if terms else {}


def of_common_terms(connection: Connection, visible: Visible, least: int) -> dict[int, Packed]:
    """It reads all of the Brain's postings."""
    query = f"""
        SELECT term, {_PACKED} FROM postings o WHERE {in_scope("o")}
        GROUP BY term HAVING count(*) >= %(least)s
    """
    return _by_term(connection.execute(query, visible.params | {"least": least}, binary=True))


def _by_term(found: Iterable[tuple[Any, ...]]) -> dict[int, Packed]:
    return {term: np.frombuffer(packed or b"", ">i8").astype(np.int64) for term, packed in found}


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
