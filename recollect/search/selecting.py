"""The select stage: keep the best of the ranked passages that some route leads to."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from recollect.search.candidates import Linked
from recollect.search.changes.resolving import Newer, newer_first
from recollect.search.ranking import GOOD_PASSAGE, Ranked
from recollect.search.reports import Reports

# A further section of a document makes up this share of what it trails the best one by, and then
# loses this much, in log odds, for each section before it.
_PULL, _REPEATED = 0.3, 2.5
# A chain needs other sources, so there a further section makes up nothing and loses this much.
_REPEATED_IN_A_CHAIN = 7.0
_LEAST = 0.25


class Selection(NamedTuple):
    """The passages of the answer, best first, and the routes' final reports."""

    best: list[Ranked]
    reports: Reports


def select(linked: Linked, ranked: Sequence[Ranked], newer: Newer, limit: int) -> Selection:
    """Choose up to `limit` passages, each with the link that led to it if one did.

    A passage comes after those that outdate it, so no cut keeps it and drops them.
    """
    reached = list(_reached(linked, ranked))
    in_order = newer_first(diverse(reached), newer, linked.candidates.eligible)
    best = in_order[:limit]
    reports, hits = linked.candidates.reports, sum(one.link is not None for one in reached)
    return Selection(best, {**reports, "graph": reports["graph"].model_copy(update={"hits": hits})})


def diverse(ranked: Sequence[Ranked]) -> list[Ranked]:
    """Place the further sections of each source, which must be in order of score.

    The document that is clearly the best gives several, and one that has close rivals gives way.
    """
    seen: dict[bytes, list[float]] = {}
    placed, chained = [], max((one.multihop for one in ranked), default=0)
    pull, loss = _PULL * (1 - chained), _REPEATED + (_REPEATED_IN_A_CHAIN - _REPEATED) * chained
    for one in ranked:
        scores = seen.setdefault(one.match.source, [])
        if scores:
            pulled = one.score + pull * (scores[0] - one.score)
            # The loss shrinks with a poor score, which so stays above 0.
            kept = math.exp(-loss * len(scores) / GOOD_PASSAGE / max(scores[0], _LEAST))
            one = one._replace(score=round(pulled * kept, 9))
        scores.append(one.score)
        placed.append(one)
    return sorted(placed, key=lambda one: -one.score)


def _reached(linked: Linked, ranked: Sequence[Ranked]) -> Iterator[Ranked]:
    """Yield the passages that a route or a link leads to.

    Not all are: a passage may have been fetched on the strength of a link that did not count.
    """
    found = linked.candidates
    nearby = linked.nearby if found.reports["graph"].state not in ("off", "unavailable") else {}
    for one in ranked:
        id_ = one.match.id
        link = linked.origins.get(id_, one.link)
        if link or found.direct_routes(id_) or (link := nearby.get(id_)):
            yield one if link is one.link else one._replace(link=link)
