"""Fusion: one score for each passage, alone and as part of a chain of evidence."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from uuid import UUID

import numpy as np

from recollect.models.sources import Status
from recollect.recall.links import Link

SEEDS = 8

_WORDS, _NAMED, _LITERAL, _ENTRY = 0.5, 0.15, 0.5, 0.5
_PAIR_COSINE, _PAIR_LINK = 0.6, 0.4
# Both members of a pair get its score. A little of its own puts the better of the two first.
_OWN_IN_CHAIN = 0.01
_REPEATED_SOURCE = 0.8
_SEEDS_PER_SOURCE = 2
# The scores of a very good passage and a very good chain, which are reported as 1.
_GOOD_PASSAGE, _GOOD_CHAIN = 1.5, 3.0


@dataclass(frozen=True)
class Evidence:
    """What the routes found out about one passage. A route that is off contributes zeros."""

    id: int
    version: int
    source: UUID
    order: bytes
    status: Status
    words: Sequence[int]
    """The BM25 contribution of each query term."""
    cosine: float = 0
    named: bool = False
    literal: float = 0
    entry: float = 0
    """How firmly the graph ties it to an entity in the query."""

    @property
    def exactness(self) -> float:
        return _NAMED * self.named + _LITERAL * self.literal + _ENTRY * self.entry


@dataclass(frozen=True)
class Ranked:
    evidence: Evidence
    score: float
    link: Link | None = None


def alone(found: Sequence[Evidence], full_match: int) -> list[Ranked]:
    """Best first, each passage on its own merits."""
    scale = _bm25_scale(found, full_match)
    return _in_order([Ranked(one, _own_score(one, scale) / _GOOD_PASSAGE) for one in found])


def seeds(ranked: Sequence[Ranked]) -> list[Evidence]:
    taken: Counter[UUID] = Counter()
    chosen = []
    for one in ranked:
        taken[one.evidence.source] += 1
        if taken[one.evidence.source] <= _SEEDS_PER_SOURCE:
            chosen.append(one.evidence)
    return chosen[:SEEDS]


def chained(
    found: Sequence[Evidence], starts: Sequence[Evidence], links: Sequence[Link], full_match: int
) -> list[Ranked]:
    """Best first, each passage by the best pair that it forms with a seed.

    A pair scores for the query terms that either member holds, so a partner gains most by
    supplying the words that the seed lacks.
    """
    scale = _bm25_scale(found, full_match)
    row = {one.id: index for index, one in enumerate(found)}
    words = np.array([one.words for one in found], dtype=np.int64)
    merit = np.array([_PAIR_COSINE * one.cosine + one.exactness for one in found])
    strongest = _strongest_links(found, links)

    scores = np.zeros(len(found))
    routes: dict[int, tuple[float, Link]] = {}
    for seed in starts:
        at = row[seed.id]
        pair = np.maximum(words, words[at]).sum(axis=1) / scale + (merit + merit[at])
        pair[at] = words[at].sum() / scale + merit[at]
        for partner, link in strongest.get(seed.id, {}).items():
            pair[row[partner]] += _PAIR_LINK * link.strength
            if partner not in routes or pair[row[partner]] > routes[partner][0]:
                routes[partner] = pair[row[partner]], link
        scores = np.maximum(scores, pair)
        scores[at] = max(scores[at], pair.max())

    return _in_order(
        [
            Ranked(
                one,
                float(score + _OWN_IN_CHAIN * _own_score(one, scale)) / _GOOD_CHAIN,
                routes[one.id][1] if one.id in routes else None,
            )
            for one, score in zip(found, scores, strict=True)
        ]
    )


def diverse(ranked: Sequence[Ranked]) -> list[Ranked]:
    """Discount each further passage of a source, so that one long source cannot fill the answer."""
    seen: Counter[UUID] = Counter()
    discounted = []
    for one in ranked:
        score = one.score * _REPEATED_SOURCE ** seen[one.evidence.source]
        discounted.append(Ranked(one.evidence, score, one.link))
        seen[one.evidence.source] += 1
    return _in_order(discounted)


def _bm25_scale(found: Sequence[Evidence], full_match: int) -> int:
    """Never below a match of every term, so that the best of some poor matches stays poor."""
    return max(1, full_match, *(sum(one.words) for one in found))


def _own_score(one: Evidence, scale: int) -> float:
    return _WORDS * sum(one.words) / scale + one.cosine + one.exactness


def _in_order(ranked: list[Ranked]) -> list[Ranked]:
    return sorted(ranked, key=lambda one: (-one.score, one.evidence.order))


def _strongest_links(
    found: Sequence[Evidence], links: Sequence[Link]
) -> Mapping[int, Mapping[int, Link]]:
    """By seed and partner. A link to a source's title reaches every passage of that source."""
    by_id = {one.id: one for one in found}
    by_version = defaultdict(list)
    for one in found:
        by_version[one.version].append(one)
    strongest: dict[int, dict[int, Link]] = defaultdict(dict)
    for link in sorted(links, key=lambda link: (-link.strength, -len(link.entity), link.entity)):
        if link.seed is None or link.partner not in by_id:
            continue
        partner = by_id[link.partner]
        if partner.source != by_id[link.seed].source:
            for one in by_version[partner.version] if link.relation == "mentions" else [partner]:
                strongest[link.seed].setdefault(one.id, link)
    return strongest
