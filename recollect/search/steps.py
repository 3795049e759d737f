"""What makes a passage the next one of a chain: features of each candidate, given the chain."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recollect.search import chains
from recollect.search.bridges import Bridge
from recollect.search.matches import Match
from recollect.search.query import Floats, Query
from recollect.search.weights import Features

# In log odds. To trail the best pair by more than this says no more about a third passage.
_FAR_BEHIND = 15.0
_OF_LINKS = ("link", "mentions_rare", "mentions_long", "shares_long")


class Step(NamedTuple):
    """A chain so far, and the passages that could come next."""

    query: Query
    found: Sequence[Match]
    """The candidates, the chain's own passages among them."""
    chain: Sequence[int]
    """Its places in `found`, in order."""
    bridges: Sequence[Bridge]
    """Those that lead from the chain."""
    own: Floats
    chained: Floats
    """Each candidate's log odds as part of a pair, against the best."""
    similarities: Floats
    """A row for each passage of the chain, with its cosine with each candidate."""

    @property
    def allowed(self) -> NDArray[np.bool_]:
        """Which candidates are of other sources than the chain's."""
        taken = {self.found[row].source for row in self.chain}
        return np.array([one.source not in taken for one in self.found])


def features(step: Step) -> tuple[Features, list[chains.Edge]]:
    """Return each candidate's features, and the edges that lead from the chain."""
    query, found, chain = step.query, step.found, list(step.chain)
    words = np.array([one.words for one in found])
    titled = np.array([one.titled for one in found])
    lacking = ~words[chain].any(axis=0)
    edges = chains.edges(found, chain, step.bridges)
    by_seed = chains.link_features(found, chain, step.bridges, edges)
    linked = {name: by_seed[name].max(axis=0) for name in _OF_LINKS}
    onward = np.sign(by_seed["link"][-1]) * step.allowed
    titles = {found[row].row.title for row in chain} - {None}
    return linked | {
        "own": step.own - step.own.max(),
        "chained": np.maximum(step.chained, -_FAR_BEHIND),
        "way_on": onward / max(onward.sum(), 1),
        "link_adds_words": np.sign(linked["link"]) * (words @ (query.shares * lacking)),
        "adds_names": words @ (query.name_shares * lacking),
        "adds_title": titled @ (query.shares * ~titled[chain].any(axis=0)),
        "repeats_words": words @ (query.shares * ~lacking),
        "like_the_chain": step.similarities.max(axis=0),
        "like_the_last": step.similarities[-1],
        "same_title": np.array([one.row.title in titles for one in found], np.float64),
        "title_words": chains.title_words(found, chain, query).max(axis=0),
    }, edges
