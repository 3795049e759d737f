"""Reads who owns or leads something, or holds a post: attributes whose value is the subject."""

from dataclasses import replace

from recollect.extraction.claims import Cardinality
from recollect.extraction.english.clauses import Clause, list_items
from recollect.extraction.english.grammar import head_noun
from recollect.extraction.english.lexicon import NOUNS, VERBS
from recollect.extraction.english.statement import Slot, Statement, Terms, topic
from recollect.extraction.english.subjects import resolve_subject
from recollect.extraction.english.words import lows, mentions, stem, terms

_ROLES = VERBS.lookup("roles")


def _holding(clause: Clause, topics: list[Terms], holder: Terms, *cues: str) -> list[Statement]:
    """Return the statement that someone holds these roles. Several people may share a role."""
    holder = tuple(term for term in holder if term != "team")
    slots = [Slot(about, "name", holder, Cardinality.PROBABLY_ONE) for about in topics]
    first = clause.phrases[0]
    found = clause.statement(clause.predicate(first), first.words, *slots, cues=cues)
    return [replace(found, former=())] if holder else []


def read_owner(clause: Clause) -> list[Statement]:
    """Read who owns, leads or manages something."""
    role, passive = _ROLES.get(clause.verb.lemma), clause.verb.passive
    other = clause.phrase("by", "to") if passive else clause.phrase("")
    if not (role and other and clause.lasts) or len(list_items(other)) > 1:
        return []
    if other.words[0].low in ("a", "an", "my", "some") or other.words[0].has_digit:
        return []
    thing = terms(clause.subject.words if passive else other.words, NOUNS.role_padding)
    holder = terms(other.words, NOUNS.padding) if passive else clause.subject.terms
    about = topic(thing, clause.conditions(other), [stem(role)])
    return _holding(clause, [about], holder) if thing else []


def read_on_call(clause: Clause) -> list[Statement]:
    """Read who is on call."""
    duty = clause.phrase("on")
    if not (duty and clause.lasts and clause.verb.lemma == "be") or duty.words[0].low != "call":
        return []
    about = topic(terms(duty.words, NOUNS.role_padding), clause.conditions(duty))
    return _holding(clause, [about], clause.subject.terms)


def read_handover(clause: Clause) -> list[Statement]:
    """Read "Bo took over search" and "search was handed to Bo"."""
    lemma, direct, post = clause.verb.lemma, clause.phrase(""), clause.phrase("as")
    if not clause.happened:
        return []
    if lemma == "take over" and (taken := post or direct):
        thing = terms(taken.words, NOUNS.role_padding)
        thing += clause.conditions(taken, clause.phrase("from"))
        thing += clause.discourse.me.terms if taken.words[0].low == "my" else ()
        holder = clause.subject.terms
    elif lemma in VERBS.handing and clause.verb.passive and (heir := clause.phrase("to")):
        thing, holder = terms(clause.subject.words, NOUNS.role_padding), terms(heir.words)
    else:
        return []
    roles = [topic(thing, [stem(role)]) for role in sorted({*_ROLES.values()})]
    return _holding(clause, [topic(thing)] if post else roles, holder, "change") if thing else []


def read_post(clause: Clause) -> list[Statement]:
    """Read "Ida is my dentist" as "my dentist is Ida"."""
    direct = clause.phrase("")
    if not (direct and clause.verb.lemma == "be" and clause.lasts) or clause.subject.kind != "name":
        return []
    post = resolve_subject(direct.words, clause.discourse)
    if post is None or direct.words[0].low not in ("the", "my", "our"):
        return []
    several = head_noun(direct.words) in NOUNS.acquaintances | NOUNS.relatives
    if several or not mentions(direct.words, NOUNS.single_valued):
        return []
    conditions, cues = clause.conditions(direct), ["change"] if "new" in lows(direct.words) else []
    about = topic(post.terms, conditions)
    slot = Slot(about, "name", clause.subject.terms, Cardinality.PROBABLY_ONE)
    turned = replace(clause, subject=post)
    return [turned.statement("is", clause.subject.words, slot, cues=cues, conditions=conditions)]


def read_resignation(clause: Clause) -> list[Statement]:
    """Read "Ines stepped down as chair"."""
    post = clause.phrase("as")
    if clause.verb.lemma not in ("step down", "resign") or not clause.happened or post is None:
        return []
    about = topic(terms(post.words, NOUNS.padding), clause.conditions(post))
    slot = Slot(about, "name", clause.subject.terms)
    found = clause.statement("is", post.words, slot, cues=["ended"], verb="be")
    return [replace(found, positive=False)]
