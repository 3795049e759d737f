"""Builds the slots through which different wordings of one attribute meet.

The topic of a slot is the set of content words around its value, so that "the deadline for the
grant is…" and "we pushed the grant deadline to…" have the same one.
"""

from dataclasses import replace

from recollect.claims import classes, lexicon
from recollect.claims.grammar import Phrase
from recollect.claims.proposition import Proposition, topic
from recollect.claims.statement import Holds, Slot, Statement
from recollect.claims.values import Value, find_value
from recollect.claims.words import Word, Words, has_name, lows, mentions, stem, terms

TIMES = ("clock", "day", "date", "frequency", "daypart")
# These verbs add nothing to a topic: "standup starts at 9" is "standup is at 9".
UNNAMED_VERBS = lexicon.LIGHT_VERBS | lexicon.word_set("start begin point get go meet land fall")
MAKING_VERBS = lexicon.word_set("write build implement power")
_ATTACHING = ("of", "for", "in", "on", "with")
_CONTACT_TERMS = {stem(word) for word in ("phone", "number", "email", "mail", "address", "contact")}


def valued_phrases(said: Proposition, phrases: list[Phrase]) -> list[tuple[Phrase, Value]]:
    """The first phrase with a value of known form, and any others that set the same occasion."""
    found = [(p, v) for p in phrases if (v := find_value(p.words, p.preposition))]
    if not found or _names_a_person(said, *found[0]):
        return []
    phrase, value = found[0]
    if value.kind == "door" and found[1:] and found[1][1].kind in ("range", "clock"):
        return found[1:2]  # "open from 9 to 5" is about the hours
    if value.kind not in TIMES:
        return found[:1]
    first = phrases[0]
    if phrase is not first and not first.preposition and has_name(first.words):
        return []  # "the cook is Mei on Mondays" is about the name
    recurring = any(v.kind == "day" and v.words[0].low.endswith("s") for _, v in found[1:])
    if value.kind == "clock" and recurring:
        return found[:1]  # "at 9 on Sundays" says nothing of other days
    if said.verb.lemma in UNNAMED_VERBS | lexicon.CHANGING_VERBS:
        return [(phrase, value) for phrase, value in found if value.kind in TIMES]
    return found[:1]


def _names_a_person(said: Proposition, phrase: Phrase, value: Value) -> bool:
    """In "my manager is June", what looks like a month is someone."""
    month = value.kind == "date" and len(value.words) == 1 and value.words[0].text.istitle()
    role = mentions(up_to_head(said.subject.words)[-1:], classes.PEOPLE | {"name"})
    return month and role and not phrase.preposition and not value.words[0].has_digit


def up_to_head(words: Words) -> Words:
    """A noun phrase without what follows its head: "the owner" of "the owner of search"."""
    cut = next((i for i, w in enumerate(words) if i and w.low in _ATTACHING), None)
    return words[:cut]


def optional_terms(words: Words) -> tuple[str, ...]:
    """The words of a noun phrase that a later mention may drop: all but its head and owner."""
    said, front = lows(words), up_to_head(words)
    contained = bool(front) and front[-1].low in classes.CONTAINERS
    needed = () if contained else terms(front, classes.PADDING)[-1:]
    if "'s" in said:
        needed += terms(words[: said.index("'s")])
    return tuple(t for t in terms(words, classes.PADDING) if t not in needed and t.isalpha())


def verb_terms(said: Proposition) -> tuple[str, ...]:
    lemma = said.verb.lemma.split()[0]
    jogging = lemma == "run" and said.subject.kind == "speaker"
    return () if lemma in UNNAMED_VERBS and not jogging else (stem(lemma),)


def counted(value: Value) -> tuple[str, ...]:
    """What a number counts or measures, as part of a topic."""
    return tuple(stem("weigh") if unit == "mass" else unit for unit in value.unit)


def value_slots(
    around: tuple[str, ...], phrase: Phrase, value: Value, holds: Holds, optional: tuple[str, ...]
) -> list[Slot]:
    """The slots for a value, whose topic takes in its label: the "port" of "port 80"."""
    beside = [word for word in phrase.words if word not in value.words]
    label = terms(beside, classes.PADDING | {"next", "end"})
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
    proper = any(word.is_name or word.low in classes.ROOMS for word in phrase.words)
    if value.kind in ("number", "code") and proper and beside:
        kind = "place" if phrase.preposition else "name"
        one_of_a_sort = bool(phrase.preposition) or phrase.words[0].low in ("a", "an")
        weaker = Holds.IF_CUED if one_of_a_sort else Holds.IF_ALIKE
        if phrase.preposition == "under":
            kind, weaker = "name", Holds.PROBABLY_ONE
        slots.append(Slot(around, kind, terms(phrase.words), min(holds, weaker)))
    return [slot for slot in slots if slot.topic]


def headed_slots(around: tuple[str, ...], words: Words) -> list[Slot]:
    """In "the main branch" the head names the attribute, and the rest is its value."""
    named = terms(words, classes.PADDING)
    if words[0].low != "the" or len(named) < 2 or words[-1].is_name:
        return []
    return [Slot(topic(around, named[-1:]), "name", named[:-1], Holds.IF_CUED)]


def choice_slot(said: Proposition, value: tuple[str, ...], verb: tuple[str, ...]) -> Slot:
    """One of the many things that a subject uses, eats or plays, for no stated purpose."""
    return Slot(topic(said.subject.terms, ["@choice"]), "name", value, Holds.IF_ALIKE, verb)


def predicate_of(said: Proposition, phrase: Phrase) -> str:
    return f"{said.verb.wording} {phrase.preposition}".strip()


def with_verb_name(said: Proposition, statement: Statement) -> Statement:
    """Lets the verb stand for the habit, so that "I quit smoking" ends "I smoke cigars"."""
    lemma = said.verb.lemma
    if not statement.things:
        return replace(statement, things=(stem(lemma),))
    if lemma in lexicon.LIGHT_VERBS - {"run"} or lemma in ("drink", "eat", "go", "play"):
        return statement
    return replace(statement, broader=(*statement.broader, stem(lemma)))


def own_slot(
    said: Proposition, name: str, kind: str, value: tuple[str, ...], holds: Holds = Holds.ONE
) -> Slot:
    return Slot(topic(said.subject.terms, [stem(name)], said.occasion), kind, value, holds)


def names_in(words: Words) -> list[Word]:
    return [word for word in words if word.is_name]


def habitual_terms(said: Proposition) -> tuple[str, ...]:
    """Terms that limit a state to certain times: "on Fridays", "in summer"."""
    limits = [p for p in said.phrases[1:] if p.preposition in ("on", "during", "every", "in", "at")]
    timely = lexicon.word_set("summer winter spring autumn weekend week summers winters")
    return terms(
        word
        for phrase in limits
        for word in phrase.words
        if word.low in timely
        or phrase.preposition == "during"
        or ((v := find_value([word])) and v.kind in ("day", "daypart"))
    )
