"""Reads who owns, leads or is on call for something: attributes whose value is the subject."""

from dataclasses import replace

from recollect.extraction.claims import Cardinality
from recollect.extraction.english.lexicon import (
    NOUNS,
    VERBS,
)
from recollect.extraction.english.proposition import Proposition, topic
from recollect.extraction.english.statement import Slot, Statement
from recollect.extraction.english.words import Words, lows, stem, terms

_ROLES = VERBS.lookup("roles")
# Several people may manage or handle a thing. Every other role has one holder.
_SHARED = {
    "manage": Cardinality.PROBABLY_ONE,
    "maintain": Cardinality.PROBABLY_ONE,
    "handle": Cardinality.IF_CUED,
    "run": Cardinality.IF_CUED,
}
_ANY_ROLE = ("owner", "lead", "manager", "maintainer")


def _state(
    said: Proposition,
    roles: tuple[str, ...],
    thing: tuple[str, ...],
    holder: tuple[str, ...],
    holds: Cardinality,
    cues: tuple[str, ...] = (),
) -> list[Statement]:
    holder = tuple(term for term in holder if term != "team")
    if not holder or not said.phrases:
        return []
    slots = [Slot(topic(thing, [stem(role)]), "name", holder, holds) for role in roles]
    first = said.phrases[0]
    predicate = f"{said.verb.wording} {first.preposition}".strip()
    return [replace(said.state(predicate, first.words, slots=slots, cues=cues), former=())]


def _thing(words: Words) -> tuple[str, ...]:
    return terms(words, NOUNS.role_padding)


def read_holder(said: Proposition) -> list[Statement]:
    """Read who owns, leads or manages something."""
    if not said.holds_now:
        return []
    lemma, direct = said.verb.lemma, said.phrase("")
    agent = said.phrase("by", "to")
    if agent and ((lemma in _ROLES and said.verb.passive) or lemma == "belong"):
        role, holds = _ROLES.get(lemma, "owner"), _SHARED.get(lemma, Cardinality.ONE)
        thing = (*_thing(said.subject.words), *said.other_terms(agent))
        return _state(said, (role,), thing, terms(agent.words, NOUNS.padding), holds)
    if lemma == "be" and said.phrases:
        opening = lows(said.phrases[0].words)
        if opening[:2] == ["charge", "of"] or opening == ["responsible"]:
            words = [word for phrase in said.affirmed_phrases for word in phrase.words]
            holds = Cardinality.ONE if opening[0] == "charge" else Cardinality.PROBABLY_ONE
            return _state(said, ("owner", "lead"), _thing(words[1:]), said.subject.terms, holds)
    if lemma not in _ROLES or direct is None or direct.words[0].low in ("a", "an", "my", "some"):
        return []
    by_people = said.subject.kind == "name" or "team" in lows(said.subject.words)
    definite = direct.words[0].low in ("the", "our")
    if lemma in ("run", "handle") and not (by_people and definite):
        return []
    if any(word.has_digit for word in direct.words[:1]) or "and" in lows(direct.words):
        return []
    role, holds = _ROLES[lemma], _SHARED.get(lemma, Cardinality.ONE)
    if not definite and direct.words[-1].low.endswith("s") and lemma == "own":
        holds = Cardinality.IF_CUED  # "owns shares"
    thing = (*_thing(direct.words), *said.other_terms(direct))
    return _state(said, (role,), thing, said.subject.terms, holds) if thing else []


def read_on_call(said: Proposition) -> list[Statement]:
    """Read who is on call."""
    if not (said.holds_now and said.phrases) or said.subject.kind == "thing":
        return []
    if said.verb.lemma not in ("be", "cover", "take"):
        return []
    first = said.phrases[0]
    words = lows(first.words)
    if words[0] not in ("on-call", "oncall") and (first.preposition, words[0]) != ("on", "call"):
        return []
    rota = (*_thing(first.words[1:]), *said.other_terms(first))
    return _state(said, ("call",), rota, said.subject.terms, Cardinality.ONE)


def read_handover(said: Proposition) -> list[Statement]:
    """Read "Bo took over search" and "search was handed to Bo", which fit any role."""
    if said.verb.tense == "planned":
        return []
    lemma, direct = said.verb.lemma, said.phrase("")
    taking = lemma == "take over" and said.verb.tense != "formerly" and not said.verb.negated
    if taking and (object_ := direct or said.phrase("as")):
        thing, holder = _thing(object_.words), said.subject.terms
        if object_.words[0].low == "my":
            thing += said.context.me.terms
        if object_ is not direct:
            thing += terms(
                w for p in said.phrases if p.preposition in ("for", "on") for w in p.words
            )
    elif lemma.split()[0] in ("hand", "reassign", "transfer") and said.happened:
        target = said.phrase("to")
        if target is None:
            return []
        words = direct.words if direct else said.subject.words
        thing = _thing([word for word in words if word.low not in ("over", "off")])
        holder = terms(target.words, NOUNS.padding)
    else:
        return []
    found = _state(said, _ANY_ROLE, thing, holder, Cardinality.ONE, ("change",)) if thing else []
    plain = Slot(topic(thing), "name", holder, Cardinality.ONE)
    named_role = said.phrase("as") is not None or "call" in thing
    return [replace(s, slots=(*s.slots, plain)) if named_role else s for s in found]
