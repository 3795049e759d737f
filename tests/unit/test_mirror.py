import numpy as np

from recollect.embedding import mirror
from recollect.embedding.mirror import Mirror, Rows

EAST, NORTH = np.eye(2, dtype=np.float32)


def reader(*rows):
    """Each row is a serial number, a passage, a scope and a vector. A page holds two."""

    def read(serial):
        page = [row for row in rows if row[0] >= serial][:2]
        return Rows(*([row[column] for row in page] for column in range(4)))

    return read


def nearest(copies, read, scopes=None):
    return copies.fresh("b", 2, read).nearest(EAST, 0.5, 1, scopes)


def test_ties_are_all_nominated_but_only_from_visible_scopes():
    read = reader((1, 7, 1, EAST), (2, 8, 2, EAST), (3, 9, 1, NORTH), (4, 5, 1, EAST * 0.6))
    assert nearest(Mirror(), read) == ([7, 8], False)
    assert nearest(Mirror(), read, [2]) == ([8], True)


def test_a_database_that_was_restored_is_copied_afresh():
    copies = Mirror()
    nearest(copies, reader((5, 7, 1, EAST)))
    assert nearest(copies, reader((2, 3, 1, EAST), (5, 4, 1, NORTH))) == ([3], True)


def test_memory_is_bounded_and_can_be_emptied(monkeypatch):
    monkeypatch.setattr(mirror, "_MOST_BYTES", 8)
    copies, read = Mirror(), reader((1, 7, 1, EAST))
    first = copies.fresh("a", 2, read)
    second = copies.fresh("b", 2, read)
    assert copies.fresh("b", 2, read) is second
    assert copies.fresh("a", 2, read) is not first
    assert nearest(copies, reader((1, 7, 1, EAST), (2, 8, 1, EAST))) is None
    copies.forget()
    assert nearest(copies, read) == ([7], True)
