"""How likely a passage is to be worth an agent's attention at a prompt that did not ask for it.

A recall's confidence does not serve here. Most prompts are requests, and the best match for a
request is an earlier request, which tells nothing.
"""

import math
from collections.abc import Mapping

from recollect.search.candidates import Linked
from recollect.search.matches import Match
from recollect.search.ranking import Ranked
from recollect.search.weights import FITTED, chance
from recollect.text.purposes import statements
from recollect.text.words import terms

Signs = dict[str, float]

_READ = 16
# Between these numbers of passages, a match is ever more likely to be an accident.
_SMALL, _LARGEST = 100, 20_000
# A user's turn that holds this share of a prompt's terms and no others is that prompt again.
_SAME_PROMPT = 0.75
# In choosing what to read, a share of the prompt's words counts this much beside a cosine.
_WORDS = 0.3


def signs(linked: Linked, passages: int) -> dict[int, Signs]:
    """Measure the best candidates that tell something. A successor matches as the old fact did."""
    found = linked.candidates
    matched = dict(found.eligible)
    for id_, link in linked.origins.items():
        if (old := found.stale.get(link.seed or 0)) and id_ in matched:
            matched[id_] = max(old, matched[id_], key=_closeness)
    nearest = sorted(matched, key=lambda id_: (-_closeness(matched[id_]), matched[id_].order))
    size = math.log10(min(max(passages, _SMALL), _LARGEST) / _SMALL)
    measured = {}
    for id_ in nearest[:_READ]:
        if (telling := _telling(found.eligible[id_], found.query.idf)) is not None:
            measured[id_] = telling | {
                "always": 1,
                "tenths_of_cosine": 10 * matched[id_].cosine,
                "words": matched[id_].share,
                "size": size,
            }
    return measured


def by_chance(linked: Linked, passages: int) -> list[Ranked]:
    """Return the candidates that tell something, by their chance of mattering, best first."""
    eligible, measured = linked.candidates.eligible, signs(linked, passages)
    ranked = [Ranked(eligible[id_], chance(one, FITTED.reminder)) for id_, one in measured.items()]
    return sorted(ranked, key=lambda one: (-round(one.score, 6), one.match.order))


def _closeness(match: Match) -> float:
    return match.cosine + _WORDS * (match.share + min(match.literal, 1))


def _telling(match: Match, asked: Mapping[str, int]) -> Signs | None:
    """Return the signs of what sort of passage it is, or None for a turn that tells nothing."""
    row = match.row
    said = [*statements(row.text, row.role)] if row.role else []
    has_purpose = any(one.purpose for one in said)
    if row.role == "user" and not has_purpose:
        own = {*terms(row.text)}
        said = [] if own <= asked.keys() and len(own) >= _SAME_PROMPT * len(asked) else said
    if row.role and not said:
        return None
    return {
        "is_turn": row.role is not None,
        "has_purpose": has_purpose,
        "told": math.log1p(min(sum(one.end - one.start for one in said), 400) / 40),
    }
