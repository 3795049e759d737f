"""`effort: deep`: a cross-encoder's second opinion on the best passages."""

import math
import time
from collections.abc import Sequence

from recollect.errors import Unavailable
from recollect.models.recall import Item, RouteReport
from recollect.services.process.runtime import Runtime
from recollect.text.weights import indexed_text

POOL = 12
# The cross-encoder reads one passage at a time, so it underrates the later links of a chain. It
# therefore adjusts recall's score and does not replace it.
_SHARE, _SOFTNESS = 0.15, 4.0


def reranked(runtime: Runtime, query: str, items: Sequence[Item]) -> tuple[list[Item], RouteReport]:
    """Rerank the best items within a deadline, which does not count the model's first loading."""
    try:
        runtime.reranker.load()
    except Unavailable as error:
        return list(items), RouteReport(state="unavailable", reason=str(error))
    started, pool = time.perf_counter(), items[:POOL]
    texts = [indexed_text(item.title, item.author, item.heading, item.text) for item in pool]
    odds = runtime.reranker.odds(query, texts, runtime.settings.rerank_seconds)
    late = len(odds) < len(pool)
    return blended(items, odds), RouteReport(
        state="partial" if late else "ok",
        reason=f"{len(odds)} of {len(pool)} were reranked by the deadline" if late else None,
        ms=round((time.perf_counter() - started) * 1000, 2),
        hits=len(odds),
    )


def blended(items: Sequence[Item], odds: Sequence[float]) -> list[Item]:
    """Mix the cross-encoder's odds into the scores. Items that have no odds gain nothing."""
    opinions = [1 / (1 + math.exp(-max(one / _SOFTNESS, -50))) for one in odds]
    opinions += [0] * (len(items) - len(odds))
    scored = [
        item.model_copy(update={"score": round((1 - _SHARE) * item.score + _SHARE * opinion, 6)})
        for item, opinion in zip(items, opinions, strict=True)
    ]
    return sorted(scored, key=lambda item: -item.score)
