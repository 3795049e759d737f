"""Compares the outline of a reported change with an earlier statement, word by word.

The change must be about nothing that the earlier statement does not mention. So "the launch party"
does not touch "the launch", nor does a timeout "in the tests" touch one in production.
"""

from recollect.extraction.claims import Cardinality, Conflict
from recollect.extraction.english import meanings, sorts
from recollect.extraction.english.amounts import FAMILIES
from recollect.extraction.english.lexicon import VERBS
from recollect.extraction.english.paraphrase import LINKING_VERBS, canonical, gist, implied_by
from recollect.extraction.english.statement import TEAM, Outline, Slot, Statement
from recollect.extraction.english.values import same_value
from recollect.extraction.english.words import stem

_NAMES = ("name", "place", "any", "code")
_SAME_FORM = ({"day", "date"}, {"lifecycle", "switch"}, {"access", "door"})
_PLACING = ("in", "on", "at", "to", "into", "onto")
_GENERAL_VERBS = canonical(["be", "use", "do"])
_HAVING = canonical(VERBS.having)


def outline_conflict(earlier: Statement, later: Statement) -> Conflict | None:
    """Return the conflict between an earlier statement and a later one's outline, if any."""
    outline = later.outline
    if outline is None or not earlier.positive or not _same_owner(earlier, later, outline):
        return None
    if _relieves(earlier, outline):
        return Conflict("replaced")
    if not outline.values:
        return Conflict("ended") if _denies(earlier, outline) else None
    for old in earlier.slots:
        for new in outline.values:
            if _differs(old, new) and (conflict := _replaces(earlier, old, outline, new)):
                return conflict
    return None


def gist_keys(statement: Statement) -> list[str]:
    """Return the gists under which a loosely worded change may find this statement."""
    if statement.verb == "say":
        return []  # a sentence in another language
    subject, conditions = _subject(statement), set(statement.conditions)
    topics = [set(slot.topic) - _owner(statement) for slot in statement.slots]
    groups = [subject, *topics, *(topic - conditions for topic in topics)]
    groups.append(subject | _value(statement))
    if gist(subject) and statement.slots:
        groups.append(subject | _verb(statement))
    if not gist(subject):
        groups += map(_counted, statement.slots)
    owner = statement.speaker if statement.own else ""
    return [key for group in groups if (key := _key(owner, group, _anchors(subject)))]


def outline_keys(statement: Statement) -> list[str]:
    """Return the gists of the statements that this one's outline may be about."""
    if (outline := statement.outline) is None:
        return []
    whole = set(outline.terms)
    groups = [whole, whole | {outline.verb}, whole | {*outline.old}, *map(set, outline.parts[:1])]
    if not whole:
        groups += map(_counted, outline.values)
    owners = (statement.speaker,) if outline.own else (statement.speaker, "")
    keys = [_key(owner, group, _anchors(whole)) for owner in owners for group in groups]
    return [key for key in keys if key]


def _counted(slot: Slot) -> set[str]:
    return set(slot.unit) - FAMILIES if slot.kind == "number" else set()


def _anchors(terms: set[str]) -> set[str]:
    """Numbers tell one ticket from the next, so no key leaves them out."""
    return {term for term in terms if any(character.isdigit() for character in term)}


def _key(owner: str, terms: set[str], anchors: set[str]) -> str:
    named = gist(terms) - {""}
    return f"{owner}*{' '.join(sorted(named | anchors))}" if named else ""


def _owner(statement: Statement) -> set[str]:
    return set(statement.speaker.split()) if statement.own else set()


def _subject(statement: Statement) -> set[str]:
    return set(statement.about.split()) - _owner(statement) - {TEAM}


def _value(statement: Statement) -> set[str]:
    return set(" ".join(statement.things).split())


def _verb(statement: Statement) -> frozenset[str]:
    return canonical(map(stem, statement.verb.split()[:1]))


def _same_owner(earlier: Statement, later: Statement, outline: Outline) -> bool:
    """Return what is someone's own changes only by their word."""
    personal = earlier.own or outline.own or later.about == later.speaker != earlier.about
    if not earlier.own and outline.values and not outline.own:
        return True
    return not personal or earlier.speaker == later.speaker


def _relieves(earlier: Statement, outline: Outline) -> bool:
    """Return whether someone now does what the earlier subject did, "instead of" that subject."""
    task = canonical(_value(earlier)) | _verb(earlier)
    named = bool(outline.old) and set(outline.old) == _subject(earlier)
    return named and bool(earlier.things) and task <= canonical((*outline.terms, outline.verb))


def _denies(earlier: Statement, outline: Outline) -> bool:
    """Return whether a denial names the subject and the value of a statement, and nothing else."""
    verb, denied = canonical([outline.verb]), set(outline.terms)
    subject, value = canonical(_subject(earlier)), canonical(_value(earlier))
    same_verb = verb == _verb(earlier) or verb | _verb(earlier) <= _HAVING
    if not (same_verb or verb <= _GENERAL_VERBS) or earlier.verb in VERBS.outlasting:
        return False
    if meanings.is_origin(earlier) or (not same_verb and _verb(earlier) <= _HAVING):
        return False
    known = subject | value | _verb(earlier) | canonical(earlier.conditions)
    return bool(value) and subject | value <= denied | verb and denied <= known


def _differs(old: Slot, new: Slot) -> bool:
    """Return whether the two are different values of the same form."""
    if same_value(old, new) or "@past" in old.topic:
        return False
    if old.kind == new.kind == "number":
        topic = canonical(old.topic)
        units = canonical(old.unit) - topic, canonical(new.unit) - topic
        return units[0] <= units[1] or units[1] <= units[0]
    if new.kind == "name":
        return old.kind in _NAMES and not sorts.is_nested(old.value, new.value)
    bare_hour = old.kind == "clock" and new.kind == "number" and not new.unit
    return old.kind == new.kind or {old.kind, new.kind} in _SAME_FORM or bare_hour


def _replaces(earlier: Statement, old: Slot, outline: Outline, new: Slot) -> Conflict | None:
    named_old = bool(outline.old) and set(outline.old) <= set(old.value)
    if outline.old and not named_old:
        return None
    counted = canonical(old.unit) if old.kind == "number" else frozenset()
    topic = canonical(set(old.topic) - _owner(earlier))
    known = topic | counted | _verb(earlier) | canonical(earlier.section)
    lowered = canonical((*outline.terms, *(new.unit if counted else ())))
    verb = canonical([outline.verb]) - {""}
    implied = implied_by(old.kind)
    added, left_out = lowered - known, topic - lowered - verb
    if added - implied or ((added or outline.label) and left_out):
        return None
    if not (verb <= known | implied or _verb_fits(earlier, verb, new)):
        return None
    if not (lowered | verb) & (topic | counted) - implied - LINKING_VERBS:
        return None
    if not named_old and not _may_leave_out(left_out - implied, earlier, old, outline):
        return None
    if not (named_old or _same_role(earlier, old, outline, new)):
        return None
    return Conflict("replaced", widened_from=old.topic if left_out and not named_old else ())


def _verb_fits(earlier: Statement, verb: frozenset[str], new: Slot) -> bool:
    """Return whether a verb that the earlier statement lacks may stand for the one that it has."""
    if new.kind == "name":
        return verb <= LINKING_VERBS or earlier.verb == "use"
    if new.kind == "number" and set(new.unit) - FAMILIES:
        return verb <= LINKING_VERBS  # both say what is counted
    general = verb <= _GENERAL_VERBS | _HAVING or _verb(earlier) <= _GENERAL_VERBS | _HAVING
    return verb <= LINKING_VERBS and (general or new.kind != "number" or "duration" not in new.unit)


def _may_leave_out(terms: frozenset[str], earlier: Statement, old: Slot, outline: Outline) -> bool:
    """A second mention drops the circumstances and a modifier, but not the head of the subject."""
    spare = canonical(earlier.conditions) | LINKING_VERBS
    if old.kind not in _NAMES and (not outline.verb or outline.verb in _GENERAL_VERBS):
        spare |= _verb(earlier)
    if old.kind == "number":
        spare |= canonical(old.unit)
    rest = terms - spare
    return len(rest) < 2 and rest <= canonical(old.optional) - _verb(earlier)


def _same_role(earlier: Statement, old: Slot, outline: Outline, new: Slot) -> bool:
    """A service has a host, a language and a database, and a new name displaces only one."""
    if new.kind != "name":
        return old.holds > Cardinality.IF_ALIKE
    described = meanings.is_copula(earlier) and meanings.is_indefinite(earlier)
    if meanings.is_job_title(earlier) or (described and new.unit[0] in ("in", "on", "at", "with")):
        return False
    alike = sorts.same_sort(old.value, new.value)
    if alike is not None and (alike or old.holds == Cardinality.IF_ALIKE or outline.verb):
        return alike and (
            old.holds > Cardinality.IF_ALIKE or not outline.verb or bool(old.topic[1:])
        )
    if old.holds == Cardinality.IF_ALIKE:
        return False
    if old.kind == "place":
        return new.unit[0] in _PLACING or new.unit == old.unit[:1]
    return not old.unit or old.unit == new.unit
