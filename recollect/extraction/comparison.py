"""The default comparison of two claims, which goes by their plain fields alone."""

from recollect.extraction.claims import Cardinality, Contradiction, Cue, ExtractedClaim
from recollect.extraction.keys import attribute_key
from recollect.text.names import name_key


class Comparison:
    """Says how two claims relate, whoever made them and when. An extractor may subclass it."""

    quick = False
    """Whether a subclass uses no model and no I/O, and so may run under a Brain's lock."""

    def contradiction(self, earlier: ExtractedClaim, later: ExtractedClaim) -> Contradiction | None:
        """Return how a later claim contradicts an earlier one, or None if both can hold."""
        if not _same_attribute(earlier, later):
            return None
        of_the_past = earlier.has(Cue.PAST, Cue.FORMERLY) or later.has(Cue.PAST)
        if of_the_past and not later.has(Cue.CORRECTION):
            return None
        if earlier.positive != later.positive:
            reason = "ended" if later.has(Cue.ENDED, Cue.FORMERLY) else "reversed"
            return Contradiction(reason) if same_value(earlier, later) else None
        if not later.positive or later.has(Cue.ADDITION, Cue.FORMERLY) or nested(earlier, later):
            return None
        cardinality = min(earlier.cardinality, later.cardinality)
        needed = Cardinality.IF_CUED if later.has(Cue.CHANGE, Cue.CORRECTION) else Cardinality.ONE
        if cardinality >= needed:
            return Contradiction("replaced")
        return Contradiction("replaced", sure=False) if earlier.single and later.single else None

    def same(self, one: ExtractedClaim, other: ExtractedClaim) -> bool:
        """Return whether two claims give the same fact."""
        alike = _same_attribute(one, other) and same_value(one, other)
        return alike and one.positive == other.positive

    def share_attribute(self, one: ExtractedClaim, other: ExtractedClaim) -> bool:
        """Return whether two stated claims name one single-valued attribute in different words."""
        return False


def same_value(one: ExtractedClaim, other: ExtractedClaim) -> bool:
    return name_key(one.value) == name_key(other.value)


def nested(one: ExtractedClaim, other: ExtractedClaim) -> bool:
    """Return whether one value has every word of the other, as "East Berlin" has of "Berlin"."""
    ours, theirs = ({*name_key(claim.value).replace(", ", " ").split()} for claim in (one, other))
    return ours <= theirs or theirs <= ours


def _same_attribute(one: ExtractedClaim, other: ExtractedClaim) -> bool:
    apart = one.section and other.section and one.section != other.section
    return not apart and attribute_key(one) == attribute_key(other)
