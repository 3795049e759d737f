"""Says whether two statements can both be true. Where that is unsure, it finds no conflict."""

from recollect.extraction.claims import Cardinality, Contradiction, Cue
from recollect.extraction.english.exclusion import excludes
from recollect.extraction.english.keys import is_shared_use
from recollect.extraction.english.lexicon import VERBS
from recollect.extraction.english.statement import TEAM, Slot, Statement
from recollect.extraction.english.values import same_value
from recollect.extraction.english.words import stem


def find_conflict(earlier: Statement, later: Statement) -> Contradiction | None:
    """Return how a later statement conflicts with an earlier one, or None if both can hold."""
    if closes_period(earlier, later):
        return Contradiction("ended")
    if not _can_lose(earlier, later) or (later.has(Cue.PAST) and not later.has(Cue.CORRECTION)):
        return None
    if earlier.section and later.section and earlier.section != later.section:
        return None
    # Each of two reports has its own "the owner", and only a change reaches beyond its text.
    if later.local and (earlier.local or not later.reports_change):
        return None
    if _ends(earlier, later):
        return Contradiction("ended")
    if _opposes(earlier, later):
        return Contradiction("ended" if later.has(Cue.ENDED, Cue.FORMERLY) else "reversed")
    if not (earlier.positive and later.positive) or later.has(Cue.ADDITION, Cue.FORMERLY):
        return None
    for old in earlier.slots:
        for new in later.slots:
            if _displaces(old, new, earlier, later):
                shortened = old.topic if old.topic != new.topic else ()
                return Contradiction("replaced", widened_from=shortened)
    return None


def closes_period(earlier: Statement, later: Statement) -> bool:
    """Return whether "from 2018 to 2023" gives an end to what had been so "since 2018"."""
    if not (earlier.valid_from and later.valid_from and later.valid_to) or earlier.valid_to:
        return False
    within = later.valid_from <= earlier.valid_from < later.valid_to
    looks_back = later.has(Cue.PAST) and not earlier.has(Cue.PAST)
    return within and looks_back and says_the_same(earlier, later)


def says_the_same(one: Statement, other: Statement) -> bool:
    """Return whether two statements give the same fact, in whatever words."""
    if one.positive != other.positive:
        return False
    if any(a.topic == b.topic and a.value == b.value for a in one.slots for b in other.slots):
        return True
    gists = {(each.about, each.verb, each.things, each.conditions) for each in (one, other)}
    return bool(one.things) and len(gists) == 1


def _can_lose(earlier: Statement, later: Statement) -> bool:
    """Return whether the earlier statement can go stale. A report of the past mostly cannot."""
    if earlier.has(Cue.FORMERLY):
        return False
    if earlier.has(Cue.ENDED):
        return later.has(Cue.RETURN, Cue.CORRECTION)
    return not earlier.has(Cue.PAST) or later.has(Cue.CORRECTION)


def _ends(earlier: Statement, later: Statement) -> bool:
    """Return whether the later statement gives up, or denies, what the earlier one relies on."""
    if not earlier.positive:
        return False
    # "The service was discontinued" does not say which one. A cancelled lesson ends no series.
    if " " in later.gone and later.gone == earlier.about:
        return not any(slot.kind in ("clock", "day") for slot in earlier.slots)
    if not {*later.former} & {*earlier.things, *earlier.broader}:
        return False
    if later.predicate == "prefers":
        return earlier.predicate == "prefers" and earlier.about == later.about
    # One may still like, or come from, a town that one has left. One also leaves it for a weekend.
    outlasts = earlier.verb in VERBS.outlasting | {"live"} and earlier.verb != later.verb
    if outlasts or earlier.predicate == "is from":
        return False
    known = {*earlier.about.split(), *earlier.conditions, *earlier.broader}
    if not known.union(*map(str.split, earlier.things)) >= {*later.conditions}:
        return False
    if later.positive and earlier.things == later.things:
        return False
    return earlier.about == later.about or (later.about == TEAM and is_shared_use(earlier))


def _opposes(earlier: Statement, later: Statement) -> bool:
    """Return whether one statement denies what the other says."""
    if earlier.positive == later.positive:
        return False
    held, denial = (earlier, later) if earlier.positive else (later, earlier)
    if any(_denies_slot(one, other) for one in denial.slots for other in held.slots):
        return True
    if held.about != denial.about or not _denies_verb(denial, held):
        return False
    if held.verb == "like":
        return _same_taste(earlier, later)
    # A bare "I don't" may answer some narrower question, unless it reports a change.
    names = {*held.things, *(held.broader if later.reports_change else ())}
    return bool(names & {*denial.things}) and {*denial.conditions} <= {*held.conditions}


def _denies_slot(denied: Slot, held: Slot) -> bool:
    if (denied.topic, denied.kind) != (held.topic, held.kind):
        return False
    if denied.kind == "number":
        return same_value(denied, held) and (not denied.unit or denied.unit == held.unit)
    return {*denied.value} <= {*held.value}


def _denies_verb(denial: Statement, held: Statement) -> bool:
    """Return whether a denial is about the same activity as a statement, in whatever words."""
    if held.verb == "be" and stem(denial.verb) in held.things:
        return True  # A smoker is someone who smokes.
    if not denial.verb:
        return held.verb not in VERBS.outlasting | {"live"} and held.predicate != "is from"
    return held.verb == denial.verb or {held.verb, denial.verb} <= VERBS.having


def _same_taste(earlier: Statement, later: Statement) -> bool:
    """Return whether a later taste is about the same thing as an earlier one, or a wider one."""
    if earlier.media and later.media and not {*earlier.media} & {*later.media}:
        return False
    if not later.reports_change:
        return (earlier.things, earlier.conditions) == (later.things, later.conditions)
    if later.conditions and later.conditions != earlier.conditions:
        return False
    if {*later.things} & {*earlier.things, *earlier.broader}:
        return True
    # "I used to like her novels" is about her, if she is what was liked.
    named = later.has(Cue.FORMERLY) and not earlier.value.islower()
    return named and bool({*earlier.things} & {*later.broader})


def _displaces(old: Slot, new: Slot, earlier: Statement, later: Statement) -> bool:
    """Return whether two slots give one attribute values that it cannot have together."""
    cued = later.reports_change
    shortened = cued and {*new.topic} == {*old.topic} - {*old.optional}
    if not (old.topic == new.topic or shortened) or Cardinality.MANY in (old.holds, new.holds):
        return False
    # How long a thing is kept is not how long it takes, and an old birthday is no new age.
    if len({earlier.verb, later.verb} & VERBS.measuring) > 1:
        return False
    if later.verb == "turn" and (len(new.value[0]), new.value) < (len(old.value[0]), old.value):
        return False
    # "It now uses B" does not say that it has stopped using A, unless it says what for.
    purposeless = later.verb == "use" and not (later.conditions or later.has(Cue.ARRIVAL))
    if purposeless and new.kind == "name":
        return False
    # If an attribute may hold both values, it takes another person or a stated claim, which has no
    # speaker, to set one against the other.
    opposed = bool(earlier.speaker) and earlier.speaker != later.speaker
    needed = Cardinality.PROBABLY_ONE if opposed else Cardinality.ONE
    return (cued or min(old.holds, new.holds) >= needed) and excludes(old, new, cued=cued)
