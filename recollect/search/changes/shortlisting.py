"""Choosing the few pairs that are worth reading, from ranks, vectors and hashed terms."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from recollect.search.matches import Match
from recollect.search.query import Floats, Query
from recollect.search.ranking import match_scores
from recollect.search.weights import FITTED, Features, weigh
from recollect.text import sketches

_LEAST_ODDS = -2.6
# At most this many pairs are read for each passage, and in all this many more than the passages.
_EACH_PASSAGE, _SPARE_PAIRS = 2, 4
# A fact that changed often has many later statements, and the last of those this near the best
# is read too.
_ALMOST_BEST = 2.0
# With few passages, a pair must stand out from this cosine and not only from the others.
_UNRELATED = 0.2


def closeness_features(
    matches: Sequence[Match], cosines: Floats, query: Query, depth: int
) -> Features:
    """Tabulate each pair's ranks and closeness: a row for each of the first `depth` passages.

    `matches` come best first, and `cosines` has the cosine of each two of them.
    """
    scores = match_scores(matches, FITTED)
    behind = scores.max() - scores
    stake = np.exp(-behind / 2)
    stake /= stake.sum()
    to_query = np.array([one.cosine for one in matches])
    ranks = np.log1p(np.minimum(np.arange(len(matches)), 20))
    held = np.array([one.words for one in matches]) > 0
    findable = query.shares * [count > 0 for count in query.holders]
    weighted = held * findable / max(findable.sum(), 1e-9)
    shared, whole = weighted[:depth] @ held.T, weighted.sum(axis=1)

    cosines = np.where(np.eye(len(matches), dtype=np.bool_), -1, cosines)
    descending = np.sort(cosines, axis=1)[:, ::-1]
    best, second = descending[:, :1], descending[:, 1:2]
    margins = cosines - np.maximum(np.where(cosines == best, second, best), _UNRELATED)
    nearer = np.log1p((descending[:, None, :8] > cosines[:, :, None]).sum(axis=2))

    features: Features = {
        "cosine": cosines[:depth],
        "cosine_beside_query": cosines[:depth] - to_query[:depth, None] * to_query,
        "old_margin": margins[:depth],
        "new_margin": margins.T[:depth],
        "nearer_to_old": nearer[:depth],
        "nearer_to_new": nearer.T[:depth],
        "stake": stake[:depth, None] + stake,
        "least_stake": np.minimum(stake[:depth, None], stake),
        "query_in_both": shared,
        "query_only_in_old": whole[:depth, None] - shared,
        "query_only_in_new": whole - shared,
        **_shared_terms(matches, query, depth),
    }
    own = {
        "rank": ranks,
        "score": scores / 10,
        "behind": np.log1p(behind),
        "cosine_behind": to_query.max() - to_query,
        "by_assistant": np.array([one.row.role == "assistant" for one in matches], np.float64),
    }
    for name, values in own.items():
        features[f"old_{name}"] = np.broadcast_to(values[:depth, None], shared.shape)
        features[f"new_{name}"] = np.broadcast_to(values, shared.shape)
    return features


def _shared_terms(matches: Sequence[Match], query: Query, depth: int) -> Features:
    """Weigh the terms that two passages share, each by how few of the others hold it too."""
    sketched = [one.row.sketch for one in matches]
    hashes = np.frombuffer(b"".join(sketched), sketches.TERM)["term"]
    sizes = [len(one) // sketches.TERM.itemsize for one in sketched]
    terms, columns = np.unique(hashes, return_inverse=True)
    held = np.zeros((len(matches), len(terms)), np.float32)
    held[np.repeat(np.arange(len(matches)), sizes), columns] = 1
    holders = held.sum(axis=0)
    rarity = 1 / np.maximum(holders - 1, 1)
    beside_query = rarity * (terms[:, None] != np.array([*query.term_ids], np.int64)).all(axis=1)
    shared, beside = (
        ((held[:depth] * weights) @ held.T).astype(np.float64).round(3)
        for weights in (rarity, beside_query)
    )
    whole = np.maximum(held @ rarity, 1).astype(np.float64).round(3)
    return {
        "rare_shared": np.log1p(shared),
        "rare_shared_beside_query": np.log1p(beside),
        "rare_share_of_old": shared / whole[:depth, None],
        "rare_share_of_new": shared / whole,
    }


def shortlist(
    features: Features, allowed: NDArray[np.bool_], times: Floats, weights: Mapping[str, float]
) -> list[tuple[int, int]]:
    """Return the places of the most promising pairs, each with the earlier passage first."""
    odds = np.where(allowed, weigh(features, weights) + weights["bias"], -np.inf).round(6)
    chosen = []
    for old in np.flatnonzero(odds.max(axis=1) >= _LEAST_ODDS).tolist():
        row = odds[old]
        last = int(np.where(row >= row.max() - _ALMOST_BEST, times, -np.inf).argmax())
        best = np.argsort(-row, kind="stable")[:_EACH_PASSAGE].tolist()
        chosen += [(-row[new], old, new) for new in {last, *best} if row[new] >= _LEAST_ODDS]
    return [(old, new) for _, old, new in sorted(chosen)[: len(allowed) + _SPARE_PAIRS]]
