"""How likely each item is to bear on the query, on a scale that is the same in every Brain.

A score only orders one answer's items. Confidence has two factors: the chance that the Brain holds
anything on the question, and how near the item is to the best one.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from recollect.search.candidates import Candidates
from recollect.search.matches import Match
from recollect.search.query import Query
from recollect.search.ranking import GOOD_PASSAGE, Ranked
from recollect.search.weights import FITTED, chance
from recollect.text.words import terms

_BEST, _PAIR = 5, 2
# An item that trails the best one by this much, in log odds, gets half its confidence.
_HALF_AT = 4.5
# Of a source that the query simply identifies: by an id, a tag, a whole phrase or a bare date.
_IDENTIFIED = 0.95
_LARGEST, _LONGEST = 20_000, 16


def confidences(
    found: Candidates, best: Sequence[Ranked], passages: int, *, by_words: bool
) -> list[float]:
    """Return the confidence of each of an answer's items, which are in order of score."""
    if not best:
        return []
    measured = signs(found, best, passages)
    if found.vector is None:
        weights = FITTED.answerable_by_words
    else:
        weights = FITTED.answerable if by_words else FITTED.answerable_by_meaning
    answerable = chance({name: measured[name] for name in weights}, weights)
    answerable = max(answerable, *(_identified(one.match, found.query) for one in best[:_PAIR]))
    gaps = ((best[0].score - one.score) * GOOD_PASSAGE / _HALF_AT for one in best)
    return [round(answerable / (1 + gap**2), 3) for gap in gaps]


def signs(found: Candidates, best: Sequence[Ranked], passages: int) -> dict[str, float]:
    """Measure how well the best items match the query, and how easily that could be chance."""
    query, top = found.query, [one.match for one in best[:_BEST]]
    held = np.array([one.words > 0 for one in top]) | _dated(top, query)
    size, length = (
        math.log10(min(passages, _LARGEST) + 1),
        math.log1p(min(len(query.idf), _LONGEST)),
    )
    # A follow-up such as "and why?" says little by itself, and then the turns before it count.
    cosine = max(m.cosine + found.follows * max(m.earlier_cosine - m.cosine, 0) / 2 for m in top)
    cosines = sorted((one.cosine for one in found.eligible.values()), reverse=True)
    words = float((held @ query.shares).max())
    return {
        "always": 1,
        "size": size,
        "length": length,
        "is_turn": top[0].row.traits is not None,
        "cosine": cosine,
        "cosine_by_size": cosine * size,
        "cosine_by_length": cosine * length,
        "stands_out": cosines[0] - cosines[_BEST * 2] if len(cosines) > _BEST * 2 else 0,
        "words": words,
        "words_by_size": words * size,
        "words_by_length": words * length,
        "words_of_pair": float(held[:_PAIR].any(axis=0) @ query.shares),
        "sentence": max(one.sentence for one in top),
        "phrases": max(one.phrases for one in top),
        "title": max(one.named_share * one.named for one in top),
        "names_lacking": float(~held[:_PAIR].any(axis=0) @ query.name_shares),
        "words_unknown": float((~held.any(axis=0) & (np.array(query.holders) == 0)) @ query.shares),
    }


def _dated(top: Sequence[Match], query: Query) -> NDArray[np.bool_]:
    """Mark the terms of the query's date as held by each passage of that period."""
    date = terms(query.period.words) if query.period else []
    of_date = np.array([term in date for term in query.idf], np.bool_)
    return np.outer([one.in_period for one in top], of_date)


def _identified(match: Match, query: Query) -> float:
    is_of_the_date = match.in_period and query.period_share == 1
    return _IDENTIFIED if is_of_the_date or match.literal >= 1 else _IDENTIFIED * match.entry
