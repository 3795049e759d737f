"""How a stated claim stands to another that was stated before it."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Literal

from recollect.extraction.claims import Cardinality
from recollect.extraction.english.conflicts import says_the_same
from recollect.extraction.english.statement import Statement
from recollect.reconciliation.revisions import Revision, attribute
from recollect.text.names import name_key

_NEVER, _ALWAYS = datetime.max.replace(tzinfo=UTC), datetime.min.replace(tzinfo=UTC)

Standing = Literal["apart", "same", "later", "earlier", "equal"]


@dataclass(frozen=True)
class Window:
    start: datetime
    end: datetime


def window(claim: Revision, fell_at: datetime | None = None) -> Window:
    """Return when a claim holds. One with no start holds from when it was made."""
    said = claim.statement
    over = said.valid_to is not None and said.valid_to <= claim.said_at
    start = said.valid_from or (_ALWAYS if over else claim.said_at)
    return Window(start, min(said.valid_to or _NEVER, fell_at or _NEVER))


def _same_attribute(one: Statement, other: Statement) -> bool:
    spelt_alike = (one.subject, one.predicate) == (other.subject, other.predicate)
    return spelt_alike or attribute(one) == attribute(other)


def same_fact(one: Statement, other: Statement) -> bool:
    if _same_attribute(one, other):
        return (name_key(one.value), one.positive) == (name_key(other.value), other.positive)
    return says_the_same(one, other)


def standing(new: Revision, old: Revision, old_fell_at: datetime | None) -> Standing:
    """Return how a new claim stands to an old one. Dates settle `later` and `earlier`."""
    ours, theirs = window(new), window(old, old_fell_at)
    if max(ours.start, theirs.start) >= min(ours.end, theirs.end):
        return "apart"
    if same_fact(new.statement, old.statement):
        return "same" if theirs.start <= ours.start and ours.end <= theirs.end else "apart"
    if not _exclude_each_other(new.statement, old.statement):
        return "apart"
    if new.statement.valid_from and ours.start > theirs.start and ours.end >= theirs.end:
        return "later"
    both_dated = new.statement.valid_from and old.statement.valid_from
    if both_dated and ours.start < theirs.start and ours.end <= window(old).end:
        return "earlier"
    return "equal"


def _exclude_each_other(one: Statement, other: Statement) -> bool:
    if one.positive != other.positive:
        return same_fact(replace(one, positive=other.positive), other)
    if _same_attribute(one, other):
        return one.positive and (one.single or other.single)
    return one.positive and any(
        (a.topic, a.kind) == (b.topic, b.kind) and a.holds == b.holds == Cardinality.ONE
        for a in one.slots
        for b in other.slots
    )
