"""Tells apart attributes that share a topic: a database that moves to Oslo is still Postgres."""

from recollect.extraction.claims import Cue, Similarity
from recollect.extraction.english import sorts
from recollect.extraction.english.lexicon import NAMES, NOUNS, VERBS
from recollect.extraction.english.statement import Statement
from recollect.extraction.english.words import stem

_CLEARLY = 0.1
_WHEREABOUTS = frozenset(map(stem, NOUNS.whereabouts))
_PEOPLE = frozenset(map(stem, NOUNS.people))


def place_scores(name: str, similarity: Similarity) -> tuple[float, float]:
    """Return how like a place a name is, and how like anything else that one moves to."""
    place = max(similarity(name, sort) for sort in NAMES.place_kinds)
    return place, max(similarity(name, sort) for sort in NAMES.other_kinds)


def keeps_identity(earlier: Statement, later: Statement, similarity: Similarity) -> bool:
    """Return whether "X is A" survives a later statement that only puts X in, or on, something."""
    naming = next((s for s in earlier.slots if s.kind == "name" and not s.unit), None)
    if naming is None or earlier.predicate != "is" or not later.things or later.former:
        return False
    about = set(earlier.about.split())
    if (later.predicate == "is" and later.verb == "be") or about & _WHEREABOUTS:
        return False
    if not any(slot.kind in ("place", "any", "town") for slot in later.slots):
        return False
    new = tuple(later.things[0].split())
    if (alike := sorts.same_sort(naming.value, new)) is not None:
        return not alike and sorts.sort_of(new) in ("host", "system")
    placed = later.predicate in ("is in", "is at", "is with")
    if placed or (later.verb == "live" and about & _PEOPLE):
        return not sorts.sort_of(new)
    if sorts.sort_of(naming.value):
        return _placeness(later.value, similarity) > 0
    return _placeness(later.value, similarity) > _CLEARLY > _placeness(earlier.value, similarity)


def measures_apart(earlier: Statement, later: Statement) -> bool:
    """Return whether two figures measure different things, such as time kept and time taken."""
    if not any(slot.kind == "number" for slot in earlier.slots):
        return False
    in_use = earlier.verb == "have" and later.predicate == "uses" and not later.has(Cue.ARRIVAL)
    return in_use or len({earlier.verb, later.verb} & VERBS.measuring) > 1


def _placeness(name: str, similarity: Similarity) -> float:
    place, other = place_scores(name, similarity)
    return place - other
