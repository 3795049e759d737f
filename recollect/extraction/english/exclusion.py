"""Says whether two values of one attribute truly exclude each other."""

from recollect.extraction.claims import Cardinality
from recollect.extraction.english.amounts import may_be_converted, other_periods
from recollect.extraction.english.lexicon import NAMES
from recollect.extraction.english.names import are_listed_as_one, category, may_be_short_for
from recollect.extraction.english.statement import Slot
from recollect.extraction.english.values import same_value
from recollect.text.dates import MONTHS

# Release 0.1.0 stored a country with the kind "region".
_NAME_KINDS = {"name", "place", "any", "town", "region"}
# The first of these that an identifier holds tells a URL, a path and a host name apart.
_SEPARATORS = ("://", "/", "\\", "#", "@", ":", "-", ".")


def excludes(old: Slot, new: Slot, *, cued: bool) -> bool:
    """Return whether both values cannot hold. It is `cued` if the later one reports a change."""
    if not (old.value and new.value):
        return False
    if {old.kind, new.kind} <= _NAME_KINDS:
        return not same_value(old, new) and _names_exclude(old, new, cued=cued)
    if old.kind != new.kind or Cardinality.IF_ALIKE in (old.holds, new.holds):
        return False
    if old.kind == "day" and cued:
        return not {*old.value} <= {*new.value}
    if same_value(old, new):
        return False
    if old.kind == "number":
        return _amounts_exclude(old, new, cued=cued)
    if old.kind == "date":
        return _date_form(old) == _date_form(new)
    if old.kind == "clock":
        # A time in another zone may be the same moment.
        return cued or {*old.value[1:]} - {"am", "pm"} == {*new.value[1:]} - {"am", "pm"}
    if old.kind == "code":
        return _separator(old) == _separator(new) and _same_relation(old, new)
    return True


def _names_exclude(old: Slot, new: Slot, *, cued: bool) -> bool:
    """Two listed names exclude each other if they are of one category: two towns, two queues.

    An unknown name proves nothing, unless the wording itself says which attribute it fills.
    """
    categories = category(old.value), category(new.value)
    if all(categories):
        side_by_side = new.kind == "place" and categories[1] in NAMES.platforms
        rivals = categories[0] == categories[1] and not side_by_side
        return rivals and not are_listed_as_one(old.value, new.value)
    # After "the database is Postgres", an unknown word may only describe it. A town's name may be
    # a person's too, so it settles nothing.
    if categories[0] and categories[0] not in NAMES.places:
        return False
    if old.kind != new.kind or old.kind not in ("name", "place"):
        return False
    if Cardinality.IF_ALIKE in (old.holds, new.holds) or (old.kind == "place" and any(categories)):
        return False
    shortened = may_be_short_for(old.value, new.value) or may_be_short_for(new.value, old.value)
    return (cued or not shortened) and _same_relation(old, new)


def _amounts_exclude(old: Slot, new: Slot, *, cued: bool) -> bool:
    """Two amounts must count the same thing, though a change may leave some of that unsaid."""
    if not cued:
        return old.unit == new.unit and not may_be_converted(old.value, new.value)
    # A bare number may gain a unit, but "2 dead nodes" are only some of "6 nodes".
    gains_unit = not old.unit and len(new.unit) == 1
    rerated = old.value == new.value and other_periods(old.unit, new.unit)
    return {*new.unit} <= {*old.unit} or gains_unit or rerated


def _date_form(slot: Slot) -> set[str]:
    """Return what tells "3 April", "03/04" and "Q2" apart, which may all be one date."""
    forms = {"month" if part in MONTHS else part.strip("0123456789")[:1] for part in slot.value}
    return forms - {""}


def _separator(slot: Slot) -> str:
    return next((mark for mark in _SEPARATORS if mark in slot.value[0]), "")


def _same_relation(old: Slot, new: Slot) -> bool:
    """Return whether the prepositions agree. A job may run "on" one thing and "in" another."""
    return len({*old.unit, *new.unit} - {"", "to"}) < 2
