import threading

import numpy as np
import pytest

from recollect.search import vector_cache
from recollect.search.vector_cache import Stored, VectorCache
from recollect.store.vectors import Rows
from tests.support import eventually

ROOM = 2**30
EAST, NORTH = np.eye(2, dtype=np.float32)


def reader(*rows):
    """Each row is a serial number, a passage, a scope and a vector. A page holds two."""

    def read(serial):
        page = [row for row in rows if row[0] >= serial][:2]
        return Rows(*([row[column] for row in page] for column in range(4)), len(page) < 2)

    return Stored(read, read, object())


def nearest(cache, read, scopes=None):
    return cache.fresh(("b", 1), 2, read).nearest(EAST, 0.5, 1, scopes)


def test_ties_are_all_nominated_but_only_from_visible_scopes():
    read = reader((1, 7, 1, EAST), (2, 8, 2, EAST), (3, 9, 1, NORTH), (4, 5, 1, EAST * 0.6))
    assert nearest(VectorCache(ROOM), read) == ([7, 8], False)
    assert nearest(VectorCache(ROOM), read, [2]) == ([8], True)


def test_a_database_that_was_restored_is_copied_afresh():
    cache = VectorCache(ROOM)
    nearest(cache, reader((5, 7, 1, EAST)))
    assert nearest(cache, reader((2, 3, 1, EAST), (5, 4, 1, NORTH))) == ([3], True)


def test_memory_is_bounded_and_can_be_emptied():
    cache, read = VectorCache(200), reader((1, 7, 1, EAST))
    first = cache.fresh(("a", 1), 2, read)
    second = cache.fresh(("b", 1), 2, read)
    assert cache.fresh(("b", 1), 2, read) is second
    assert cache.fresh(("a", 1), 2, read) is not first
    assert nearest(cache, reader((1, 7, 1, EAST), (2, 8, 1, EAST))) is None
    cache.forget("a")
    assert nearest(cache, read) is None
    cache.forget("b")
    assert nearest(cache, read) == ([7], True)


@pytest.mark.parametrize("cone", [0, 3], ids=["spread out", "in a narrow cone"])
@pytest.mark.parametrize("scopes", [None, [1]])
def test_the_shortlist_of_a_large_brain_holds_the_nearest(cone, scopes, monkeypatch):
    monkeypatch.setattr(vector_cache, "_PATIENCE_S", 600)
    chance, count, width = np.random.default_rng(0), 12_000, 200
    made = chance.normal(size=(count + 10, 30)) @ chance.normal(size=(30, width)) / 30**0.5
    made += cone * chance.normal(size=width)
    made = (made / np.linalg.norm(made, axis=1, keepdims=True)).astype(np.float32)
    ids, stored = np.arange(count), made[:count]

    def read(serial):
        page = ids[serial : serial + 5000]
        return Rows(
            page.tolist(), page.tolist(), (page % 2).tolist(), stored[page], len(page) < 5000
        )

    copy = VectorCache(ROOM).fresh(("b", 1), width, Stored(read, read, 1))
    for query in made[count:]:
        exact = [at for at in np.argsort(-stored @ query) if not scopes or at % 2]
        nominated = copy.nearest(query, 0, 10, scopes).passages
        assert set(exact[:10]) <= set(nominated) <= set(exact[:200])


def test_a_long_load_goes_on_in_the_background(monkeypatch):
    monkeypatch.setattr(vector_cache, "_PATIENCE_S", 0)
    stored = reader((1, 7, 1, NORTH), (2, 8, 1, EAST * 0.6), (3, 9, 1, EAST))
    allowed = threading.Event()
    stored = stored._replace(read_later=lambda at, read=stored.read: allowed.wait() and read(at))
    copy = VectorCache(ROOM).fresh(("b", 1), 2, stored)
    assert (copy.is_loading, copy.nearest(EAST, 0.5, 1, None).passages) == (True, [8])
    assert copy.of([9]) is None
    allowed.set()
    eventually(lambda: not copy.is_loading)
    assert copy.nearest(EAST, 0.5, 1, None).passages == [9]


def test_an_erasure_overwrites_vectors_in_a_large_copy_and_drops_a_small_one(monkeypatch):
    monkeypatch.setattr(vector_cache, "_QUICKLY_READ", 1)
    cache, rows = VectorCache(ROOM), [(1, 7, 1, EAST * 0.6), (2, 8, 1, EAST)]
    large = cache.fresh(("b", 1), 2, reader(*rows))
    cache.fresh(("b", 2), 2, reader(rows[1]))
    cache.erase("b", lambda: [8, 404])
    assert cache.entries("b") == [large]
    assert large.of([7, 8]).any(axis=1).tolist() == [True, False]
    assert large.nearest(EAST, -1, 5, None).passages == [7]

    def only_what_is_new(serial):
        assert serial >= 2
        return reader((3, 9, 1, EAST)).read(serial)

    assert nearest(cache, Stored(only_what_is_new, None, 3)).passages == [9]
    cache.erase("b", lambda: None)
    assert cache.entries("b") == []
