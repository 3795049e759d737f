"""Evidence-retrieval scores, in percent."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

CUTS = (1, 2, 5, 10)


@dataclass(frozen=True)
class Answer:
    gold: frozenset[str]
    returned: Sequence[str]
    """The document behind each item, in order. A repeat takes a place like any other item."""
    context_bytes: int
    ms: float


def percentile(values: Sequence[float], percent: float) -> float:
    """By nearest rank."""
    return sorted(values)[max(math.ceil(len(values) * percent / 100) - 1, 0)]


def score(answers: Sequence[Answer]) -> dict[str, float]:
    scores = {}
    for k in CUTS:
        shares = [len(one.gold & {*one.returned[:k]}) / len(one.gold) for one in answers]
        scores[f"recall@{k}"] = 100 * fmean(shares)
        scores[f"complete@{k}"] = 100 * fmean(share == 1 for share in shares)
    precisions = (len(one.gold & {*one.returned}) / max(len({*one.returned}), 1) for one in answers)
    times = [one.ms for one in answers]
    scores |= {
        "precision": 100 * fmean(precisions),
        "empty": sum(not one.returned for one in answers),
        "largest_context": max(one.context_bytes for one in answers),
        "p50_ms": percentile(times, 50),
        "p95_ms": percentile(times, 95),
    }
    return {name: round(value, 1) for name, value in scores.items()}
