"""Makes the lookup keys of a statement. Two statements are compared only if they share one."""

from recollect.extraction.claims import Cardinality
from recollect.extraction.english.amounts import is_amount
from recollect.extraction.english.lexicon import VERBS
from recollect.extraction.english.statement import TEAM, UNPARSED, Statement

# Many statements may share a key with this mark, but only a change or a denial acts through it.
WIDE = "~"
_MAX_KEY = 200


def lookup_keys(statement: Statement) -> tuple[str, ...]:
    """Return every key by which a statement is found."""
    keys = sought_keys(statement)
    for slot in statement.slots:
        keys.append(f"{WIDE}={' '.join(term for term in slot.topic if term not in slot.optional)}")
    if statement.about == TEAM or is_shared_use(statement):
        keys += [f"{WIDE}>{name}" for name in _names(statement)]
    # "I" and "we" have too many facts to be a key alone.
    if statement.about not in (TEAM, UNPARSED, statement.speaker):
        keys.append(f"{WIDE}={statement.about}")
    return tuple(dict.fromkeys(key[:_MAX_KEY] for key in keys))


def probe_keys(statement: Statement) -> list[str]:
    """Return the keys through which a statement can act on earlier ones."""
    sought, widely = set(sought_keys(statement)), acts_widely(statement)
    return [key for key in statement.keys if key in sought and (widely or not key.startswith(WIDE))]


def sought_keys(statement: Statement) -> list[str]:
    """Return the keys of what a statement says, in the words that it uses."""
    keys = []
    for slot in statement.slots:
        keys.append(f"{WIDE}={' '.join(slot.topic)}")
        if slot.holds > Cardinality.IF_CUED:
            keys.append(f"={' '.join(slot.topic)}")
    keys += [f"{statement.about}>{name}" for name in (*_names(statement), *statement.former)]
    keys += [f"{WIDE}>{name}" for name in statement.former]
    if statement.gone:
        keys.append(f"{WIDE}={statement.gone}")
    return [key[:_MAX_KEY] for key in keys]


def _names(statement: Statement) -> list[str]:
    """Return what the statement is about having or doing. An amount and its unit are not things."""
    names = (*statement.things, *statement.broader)
    amounts = [name for name in names if is_amount(name) and statement.verb != "like"]
    measured = {term for name in amounts for term in name.split()}
    return [name for name in names if not measured.issuperset(name.split())]


def is_shared_use(statement: Statement) -> bool:
    """Return whether a statement says that something relies on a named thing that we may drop."""
    numbered = any(term[0].isdigit() for term in statement.about.split())
    relies = statement.verb in VERBS.relying and not statement.value.islower()
    return statement.positive and relies and not (numbered or statement.own)


def acts_widely(statement: Statement) -> bool:
    """Return whether a statement is a change or a denial, and so acts through wide keys."""
    return not statement.positive or statement.reports_change
