"""The semantic shortlist of some scopes, once they are too large to be scored whole."""

import numpy as np
import pytest

from recollect.search import vector_cache
from recollect.search.vector_cache import Stored, VectorCache
from recollect.store.vectors import Rows

WIDTH, THEIRS, ROOM = 128, 99, 2**30
# With so many asked for, the answer changes with any change of the shortlist.
MANY = 500


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(vector_cache, "_PATIENCE_S", 600)


def vectors(seed, count, cone):
    chance = np.random.default_rng(seed)
    made = chance.normal(size=(count, 30)) @ chance.normal(size=(30, WIDTH)) / 30**0.5
    made += cone * chance.normal(size=WIDTH)
    return (made / np.linalg.norm(made, axis=1, keepdims=True)).astype(np.float32)


def rows_of(made, scopes, first=0):
    return [(first + n, scopes[n % len(scopes)], one) for n, one in enumerate(made)]


def copy_of(rows, cache=None):
    def read(serial):
        page = rows[serial : serial + 3000]
        passages, scopes, made = zip(*page, strict=True)
        serials = range(serial, serial + len(page))
        return Rows(serials, passages, scopes, np.array(made), len(page) < 3000)

    return (cache or VectorCache(ROOM)).fresh("b", WIDTH, Stored(read, read, len(rows)))


def nominated(copy, queries, scopes, count=MANY):
    return [set(copy.nearest(query, -1, count, scopes).passages) for query in queries]


LAYOUTS = pytest.mark.parametrize(
    "scopes",
    [[1], [1, 2], [1, 1, 1, 2], [1, 2, 3, 4, 5]],
    ids=["one large", "two large", "large and small", "many small"],
)


@LAYOUTS
def test_another_scopes_vectors_do_not_move_it(scopes):
    queries, made = np.split(vectors(0, 9005, 1), [5])
    mine, theirs = rows_of(made, scopes), rows_of(vectors(1, 6000, 3), [THEIRS], len(made))
    alone, beside = copy_of(mine), copy_of(theirs[:3000] + mine + theirs[3000:])
    assert nominated(alone, queries, scopes) == nominated(beside, queries, scopes)
    assert nominated(alone, queries, None) != nominated(beside, queries, None)


@LAYOUTS
def test_it_is_the_same_after_the_copy_was_emptied(scopes):
    """Any scope's erasure empties the copy."""
    queries, made = np.split(vectors(0, 9005, 1), [5])
    rows, cache = rows_of(made, scopes), VectorCache(ROOM)
    for count in (5000, 7000, 8500, 9000):
        grown = nominated(copy_of(rows[:count], cache), queries, scopes)
    assert grown == nominated(copy_of(rows), queries, scopes)


@LAYOUTS
def test_it_holds_the_nearest(scopes):
    queries, made = np.split(vectors(0, 9005, 3), [5])
    found = nominated(copy_of(rows_of(made, scopes)), queries, scopes, 10)
    for query, passages in zip(queries, found, strict=True):
        exact = np.argsort(-made @ query)
        assert set(exact[:10]) <= passages <= set(exact[:200])


def test_many_large_scopes_are_searched_as_one():
    queries, made = np.split(vectors(0, 16_405, 3), [5])
    scopes = [1, 2, 3, 4]
    found = nominated(copy_of(rows_of(made, scopes)), queries, scopes, 10)
    for query, passages in zip(queries, found, strict=True):
        assert set(np.argsort(-made @ query)[:10]) <= passages


def test_a_passage_that_is_embedded_anew_is_found_by_its_new_vector():
    (query,), made = np.split(vectors(0, 9001, 0), [1])
    rows, cache = rows_of(made, [1]), VectorCache(ROOM)
    furthest = int(np.argmin(made @ query))
    assert furthest not in nominated(copy_of(rows, cache), [query], [1])[0]
    mended = copy_of([*rows, (furthest, 1, query)], cache)
    assert nominated(mended, [query], [1], 1) == [{furthest}]


@LAYOUTS
def test_a_copy_that_was_mended_after_an_erasure_is_as_one_read_afresh(scopes):
    queries, made = np.split(vectors(0, 9005, 1), [5])
    rows = rows_of(made, scopes)
    mended = copy_of(rows)
    erased = nominated(mended, queries, scopes)[0]
    mended.erase(erased)
    afresh = copy_of([row for row in rows if row[0] not in erased])
    assert nominated(mended, queries, scopes) == nominated(afresh, queries, scopes)
