"""What a passage gains from its headings, and from the other passages of its document."""

from collections.abc import Sequence

import numpy as np

from recollect.search.matches import Match
from recollect.search.query import Floats, Query
from recollect.search.weights import Features
from recollect.text.words import terms

# Scores are divided by this before their odds are summed, so that more than the best one counts.
_SOFTNESS = 2.0


def features(found: Sequence[Match], match: Floats, query: Query) -> Features:
    """Compute each passage's features of its place in a document, from the `match` scores."""
    is_section = np.array([one.is_section for one in found], np.float64)
    if not is_section.any():
        return {}
    headings = {one.row.heading for one in found if one.share}
    asked = {heading: _asked_share(heading, query) for heading in headings}
    _, document = np.unique([one.version for one in found], return_inverse=True)
    best = np.full(len(found), -np.inf)
    np.maximum.at(best, document, match)
    odds = np.bincount(document, np.exp((match - best[document]) / _SOFTNESS))
    return {
        "heading": np.array([asked[one.row.heading] if one.share else 0 for one in found]),
        "other_sections": _SOFTNESS * np.log(odds[document]),
        "section_named": is_section * [one.named for one in found],
    }


def _asked_share(path: str, query: Query) -> float:
    """Return how much of a section's own heading is in the query."""
    held = set(terms(path.rpartition(" › ")[2]))
    return len(held & query.idf.keys()) / len(held) if held else 0
