"""Reads a job title, an employer and the end of a job."""

from dataclasses import replace

from recollect.claims import classes
from recollect.claims.grammar import Phrase
from recollect.claims.lexicon import word_set
from recollect.claims.proposition import Proposition, topic, with_span
from recollect.claims.slots import habitual_terms, headed_slots, names_in, own_slot
from recollect.claims.statement import Holds, Statement
from recollect.claims.values import find_value
from recollect.claims.words import Words, lows, mentions, terms

_HIRING = word_set("join start hire accept take land get sign begin")
_ACCEPTING = word_set("accept take sign")
_JOBLESS = word_set("unemployed retired jobless")
_DISMISSALS = word_set("retire resign lay_off fire sack")


def is_title(words: Words) -> bool:
    said = lows(words)
    head = said[said.index("of") - 1] if "of" in said else said[-1]
    groups = classes.PASTIME_GROUPS - (set() if head == "captain" else {"team", "group"})
    unpaid = classes.SIDELINES & set(said) or ("of" in said and said[-1] in groups)
    return bool(classes.OCCUPATIONS & set(head.split("-"))) and not unpaid


def read_leaving_work(said: Proposition) -> list[Statement]:
    """Reads the end of a job whose employer need not be named."""
    lemma, direct = said.verb.lemma, said.phrase("")
    last = direct.words[-1].low if direct else ""
    quit_job = lemma in ("quit", "leave", "lose") and last in ("job", "company") and said.happened
    dismissed = lemma in _DISMISSALS and not direct and said.subject.kind != "name"
    jobless = lemma == "be" and last in _JOBLESS and said.lasts
    if said.verb.negated or not (quit_job or jobless or dismissed):
        return []
    if dismissed and not (said.happened or (said.verb.passive and said.lasts)):
        return []
    place = said.phrase("at", "from", "by")
    slots = [own_slot(said, "employer", "name", terms(place.words) if place else ())]
    if not place and (jobless or lemma == "retire" or quit_job or dismissed):
        slots.append(own_slot(said, "job", "name", (), Holds.ONE))
    words = place.words if place else []
    cues = ["change" if jobless else "ended"]
    statement = said.state("works at", words, slots=slots, cues=cues, verb="work")
    pastime = lemma == "retire" and not names_in(words)
    return [replace(statement, positive=False, former=statement.things if pastime else ())]


def read_work(said: Proposition) -> list[Statement]:
    """Reads a job title and an employer, each with its own span if both are given."""
    lemma = said.verb.lemma
    title, employer = _job_phrase(said), _employer_phrase(said)
    arrived = said.happened and lemma not in ("work", "be", "employ")
    if not (arrived or said.lasts or (said.verb.tense == "perfect" and lemma == "work")):
        return []
    if lemma in _HIRING and not arrived:
        return []
    cues = ["change", "arrival"] if arrived else []
    found: list[tuple[Statement, Phrase]] = []
    if title:
        holds = Holds.PROBABLY_ONE if lemma == "be" else Holds.ONE
        slot = own_slot(said, "job", "name", terms(title.words), holds)
        slot = replace(slot, topic=topic(slot.topic, habitual_terms(said)))
        found.append(
            (said.state("works as", title.words, slots=[slot], cues=cues, verb="be"), title)
        )
    if employer:
        holds = Holds.ONE if names_in(employer.words) else Holds.IF_CUED
        slot = own_slot(said, "employer", "name", terms(employer.words, classes.PADDING), holds)
        slot = replace(
            slot, topic=topic(slot.topic, habitual_terms(said)), unit=(employer.preposition,)
        )
        about_work = said.context.about_work or mentions(employer.words, classes.COMPANY_WORDS)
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
        lemma in ("work", "employ") or (lemma in _HIRING | {"retrain"} and is_title(role.words))
    ):
        return role
    return None


def _is_post(said: Proposition, direct: Phrase) -> bool:
    """Whether "an X at Acme" is a job, though X is not a known occupation."""
    place, head = said.phrase("at"), direct.words[-1]
    if place is None or not names_in(place.words) or direct.words[0].low not in ("a", "an"):
        return False
    unpaid = mentions(direct.words, classes.VISITORS | classes.SIDELINES)
    return said.subject.kind == "speaker" and head.tag == "NN" and not unpaid


def _employer_phrase(said: Proposition) -> Phrase | None:
    lemma, direct = said.verb.lemma, said.phrase("")
    about_job = direct is not None and mentions(direct.words, classes.JOB_WORDS | {"jobs"})
    if about_job and direct and "offer" in lows(direct.words) and lemma not in _ACCEPTING:
        return None
    if lemma == "join":
        found = None if said.phrase("to") else direct
    elif lemma in ("employ", "hire"):
        found = said.phrase("at", "by") if said.verb.passive else None
    elif lemma == "transfer" and not direct and not mentions(said.clause.words, classes.SCHOOLS):
        found = said.phrase("to") if mentions(said.clause.words, classes.WORKPLACES) else None
    elif lemma == "be" and said.subject.kind == "mine" and said.subject.holds == Holds.ONE:
        found = said.phrase("at") if _job_phrase(said) else None
    elif lemma == "be" and not direct and said.cues & {"over", "change", "lasting"}:
        found = said.phrase("at", "with") if said.verb.negated else said.phrase("at")
    elif lemma in ("work", "teach") or (lemma == "start" and not (direct or _is_pupil(said))):
        found = said.phrase("at", "for")
    elif _job_phrase(said) or (about_job and lemma in _HIRING | {"have", "switch", "change"}):
        found = said.phrase("at", "with", "to", "from") if about_job else None
        found = found or said.phrase("at") or (said.phrase("with") if lemma == "be" else None)
    else:
        return None
    found = found and (said.phrase("called", "named") or found)
    if found is None or ((value := find_value(found.words, "at")) and value.kind != "code"):
        return None
    head = found.words[-1].low
    if lemma == "join" and mentions(found.words, classes.PASTIME_GROUPS):
        return None
    return found if names_in(found.words) or head in classes.WORKPLACES else None


def _is_pupil(said: Proposition) -> bool:
    return said.subject.kind == "mine" and mentions(said.clause.words, classes.SCHOOLS)
