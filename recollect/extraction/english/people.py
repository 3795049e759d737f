"""Reads the attributes that a person has one of: home, employer, job title, partner and age."""

from collections.abc import Callable
from dataclasses import replace

from recollect.extraction.claims import Cardinality
from recollect.extraction.english.clauses import Clause, list_items
from recollect.extraction.english.grammar import Phrase, head_noun
from recollect.extraction.english.lexicon import MEASURES, NAMES, NOUNS, STATES, VERBS
from recollect.extraction.english.names import category
from recollect.extraction.english.statement import Slot, Statement, Terms, topic
from recollect.extraction.english.values import find_value
from recollect.extraction.english.words import Tokens, has_name, lows, mentions, stem, terms

ClauseRule = Callable[[Clause], list[Statement]]

_RELATIONS = VERBS.lookup("relations")
_ATTRIBUTES = NOUNS.lookup("personal_attributes")
_ARRIVAL = ("change", "arrival")


def _about_a_person(read: ClauseRule) -> ClauseRule:
    """Limit a rule to clauses about a person. At home and in love, "we" is the speaker."""

    def read_if_personal(clause: Clause) -> list[Statement]:
        # "We moved to Frankfurt for lower latency" is no household's news.
        domestic = clause.verb.lemma in VERBS.domestic and not clause.phrase("for")
        if clause.subject.kind == "team" and domestic:
            return read(replace(clause, subject=clause.discourse.me))
        return [] if clause.subject.kind in ("team", "thing") else read(clause)

    return read_if_personal


def _slot(clause: Clause, attribute: str, value: Terms, kind: str = "name") -> Slot:
    """Return a slot for an attribute of the subject. It may hold only "in summer", for example."""
    words = [word for phrase in clause.phrases[1:] for word in phrase.words]
    times = terms(word for word in words if word.low in MEASURES.recurring_times)
    about = topic(clause.subject.terms, [stem(attribute)], clause.label, times)
    # Someone may have two jobs or two cars, so it takes a reported change to replace one.
    return Slot(about, kind, value, Cardinality.PROBABLY_ONE if kind == "name" else Cardinality.ONE)


def _is_name(phrase: Phrase) -> bool:
    """Return whether a phrase is one proper name, and no list, date or possession."""
    value = find_value(phrase.words, phrase.preposition)
    named = phrase.words[-1].is_name and phrase.words[0].low not in ("my", "our", "a", "an")
    return named and len(list_items(phrase)) == 1 and (value is None or value.kind == "code")


def _is_title(words: Tokens) -> bool:
    """Return whether the words name a paid occupation."""
    possessed = words[0].low in ("the", "my", "our", "your") or "'s" in lows(words)
    unpaid = mentions(words, NOUNS.unpaid) or ("of" in lows(words) and words[-1].low in NOUNS.clubs)
    return head_noun(words) in NOUNS.occupations and not (possessed or unpaid)


def read_attribute(clause: Clause) -> list[Statement]:
    """Read "my employer is…" and "my title is…" as the attributes that verbs also give."""
    words = [word.low for word in clause.subject.words[1:] if word.low not in NOUNS.padding]
    if clause.subject.kind != "mine" or clause.verb.lemma != "be" or len(clause.phrases) != 1:
        return []
    if not (words and clause.lasts) or any(word not in _ATTRIBUTES for word in words):
        return []
    name, value = _ATTRIBUTES[words[-1]], clause.phrases[0]
    if not (_is_title(value.words) if name == "job" else _is_name(value)):
        return []
    mine = replace(clause, subject=clause.discourse.me)
    slot = _slot(mine, name, terms(value.words), "town" if name == "home" else "name")
    return [mine.statement(name, value.words, slot, verb=name)]


@_about_a_person
def read_home(clause: Clause) -> list[Statement]:
    """Read where someone lives, or the known place that they have moved to."""
    lemma, direct = clause.verb.lemma, clause.phrase("")
    moved = lemma in VERBS.moving and clause.happened and not direct
    renting = lemma == "rent" and direct is not None and direct.words[-1].low in NOUNS.dwellings
    place = clause.phrase("to") if moved else clause.phrase("in") or clause.phrase("at")
    origin = clause.phrase("from")
    if place is None or not (moved or ((lemma in VERBS.living or renting) and clause.lasts)):
        return []
    # One moves to a tool or a team as well as to a town.
    is_place = category(terms(place.words)) in NAMES.places
    if origin and category(terms(origin.words)) not in NAMES.places | {""}:
        return []
    if not (is_place or (has_name(place.words) and lemma != "move")):
        return []
    slot, cues = _slot(clause, "home", terms(place.words), "town"), _ARRIVAL if moved else ()
    found = clause.statement("lives in", place.words, slot, cues=cues, verb="live")
    if moved and origin:
        found = replace(found, former=(" ".join(terms(origin.words)),))
    return clause.divide([(found, place)], direct, origin)


@_about_a_person
def read_job(clause: Clause) -> list[Statement]:
    """Read a job title and an employer, each with its own span if both are given."""
    lemma = clause.verb.lemma
    if not (clause.happened if lemma in VERBS.hiring else clause.lasts):
        return []
    cues = _ARRIVAL if lemma in VERBS.hiring else ()
    if clause.verb.progressive:  # "I am working at Starbucks now" may be over by noon.
        clause = replace(clause, cues=clause.cues - {"change"})
    title = _title(clause)
    firm = _employer(clause, title)
    parts = []
    # A coach for a son's team has some other job.
    if title and not clause.phrase("for"):
        slot = _slot(clause, "job", terms(title.words))
        parts.append((clause.statement("works as", title.words, slot, cues=cues, verb="be"), title))
    if firm:
        # One works "for" a person as well as for a firm.
        unsure = firm.preposition == "for" and not mentions(firm.words, NOUNS.companies)
        slot = _slot(clause, "employer", terms(firm.words, NOUNS.padding))
        slot = replace(slot, unit=("for",) if unsure else ("at",))
        parts.append((clause.statement("works at", firm.words, slot, cues=cues, verb="work"), firm))
    return clause.divide(parts, clause.phrase(""))


def _title(clause: Clause) -> Phrase | None:
    lemma = clause.verb.lemma
    if lemma in ("be", "become"):
        phrase = clause.phrase("")
    elif lemma == "promote" and clause.verb.passive:
        phrase = clause.phrase("to")
    else:
        phrase = clause.phrase("as") if lemma in VERBS.hiring | {"work"} else None
    return phrase if phrase and _is_title(phrase.words) and len(list_items(phrase)) == 1 else None


def _employer(clause: Clause, title: Phrase | None) -> Phrase | None:
    """Return the employer, if the clause surely speaks of work. One also joins a club."""
    lemma, direct = clause.verb.lemma, clause.phrase("")
    phrase = None
    if lemma == "join" and direct:
        phrase = direct if title or mentions(direct.words, NOUNS.companies) else None
    elif lemma == "work" and not (direct or clause.phrase("on", "with")):
        phrase = clause.phrase("at", "for")
    elif title or (direct and direct.words[-1].low in NOUNS.jobs and lemma in VERBS.hiring):
        phrase = clause.phrase("at")
    is_firm = phrase and _is_name(phrase) and not mentions(phrase.words, NOUNS.clubs)
    return phrase if is_firm else None


@_about_a_person
def read_parting(clause: Clause) -> list[Statement]:
    """Read the end of a relationship."""
    parted = clause.verb.lemma in VERBS.parting and clause.happened
    if not parted or clause.phrase("", "into", "to"):
        return []
    other = clause.phrase("with")
    words = other.words if other else clause.segment.words[:2]
    named = terms(word for word in words if word.is_name and (other or words[1].low == "and"))
    slots = [_slot(clause, "partner", named), _slot(clause, "marital", ("engaged",), "marital")]
    return [replace(clause.statement("has partner", [], *slots, cues=["ended"]), positive=False)]


@_about_a_person
def read_marital_status(clause: Clause) -> list[Statement]:
    """Read whether someone is single, engaged, married or divorced."""
    direct = clause.phrase("")
    if clause.verb.lemma not in ("be", "get") or direct is None or len(direct.words) > 1:
        return []
    kind, value = STATES.get(direct.words[0].low, ("", ""))
    began = clause.happened and clause.verb.lemma == "get"
    if kind != "marital" or not (began or (clause.lasts and not clause.phrase("in", "with"))):
        return []
    slot, cues = _slot(clause, "marital", (value,), "marital"), _ARRIVAL if began else ()
    found = clause.statement("is", direct.words, slot, cues=cues, verb="be")
    return clause.divide([(found, direct)], clause.phrase("to"))


def read_age(clause: Clause) -> list[Statement]:
    """Read the speaker's age."""
    direct, turned = clause.phrase(""), clause.verb.lemma == "turn" and clause.happened
    stated = turned or (clause.verb.lemma == "be" and clause.lasts)
    if direct is None or not stated or clause.subject.kind != "speaker":
        return []
    value = find_value(direct.words[:1])
    if not value or value.kind != "number" or value.unit:
        return []
    if lows(direct.words[1:]) not in ([], ["years", "old"]) or clause.phrases[1:]:
        return []
    slot = _slot(clause, "age", value.value, "number")
    if len(direct.words) == 1:  # "I am 180" may be a height.
        slot = replace(slot, holds=Cardinality.IF_CUED)
    return [clause.statement("is aged", direct.words, slot, cues=["change"] if turned else [])]


@_about_a_person
def read_relation(clause: Clause) -> list[Statement]:
    """Read an attribute that a verb names, such as the manager in "I report to Ida"."""
    transferred = clause.verb.lemma == "transfer" and clause.happened
    if not (clause.lasts or transferred) or not clause.phrases or clause.phrase("for"):
        return []
    phrase = clause.phrases[0]
    name = _RELATIONS.get(f"{clause.verb.lemma} {phrase.preposition}".strip())
    if name is None or not has_name(phrase.words) or len(list_items(phrase)) > 1:
        return []
    if name == "school" and not mentions(phrase.words, NOUNS.schools):
        return []
    if name == "car" and (phrase.words[0].low not in ("a", "an") or clause.phrases[1:]):
        return []
    slot, cues = _slot(clause, name, terms(phrase.words)), ["change"] if transferred else []
    return clause.divide([(clause.statement(f"has {name}", phrase.words, slot, cues=cues), phrase)])
