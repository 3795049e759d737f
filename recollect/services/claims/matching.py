"""Which of a passage's claims live on when it is read again, and which are new."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from uuid import UUID

from recollect.extraction.claims import ExtractedClaim
from recollect.extraction.comparison import nested, same_value
from recollect.extraction.keys import attribute_key
from recollect.text.sentences import Span


@dataclass(frozen=True)
class Matching:
    staying: dict[UUID, ExtractedClaim]
    """What each old claim that stays now says. The others go."""
    added: list[ExtractedClaim]
    complete: bool
    """Whether every claim of the new reading is among these."""


def match(
    old: Mapping[UUID, ExtractedClaim], protected: Collection[UUID], read: Sequence[ExtractedClaim]
) -> Matching:
    """Match a new reading to the old claims. One that is found again keeps its id.

    A `protected` claim stays in its place even if it is not found again, and so do the other claims
    of its clause. Their words are then not read anew, which could overturn what protects them.
    """
    pairs = [(id_, at) for id_ in old for at, new in enumerate(read) if _agree(old[id_], new)]
    pairs.sort(key=lambda pair: _likeness(old[pair[0]], read[pair[1]]), reverse=True)
    staying, left = {}, dict(enumerate(read))
    for id_, at in pairs:
        if id_ not in staying and at in left:
            was, new = old[id_], left.pop(at)
            in_place = replace(new, start=was.start, end=was.end, clause=was.clause)
            staying[id_] = in_place if id_ in protected else new
    clauses = [claim.clause_span for id_, claim in old.items() if id_ in protected]
    kept = {
        id_: claim
        for id_, claim in old.items()
        if id_ not in staying and any(overlap(claim.clause_span, one) for one in clauses)
    }
    added = outside(left.values(), kept.values())
    return Matching(staying | kept, added, complete=len(added) == len(left))


def outside(
    claims: Collection[ExtractedClaim], others: Collection[ExtractedClaim]
) -> list[ExtractedClaim]:
    """Return the claims that share no words with any of the others."""
    return [one for one in claims if not any(overlap(one.span, other.span) for other in others)]


def overlap(one: Span, other: Span) -> int:
    """Return how many characters two spans share."""
    return max(0, min(one[1], other[1]) - max(one[0], other[0]))


def _agree(old: ExtractedClaim, new: ExtractedClaim) -> bool:
    alike = nested(old, new) and bool(old.value) == bool(new.value)
    return bool(overlap(old.span, new.span)) and alike and old.positive == new.positive


def _likeness(old: ExtractedClaim, new: ExtractedClaim) -> tuple[bool, bool, int]:
    same_attribute = attribute_key(old) == attribute_key(new)
    return same_value(old, new), same_attribute, overlap(old.span, new.span)
