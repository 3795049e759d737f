"""Reads sentences that put the value first, or the attribute in the object."""

from dataclasses import replace

from recollect.claims import classes, sorts
from recollect.claims.attributes import read_attributes
from recollect.claims.grammar import Phrase, Verb
from recollect.claims.proposition import Proposition, split_list, topic
from recollect.claims.slots import up_to_head
from recollect.claims.statement import Holds, Slot, Statement
from recollect.claims.subjects import resolve_subject
from recollect.claims.values import find_value
from recollect.claims.words import Words, lows, mentions, split_words, terms

_POSTS = classes.OCCUPATIONS | classes.ATTRIBUTES | classes.UNIQUE_MARKERS | classes.SINGULARS


def read_equation(said: Proposition) -> list[Statement]:
    return _holder_first(said) or _resignation(said) or _introduction(said)


def _holder_first(said: Proposition) -> list[Statement]:
    """Reads "Ida is my dentist" as "my dentist is Ida"."""
    direct, subject = said.phrase(""), said.subject
    began = said.verb.lemma == "become" and said.happened
    if direct is None or not (began or (said.verb.lemma == "be" and said.lasts)):
        return []
    versioned = len(subject.words) == 2 and bool(sorts.sort_of(subject.terms[:1]))
    if direct.words[0].low not in ("the", "my", "our"):
        return []
    if subject.kind not in ("name", "speaker") and not versioned:
        return []
    role = resolve_subject(direct.words, said.context)
    superlative = direct.words[-1].tag == "JJS" or direct.words[-1].low in ("best", "one", "same")
    if role is None or superlative or find_value(direct.words):
        return []
    conditions = said.other_terms(direct)
    holds = _certainty(direct.words)
    slots = [Slot(topic(role.terms, conditions), "name", subject.terms, holds)] if holds else []
    cues = ["change"] if began or "new" in lows(direct.words) else []
    holder = subject.words or split_words(subject.text, 0, len(subject.text))
    turned = replace(said, subject=replace(role, holds=Holds.ONE))
    return [turned.state("is", holder, slots=slots, cues=cues, conditions=conditions, verb="be")]


def _certainty(role: Words) -> Holds | None:
    if up_to_head(role)[-1].low in classes.ACQUAINTANCES | classes.RELATIVES:
        return None
    return Holds.ONE if mentions(role, _POSTS) or len(terms(role)) > 1 else Holds.PROBABLY_ONE


def _resignation(said: Proposition) -> list[Statement]:
    """Reads "Ines stepped down as chair"."""
    post = said.phrase("as")
    if said.verb.lemma not in ("step down", "resign") or not said.happened or post is None:
        return []
    around = topic(terms(post.words, classes.PADDING), said.other_terms(post))
    slots = [Slot(around, "name", said.subject.terms)]
    statement = said.state("is", post.words, slots=slots, cues=["ended"], verb="be")
    return [replace(statement, positive=False)]


def _introduction(said: Proposition) -> list[Statement]:
    """Reads "I have a new landlord, Mrs Chu" as "my landlord is now Mrs Chu"."""
    direct, naming = said.phrase(""), said.phrase("called", "named")
    gaining = said.verb.lemma in ("have", "get", "buy", "hire", "appoint") and not said.verb.negated
    if direct is None or not gaining or "and" in lows(direct.words):
        return []
    parts = split_list(direct.words) + ([naming.words] if naming else [])
    if len(parts) != 2 or lows(parts[0][:2]) != ["a", "new"]:
        return []
    attribute, value = parts
    owner = {"speaker": "my", "team": "our"}.get(said.subject.kind)
    opening = [replace(attribute[0], low=owner)] if owner else said.subject.words
    subject = resolve_subject([*opening, *attribute[1:]], said.context)
    if subject is None or subject.holds < Holds.ONE:
        return []
    phrases, cues = [Phrase("", value, value[0].start)], said.cues | {"change"}
    return read_attributes(
        replace(said, subject=subject, verb=Verb("be"), phrases=phrases, cues=cues)
    )
