"""The lookup keys of a statement. Two statements are compared only if they share one."""

from recollect.claims.fallback import outline_keys
from recollect.claims.lexicon import GATHERING_VERBS
from recollect.claims.statement import TEAM, Cue, Holds, Statement

# Many statements may share a key with this mark, but only a change or a denial acts through it.
WIDE = "~"
_MAX_KEY = 200
_MAX_OPTIONAL = 3


def lookup_keys(statement: Statement, *, personal: bool) -> tuple[str, ...]:
    """A `personal` subject, the speaker or the team, has too many facts to be a key alone."""
    keys = []
    for slot in statement.slots:
        mark = WIDE if slot.holds <= Holds.IF_CUED else ""
        whole = " ".join(slot.topic)
        keys.append(f"{WIDE}={whole}")
        if not mark:
            keys.append(f"={whole}")
        for dropped in slot.optional[:_MAX_OPTIONAL]:
            if shorter := " ".join(term for term in slot.topic if term != dropped):
                keys.append(f"{WIDE}={shorter}")
    names = (
        *statement.things,
        *statement.broader,
        *statement.former,
        *statement.touches,
        *statement.rivals,
    )
    keys += [f"{statement.about}>{name}" for name in names]
    if is_shared_use(statement) and statement.about != TEAM:
        keys += [f"{WIDE}>{name}" for name in (*statement.things, *statement.broader)]
    elif statement.verb in ("support", "call"):
        keys += [f"{WIDE}>{name}" for name in statement.things]
    keys += [f"{WIDE}>{name}" for name in (names if statement.about == TEAM else statement.former)]
    if statement.own and statement.verb == "be":
        keys += [f"{statement.speaker}>{name}" for name in (*statement.things, *statement.broader)]
    if statement.about == TEAM:
        keys += [f"{statement.speaker}>{name}" for name in statement.former]
    if not personal and (" " in statement.about or statement.slots):
        keys.append(f"{WIDE}={statement.about}")
    keys += [WIDE + key for key in outline_keys(statement)]
    if statement.gone:
        keys.append(f"{WIDE}={statement.gone}")
    return tuple(dict.fromkeys(key[:_MAX_KEY] for key in keys))


def is_shared_use(statement: Statement) -> bool:
    """Whether the statement says that something relies on a named thing, which "we" may drop."""
    named = (
        statement.value != statement.value.lower() or not statement.value.replace(" ", "").isalpha()
    )
    numbered = any(term[0].isdigit() for term in statement.about.split())
    relying = statement.verb not in GATHERING_VERBS - {"depend"} | {"like", "say", "live", "work"}
    relying |= statement.verb == "live" and any(slot.kind == "place" for slot in statement.slots)
    return statement.positive and named and relying and not numbered and not statement.own


def acts_widely(statement: Statement) -> bool:
    return not statement.positive or statement.has(Cue.CHANGE, Cue.CORRECTION)
