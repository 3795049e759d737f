"""The select stage: keep the best of the ranked passages that some route leads to."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from recollect.search.candidates import Linked
from recollect.search.changes.resolving import Newer, newer_first
from recollect.search.ranking import Ranked, diverse
from recollect.search.reports import Reports


class Selection(NamedTuple):
    """The passages of the answer, best first, and the routes' final reports."""

    best: list[Ranked]
    reports: Reports


def select(
    linked: Linked, ranked: Sequence[Ranked], newer: Newer, limit: int, min_score: float
) -> Selection:
    """Choose up to `limit` passages, each with the link that led to it if one did.

    A passage comes after those that outdate it, so no cut keeps it and drops them.
    """
    reached = list(_reached(linked, ranked))
    in_order = newer_first(diverse(reached), newer, linked.candidates.eligible)
    best = [one for one in in_order if one.score >= min_score][:limit]
    reports, hits = linked.candidates.reports, sum(one.link is not None for one in reached)
    return Selection(best, {**reports, "graph": reports["graph"].model_copy(update={"hits": hits})})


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
