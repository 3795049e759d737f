"""Says whether two statements can both be true, whoever made them."""

from dataclasses import replace

from recollect.extraction.claims import Cardinality, Conflict, Cue, Similarity
from recollect.extraction.english import meanings, sorts
from recollect.extraction.english.amounts import other_periods, same_amount
from recollect.extraction.english.homes import rival_homes
from recollect.extraction.english.identity import keeps_identity, measures_apart
from recollect.extraction.english.keys import is_shared_use
from recollect.extraction.english.outline_conflicts import outline_conflict
from recollect.extraction.english.statement import TEAM, Slot, Statement
from recollect.extraction.english.values import same_value

# Cosines of the default embedder, between the two values.
_ALIKE = 0.5
_AKIN = 0.35
_RELATED = 0.3

_HOMES = ("town", "region", "address", "dwelling")
_NAMED = ("name", "place", "code", "any")
_INTERCHANGEABLE = (
    {"day", "date"},
    {"lifecycle", "switch"},
    {"lifecycle", "occupancy"},
)


def find_conflict(earlier: Statement, later: Statement, similarity: Similarity) -> Conflict | None:
    """Return how a later statement conflicts with an earlier one, or None if both can hold."""
    if closes_period(earlier, later):
        return Conflict("ended")
    if _rival_accounts(earlier, later):
        return Conflict("replaced")
    if not _can_lose(earlier, later) or (later.has(Cue.PAST) and not later.has(Cue.CORRECTION)):
        return None
    conflict = _exact_conflict(earlier, later, similarity) or outline_conflict(earlier, later)
    replaces = conflict is not None and conflict.reason == "replaced"
    if replaces and (measures_apart(earlier, later) or keeps_identity(earlier, later, similarity)):
        return None
    if conflict and earlier.section and later.section and earlier.section != later.section:
        return replace(conflict, sure=False) if later.has(Cue.CHANGE, Cue.CORRECTION) else None
    return conflict


def closes_period(earlier: Statement, later: Statement) -> bool:
    """Return whether "from 2018 to 2023" gives an end to what had been so "since 2018"."""
    if not (earlier.valid_from and later.valid_from and later.valid_to) or earlier.valid_to:
        return False
    within = later.valid_from <= earlier.valid_from < later.valid_to
    return (
        within
        and later.has(Cue.PAST)
        and not earlier.has(Cue.PAST)
        and says_the_same(earlier, later)
    )


def _rival_accounts(earlier: Statement, later: Statement) -> bool:
    """Return whether two people give different figures for one past event."""
    if earlier.speaker == later.speaker or not earlier.cues == later.cues == (Cue.PAST,):
        return False
    return earlier.valid_from == later.valid_from and any(
        _same_slot(old, new) and old.unit == new.unit and not _agree(old, new, earlier, later)
        for old in earlier.slots
        for new in later.slots
        if min(old.holds, new.holds) >= Cardinality.PROBABLY_ONE
    )


def _exact_conflict(
    earlier: Statement, later: Statement, similarity: Similarity
) -> Conflict | None:
    if _ends(earlier, later):
        # One leaves a town for a weekend as well as for good.
        return Conflict("ended", sure=not meanings.is_home(earlier) or bool(later.verb))
    if _opposes(earlier, later):
        return Conflict("ended" if later.has(Cue.ENDED, Cue.FORMERLY) else "reversed")
    if shortened := _takes_back(earlier, later):
        return Conflict("reversed", widened_from=shortened.topic)
    if _unsettles_taste(earlier, later):
        return Conflict("reversed", sure=False)
    if not (earlier.positive and later.positive) or later.has(Cue.ADDITION, Cue.FORMERLY):
        return None
    found = [
        conflict
        for old in earlier.slots
        for new in later.slots
        if (conflict := _displaces(old, new, earlier, later, similarity))
    ]
    return max(found, key=lambda conflict: conflict.sure, default=None) or _restates(earlier, later)


def _restates(earlier: Statement, later: Statement) -> Conflict | None:
    """Return the conflict by which a correction takes back what something was said to be."""
    both = (earlier, later)
    if not later.has(Cue.CORRECTION) or later.about in (later.speaker, TEAM):
        return None
    if len({(each.speaker, each.about, each.verb, each.conditions) for each in both}) > 1:
        return None
    if {*earlier.things} & {*later.things, *later.broader} or {*later.things} & {*earlier.broader}:
        return None
    indefinite = all(map(meanings.is_indefinite, both))
    return Conflict("replaced", widened_from=earlier.things) if indefinite else None


def says_the_same(one: Statement, other: Statement) -> bool:
    """Return whether two statements give the same fact, in whatever words."""
    if one.positive != other.positive:
        return False
    if any(_same_slot(a, b) and a.value == b.value for a in one.slots for b in other.slots):
        return True
    return bool(one.things) and _gist(one) == _gist(other)


def _gist(statement: Statement) -> tuple[object, ...]:
    return (statement.about, statement.verb, statement.things, statement.conditions)


def _can_lose(earlier: Statement, later: Statement) -> bool:
    """Return whether the earlier statement can go stale. A report of the past mostly cannot."""
    if earlier.has(Cue.FORMERLY):
        return False
    if earlier.has(Cue.ENDED):
        return later.has(Cue.RETURN, Cue.CORRECTION)
    if earlier.has(Cue.PAST):
        return later.has(Cue.CORRECTION) or (meanings.is_taste(earlier) and later.has(Cue.CHANGE))
    return True


def _ends(earlier: Statement, later: Statement) -> bool:
    """Return whether the later statement gives up, or denies, what the earlier one relies on."""
    if not earlier.positive:
        return False
    if later.gone:
        topics = [" ".join(slot.topic) for slot in earlier.slots]
        if later.gone in (earlier.about, *topics):
            return True
    if not set(later.former) & {*earlier.things, *earlier.broader}:
        return False
    if meanings.is_renaming(later):
        return meanings.is_naming(earlier)
    if meanings.ends_support(earlier, later):
        return earlier.about == later.about or later.about == TEAM
    if meanings.outlasts_its_object(earlier) and earlier.verb != later.verb:
        return False
    if meanings.is_preference(later):
        return meanings.is_preference(earlier) and earlier.about == later.about
    if meanings.is_origin(earlier) or (earlier.things == later.things and later.positive):
        return False
    context = {*earlier.about.split(), *earlier.conditions, *" ".join(earlier.things).split()}
    if not context >= set(later.conditions):
        return False
    if later.about == TEAM and earlier.about != TEAM:
        return is_shared_use(earlier) or earlier.about == later.speaker
    if earlier.own and later.about == earlier.speaker != earlier.about:
        return _swaps_own(earlier, later)
    shared = earlier.about == TEAM and meanings.is_possession(earlier) and not later.verb
    return shared or earlier.about == later.about


def _swaps_own(earlier: Statement, later: Statement) -> bool:
    """Return whether "my phone is an A" is ended by "I replaced the A".

    A home town outlasts a move.
    """
    if not meanings.is_copula(earlier) or meanings.is_home(later) or meanings.is_favourite(earlier):
        return False
    return bool(later.gone) or (later.positive and not meanings.is_job_title(earlier))


def _opposes(earlier: Statement, later: Statement) -> bool:
    if earlier.positive == later.positive:
        return False
    yes, no = (earlier, later) if earlier.positive else (later, earlier)
    for denied in no.slots:
        for held in yes.slots:
            if _same_slot(held, denied) and (not denied.value or _covers(denied, held)):
                return True
    if yes.about != no.about or not meanings.denies_verb(yes, no):
        return False
    if meanings.is_taste(yes):
        return _same_taste(earlier, later)
    named = set(no.things) & {*yes.things, *yes.broader}
    if not no.value and yes.value and not later.has(Cue.CHANGE):
        return False  # a bare "I don't" may answer some narrower question
    return bool(named) and set(no.conditions) <= set(yes.conditions)


def _takes_back(earlier: Statement, later: Statement) -> Slot | None:
    """Return the slot whose value a correction denies while naming its subject in fewer words."""
    if later.positive or not earlier.positive or not later.has(Cue.CORRECTION):
        return None
    pairs = ((old, new) for old in earlier.slots for new in later.slots)
    return next((a for a, b in pairs if a.value == b.value and _shortens(a, b)), None)


def _same_slot(one: Slot, other: Slot) -> bool:
    if one.topic != other.topic or meanings.is_choice(one):
        return False
    return one.kind == other.kind or {one.kind, other.kind} <= {*_NAMED, *_HOMES}


def _covers(denied: Slot, held: Slot) -> bool:
    if denied.kind == held.kind == "number":
        units = not denied.unit or not held.unit or denied.unit == held.unit
        return units and same_amount(denied.value, held.value)
    return set(denied.value) <= set(held.value)


def _same_taste(earlier: Statement, later: Statement) -> bool:
    """Return whether a later taste is about the same thing as an earlier one, or a wider one."""
    if earlier.media and later.media and not set(earlier.media) & set(later.media):
        return False
    if later.conditions and later.conditions != earlier.conditions:
        return False
    if earlier.things == later.things:
        return earlier.conditions == later.conditions or later.has(Cue.CHANGE)
    if not later.has(Cue.CHANGE):
        return False
    if set(later.things) & set(earlier.broader):
        return True
    # "I used to like her novels" is about her, if she is what was liked.
    named = earlier.value != earlier.value.lower()
    return later.has(Cue.FORMERLY) and named and bool(set(earlier.things) & set(later.broader))


def _displaces(
    old: Slot, new: Slot, earlier: Statement, later: Statement, similarity: Similarity
) -> Conflict | None:
    cued = later.has(Cue.CHANGE, Cue.CORRECTION)
    widened = old.topic != new.topic
    # "It starts on Monday" leaves out no "ends".
    other_bound = meanings.is_start(later) and earlier.verb != later.verb
    if widened and (other_bound or not (cued and _shortens(old, new))):
        return None

    if not (old.value and new.value) or _agree(old, new, earlier, later):
        return None
    named_old = " ".join(old.value) in later.former or old.value[0] in later.former
    if meanings.is_birthday(later) and old.kind == "number" and _is_lower(new, old):
        return None  # an earlier birthday
    if {old.kind, new.kind} <= set(_HOMES):
        return rival_homes(old, new, earlier, later, similarity)
    if cued and not widened and meanings.opposite_states(old, new):
        return Conflict("replaced")
    # What something is does not change with where it is.
    relocated = meanings.describes(earlier, old) and new.kind == "place"
    if relocated or sorts.differ_in_role(old.value, new.value):
        return None
    if not _comparable(old, new, cued=cued):
        differ = (
            meanings.may_be_two_employers(old, new) and old.holds == new.holds == Cardinality.ONE
        )
        # A fee of 5% may have become one of $5, or may come to $5.
        differ |= cued and not widened and {old.unit, new.unit} == {("share",), ("money",)}
        return Conflict("replaced", sure=False) if differ else None
    if later.former and not named_old and (widened or meanings.is_choice(old)):
        return None
    widened_from = old.topic if widened and not named_old else ()
    holds = min(old.holds, new.holds)
    if holds == Cardinality.IF_ALIKE:
        if not cued or widened:
            return None
        if max(old.holds, new.holds) == Cardinality.IF_ALIKE or not _is_named(earlier, later):
            return _if_alike(old, new, earlier, later, similarity)
    if cued or holds == Cardinality.ONE:
        return Conflict("replaced", widened_from=widened_from)
    return Conflict("replaced", sure=False) if holds == Cardinality.PROBABLY_ONE else None


def _is_lower(one: Slot, other: Slot) -> bool:
    return (len(one.value[0]), one.value[0]) < (len(other.value[0]), other.value[0])


def _is_named(*statements: Statement) -> bool:
    return all(statement.value != statement.value.lower() for statement in statements)


def _shortens(old: Slot, new: Slot) -> bool:
    dropped = set(old.topic) - set(new.topic)
    return set(new.topic) < set(old.topic) and len(dropped) == 1 and dropped <= set(old.optional)


def _agree(old: Slot, new: Slot, earlier: Statement, later: Statement) -> bool:
    """Return whether both values can hold.

    A title, a hyphenated name or days can change in part.
    """
    one, other = set(old.value), set(new.value)
    both = earlier.value + later.value
    hyphenated = old.kind == new.kind == "name" and "-" in both and " " not in both
    if later.has(Cue.CHANGE) and (meanings.is_job_title(later) or hyphenated):
        return one == other
    if later.has(Cue.CHANGE) and old.kind == new.kind == "day":
        return one <= other
    return same_value(old, new) or sorts.is_nested(old.value, new.value)


def _comparable(old: Slot, new: Slot, *, cued: bool) -> bool:
    kinds = {old.kind, new.kind}
    units = set(old.unit), set(new.unit)
    if kinds == {"number"}:
        if not cued and bool(old.unit) != bool(new.unit) and len(old.unit + new.unit) > 1:
            return False
        rerated = cued and other_periods(old.unit, new.unit)
        return rerated or units[0] <= units[1] or units[1] <= units[0]
    if meanings.is_choice(old):
        return meanings.chosen_alike(old, new)
    if kinds & {"town", "region"} and kinds & {"name", "any"}:
        return cued
    if meanings.relate_differently(old, new):
        return False
    if len(kinds) == 1:
        return cued or old.unit == new.unit or (kinds == {"name"} and not (old.unit and new.unit))
    if not cued:
        return kinds == {"any", "name"} or bool(sorts.same_sort(old.value, new.value))
    if "any" in kinds or "code" in kinds:
        return kinds <= {*_NAMED, "shade", "colour"}
    if kinds == {"name", "place"}:
        return Cardinality.IF_ALIKE not in (old.holds, new.holds)
    if kinds == {"frequency", "number"}:
        return meanings.is_frequency(old) or meanings.is_frequency(new)
    bare = new.kind == "number" and not new.unit
    return kinds in _INTERCHANGEABLE or (bare and old.kind == "clock")


def _if_alike(
    old: Slot, new: Slot, earlier: Statement, later: Statement, similarity: Similarity
) -> Conflict | None:
    """Return a conflict only if a new thing, one of many, is of the old one's sort."""
    swapped = later.has(Cue.SWAP, Cue.CORRECTION)
    preferring = meanings.is_preference(later)
    if not (swapped or preferring or meanings.is_use(later)):
        return None
    specific = bool(later.conditions) if preferring else not meanings.is_choice(old)
    alike = sorts.same_sort(old.value, new.value)
    if alike is not None:
        # One uses several languages and stores side by side, unless one says otherwise.
        sure = swapped or preferring or sorts.is_exclusive(new.value)
        return Conflict("replaced", sure=sure) if alike else None
    if specific and (swapped or preferring):
        return Conflict("replaced")
    likeness = similarity(
        meanings.without_article(earlier.value), meanings.without_article(later.value)
    )
    named = _is_named(earlier, later)
    if likeness >= _ALIKE or (likeness >= _RELATED and specific and named):
        return Conflict("replaced")
    doubtful = likeness >= (_RELATED if preferring else _AKIN) and (swapped or preferring or named)
    return Conflict("replaced", sure=False) if doubtful else None


def _unsettles_taste(earlier: Statement, later: Statement) -> bool:
    """Return whether a taste that is over, or outdone, is named somewhere in an earlier one."""
    if not (meanings.is_taste(earlier) and meanings.is_taste(later)):
        return False
    if earlier.about != later.about or later.conditions:
        return False
    if earlier.media and later.media and not set(earlier.media) & set(later.media):
        return False
    over = later.has(Cue.FORMERLY) and earlier.positive != later.positive
    outdone = earlier.positive and not meanings.is_preference(earlier)
    names = (later.things if over else ()) + (later.rivals if outdone else ())
    return any(set(name.split()) <= {*earlier.touches, *earlier.conditions} for name in names)
