"""Says what the English words in a statement mean, so that reconciliation need know none."""

from recollect.extraction.english.lexicon import MEASURES, NOUNS, VERBS
from recollect.extraction.english.statement import Slot, Statement
from recollect.extraction.english.words import stem

_STATES = NOUNS.groups("opposites")
_OPPOSITES = [(_STATES["working"], _STATES["broken"]), (_STATES["permitted"], _STATES["stopped"])]


def is_taste(statement: Statement) -> bool:
    return statement.verb == "like"


def is_preference(statement: Statement) -> bool:
    return statement.predicate == "prefers"


def is_favourite(statement: Statement) -> bool:
    return stem("favourite") in statement.about.split()


def is_home(statement: Statement) -> bool:
    return statement.verb == "live"


def is_origin(statement: Statement) -> bool:
    return statement.predicate == "is from"


def is_job_title(statement: Statement) -> bool:
    return statement.predicate == "works as"


def is_birthday(statement: Statement) -> bool:
    return statement.verb == "turn"


def is_start(statement: Statement) -> bool:
    return statement.verb in ("start", "begin")


def is_use(statement: Statement) -> bool:
    return statement.verb == "use"


def is_possession(statement: Statement) -> bool:
    return statement.verb in VERBS.having


def is_naming(statement: Statement) -> bool:
    return statement.verb in ("name", "call")


def is_renaming(statement: Statement) -> bool:
    return statement.predicate == "is renamed"


def is_copula(statement: Statement) -> bool:
    """Return whether a statement has the form "X is Y"."""
    return statement.verb == "be"


def is_indefinite(statement: Statement) -> bool:
    """Return whether the value is one of a kind, such as "a nurse", and not a particular one."""
    return statement.value.startswith(("a ", "an "))


def describes(statement: Statement, slot: Slot) -> bool:
    """Return whether a slot says what its subject is, or is built with."""
    a_kind = slot.kind == "name" and is_copula(statement) and is_indefinite(statement)
    return a_kind or statement.verb in VERBS.building


def outlasts_its_object(statement: Statement) -> bool:
    """Return whether a statement may stay true when its object is given up, as a liking may."""
    return statement.verb in VERBS.outlasting or statement.verb == "need"


def ends_support(earlier: Statement, later: Statement) -> bool:
    return earlier.verb == "support" and later.predicate == "supports"


def denies_verb(held: Statement, denial: Statement) -> bool:
    """Return whether a denial is about the same activity as a statement, in whatever words."""
    if is_copula(held) and stem(denial.verb) in held.things:
        return True  # A smoker is someone who smokes.
    if not denial.verb:
        return not outlasts_its_object(held)
    verbs = {held.verb, denial.verb}
    return len(verbs) == 1 or verbs <= VERBS.having or verbs <= VERBS.doing


def without_article(value: str) -> str:
    first, _, rest = value.partition(" ")
    return rest if rest and first in ("a", "an", "the") else value


def is_choice(slot: Slot) -> bool:
    """Return whether a slot holds one of many things that are used for no stated purpose."""
    return "@choice" in slot.topic


def may_not_be_a_home(slot: Slot) -> bool:
    """Return whether a town was read from "moved to", which is also said of tools and teams."""
    return slot.kind == "town" and "moved" in slot.unit


def chosen_alike(old: Slot, new: Slot) -> bool:
    """Return whether two choices are made with verbs that mean much the same."""
    return not new.unit or old.unit == new.unit or {*old.unit, *new.unit} <= VERBS.using


def opposite_states(old: Slot, new: Slot) -> bool:
    states = {*old.value, *new.value}
    return len(old.value + new.value) == 2 and any(
        states & {*good} and states & {*bad} for good, bad in _OPPOSITES
    )


def relate_differently(old: Slot, new: Slot) -> bool:
    """Return whether only one of two values is company ("with Bo") or a route ("via Oslo")."""
    company = old.kind == new.kind == "place" and ("with" in old.unit) != ("with" in new.unit)
    route = bool(old.unit and new.unit) and ("via" in old.unit) != ("via" in new.unit)
    return company or route


def may_be_two_employers(old: Slot, new: Slot) -> bool:
    """Return whether one is worked "at" and the other "for", which may be a firm or a person."""
    return {*old.unit, *new.unit} == {"at", "for"}


def is_frequency(slot: Slot) -> bool:
    """Return whether a number says how often, as in "twice a week"."""
    return not MEASURES.frequency_periods.isdisjoint(slot.unit)
