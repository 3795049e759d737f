"""Reads a job title, an employer and the end of a job."""

from dataclasses import replace

from recollect.extraction.claims import Cardinality
from recollect.extraction.english.grammar import Phrase
from recollect.extraction.english.lexicon import (
    NOUNS,
    VERBS,
)
from recollect.extraction.english.proposition import Proposition, about_a_person, topic, with_span
from recollect.extraction.english.slots import habitual_terms, headed_slots, names_in, own_slot
from recollect.extraction.english.statement import Statement
from recollect.extraction.english.values import find_value
from recollect.extraction.english.words import Words, lows, mentions, terms


def is_title(words: Words) -> bool:
    """Return whether the words name a paid occupation."""
    lowered = lows(words)
    head = lowered[lowered.index("of") - 1] if "of" in lowered else lowered[-1]
    groups = NOUNS.clubs - (set() if head == "captain" else {"team", "group"})
    unpaid = NOUNS.unpaid & set(lowered) or ("of" in lowered and lowered[-1] in groups)
    return bool(NOUNS.occupations & set(head.split("-"))) and not unpaid


@about_a_person
def read_job_ending(said: Proposition) -> list[Statement]:
    """Read the end of a job whose employer need not be named."""
    lemma, direct = said.verb.lemma, said.phrase("")
    last = direct.words[-1].low if direct else ""
    quit_job = lemma in ("quit", "leave", "lose") and last in ("job", "company") and said.happened
    dismissed = lemma in VERBS.dismissals and not direct and said.subject.kind != "name"
    jobless = lemma == "be" and last in NOUNS.jobless and said.lasts
    if said.verb.negated or not (quit_job or jobless or dismissed):
        return []
    if dismissed and not (said.happened or (said.verb.passive and said.lasts)):
        return []
    place = said.phrase("at", "from", "by")
    slots = [own_slot(said, "employer", "name", terms(place.words) if place else ())]
    if not place and (jobless or lemma == "retire" or quit_job or dismissed):
        slots.append(own_slot(said, "job", "name", (), Cardinality.ONE))
    words = place.words if place else []
    cues = ["change" if jobless else "ended"]
    statement = said.state("works at", words, slots=slots, cues=cues, verb="work")
    pastime = lemma == "retire" and not names_in(words)
    return [replace(statement, positive=False, former=statement.things if pastime else ())]


@about_a_person
def read_job(said: Proposition) -> list[Statement]:
    """Read a job title and an employer, each with its own span if both are given."""
    lemma = said.verb.lemma
    title, employer = _job_phrase(said), _employer_phrase(said)
    arrived = said.happened and lemma not in ("work", "be", "employ")
    if not (arrived or said.lasts or (said.verb.tense == "perfect" and lemma == "work")):
        return []
    if lemma in VERBS.hiring and not arrived:
        return []
    cues = ["change", "arrival"] if arrived else []
    found: list[tuple[Statement, Phrase]] = []
    if title:
        holds = Cardinality.PROBABLY_ONE if lemma == "be" else Cardinality.ONE
        slot = own_slot(said, "job", "name", terms(title.words), holds)
        slot = replace(slot, topic=topic(slot.topic, habitual_terms(said)))
        found.append(
            (said.state("works as", title.words, slots=[slot], cues=cues, verb="be"), title)
        )
    if employer:
        holds = Cardinality.ONE if names_in(employer.words) else Cardinality.IF_CUED
        slot = own_slot(said, "employer", "name", terms(employer.words, NOUNS.padding), holds)
        slot = replace(
            slot, topic=topic(slot.topic, habitual_terms(said)), unit=(employer.preposition,)
        )
        about_work = said.context.about_work or mentions(employer.words, NOUNS.companies)
        # One joins clubs and websites as well as firms.
        # One is at an airport as well as at a firm.
        loose = lemma == "join" or (lemma == "be" and not said.cues & {"over", "lasting"})
        doubt = ["hedge"] if loose and not (title or about_work) else []
        statement = said.state(
            "works at", employer.words, slots=[slot], cues=cues + doubt, verb="work"
        )
        found.append((statement, employer))
    if title and (unit := _unit(said)):
        slots = headed_slots(topic(said.subject.terms), unit.words)
        found.append((said.state("is on", unit.words, slots=slots, cues=cues), unit))
    if len(found) > 1:
        return [replace(with_span(s, p.words), start=p.start) for s, p in found]
    return [statement for statement, _ in found]


def _unit(said: Proposition) -> Phrase | None:
    phrase = said.phrase("on", "in")
    return phrase if phrase and phrase.words[-1].low in ("team", "department", "squad") else None


def _job_phrase(said: Proposition) -> Phrase | None:
    lemma, direct = said.verb.lemma, said.phrase("")
    if lemma == "make" and said.verb.passive and direct and lows(direct.words) == ["partner"]:
        return direct
    if lemma == "promote":
        return said.phrase("to")
    if (
        lemma in ("be", "become", "make")
        and direct
        and (is_title(direct.words) or _is_post(said, direct))
    ):
        opening = direct.words[0].low
        possessed = opening in ("my", "our", "your") or "'s" in lows(direct.words)
        if possessed or (opening == "the" and not said.phrase("at")):
            return None
        return direct if lemma != "make" or said.verb.passive else None
    role = said.phrase("as")
    if role and (
        lemma in ("work", "employ")
        or (lemma in VERBS.hiring | {"retrain"} and is_title(role.words))
    ):
        return role
    return None


def _is_post(said: Proposition, direct: Phrase) -> bool:
    """Return whether "an X at Acme" is a job, though X is not a known occupation."""
    place, head = said.phrase("at"), direct.words[-1]
    if place is None or not names_in(place.words) or direct.words[0].low not in ("a", "an"):
        return False
    unpaid = mentions(direct.words, NOUNS.visitors | NOUNS.unpaid)
    return said.subject.kind == "speaker" and head.tag == "NN" and not unpaid


def _employer_phrase(said: Proposition) -> Phrase | None:
    lemma, direct = said.verb.lemma, said.phrase("")
    about_job = direct is not None and mentions(direct.words, NOUNS.jobs | {"jobs"})
    if about_job and direct and "offer" in lows(direct.words) and lemma not in VERBS.accepting:
        return None
    if lemma == "join":
        found = None if said.phrase("to") else direct
    elif lemma in ("employ", "hire"):
        found = said.phrase("at", "by") if said.verb.passive else None
    elif lemma == "transfer" and not direct and not mentions(said.clause.words, NOUNS.schools):
        found = said.phrase("to") if mentions(said.clause.words, NOUNS.workplaces) else None
    elif lemma == "be" and said.subject.kind == "mine" and said.subject.holds == Cardinality.ONE:
        found = said.phrase("at") if _job_phrase(said) else None
    elif lemma == "be" and not direct and said.cues & {"over", "change", "lasting"}:
        found = said.phrase("at", "with") if said.verb.negated else said.phrase("at")
    elif lemma in ("work", "teach") or (lemma == "start" and not (direct or _is_pupil(said))):
        found = said.phrase("at", "for")
    elif _job_phrase(said) or (about_job and lemma in VERBS.hiring | {"have", "switch", "change"}):
        found = said.phrase("at", "with", "to", "from") if about_job else None
        found = found or said.phrase("at") or (said.phrase("with") if lemma == "be" else None)
    else:
        return None
    found = found and (said.phrase("called", "named") or found)
    if found is None or ((value := find_value(found.words, "at")) and value.kind != "code"):
        return None
    head = found.words[-1].low
    if lemma == "join" and mentions(found.words, NOUNS.clubs):
        return None
    return found if names_in(found.words) or head in NOUNS.workplaces else None


def _is_pupil(said: Proposition) -> bool:
    return said.subject.kind == "mine" and mentions(said.clause.words, NOUNS.schools)
