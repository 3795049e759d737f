"""Reads reports of a change: something moved, was replaced, was given up or is gone."""

from dataclasses import replace

from recollect.extraction.claims import Cardinality
from recollect.extraction.english.attributes import value_slots, valued_phrases
from recollect.extraction.english.clauses import Clause, list_items, object_names
from recollect.extraction.english.grammar import Phrase, head_noun
from recollect.extraction.english.lexicon import CUES, GRAMMAR, NAMES, NOUNS, STATES, VERBS
from recollect.extraction.english.names import category
from recollect.extraction.english.statement import TEAM, Slot, Statement, Terms, topic
from recollect.extraction.english.subjects import Referent, resolve_subject
from recollect.extraction.english.values import find_value
from recollect.extraction.english.words import Tokens, has_name, mentions, terms

_RESULTING_STATES = VERBS.lookup("resulting_states")
_ARRIVAL = ("change", "arrival")


def read_new_value(clause: Clause) -> list[Statement]:
    """Read "X moved (from A) to B" and "we raised X to B"."""
    lemma = clause.verb.lemma.split()[0]
    target = clause.phrase("in") if lemma == "rewrite" else clause.phrase("to", "into")
    if target is None or lemma not in VERBS.changing or not clause.happened:
        return []
    if (subject := _changed_thing(clause)) is None:
        return []
    changed, origin = replace(clause, subject=subject), clause.phrase("from")
    times = [one for one in clause.phrases if one.preposition in ("at", "on")]
    valued = valued_phrases(clause, [target, *times]) if find_value(target.words) else []
    if not valued and lemma in VERBS.stepping:
        return []
    conditions = clause.conditions(clause.phrase(""), origin, target, *(one for one, _ in valued))
    about = topic(subject.terms, conditions)
    slots = [(at, value_slots(changed, about, at, value, Cardinality.ONE)) for at, value in valued]
    predicate = "uses" if subject.is_first_person else "is"
    parts = []
    for phrase, given in slots or [(target, _name_slots(changed, target, about))]:
        found = changed.statement(predicate, phrase.words, *given, cues=_ARRIVAL, verb="use")
        if origin and not find_value(origin.words):
            # "We moved search from Solr" ends only what says that search uses Solr.
            own = subject.is_first_person or subject.kind == "mine"
            found = replace(
                found,
                about=found.about if own else TEAM,
                former=object_names(origin.words)[0],
                conditions=topic(conditions, () if subject.is_first_person else subject.terms),
            )
        parts.append((found, phrase))
    return clause.divide(parts, *clause.phrases)


def _changed_thing(clause: Clause) -> Referent | None:
    """Return what changed: the direct object if there is one, or else the subject."""
    direct = clause.phrase("")
    words = [word for word in direct.words if word.low not in GRAMMAR.directions] if direct else []
    if words:
        return resolve_subject(words, clause.discourse)
    # A manager who switches to Linux is the same manager.
    acting = head_noun(clause.subject.words) in NOUNS.people and not clause.verb.passive
    return None if acting else clause.subject


def _name_slots(clause: Clause, target: Phrase, about: Terms) -> list[Slot]:
    """Return the slots for a new name. Only a setting or a renaming says what the name replaces."""
    lemma, value = clause.verb.lemma.split()[0], terms(target.words, NOUNS.padding)
    if not value or (about == topic(clause.subject.terms) and clause.subject.is_first_person):
        return []
    head = head_noun(clause.subject.words)
    is_setting = head in NOUNS.single_valued and lemma in VERBS.setting
    holds = Cardinality.IF_CUED if is_setting else Cardinality.IF_ALIKE
    if head in NOUNS.placing_nouns:
        about = tuple(term for term in about if term not in terms(clause.subject.words[-1:]))
    slots = [Slot(about, "name", value, holds)]
    if lemma in ("rename", "rebrand"):
        slots.append(Slot(topic(about, ["name"]), "name", value))
    return slots


def read_replacement(clause: Clause) -> list[Statement]:
    """Read "we replaced A with B"."""
    old, new = clause.phrase(""), clause.phrase("with" if clause.verb.lemma == "replace" else "for")
    swapped = clause.verb.lemma in VERBS.swapping and clause.happened
    if not (old and new and swapped and clause.subject.is_first_person):
        return []
    conditions, cues = clause.conditions(old, new), ["swap", "arrival"]
    found = clause.statement("uses", new.words, cues=cues, conditions=conditions, verb="use")
    return [replace(found, former=object_names(old.words)[0])]


def read_new_state(clause: Clause) -> list[Statement]:
    """Read "we disabled X" as the state that results."""
    state, direct = _RESULTING_STATES.get(clause.verb.lemma), clause.phrase("")
    subject = _changed_thing(clause) if state and clause.happened else None
    if state is None or subject is None:
        return []
    kind, value = STATES[state]
    slot = Slot(topic(subject.terms, clause.conditions(direct)), kind, (value,))
    found = replace(clause, subject=subject).statement("is", [], slot, cues=_ARRIVAL, verb="be")
    return [replace(found, value=state)]


def read_removal(clause: Clause) -> list[Statement]:
    """Read "A was shut down" as saying that A no longer exists."""
    removed = clause.verb.lemma in VERBS.removing and clause.happened and clause.verb.passive
    if not removed or clause.subject.is_first_person or clause.conditions(clause.phrase("by")):
        return []
    found = clause.statement("exists", [], cues=["ended"], verb="")
    return [replace(found, positive=False, gone=clause.subject.about)]


def read_giving_up(clause: Clause) -> list[Statement]:
    """Read "I gave up A" and "we moved off A"."""
    lemma, thing = clause.verb.lemma, clause.phrase("")
    if not (thing and lemma in VERBS.quitting and clause.happened) or clause.verb.passive:
        return []
    if not _is_for_good(clause, thing.words):
        return []
    conditions = clause.conditions(thing, clause.phrase("favouring"))
    parts = [(_given_up(clause, item.words, conditions), item) for item in list_items(thing)]
    return clause.divide(parts, *clause.phrases)


def _is_for_good(clause: Clause, thing: Tokens) -> bool:
    """Return whether a verb such as "leave" or "drop" surely ends the subject's tie to a thing."""
    lemma = clause.verb.lemma
    not_ours = thing[0].low in GRAMMAR.others_possessives | {"a", "an"}
    if not_ours or (lemma in VERBS.halting and has_name(thing)):
        return False
    # Leaving or dropping something somewhere, or at some hour, ends nothing.
    placed = clause.phrase("at", "in", "on", "to", "with") or mentions(thing, CUES.briefly)
    if placed and lemma in ("leave", "drop", "stop"):
        return False
    if lemma == "leave":
        named = has_name(thing) and category(terms(thing)) not in NAMES.places
        return named or mentions(thing, NOUNS.clubs)
    return lemma != "drop" or thing[0].low != "my" or mentions(thing, NOUNS.pursuits)


def _given_up(clause: Clause, words: Tokens, conditions: Terms) -> Statement:
    found = clause.statement("has", words, cues=["ended"], conditions=conditions, verb="")
    # Giving up "my Netflix subscription" is giving up Netflix.
    bare = object_names([word for word in words if word.low not in NOUNS.commitments])[0]
    thing = resolve_subject(words, clause.discourse)
    gone = thing.about if thing and clause.verb.lemma in VERBS.removing and not conditions else ""
    if clause.verb.lemma in VERBS.disposing:
        return replace(found, positive=False, verb="have", gone=gone)
    return replace(found, positive=False, former=topic(found.things, bare), gone=gone)
