"""The lookup keys of a statement. Two statements are compared only if they share one."""

from recollect.extraction.claims import Cardinality, Cue
from recollect.extraction.english.amounts import is_amount
from recollect.extraction.english.lexicon import VERBS
from recollect.extraction.english.outline_conflicts import gist_keys, outline_keys
from recollect.extraction.english.statement import TEAM, Statement

# Many statements may share a key with this mark, but only a change or a denial acts through it.
WIDE = "~"
_MAX_KEY = 200
_MAX_OPTIONAL = 3


def lookup_keys(statement: Statement, *, personal: bool) -> tuple[str, ...]:
    """Return a statement's keys. A `personal` subject has too many facts to be a key alone."""
    keys = [*sought_keys(statement), *(WIDE + key for key in gist_keys(statement))]
    for slot in statement.slots:
        for dropped in slot.optional[:_MAX_OPTIONAL]:
            if shorter := " ".join(term for term in slot.topic if term != dropped):
                keys.append(f"{WIDE}={shorter}")
    names = _names(statement)
    if statement.about == TEAM or is_shared_use(statement) or statement.verb in ("support", "call"):
        keys += [f"{WIDE}>{name}" for name in names]
    if statement.own and statement.verb == "be":
        keys += [f"{statement.speaker}>{name}" for name in names]
    if not personal and (" " in statement.about or statement.slots):
        keys.append(f"{WIDE}={statement.about}")
    return tuple(dict.fromkeys(key[:_MAX_KEY] for key in keys))


def probe_keys(statement: Statement) -> list[str]:
    """Return the keys through which a statement can act on earlier ones.

    By the rest it is only found.
    """
    sought = set(sought_keys(statement))
    widely = acts_widely(statement)
    return [key for key in statement.keys if key in sought and (widely or not key.startswith(WIDE))]


def sought_keys(statement: Statement) -> list[str]:
    """Return the keys of what a statement says, in the words that it uses."""
    keys = [WIDE + key for key in outline_keys(statement)]
    for slot in statement.slots:
        whole = " ".join(slot.topic)
        keys.append(f"{WIDE}={whole}")
        if slot.holds > Cardinality.IF_CUED:
            keys.append(f"={whole}")
    names = (*_names(statement), *statement.former, *statement.touches, *statement.rivals)
    keys += [f"{statement.about}>{name}" for name in names]
    keys += [f"{WIDE}>{name}" for name in statement.former]
    if statement.about == TEAM:
        keys += [f"{statement.speaker}>{name}" for name in statement.former]
    if statement.has(Cue.CORRECTION) and statement.about not in (TEAM, statement.speaker):
        keys.append(f"{WIDE}={statement.about}")
    if statement.gone:
        keys.append(f"{WIDE}={statement.gone}")
    return [key[:_MAX_KEY] for key in keys]


def _names(statement: Statement) -> list[str]:
    """Return what the statement is about having or doing. An amount and its unit are not things."""
    names = (*statement.things, *statement.broader)
    measured = {term for name in names if is_amount(name) for term in name.split()}
    return [name for name in names if not measured.issuperset(name.split())]


def is_shared_use(statement: Statement) -> bool:
    """Return whether a statement says that something relies on a named thing that we may drop."""
    named = (
        statement.value != statement.value.lower() or not statement.value.replace(" ", "").isalpha()
    )
    numbered = any(term[0].isdigit() for term in statement.about.split())
    relying = statement.verb not in VERBS.additive - {"depend"} | {"like", "say", "live", "work"}
    relying |= statement.verb == "live" and any(slot.kind == "place" for slot in statement.slots)
    return statement.positive and named and relying and not numbered and not statement.own


def acts_widely(statement: Statement) -> bool:
    """Return whether a statement is a change or a denial, and so acts through wide keys."""
    return not statement.positive or statement.has(Cue.CHANGE, Cue.CORRECTION)
