"""Reads who holds a post, such as "my dentist", where the post is not the subject."""

from dataclasses import replace

from recollect.extraction.claims import Cardinality
from recollect.extraction.english import sorts
from recollect.extraction.english.attributes import read_habit, read_value
from recollect.extraction.english.grammar import Phrase, Verb
from recollect.extraction.english.lexicon import (
    NOUNS,
)
from recollect.extraction.english.proposition import Proposition, split_list, topic
from recollect.extraction.english.slots import up_to_head
from recollect.extraction.english.statement import Slot, Statement
from recollect.extraction.english.subjects import resolve_subject
from recollect.extraction.english.values import find_value
from recollect.extraction.english.words import Words, lows, mentions, split_words, terms


def read_holder_first(said: Proposition) -> list[Statement]:
    """Read "Ida is my dentist" as "my dentist is Ida"."""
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
    turned = replace(said, subject=replace(role, holds=Cardinality.ONE))
    return [turned.state("is", holder, slots=slots, cues=cues, conditions=conditions, verb="be")]


def _certainty(role: Words) -> Cardinality | None:
    if up_to_head(role)[-1].low in NOUNS.acquaintances | NOUNS.relatives:
        return None
    return (
        Cardinality.ONE
        if mentions(role, NOUNS.single_valued) or len(terms(role)) > 1
        else Cardinality.PROBABLY_ONE
    )


def read_resignation(said: Proposition) -> list[Statement]:
    """Read "Ines stepped down as chair"."""
    post = said.phrase("as")
    if said.verb.lemma not in ("step down", "resign") or not said.happened or post is None:
        return []
    around = topic(terms(post.words, NOUNS.padding), said.other_terms(post))
    slots = [Slot(around, "name", said.subject.terms)]
    statement = said.state("is", post.words, slots=slots, cues=["ended"], verb="be")
    return [replace(statement, positive=False)]


def read_introduction(said: Proposition) -> list[Statement]:
    """Read "I have a new landlord, Mrs Chu" as "my landlord is now Mrs Chu"."""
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
    if subject is None or subject.holds < Cardinality.ONE:
        return []
    phrases, cues = [Phrase("", value, value[0].start)], said.cues | {"change"}
    plain = replace(said, subject=subject, verb=Verb("be"), phrases=phrases, cues=cues)
    return read_value(plain) or read_habit(plain)
