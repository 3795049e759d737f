"""The signs that a question needs a chain of sources, and not just the one that matches best."""

import math
import re
from collections.abc import Sequence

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


def signs(
    found: Sequence[Match], own: Floats, paired: Pairs, scores: Floats, query: Query
) -> dict[str, float]:
    """Measure the question's wording, its best passage, and what the best pair adds to that."""
    best = found[int(own.argmax())]
    pair = np.unravel_index(scores.argmax(), scores.shape)
    of_pair = {name: float(paired.features[name][pair]) for name in ("words", "link", "both_named")}
    return {
        "always": 1,
        "length": math.log1p(len(query.idf)),
        "described": min(len(_DESCRIBED.findall(query.text)), _MOST_DESCRIBED),
        "compared": _COMPARED.search(query.text) is not None,
        "best_sentence": best.sentence,
        "best_cosine": best.cosine,
        "best_is_turn": best.row.traits is not None,
        "best_has_heading": bool(best.row.heading) and best.is_section,
        "pair_adds_words": of_pair["words"] - best.share,
        "pair_linked": min(of_pair["link"], 1),
        "pair_named": of_pair["both_named"],
        "pair_odds": float(scores[pair] - own.max()),
    }
