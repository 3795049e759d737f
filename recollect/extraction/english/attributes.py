"""Reads values of a known form, for any subject: "the proxy listens on port 80"."""

from dataclasses import replace

from recollect.extraction.claims import Cardinality
from recollect.extraction.english.clauses import Clause
from recollect.extraction.english.grammar import Phrase
from recollect.extraction.english.lexicon import GRAMMAR, NOUNS, VERBS
from recollect.extraction.english.statement import Slot, Statement, Terms, topic
from recollect.extraction.english.values import TIME_KINDS, Value, find_value
from recollect.extraction.english.words import Token, has_name, lows, mentions, spell, stem, terms

_CONTACT_TERMS = {stem(word) for word in NOUNS.contact_details}


def read_value(clause: Clause) -> list[Statement]:
    """Read an amount, a time, an address or a state that the subject has."""
    clause = replace(clause, phrases=_join_ranges(clause.phrases))
    valued = valued_phrases(clause, clause.phrases) if clause.lasts else []
    if not valued:
        return []
    first, used = clause.phrases[0], [phrase for phrase, _ in valued]
    base = topic(clause.subject.terms, verb_terms(clause), clause.conditions(*used))
    circumstance = _circumstance(clause, used, valued[0][1])
    optional = terms(circumstance.words, NOUNS.padding) if circumstance else ()
    parts, rest = [], clause.conditions(first)
    for phrase, value in valued:
        slots = value_slots(clause, base, phrase, value, _cardinality(clause, phrase, value))
        slots = [replace(slot, optional=slot.optional or optional) for slot in slots]
        found = clause.statement(clause.predicate(phrase), first.words, *slots, conditions=rest)
        parts.append((replace(found, value=spell(phrase.words)), phrase))
    venue = circumstance if circumstance and circumstance.preposition != "every" else None
    return clause.divide(parts, *(phrase for phrase in clause.phrases if phrase is not venue))


def valued_phrases(clause: Clause, phrases: list[Phrase]) -> list[tuple[Phrase, Value]]:
    """Return the first phrase with a value of known form, and others that complete its time."""
    found = [(one, value) for one in phrases if (value := find_value(one.words, one.preposition))]
    if not found:
        return []
    phrase, value = found[0]
    # In "called beta" and "licensed under Apache 2.0", the value is a name.
    if clause.verb.form in ("called", "named", "licensed"):
        return []
    if value.kind not in TIME_KINDS:
        return found[:1]
    # "My manager is June" and "the cook is Mei on Mondays" are about the name.
    personal = mentions(clause.subject.words, NOUNS.people | {"name"}) or phrase is not phrases[0]
    if personal and not phrases[0].preposition and has_name(phrases[0].words):
        return []
    # "At 9 on Sundays" says nothing of other days.
    if value.kind == "clock" and any(_is_recurring(other) for _, other in found):
        return found[:1]
    times = [(phrase, value) for phrase, value in found if value.kind in TIME_KINDS]
    if len({value.kind for _, value in times}) < len(times):
        return []  # Two times of one kind are a span or a list.
    return times if clause.verb.lemma.split()[0] in VERBS.unnamed | VERBS.changing else found[:1]


def value_slots(
    clause: Clause, base: Terms, phrase: Phrase, value: Value, holds: Cardinality
) -> list[Slot]:
    """Return the slot for a value, whose topic takes in its label: the "port" of "port 80"."""
    beside = [word for word in phrase.words if word not in value.words]
    if value.kind != "day" and mentions(beside, frozenset({"and", "or", ","})):
        return []  # The attribute has several values.
    label = terms(beside, NOUNS.padding | {"next", "end"})
    # "Under $200" gives a bound, and no value.
    about = topic(base, label, {phrase.preposition} & GRAMMAR.bounds)
    if value.kind in ("email", "phone"):
        about = topic(set(about) - _CONTACT_TERMS, [value.kind])
    if clause.subject.is_first_person and about == topic(clause.subject.terms):
        # "I have two children" and "I have two cars" differ only in what is counted.
        about = topic(about, value.unit)
        if value.kind not in NOUNS.personal_states and not value.unit:
            return []
    if value.kind == "code":
        # The form of an identifier says what it is, so "#ops" needs no "channel".
        return [Slot(about, "code", value.value, holds, (phrase.preposition,), label)]
    # A topic leaves out words such as "number" and "price", which tell two figures apart.
    measure = terms(word for word in clause.subject.words if word.low in NOUNS.measures)
    unit = (*measure, *value.unit) if value.kind == "number" else ()
    return [Slot(about, value.kind, value.value, holds, unit)] if about else []


def verb_terms(clause: Clause) -> Terms:
    """Return what the verb adds to a topic, which for a verb such as "be" is nothing."""
    lemma = clause.verb.lemma.split()[0]
    jogging = lemma == "run" and clause.subject.kind == "speaker"
    return () if lemma in VERBS.unnamed and not jogging else (stem(lemma),)


def _circumstance(clause: Clause, used: list[Phrase], value: Value) -> Phrase | None:
    """Return the venue of a meeting or the time of a dose, which a change need not repeat."""
    last = clause.phrases[-1]
    if last in used:
        return None
    if value.kind in TIME_KINDS and clause.verb.lemma == "be":
        named = has_name(last.words) or mentions(last.words, NOUNS.rooms)
        return last if named and last.preposition in ("in", "at", "on") else None
    return last if last.preposition == "every" and clause.verb.lemma == "take" else None


def _is_recurring(value: Value) -> bool:
    return value.kind == "day" and value.words[0].low.endswith("s")


def _cardinality(clause: Clause, phrase: Phrase, value: Value) -> Cardinality:
    """Return how surely the attribute holds one value. A meeting has one time, a person many."""
    lemma, first = clause.verb.lemma, clause.phrases[0]
    is_limit = value.kind == "number" and (bool(value.unit) or "port" in lows(phrase.words))
    if lemma in VERBS.additive and not is_limit:
        return Cardinality.IF_ALIKE
    if clause.subject.kind == "speaker" and clause.verb.progressive:
        return Cardinality.IF_ALIKE
    if clause.subject.is_first_person and value.kind not in NOUNS.personal_states:
        return Cardinality.IF_CUED
    if value.kind == "code" and (lemma != "be" or phrase.preposition):
        return Cardinality.PROBABLY_ONE if lemma in VERBS.placing else Cardinality.IF_CUED
    if value.kind in ("day", "date") and phrase is not first and len(terms(first.words)) > 1:
        return Cardinality.IF_CUED
    indefinite = first.words[0].low in ("a", "an") and value.kind in TIME_KINDS
    several = indefinite or _is_recurring(value) or value.kind in ("email", "phone")
    return Cardinality.PROBABLY_ONE if several else Cardinality.ONE


def _join_ranges(phrases: list[Phrase]) -> list[Phrase]:
    """Make one phrase of "9 to 5"."""
    joined = phrases[:1]
    for phrase in phrases[1:]:
        if phrase.preposition == "to" and _is_bound(joined[-1]) and _is_bound(phrase):
            link = Token("to", "to", phrase.start, phrase.start + 2)
            joined[-1] = replace(joined[-1], words=[*joined[-1].words, link, *phrase.words])
        else:
            joined.append(phrase)
    return joined


def _is_bound(phrase: Phrase) -> bool:
    value = find_value(phrase.words)
    return value is not None and value.kind in ("clock", "number", "day") and not value.unit
