"""Says whether two places that someone lives in can be one home."""

from recollect.extraction.claims import Cardinality, Conflict, Cue, Similarity
from recollect.extraction.english import meanings, sorts
from recollect.extraction.english.identity import place_scores
from recollect.extraction.english.statement import Slot, Statement

# Cosines of the default embedder.
_WITHIN_REGION = 0.45
_MARGIN = 0.06
_RECOGNISED = 0.36


def rival_homes(
    old: Slot, new: Slot, earlier: Statement, later: Statement, similarity: Similarity
) -> Conflict | None:
    """Return the conflict between two homes. A town, a region and an address can be one home."""
    cued = later.has(Cue.CHANGE, Cue.CORRECTION)
    if old.kind != new.kind:
        if not cued or new.kind in ("address", "dwelling") or old.kind == "dwelling":
            return None
        if old.kind != "address" and similarity(earlier.value, later.value) >= _WITHIN_REGION:
            return None
    elif min(old.holds, new.holds) < Cardinality.ONE and not cued:
        probable = min(old.holds, new.holds) == Cardinality.PROBABLY_ONE
        return Conflict("replaced", sure=False) if probable else None
    if meanings.may_not_be_a_home(new):
        if sorts.sort_of(new.value):
            return None

        place, other = place_scores(later.value, similarity)
        if other >= _RECOGNISED and other > place:
            return None if other > place + _MARGIN else Conflict("replaced", sure=False)
    return Conflict("replaced")
