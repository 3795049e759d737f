"""Finding the best by BM25 without scoring everything gives what scoring everything does."""

import numpy as np
import pytest

from recollect.search.bm25 import Bm25
from recollect.store.postings import Postings

PASSAGES = 40_000


def made_up(chance, sizes, weights):
    """Return some terms, and every passage's score."""
    terms, scores = [], np.zeros(PASSAGES, np.int64)
    for size in sizes:
        ids, held = chance.choice(PASSAGES, size, replace=False), chance.choice(weights, size)
        idf = int(1000 * np.log(1 + PASSAGES / (size + 1)))
        terms.append((Postings.of((ids << 16) + held * 2 + 1), idf))
        scores[ids] += held * idf
    return terms, scores


@pytest.mark.parametrize("weights", [range(1, 2200), [1000]], ids=["varied", "tied"])
@pytest.mark.parametrize(
    "sizes",
    [[], [0], [30, 5], [20_000], [3, 20_000], [0, 40, 900, 5000, 9000, 30_000], [9000] * 4],
    ids=str,
)
def test_the_best_are_exact(sizes, weights):
    terms, scores = made_up(np.random.default_rng(0), sizes, weights)
    bm25, descending = Bm25(terms), np.sort(scores)[::-1]
    assert (bm25.of(np.arange(PASSAGES)) == scores).all()
    for count in (1, 27, 4, 1500, PASSAGES):
        expected = np.flatnonzero(scores >= max(descending[count - 1], 1))
        found = bm25.top(count)
        assert found.passages.tolist() == expected.tolist()
        assert found.scores.tolist() == scores[expected].tolist()
        assert not found.complete or len(expected) == np.count_nonzero(scores)
    assert found.complete
    assert bm25.best(4) == set(np.flatnonzero(scores > descending[4]))


def test_amended_postings_follow_passages_that_came_changed_and_went():
    before = Postings.of(np.array([(1 << 16) + 11, (2 << 16) + 91, (3 << 16) + 11]))
    after = before.amended(5, {2: {6: 0}, 3: {5: (3 << 16) + 10}, 0: {5: 15}, 9: {}})
    assert after.weights_of(np.arange(5)).tolist() == [7, 5, 0, 5, 0]
    assert (after.live, after.heaviest, before.heaviest) == (2, 7, 45)
    assert before.amended(5, {9: {}}) is before
