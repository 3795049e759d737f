"""Reads the attributes that a person has one of: home, partner, age, school and the like."""

from collections.abc import Callable
from dataclasses import replace

from recollect.claims import classes
from recollect.claims.employment import is_title, read_leaving_work, read_work
from recollect.claims.grammar import Phrase
from recollect.claims.lexicon import word_set
from recollect.claims.proposition import Proposition, split_list, topic, with_span
from recollect.claims.slots import habitual_terms, names_in, own_slot
from recollect.claims.statement import Holds, Slot, Statement
from recollect.claims.subjects import Subject
from recollect.claims.values import find_value
from recollect.claims.words import lows, mentions, terms

_LIVING = word_set("live reside base settle")
_MOVING = word_set("move relocate emigrate settle move_over move_out move_up move_down")
_PARTINGS = word_set("break_up split_up split divorce separate")
_DOMESTIC = _LIVING | _MOVING | _PARTINGS | word_set("break marry engage get be drive rent")
_LODGINGS = word_set("hotel hostel motel airbnb tent")
_PARTNERS = word_set("girlfriend boyfriend partner")
# Verb and preposition, to the attribute that they give a value for.
_RELATIONS = {
    ("report", "to"): "manager", ("bank", "with"): "bank", ("bank", "at"): "bank",
    ("date", ""): "partner", ("marry", ""): "partner", ("marry", "to"): "partner",
    ("major", "in"): "major", ("study", ""): "major", ("go", "by"): "name", ("drive", ""): "car",
    ("study", "at"): "school", ("enrol", "at"): "school", ("enroll", "at"): "school",
}  # fmt: skip
_ALIASES = {
    "address": "home", "city": "home", "home": "home", "employer": "employer",
    "company": "employer", "job": "job", "title": "job", "role": "job", "occupation": "job",
    "position": "job", "profession": "job",
}  # fmt: skip


def read_personal(said: Proposition) -> list[Statement]:
    if nickname := _nickname(said):
        return nickname
    person = _person(said)
    if person is None or said.verb.tense == "planned":
        return []
    own = replace(said, subject=person)
    if statements := _aliased(said):
        return statements
    readers: tuple[Callable[[Proposition], list[Statement]], ...] = (
        _home, _commute, read_leaving_work, read_work, _partner, _parting, _marital, _age,
        _relation, _meat, _graduation,
    )  # fmt: skip
    return next((found for read in readers if (found := read(own))), [])


def _person(said: Proposition) -> Subject | None:
    """The person spoken of. At home and in love, "we" is the speaker."""
    subject = said.subject
    if subject.kind == "team":
        return said.context.me if said.verb.lemma.split()[0] in _DOMESTIC else None
    couple = all(word.is_name or word.low == "and" for word in subject.words)
    return subject if subject.kind != "thing" or couple else None


def _aliased(said: Proposition) -> list[Statement]:
    """Reads "my address is…" and "my title is…" as the attributes that verbs also give."""
    words = [word for word in said.subject.words[1:] if word.low not in classes.PADDING]
    if said.subject.kind != "mine" or said.verb.lemma != "be" or not said.phrases or not words:
        return []
    if not said.lasts or any(word.low not in _ALIASES for word in words):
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
    if mentions(words, _LODGINGS):
        return None
    local = mentions(said.clause.words, classes.DISTRICTS)
    if names and (local or words[0].has_digit or names[-1].low in classes.STREETS):
        return own_slot(said, "home", "address", terms(words))
    if names:
        whole = " ".join(lows(names))
        return own_slot(
            said, "home", "region" if whole in classes.REGIONS else "town", terms(names)
        )
    if dwelling := [word for word in words if word.low in classes.DWELLINGS]:
        return own_slot(said, "home", "dwelling", terms(dwelling), Holds.IF_CUED)
    if len(words) == 1 and said.subject.kind == "speaker" and not find_value(words):
        return own_slot(said, "home", "town", terms(words), Holds.IF_CUED)
    return None


def _home(said: Proposition) -> list[Statement]:
    lemma, target = said.verb.lemma, said.phrase("in", "at", "to", "into", "on")
    lasting = said.lasts or said.verb.tense == "perfect"
    moved = lemma in _MOVING and said.happened and not said.phrase("")
    direct = said.phrase("")
    renting = lemma in ("rent", "share") and (
        not direct or direct.words[-1].low in classes.DWELLINGS
    )
    if target is None or not (moved or ((lemma in _LIVING or renting) and lasting)):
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


def _commute(said: Proposition) -> list[Statement]:
    target = said.phrase("to")
    to_work = target is not None and lows(target.words)[-1] in ("work", "office")
    if not (to_work or said.verb.lemma == "commute") or not said.lasts:
        return []
    words = [said.verb.lemma, *(word.low for p in said.phrases for word in p.words)]
    means = next((classes.TRANSPORT[word] for word in words if word in classes.TRANSPORT), None)
    if means is None:
        return []
    slot = own_slot(said, "commute", "name", (means,), Holds.IF_CUED)
    slot = replace(slot, topic=topic(slot.topic, habitual_terms(said)))
    return [replace(said.state("commutes by", [], slots=[slot]), value=means)]


def _partner(said: Proposition) -> list[Statement]:
    direct = said.phrase("")
    if said.verb.lemma != "have" or not direct or direct.words[-1].low not in _PARTNERS:
        return []
    names = [word for phrase in said.phrases for word in names_in(phrase.words)]
    value = () if said.verb.negated else terms(names) or ("@someone",)
    slot = own_slot(said, "partner", "name", value, Holds.IF_CUED)
    return [said.state("has", direct.words, slots=[slot])] if said.lasts else []


def _parting(said: Proposition) -> list[Statement]:
    verb, direct = said.verb, said.phrase("")
    apart = verb.negated and direct is not None and lows(direct.words) == ["together"]
    parted = verb.lemma in _PARTINGS and said.happened and (not direct or names_in(direct.words))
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


def _marital(said: Proposition) -> list[Statement]:
    verb, direct = said.verb, said.phrase("")
    state = direct.words[0] if direct and len(direct.words) == 1 else None
    state = verb.word if verb.lemma in ("marry", "engage") else state
    kind, value = classes.EXCLUSIVE.get(state.low if state else "", ("", ""))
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


def _age(said: Proposition) -> list[Statement]:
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
        turned or direct.words[1:] or said.subject.holds < Holds.ONE
    ):
        return []
    slot = own_slot(said, "age", "number", value.value)
    return [said.state("is aged", direct.words, slots=[slot], cues=["change"] if turned else [])]


def _relation(said: Proposition) -> list[Statement]:
    transferred = said.verb.lemma in ("transfer", "start", "switch") and said.happened
    if not (said.lasts or transferred) or not said.phrases:
        return []
    phrase = said.phrases[0]
    name = _RELATIONS.get((said.verb.lemma, phrase.preposition))
    if said.verb.lemma in ("go", "attend", "transfer", "start", "switch") and mentions(
        phrase.words, classes.SCHOOLS
    ):
        name = "school" if names_in(phrase.words) else None
    if name == "car" and (phrase.words[0].low not in ("a", "an") or said.phrases[1:]):
        return []
    if name is None or not (names_in(phrase.words) or name in ("major", "car")):
        return []
    if name == "major" and said.verb.lemma == "study":
        return _studies(said, phrase)
    words = names_in(phrase.words) or phrase.words
    holds = Holds.ONE if names_in(phrase.words) or name == "major" else Holds.IF_CUED
    if name == "car" and said.verb.progressive:
        holds = Holds.IF_CUED
    slot = own_slot(said, name, "name", terms(words), holds)
    return [said.state(f"has {name}", words, slots=[slot], cues=["change"] if transferred else [])]


def _meat(said: Proposition) -> list[Statement]:
    """Eating meat is what every other diet rules out."""
    direct = said.phrase("")
    if said.verb.lemma != "eat" or not direct or lows(direct.words) != ["meat"] or not said.lasts:
        return []
    slot = Slot(topic(said.subject.terms, said.other_terms(direct)), "diet", ("omnivore",))
    return [said.state("eats", direct.words, slots=[slot], conditions=said.other_terms(direct))]


def _graduation(said: Proposition) -> list[Statement]:
    if said.verb.lemma not in ("graduate", "drop out") or not said.happened:
        return []
    left = said.phrase("")
    if left and not mentions(left.words, classes.SCHOOLS) and not left.words[-1].is_name:
        return []
    school = [
        word for p in said.phrases if p.preposition in ("from", "") for word in names_in(p.words)
    ]
    recent = said.period.start is None or (said.context.said_at - said.period.start).days < 730
    slots = [own_slot(said, "school", "name", terms(school))] if school or recent else []
    slots += [own_slot(said, "job", "name", ("student",))] if recent else []
    return [replace(said.state("studies at", school, slots=slots, cues=["ended"]), positive=False)]


def _studies(said: Proposition, subject: Phrase) -> list[Statement]:
    slot = own_slot(said, "major", "name", terms(subject.words), Holds.IF_CUED)
    course = said.state("studies", subject.words, slots=[slot])
    if (school := said.phrase("at")) is None or not names_in(school.words):
        return [course]
    slot = own_slot(said, "school", "name", terms(school.words))
    place = said.state("studies at", school.words, slots=[slot])
    return [
        with_span(course, subject.words),
        replace(with_span(place, school.words), start=school.start),
    ]


def _nickname(said: Proposition) -> list[Statement]:
    direct = said.phrase("")
    if said.verb.lemma != "call" or not said.lasts or not direct or direct.words[0].low != "me":
        return []
    own, name = replace(said, subject=said.context.me), names_in(direct.words[1:])
    if not name or find_value(name):
        return []
    slot = own_slot(own, "nickname", "name", terms(name))
    return [own.state("is called", name, slots=[slot])]
