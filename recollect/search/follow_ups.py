"""Reading a question with the turns before it, if it follows on from them.

The question and those turns are searched for together. That second search lends each candidate
two features. A question that changes the subject is answered as if there had been no turns.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

from recollect.search import ranking
from recollect.search.candidates import Candidates, Earlier
from recollect.search.fetching import fetch, fetch_following, with_earlier
from recollect.search.indexes import Indexes
from recollect.search.query import Query
from recollect.search.weights import FITTED, chance

# How many characters are read of each turn, from the latest back. Earlier turns are not read.
_READ = (400, 300, 300, 300, 150, 150)
_REFERS_BACK = re.compile(
    r"^\W*(?:and|but|so|or|then|(?:what|how) about)\b|\b(?:that|this|there|one)\W*$"
    r"|\b(?:its?|they|them|their|these|those|he|him|his|she|her|ones|else|instead|meant?)\b",
    re.IGNORECASE,
)
_BEST = 3
# The turns count in full from this chance that a question follows on, since reading such a one by
# itself is the greater loss. Below that they count for less, and below the least for nothing.
_FOLLOWS, _LEAST = 0.4, 0.08
# A best hit with a lower cosine than this says nothing of the subject, so it cannot disagree.
_POOR = 0.25


def with_turns(question: str, conversation: Sequence[str]) -> str:
    """Return the question and the turns before it as one text, or nothing if there are none."""
    turns = [turn.strip() for turn in reversed(conversation) if turn.strip()]
    openings = [turn[:most] for turn, most in zip(turns, _READ, strict=False)]
    return "\n".join([question, *openings]) if openings else ""


def follow_on(
    indexes: Indexes, found: Candidates, joint: tuple[Indexes, Query], limit: int
) -> Candidates:
    """Return the candidates with those of the `joint` search, unless the subject has changed."""
    compared, hits = compare_searches(indexes, found, joint, limit)
    follows = chance(signs(compared), FITTED.follow_up)
    if follows < _LEAST:
        return found
    return fetch_following(indexes, replace(compared, follows=min(follows / _FOLLOWS, 1)), hits)


def compare_searches(
    indexes: Indexes, found: Candidates, joint: tuple[Indexes, Query], limit: int
) -> tuple[Candidates, set[int]]:
    """Return the candidates as measured against the joint search too, and that search's hits."""
    together = fetch(replace(joint[0], routes=joint[0].routes - {"exact"}), joint[1], limit)
    best = max((one.cosine for one in together.eligible.values()), default=0)
    earlier = Earlier(together.query, together.vector, best)
    return with_earlier(indexes, found, earlier), together.ids


def signs(found: Candidates) -> dict[str, float]:
    """Measure how far a question stands by itself, and how its hits agree with the turns before."""
    query, earlier = found.query, found.earlier
    best = [one.match for one in ranking.alone(found.eligible.values())[:_BEST]]
    most = earlier.best_cosine if earlier else 0
    cosine = max((one.cosine for one in best), default=0)
    agreed = max((one.earlier_cosine - most for one in best), default=0)
    return {
        "always": 1,
        "refers_back": _REFERS_BACK.search(query.text) is not None,
        "length": math.log1p(len(query.idf)),
        "best_cosine": cosine,
        "best_words": max((one.share for one in best), default=0),
        "agreed_words": max((one.earlier_words for one in best), default=0),
        "agreed_cosine": agreed * max(cosine / _POOR - 1, 0),
    }
