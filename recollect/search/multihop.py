"""The signs that a question needs a chain of sources, and not just the one that matches best."""

import math
import re

import numpy as np

from recollect.search.chains import Pairs
from recollect.search.matches import Match
from recollect.search.query import Floats, Query

# A thing that is described in place of being named: "the team that owns", "the author of".
_DESCRIBED = re.compile(
    r"(?<=\w )(?:that|which|who|whose|whom|where)\b|\bthe \w+ of\b|\w['’]s\b", re.IGNORECASE
)
_COMPARED = re.compile(r"\b(?:and|or|both|same)\b", re.IGNORECASE)
_MOST_DESCRIBED = 3


def described(question: str) -> int:
    """Count the things that a question describes in place of naming them."""
    return min(len(_DESCRIBED.findall(question)), _MOST_DESCRIBED)


def first_signs(best: Match, query: Query, follows: float) -> dict[str, float]:
    """Measure the question's wording and its best passage, which are known before any pair is."""
    return {
        "always": 1,
        "length": math.log1p(len(query.idf)),
        "described": described(query.text),
        "compared": _COMPARED.search(query.text) is not None,
        "follows": follows,
        "best_sentence": best.sentence,
        "best_cosine": best.cosine,
        "best_is_turn": best.row.traits is not None,
        "best_has_heading": bool(best.row.heading) and best.is_section,
    }


def pair_signs(best: Match, own: float, paired: Pairs, scores: Floats) -> dict[str, float]:
    """Measure what the best pair adds to the best passage, which scores `own` by itself."""
    pair = np.unravel_index(scores.argmax(), scores.shape)
    return {
        "pair_adds_words": float(paired.features["words"][pair]) - best.share,
        "pair_linked": min(float(paired.features["link"][pair]), 1),
        "pair_named": float(paired.features["both_named"][pair]),
        "pair_odds": float(scores[pair]) - own,
    }
