"""What a passage gains from its headings, and from the other passages of its document."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from recollect.search.matches import Match
from recollect.search.query import Floats, Query
from recollect.search.weights import Features
from recollect.text.markup import last_heading

# Scores are divided by this before their odds are summed, so that more than the best one counts.
_SOFTNESS = 2.0
# A section of fewer characters is mostly its heading, which matches well and tells nothing.
_FULL_SECTION = 200
_ASKS_WHY = re.compile(
    r"\b(?:why|decid\w+|decisions?|choose|chosen?|choice|pick(?:ed)?|reasons?|rationale)\b", re.I
)
_DECIDES = re.compile(r"[\W\d]*+(?:decisions?|outcome|rationale|conclusion)\b", re.I)
# In log odds, how far such a section may trail the best of its document.
_DECISION_BEHIND = 0.5


def features(found: Sequence[Match], match: Floats) -> Features:
    """Compute each passage's features of its place in a document, from the `match` scores."""
    is_section = np.array([one.is_section for one in found], np.float64)
    if not is_section.any():
        return {}
    document, best = _by_document(found, match)
    # Sections that were only fetched for being near the best one would merely confirm it.
    hits = np.exp((match - best) / _SOFTNESS) * [one.is_hit for one in found]
    odds = np.maximum(np.bincount(document, hits), 1)
    lengths = [len(one.row.text) for one in found]
    return {
        "heading": np.array([one.heading for one in found], np.float64),
        "other_sections": _SOFTNESS * np.log(odds[document]),
        "is_section": is_section,
        "short_section": is_section * np.log(_FULL_SECTION / np.clip(lengths, 50, _FULL_SECTION)),
        "section_named": is_section * [one.named for one in found],
    }


def with_decisions(found: Sequence[Match], scores: Floats, query: Query) -> Floats:
    """Raise the section that states a record's decision, if the query asks what or why.

    A record's other sections name the options more often, and so match such a question better.
    """
    if not _ASKS_WHY.search(query.text):
        return scores
    decides = [bool(_DECIDES.match(last_heading(one.row.heading))) for one in found]
    _, best = _by_document(found, scores)
    return np.where(decides, np.maximum(scores, best - _DECISION_BEHIND), scores)


def _by_document(found: Sequence[Match], scores: Floats) -> tuple[NDArray[np.intp], Floats]:
    """Return for each passage the number of its document, and that document's best score."""
    _, document = np.unique([one.version for one in found], return_inverse=True)
    best = np.full(len(found), -np.inf)
    np.maximum.at(best, document, scores)
    return document, best[document]
