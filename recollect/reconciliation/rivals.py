"""How a stated claim stands to another that was stated before it."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from recollect.extraction.claims import ExtractedClaim
from recollect.extraction.comparison import Comparison, same_value
from recollect.extraction.keys import attribute_key
from recollect.models.revisions import Revision

_NEVER, _ALWAYS = datetime.max.replace(tzinfo=UTC), datetime.min.replace(tzinfo=UTC)

Standing = Literal["apart", "same", "later", "earlier", "equal"]


class Validity(NamedTuple):
    start: datetime
    end: datetime


def validity(claim: Revision, fell_at: datetime | None = None) -> Validity:
    """Return when a claim holds. One with no start holds from when it was made."""
    content = claim.content
    over = content.valid_to is not None and content.valid_to <= claim.said_at
    start = content.valid_from or (_ALWAYS if over else claim.said_at)
    return Validity(start, min(content.valid_to or _NEVER, fell_at or _NEVER))


def same_fact(one: ExtractedClaim, other: ExtractedClaim, comparison: Comparison) -> bool:
    if attribute_key(one) == attribute_key(other):
        return one.positive == other.positive and same_value(one, other)
    return comparison.same(one, other)


def standing(
    new: Revision, old: Revision, old_fell_at: datetime | None, comparison: Comparison
) -> Standing:
    """Return how a new claim stands to an old one. Dates settle `later` and `earlier`."""
    ours, theirs = validity(new), validity(old, old_fell_at)
    if max(ours.start, theirs.start) >= min(ours.end, theirs.end):
        return "apart"
    if same_fact(new.content, old.content, comparison):
        return "same" if theirs.start <= ours.start and ours.end <= theirs.end else "apart"
    if not _exclusive(new.content, old.content, comparison):
        return "apart"
    if new.content.valid_from and ours.start > theirs.start and ours.end >= theirs.end:
        return "later"
    both_dated = new.content.valid_from and old.content.valid_from
    if both_dated and ours.start < theirs.start and ours.end <= validity(old).end:
        return "earlier"
    return "equal"


def _exclusive(one: ExtractedClaim, other: ExtractedClaim, comparison: Comparison) -> bool:
    if one.positive != other.positive:
        return same_fact(replace(one, positive=other.positive), other, comparison)
    if attribute_key(one) == attribute_key(other):
        return one.positive and (one.single or other.single)
    return one.positive and comparison.share_attribute(one, other)
