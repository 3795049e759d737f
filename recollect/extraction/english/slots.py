"""Builds the slots through which different wordings of one attribute meet.

The topic of a slot is the set of content words around its value, so that "the deadline for the
grant is…" and "we pushed the grant deadline to…" have the same one.
"""

from dataclasses import replace

from recollect.extraction.claims import Cardinality
from recollect.extraction.english.grammar import Phrase
from recollect.extraction.english.lexicon import (
    GRAMMAR,
    MEASURES,
    NOUNS,
    VERBS,
)
from recollect.extraction.english.proposition import Proposition, topic
from recollect.extraction.english.statement import Slot, Statement
from recollect.extraction.english.values import Value, find_value
from recollect.extraction.english.words import Word, Words, has_name, lows, mentions, stem, terms

TIME_KINDS = ("clock", "day", "date", "frequency", "daypart")
_CONTACT_TERMS = {stem(word) for word in NOUNS.contact_details}


def valued_phrases(said: Proposition, phrases: list[Phrase]) -> list[tuple[Phrase, Value]]:
    """Return the first phrase with a value of known form, and others that complete its time."""
    found = [(p, v) for p in phrases if (v := find_value(p.words, p.preposition))]
    if not found or _names_a_person(said, *found[0]):
        return []
    phrase, value = found[0]
    if value.kind == "door" and found[1:] and found[1][1].kind in ("range", "clock"):
        return found[1:2]  # "open from 9 to 5" is about the hours
    if value.kind not in TIME_KINDS:
        return found[:1]
    first = phrases[0]
    if phrase is not first and not first.preposition and has_name(first.words):
        return []  # "the cook is Mei on Mondays" is about the name
    recurring = any(v.kind == "day" and v.words[0].low.endswith("s") for _, v in found[1:])
    if value.kind == "clock" and recurring:
        return found[:1]  # "at 9 on Sundays" says nothing of other days
    if said.verb.lemma in VERBS.unnamed | VERBS.changing:
        return [(phrase, value) for phrase, value in found if value.kind in TIME_KINDS]
    return found[:1]


def _names_a_person(said: Proposition, phrase: Phrase, value: Value) -> bool:
    """Return whether what looks like a month is someone, as in "my manager is June"."""
    month = value.kind == "date" and len(value.words) == 1 and value.words[0].text.istitle()
    role = mentions(up_to_head(said.subject.words)[-1:], NOUNS.people | {"name"})
    return month and role and not phrase.preposition and not value.words[0].has_digit


def up_to_head(words: Words) -> Words:
    """Return a noun phrase up to its head: "the owner" of "the owner of search"."""
    cut = next((i for i, w in enumerate(words) if i and w.low in GRAMMAR.noun_prepositions), None)
    return words[:cut]


def optional_terms(words: Words) -> tuple[str, ...]:
    """Return the words of a noun phrase that may later be dropped: all but its head and owner."""
    lowered, front = lows(words), up_to_head(words)
    contained = bool(front) and front[-1].low in NOUNS.droppable_heads
    needed = () if contained else terms(front, NOUNS.padding)[-1:]
    if "'s" in lowered:
        needed += terms(words[: lowered.index("'s")])
    return tuple(t for t in terms(words, NOUNS.padding) if t not in needed and t.isalpha())


def verb_terms(said: Proposition) -> tuple[str, ...]:
    """Return what the verb adds to a topic, which for a verb such as "be" is nothing."""
    lemma = said.verb.lemma.split()[0]
    jogging = lemma == "run" and said.subject.kind == "speaker"
    return () if lemma in VERBS.unnamed and not jogging else (stem(lemma),)


def counted(value: Value) -> tuple[str, ...]:
    """Return what a number counts or measures, as part of a topic."""
    return tuple(stem("weigh") if unit == "mass" else unit for unit in value.unit)


def value_slots(
    around: tuple[str, ...],
    phrase: Phrase,
    value: Value,
    holds: Cardinality,
    optional: tuple[str, ...],
) -> list[Slot]:
    """Return the slots for a value, whose topic takes in its label: the "port" of "port 80"."""
    beside = [word for word in phrase.words if word not in value.words]
    label = terms(beside, NOUNS.padding | {"next", "end"})
    labelled = topic(around, label)
    if value.kind in ("email", "phone"):
        labelled = topic(set(labelled) - _CONTACT_TERMS, [value.kind])
    if len(label) > 1 and len(around) == 1:
        optional += around  # "the learning rate" needs no "model"
    slots = [Slot(labelled, value.kind, value.value, holds, value.unit, (*optional, *label[-1:]))]
    if value.kind == "number" and value.unit[:1] in (("share",), ("money",)) and value.unit[1:]:
        # "A 15% discount" names the attribute after its value.
        slots.append(
            Slot(topic(labelled, value.unit[1:]), "number", value.value, holds, value.unit[:1])
        )
    # "Room 4" is also a name as a whole, which "the annex" can replace.
    proper = any(word.is_name or word.low in NOUNS.rooms for word in phrase.words)
    if value.kind in ("number", "code") and proper and beside:
        kind = "place" if phrase.preposition else "name"
        one_of_a_sort = bool(phrase.preposition) or phrase.words[0].low in ("a", "an")
        weaker = Cardinality.IF_CUED if one_of_a_sort else Cardinality.IF_ALIKE
        if phrase.preposition == "under":
            kind, weaker = "name", Cardinality.PROBABLY_ONE
        slots.append(Slot(around, kind, terms(phrase.words), min(holds, weaker)))
    return [slot for slot in slots if slot.topic]


def headed_slots(around: tuple[str, ...], words: Words) -> list[Slot]:
    """Return a slot for "the main branch", whose head is the attribute and the rest its value."""
    named = terms(words, NOUNS.padding)
    if words[0].low != "the" or len(named) < 2 or words[-1].is_name:
        return []
    return [Slot(topic(around, named[-1:]), "name", named[:-1], Cardinality.IF_CUED)]


def choice_slot(said: Proposition, value: tuple[str, ...], verb: tuple[str, ...]) -> Slot:
    """Return a slot for one of the many things that a subject uses for no stated purpose."""
    return Slot(topic(said.subject.terms, ["@choice"]), "name", value, Cardinality.IF_ALIKE, verb)


def predicate_of(said: Proposition, phrase: Phrase) -> str:
    return f"{said.verb.wording} {phrase.preposition}".strip()


def with_verb_name(said: Proposition, statement: Statement) -> Statement:
    """Let the verb stand for the habit, so that "I quit smoking" ends "I smoke cigars"."""
    lemma = said.verb.lemma
    if not statement.things:
        return replace(statement, things=(stem(lemma),))
    if lemma in VERBS.light - {"run"} or lemma in ("drink", "eat", "go", "play"):
        return statement
    return replace(statement, broader=(*statement.broader, stem(lemma)))


def own_slot(
    said: Proposition,
    name: str,
    kind: str,
    value: tuple[str, ...],
    holds: Cardinality = Cardinality.ONE,
) -> Slot:
    """Return a slot for a named attribute of the subject, such as "home"."""
    return Slot(topic(said.subject.terms, [stem(name)], said.occasion), kind, value, holds)


def names_in(words: Words) -> list[Word]:
    return [word for word in words if word.is_name]


def habitual_terms(said: Proposition) -> tuple[str, ...]:
    """Return terms that limit a state to certain times: "on Fridays", "in summer"."""
    limits = [p for p in said.phrases[1:] if p.preposition in ("on", "during", "every", "in", "at")]
    return terms(
        word
        for phrase in limits
        for word in phrase.words
        if word.low in MEASURES.recurring_times
        or phrase.preposition == "during"
        or ((v := find_value([word])) and v.kind in ("day", "daypart"))
    )
