"""Tells apart attributes that share a topic: a database that moves to Oslo is still Postgres."""

from collections.abc import Callable

from recollect.claims import classes, sorts
from recollect.claims.lexicon import word_set
from recollect.claims.statement import Cue, Statement
from recollect.claims.words import stem

Similarity = Callable[[str, str], float]

# One moves to towns, and also to tools and teams. A name is whichever it is nearer to.
_PLACES = ("a city", "a town", "a district")
_NOT_PLACES = ("software", "a programming language", "an app", "a company", "a business department")
_MEASURING = {"keep", "take", "cost", "hold"}
_CLEARLY = 0.1
_WHEREABOUTS = frozenset(
    map(stem, word_set("venue location region zone office city address base site destination home"))
)
_PEOPLE = frozenset(map(stem, classes.PEOPLE))


def place_scores(name: str, similarity: Similarity) -> tuple[float, float]:
    """How much a name is like a place, and how much like anything else that one moves to."""
    place = max(similarity(name, sort) for sort in _PLACES)
    return place, max(similarity(name, sort) for sort in _NOT_PLACES)


def keeps_identity(earlier: Statement, later: Statement, similarity: Similarity) -> bool:
    """Whether "X is A" survives a later statement that only puts X in, or on, something."""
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
    if (later.verb == "live" and about & _PEOPLE) or later.predicate in (
        "is in",
        "is at",
        "is with",
    ):
        return not sorts.sort_of(new)
    if sorts.sort_of(naming.value):
        return _placeness(later.value, similarity) > 0
    return _placeness(later.value, similarity) > _CLEARLY > _placeness(earlier.value, similarity)


def measures_apart(earlier: Statement, later: Statement) -> bool:
    """How long a thing is kept is not how long it takes, nor is what it has what it is using."""
    if not any(slot.kind == "number" for slot in earlier.slots):
        return False
    in_use = earlier.verb == "have" and later.predicate == "uses" and not later.has(Cue.ARRIVAL)
    return in_use or len({earlier.verb, later.verb} & _MEASURING) > 1


def _placeness(name: str, similarity: Similarity) -> float:
    place, other = place_scores(name, similarity)
    return place - other
