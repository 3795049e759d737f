"""Reads values of a known form, for any subject: "the proxy listens on port 80"."""

from dataclasses import replace

from recollect.extraction.claims import Cardinality
from recollect.extraction.english.grammar import Phrase
from recollect.extraction.english.habits import habit_statements
from recollect.extraction.english.lexicon import (
    EXCLUSIVE,
    GRAMMAR,
    NOUNS,
    VERBS,
)
from recollect.extraction.english.proposition import Proposition, topic, with_span
from recollect.extraction.english.slots import (
    TIME_KINDS,
    counted,
    optional_terms,
    predicate_of,
    value_slots,
    valued_phrases,
    verb_terms,
    with_verb_name,
)
from recollect.extraction.english.statement import Slot, Statement
from recollect.extraction.english.values import Value, find_value
from recollect.extraction.english.words import Word, has_name, lows, mentions, spell, stem, terms

Valued = list[tuple[Phrase, Value]]


def read_value(said: Proposition) -> list[Statement]:
    """Read a value of known form, such as an amount or a time, that the subject has."""
    said, valued = _find_values(said)
    if not _is_current(said, valued):
        return []
    statements = [_setting(said, phrase, value, valued) for phrase, value in valued]
    return _with_details(said, _with_venue(said, statements, valued), valued)


def read_habit(said: Proposition) -> list[Statement]:
    """Read what the subject has, does, uses or is, when the value is a name or a plain word."""
    said, valued = _find_values(said)
    return habit_statements(said) if _is_current(said, valued) else []


def _find_values(said: Proposition) -> tuple[Proposition, Valued]:
    """Return the clause with each range as one phrase, and the phrases that give values."""
    said = replace(said, phrases=_join_ranges(said.phrases))
    valued = valued_phrases(said, said.affirmed_phrases)
    if said.verb.passive and said.verb.lemma in ("call", "name"):
        valued = [
            (p, v) for p, v in valued if v.words[0].low not in EXCLUSIVE or v.kind in TIME_KINDS
        ]
    return said, valued


def _with_venue(said: Proposition, times: list[Statement], valued: Valued) -> list[Statement]:
    """Split "standup is at 9 in the annex", so that the time and the place go stale apart."""
    used = [phrase for phrase, _ in valued]
    venue = next((p for p in said.phrases if p.preposition in ("in", "at") and p not in used), None)
    timed = bool(valued) and valued[0][1].kind in TIME_KINDS and said.subject.kind != "speaker"
    if venue is None or not timed or verb_terms(said):
        return times
    definite = venue.words[0].low == "the" or has_name(venue.words)
    if not (definite or mentions(venue.words, NOUNS.rooms)):
        return times
    around = topic(said.subject.terms, said.other_terms(venue, *used))
    slot = Slot(around, "place", terms(venue.words), Cardinality.IF_CUED, (venue.preposition,))
    parts = [*times, said.state(predicate_of(said, venue), venue.words, slots=[slot])]
    return [
        replace(with_span(statement, phrase.words), start=phrase.start)
        for statement, phrase in zip(parts, [*used, venue], strict=True)
    ]


def _with_details(said: Proposition, settings: list[Statement], valued: Valued) -> list[Statement]:
    """Split "it listens on port 80 behind Caddy", so that the detail outlasts the value."""
    if len(settings) != 1:
        return settings
    phrase = valued[0][0]
    following = said.phrases[said.phrases.index(phrase) + 1 :]
    detail = next(filter(_is_detail, following), None)
    if detail is None or not phrase.words[-1].end <= detail.start < said.clause.end:
        return settings
    around = topic(said.subject.terms, [f"@{detail.preposition}"])
    slot = Slot(around, "detail", terms(detail.words), Cardinality.IF_ALIKE)
    kept = said.state(predicate_of(said, detail), detail.words, slots=[slot])
    kept = replace(with_verb_name(said, kept), start=detail.start, former=())
    last = said.phrases[said.phrases.index(detail) - 1].words[-1]
    return [replace(settings[0], end=last.end), kept] if kept.positive else settings


def _is_detail(phrase: Phrase) -> bool:
    """Return whether a phrase adds a fact. "In staging" only says where the value holds."""
    if phrase.preposition not in GRAMMAR.detail_prepositions or mentions(
        phrase.words, NOUNS.environments
    ):
        return False
    value = find_value(phrase.words, phrase.preposition)
    if value is None:
        return has_name(phrase.words)
    return value.kind == "code" or (value.kind == "number" and phrase.preposition == "with")


def _join_ranges(phrases: list[Phrase]) -> list[Phrase]:
    """Make one phrase of "9 to 5"."""
    joined = phrases[:1]
    for phrase in phrases[1:]:
        if phrase.preposition == "to" and _is_bound(joined[-1]) and _is_bound(phrase):
            link = Word("to", "to", phrase.start, phrase.start + 2)
            joined[-1] = replace(joined[-1], words=[*joined[-1].words, link, *phrase.words])
        else:
            joined.append(phrase)
    return joined


def _is_bound(phrase: Phrase) -> bool:
    value = find_value(phrase.words)
    return value is not None and value.kind in ("clock", "number", "day") and not value.unit


def _is_current(said: Proposition, valued: Valued) -> bool:
    """Return whether a clause tells of a fact that holds now."""
    if said.verb.tense != "planned":
        return said.lasts
    # A schedule, or a decision on what to use for something, is a fact though it lies ahead.
    scheduled = bool(valued) and valued[0][1].kind in TIME_KINDS
    decided = said.verb.lemma in ("use", "go") and said.phrase("for", "as") is not None
    return said.subject.kind != "speaker" and (scheduled or decided)


def _setting(said: Proposition, phrase: Phrase, value: Value, valued: Valued) -> Statement:
    first = said.phrases[0]
    slots = _slots(said, phrase, value, said.other_terms(*(used for used, _ in valued)))
    statement = said.state(
        predicate_of(said, phrase), first.words, slots=slots, conditions=said.other_terms(first)
    )
    statement = with_verb_name(said, replace(statement, value=spell(phrase.words)))
    if len(valued) > 1:
        return replace(with_span(statement, phrase.words), start=phrase.start)
    return statement


def _slots(said: Proposition, phrase: Phrase, value: Value, others: tuple[str, ...]) -> list[Slot]:
    subject, verb = said.subject, verb_terms(said)
    around = topic(subject.terms, () if value.kind == "presence" else verb, others)
    unlabelled = len(terms(phrase.words)) <= len(value.words)
    if subject.kind in ("speaker", "team") and unlabelled and not (verb or others):
        # "I have two children" and "I have two cars" differ only in what is counted.
        around = topic(around, counted(value))
    optional = (*optional_terms(subject.words), *verb)
    slots = value_slots(around, phrase, value, _certainty(said, phrase, value), optional)
    if subject.kind == "speaker" and value.unit and verb and value.unit != ("mass",):
        # "I cut down to one cup" does not repeat the verb.
        slots += value_slots(
            topic(subject.terms, counted(value)), phrase, value, Cardinality.IF_CUED, ()
        )
    return slots


def _certainty(said: Proposition, phrase: Phrase, value: Value) -> Cardinality:
    if value.kind in TIME_KINDS:
        return _time_certainty(said, phrase, value)
    lemma, first = said.verb.lemma, said.phrases[0]
    limit = value.kind == "number" and (bool(value.unit) or "port" in lows(phrase.words))
    if lemma in VERBS.additive and limit:
        return Cardinality.IF_CUED if lemma in ("include", "contain", "offer") else Cardinality.ONE
    if lemma in VERBS.additive | {"expose"} or "and" in lows(phrase.words):
        return Cardinality.IF_ALIKE
    if said.subject.kind == "speaker":
        indefinite = first.words[0].low in ("a", "an")
        if indefinite and first is phrase and lemma == "have":
            return Cardinality.IF_ALIKE
        if said.verb.progressive or (indefinite and first is not phrase):
            return Cardinality.IF_CUED
    if value.kind == "code" and lemma not in VERBS.unnamed | VERBS.making:
        return (
            Cardinality.IF_CUED
            if said.verb.passive and phrase.preposition
            else Cardinality.IF_ALIKE
        )
    return (
        Cardinality.IF_CUED
        if value.kind == "code" and lemma in ("use", "have")
        else Cardinality.ONE
    )


def _time_certainty(said: Proposition, phrase: Phrase, value: Value) -> Cardinality:
    """A meeting has one time, but a person swims on many days and has many meetings."""
    lemma, first = said.verb.lemma, said.phrases[0]
    personal = said.subject.kind == "speaker"
    if "and" in lows(phrase.words) or first.words[0].low in ("a", "an"):
        return Cardinality.IF_CUED
    if value.kind == "clock":
        return Cardinality.IF_CUED if personal and lemma not in VERBS.routine else Cardinality.ONE
    if value.kind == "frequency":
        return Cardinality.ONE
    if personal or not (first is phrase or first.words[-1].low in ("due", "set", "scheduled")):
        return Cardinality.IF_CUED
    recurring = any(word.low.endswith("s") for word in value.words)
    return Cardinality.PROBABLY_ONE if recurring and lemma != "be" else Cardinality.ONE


def read_past_figure(said: Proposition) -> list[Statement]:
    """Read a figure in a past event, which nothing but a correction can change."""
    if said.lasts or not said.happened:
        return []
    said, valued = _find_values(said)
    if not valued or said.verb.word is None:
        return []
    phrase, value = valued[0]
    around = topic(said.subject.terms, [stem(said.verb.lemma), "@past"], said.other_terms(phrase))
    definite = lows(said.subject.words[:1]) == ["the"]
    holds = Cardinality.PROBABLY_ONE if definite else Cardinality.IF_CUED
    slots = value_slots(around, phrase, value, holds, ())[:1]
    predicate = f"{said.verb.word.low} {phrase.preposition}".strip()
    statement = said.state(predicate, phrase.words, slots=slots, cues=["past"])
    return [replace(statement, things=(), broader=(), former=())]


def read_plan(said: Proposition) -> list[Statement]:
    """Read "the talk will be given by Mei", which is compared only with other plans."""
    if said.verb.tense != "planned":
        return []
    said, valued = _find_values(said)
    if _is_current(said, valued):
        return []
    phrases = said.affirmed_phrases
    definite = lows(said.subject.words[:1]) == ["the"]
    named = bool(phrases) and phrases[0].words[-1].is_name
    if not (definite and named) or said.verb.lemma.split()[0] in VERBS.changing:
        return []
    planned = replace(said, occasion=(*said.occasion, "@planned"))
    return [replace(s, things=(), broader=(), former=()) for s in habit_statements(planned)]


def read_past_fact(said: Proposition) -> list[Statement]:
    """Read "my uncle was a sailor" and "it was caused by X", which only a correction undoes."""
    if said.lasts or said.verb.tense == "planned":
        return []
    said = replace(said, phrases=_join_ranges(said.phrases))
    if not said.phrases or said.verb.progressive or said.verb.word is None:
        return []
    first, denied = said.phrases[0], said.verb.negated
    caused = said.verb.passive and first.preposition == "by" and said.subject.kind == "thing"
    if denied and "correction" in said.cues and first.words[0].low == "any":
        around = topic(
            said.subject.terms, [stem(said.verb.lemma), "@past"], said.other_terms(first)
        )
        slot = Slot(around, "number", (), unit=terms(first.words))
        return [said.state(said.verb.word.low, first.words, slots=[slot])]
    acted = lows(said.subject.words[:1]) == ["the"] and not first.preposition
    acted &= said.verb.lemma not in VERBS.light | VERBS.reporting
    if not (caused or acted or said.subject.kind in ("speaker", "mine")):
        return []
    identity = said.verb.lemma == "be" and first.words[0].low in ("a", "an")
    named = has_name(first.words)
    notable = identity or caused or acted or named or said.verb.lemma in VERBS.life_events
    if not ("correction" in said.cues if denied else notable):
        return []
    wording = f"{said.verb.word.low} {first.preposition}".strip()
    cues, others = [] if denied else ["past"], said.other_terms(first)
    around = topic(said.subject.terms, [stem(said.verb.lemma), "@past"], others)
    slots = [Slot(around, "name", terms(first.words), Cardinality.PROBABLY_ONE)] if caused else []
    statement = said.state(wording, first.words, slots=slots, cues=cues, conditions=others)
    return [replace(statement, former=())]
