import numpy as np
import pytest

from recollect.search import vector_cache
from recollect.search.vector_cache import VectorCache
from recollect.store.vectors import Rows

EAST, NORTH = np.eye(2, dtype=np.float32)


def reader(*rows):
    """Each row is a serial number, a passage, a scope and a vector. A page holds two."""

    def read(serial):
        page = [row for row in rows if row[0] >= serial][:2]
        return Rows(*([row[column] for row in page] for column in range(4)))

    return read


def nearest(cache, read, scopes=None):
    return cache.fresh(("b", 1), 2, read).nearest(EAST, 0.5, 1, scopes)


def test_ties_are_all_nominated_but_only_from_visible_scopes():
    read = reader((1, 7, 1, EAST), (2, 8, 2, EAST), (3, 9, 1, NORTH), (4, 5, 1, EAST * 0.6))
    assert nearest(VectorCache(), read) == ([7, 8], False)
    assert nearest(VectorCache(), read, [2]) == ([8], True)


def test_a_database_that_was_restored_is_copied_afresh():
    cache = VectorCache()
    nearest(cache, reader((5, 7, 1, EAST)))
    assert nearest(cache, reader((2, 3, 1, EAST), (5, 4, 1, NORTH))) == ([3], True)


def test_memory_is_bounded_and_can_be_emptied(monkeypatch):
    monkeypatch.setattr(vector_cache, "_MOST_BYTES", 200)
    cache, read = VectorCache(), reader((1, 7, 1, EAST))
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
def test_the_shortlist_of_a_large_brain_holds_the_nearest(cone, scopes):
    chance, count, width = np.random.default_rng(0), 12_000, 200
    made = chance.normal(size=(count + 10, 30)) @ chance.normal(size=(30, width)) / 30**0.5
    made += cone * chance.normal(size=width)
    made = (made / np.linalg.norm(made, axis=1, keepdims=True)).astype(np.float32)
    ids, stored = np.arange(count), made[:count]

    def read(serial):
        page = ids[serial : serial + 5000]
        return Rows(page.tolist(), page.tolist(), (page % 2).tolist(), stored[page])

    copy = VectorCache().fresh(("b", 1), width, read)
    for query in made[count:]:
        exact = [at for at in np.argsort(-stored @ query) if not scopes or at % 2]
        nominated = copy.nearest(query, 0, 10, scopes).passages
        assert set(exact[:10]) <= set(nominated) <= set(exact[:200])
