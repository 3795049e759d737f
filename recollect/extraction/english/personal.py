"""Reads the attributes that a person has one of: home, partner, age, school and the like."""

from dataclasses import replace

from recollect.extraction.claims import Cardinality
from recollect.extraction.english.employment import is_title
from recollect.extraction.english.grammar import Phrase
from recollect.extraction.english.lexicon import (
    EXCLUSIVE,
    NAMES,
    NOUNS,
    VERBS,
)
from recollect.extraction.english.proposition import (
    Proposition,
    about_a_person,
    split_list,
    topic,
    with_span,
)
from recollect.extraction.english.slots import habitual_terms, names_in, own_slot
from recollect.extraction.english.statement import Slot, Statement
from recollect.extraction.english.values import find_value
from recollect.extraction.english.words import lows, mentions, terms

_RELATIONS = VERBS.lookup("relations")
_TRANSPORT = NOUNS.lookup("transport")
_ALIASES = NOUNS.lookup("personal_attributes")


def read_attribute(said: Proposition) -> list[Statement]:
    """Read "my address is…" and "my title is…" as the attributes that verbs also give."""
    words = [word for word in said.subject.words[1:] if word.low not in NOUNS.padding]
    if said.subject.kind != "mine" or said.verb.lemma != "be" or not said.phrases or not words:
        return []
    if not said.holds_now or any(word.low not in _ALIASES for word in words):
        return []
    name, value = _ALIASES[words[-1].low], said.phrases[0].words
    own = replace(said, subject=said.context.me)
    if name == "home":
        slot = _place(own, said.phrases)
    elif name == "job":
        slot = own_slot(own, name, "name", terms(value)) if is_title(value) else None
    else:
        slot = own_slot(own, name, "name", terms(value)) if names_in(value) else None
    return [own.state(name, value, slots=[slot], verb=name)] if slot else []


def _place(said: Proposition, phrases: list[Phrase]) -> Slot | None:
    words = [w for p in phrases if p.preposition in ("", "in", "at", "to", "on") for w in p.words]
    names = [word for word in names_in(words) if not find_value([word])]
    if mentions(words, NOUNS.lodgings):
        return None
    local = mentions(said.clause.words, NOUNS.districts)
    if names and (local or words[0].has_digit or names[-1].low in NOUNS.streets):
        return own_slot(said, "home", "address", terms(words))
    if names:
        whole = " ".join(lows(names))
        return own_slot(said, "home", "region" if whole in NAMES.regions else "town", terms(names))
    if dwelling := [word for word in words if word.low in NOUNS.dwellings]:
        return own_slot(said, "home", "dwelling", terms(dwelling), Cardinality.IF_CUED)
    if len(words) == 1 and said.subject.kind == "speaker" and not find_value(words):
        return own_slot(said, "home", "town", terms(words), Cardinality.IF_CUED)
    return None


@about_a_person
def read_home(said: Proposition) -> list[Statement]:
    """Read where someone lives, or has moved to."""
    lemma, target = said.verb.lemma, said.phrase("in", "at", "to", "into", "on")
    lasting = said.lasts or said.verb.tense == "perfect"
    moved = lemma in VERBS.moving and said.happened and not said.phrase("")
    direct = said.phrase("")
    renting = lemma in ("rent", "share") and (not direct or direct.words[-1].low in NOUNS.dwellings)
    if target is None or not (moved or ((lemma in VERBS.living or renting) and lasting)):
        return []
    phrases = [replace(p, preposition="to") if p.preposition == "into" else p for p in said.phrases]
    if moved:
        phrases = [p for p in phrases if p.preposition != "at"]
    slot = _place(said, phrases)
    if slot is None:
        return []
    slot = replace(slot, topic=topic(slot.topic, habitual_terms(said)))
    slots = [replace(slot, unit=("moved",)) if lemma == "move" else slot]
    cues = ["change", "arrival"] if moved else []
    statement = said.state("lives in", target.words, slots=slots, cues=cues, verb="live")
    if moved and (origin := said.phrase("from")):
        statement = replace(statement, former=(" ".join(terms(origin.words)),))
    company = said.phrase("with")
    if company and company.start > target.start:
        return [replace(statement, end=target.words[-1].end)]
    return [statement]


@about_a_person
def read_commute(said: Proposition) -> list[Statement]:
    """Read how someone gets to work."""
    target = said.phrase("to")
    to_work = target is not None and lows(target.words)[-1] in ("work", "office")
    if not (to_work or said.verb.lemma == "commute") or not said.lasts:
        return []
    words = [said.verb.lemma, *(word.low for p in said.phrases for word in p.words)]
    means = next((_TRANSPORT[word] for word in words if word in _TRANSPORT), None)
    if means is None:
        return []
    slot = own_slot(said, "commute", "name", (means,), Cardinality.IF_CUED)
    slot = replace(slot, topic=topic(slot.topic, habitual_terms(said)))
    return [replace(said.state("commutes by", [], slots=[slot]), value=means)]


@about_a_person
def read_partner(said: Proposition) -> list[Statement]:
    """Read that someone has a partner, or has none."""
    direct = said.phrase("")
    if said.verb.lemma != "have" or not direct or direct.words[-1].low not in NOUNS.partners:
        return []
    names = [word for phrase in said.phrases for word in names_in(phrase.words)]
    value = () if said.verb.negated else terms(names) or ("@someone",)
    slot = own_slot(said, "partner", "name", value, Cardinality.IF_CUED)
    return [said.state("has", direct.words, slots=[slot])] if said.lasts else []


@about_a_person
def read_parting(said: Proposition) -> list[Statement]:
    """Read the end of a relationship."""
    verb, direct = said.verb, said.phrase("")
    apart = verb.negated and direct is not None and lows(direct.words) == ["together"]
    parted = (
        verb.lemma in VERBS.parting and said.happened and (not direct or names_in(direct.words))
    )
    if not (apart or parted) or said.phrase("into"):
        return []
    couple = [terms(name) for name in split_list(said.subject.words)] or [said.subject.terms]
    slots = [
        Slot(topic(person, attribute), "name", ())
        for person in couple
        for attribute in (["partner"], ["partner", "name"])
    ]
    slots += [own_slot(said, "marital", "marital", (state,)) for state in ("married", "engaged")]
    return [replace(said.state("has partner", [], slots=slots, cues=["ended"]), positive=False)]


@about_a_person
def read_marital_status(said: Proposition) -> list[Statement]:
    """Read whether someone is single, engaged, married or divorced."""
    verb, direct = said.verb, said.phrase("")
    state = direct.words[0] if direct and len(direct.words) == 1 else None
    state = verb.word if verb.lemma in ("marry", "engage") else state
    kind, value = EXCLUSIVE.get(state.low if state else "", ("", ""))
    began = said.happened and verb.lemma != "be"
    if state is None or kind != "marital" or not (began or said.lasts):
        return []
    slots = [own_slot(said, "marital", "marital", (value,))]
    if spouse := said.phrase("to") or (direct if verb.lemma == "marry" else None):
        slots.append(own_slot(said, "partner", "name", terms(spouse.words)))
    elif value in ("single", "divorced") and not verb.negated:
        slots.append(own_slot(said, "partner", "name", ("@nobody",)))
    cues = ["change", "arrival"] if began else []
    return [said.state("is", [state], slots=slots, cues=cues, verb="be")]


@about_a_person
def read_age(said: Proposition) -> list[Statement]:
    """Read someone's age."""
    direct = said.phrase("")
    turned = said.verb.lemma == "turn" and said.happened
    if direct is None or not (turned or (said.verb.lemma == "be" and said.lasts)):
        return []
    value = find_value(direct.words[:1])
    if not value or value.kind != "number" or lows(direct.words[1:]) not in ([], ["years", "old"]):
        return []
    if value.unit or (said.subject.kind == "name" and len(direct.words) == 1 and not turned):
        return []
    if said.subject.kind == "mine" and not (
        turned or direct.words[1:] or said.subject.holds < Cardinality.ONE
    ):
        return []
    slot = own_slot(said, "age", "number", value.value)
    return [said.state("is aged", direct.words, slots=[slot], cues=["change"] if turned else [])]


@about_a_person
def read_relation(said: Proposition) -> list[Statement]:
    """Read an attribute that a verb names, such as the manager in "I report to Ida"."""
    transferred = said.verb.lemma in ("transfer", "start", "switch") and said.happened
    if not (said.lasts or transferred) or not said.phrases:
        return []
    phrase = said.phrases[0]
    name = _RELATIONS.get(f"{said.verb.lemma} {phrase.preposition}".strip())
    if said.verb.lemma in ("go", "attend", "transfer", "start", "switch") and mentions(
        phrase.words, NOUNS.schools
    ):
        name = "school" if names_in(phrase.words) else None
    if name == "car" and (phrase.words[0].low not in ("a", "an") or said.phrases[1:]):
        return []
    if name is None or not (names_in(phrase.words) or name in ("major", "car")):
        return []
    if name == "major" and said.verb.lemma == "study":
        return _studies(said, phrase)
    words = names_in(phrase.words) or phrase.words
    holds = Cardinality.ONE if names_in(phrase.words) or name == "major" else Cardinality.IF_CUED
    if name == "car" and said.verb.progressive:
        holds = Cardinality.IF_CUED
    slot = own_slot(said, name, "name", terms(words), holds)
    return [said.state(f"has {name}", words, slots=[slot], cues=["change"] if transferred else [])]


@about_a_person
def read_diet(said: Proposition) -> list[Statement]:
    """Read "I eat meat" as the diet that every other diet rules out."""
    direct = said.phrase("")
    if said.verb.lemma != "eat" or not direct or lows(direct.words) != ["meat"] or not said.lasts:
        return []
    slot = Slot(topic(said.subject.terms, said.other_terms(direct)), "diet", ("omnivore",))
    return [said.state("eats", direct.words, slots=[slot], conditions=said.other_terms(direct))]


@about_a_person
def read_graduation(said: Proposition) -> list[Statement]:
    """Read the end of someone's studies."""
    if said.verb.lemma not in ("graduate", "drop out") or not said.happened:
        return []
    left = said.phrase("")
    if left and not mentions(left.words, NOUNS.schools) and not left.words[-1].is_name:
        return []
    school = [
        word for p in said.phrases if p.preposition in ("from", "") for word in names_in(p.words)
    ]
    recent = said.period.start is None or (said.context.said_at - said.period.start).days < 730
    slots = [own_slot(said, "school", "name", terms(school))] if school or recent else []
    slots += [own_slot(said, "job", "name", ("student",))] if recent else []
    return [replace(said.state("studies at", school, slots=slots, cues=["ended"]), positive=False)]


def _studies(said: Proposition, subject: Phrase) -> list[Statement]:
    slot = own_slot(said, "major", "name", terms(subject.words), Cardinality.IF_CUED)
    course = said.state("studies", subject.words, slots=[slot])
    if (school := said.phrase("at")) is None or not names_in(school.words):
        return [course]
    slot = own_slot(said, "school", "name", terms(school.words))
    place = said.state("studies at", school.words, slots=[slot])
    return [
        with_span(course, subject.words),
        replace(with_span(place, school.words), start=school.start),
    ]


def read_nickname(said: Proposition) -> list[Statement]:
    """Read what the speaker asks to be called."""
    direct = said.phrase("")
    if said.verb.lemma != "call" or not said.lasts or not direct or direct.words[0].low != "me":
        return []
    own, name = replace(said, subject=said.context.me), names_in(direct.words[1:])
    if not name or find_value(name):
        return []
    slot = own_slot(own, "nickname", "name", terms(name))
    return [own.state("is called", name, slots=[slot])]
