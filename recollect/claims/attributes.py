"""Reads any subject's settings, roles and habits: "the cache listens on port 6379".

The topic of a setting is the set of content words around its value, so that "the deadline for
the audit is…" and "we pushed the audit deadline to…" meet.
"""

from dataclasses import replace

from recollect.claims import classes, lexicon
from recollect.claims.grammar import Phrase, Verb
from recollect.claims.proposition import (
    Proposition,
    name_thing,
    resolve_subject,
    split_list,
    topic,
    with_span,
)
from recollect.claims.statement import Holds, Slot, Statement
from recollect.claims.values import Value, find_value
from recollect.claims.words import Word, Words, lows, mentions, spell, split_words, stem, terms

TIMES = ("clock", "day", "date", "frequency", "daypart")
_UNNAMED = lexicon.LIGHT_VERBS | lexicon.word_set("start begin point get go meet land fall")
_PLACING = lexicon.word_set("be live host store keep locate deploy hold base reside sit")
_MAKING = lexicon.word_set("write build implement power")
_CHOOSING = lexicon.word_set("use drink eat take play wear ride study learn run be have")
_CONTACT_TERMS = {stem(word) for word in ("phone", "number", "email", "mail", "address", "contact")}
_SPATIAL = ("in", "at", "on", "under", "behind", "inside", "to", "with", "into")


def read_attributes(said: Proposition) -> list[Statement]:
    """What a clause in the present says of its subject, when no narrower reading applies."""
    said = replace(said, phrases=_join_ranges(said.phrases))
    phrases = [phrase for phrase in said.phrases if phrase.preposition != "instead"]
    planned = said.verb.tense == "planned"
    if not (said.lasts or planned):
        return _event(said, phrases)
    valued = valued_phrases(said, phrases)
    if planned and not (valued and valued[0][1].kind in TIMES and said.subject.kind != "speaker"):
        return _planned_choice(said, phrases)
    if valued:
        return _settings(said, valued)
    return _habits(said, phrases)


def _planned_choice(said: Proposition, phrases: list[Phrase]) -> list[Statement]:
    """A decision about what is to be used for something is a fact, though it lies ahead."""
    deciding = said.verb.lemma in ("use", "go") and said.subject.kind != "speaker"
    return _habits(said, phrases) if deciding and said.phrase("for", "as") else []


def valued_phrases(said: Proposition, phrases: list[Phrase]) -> list[tuple[Phrase, Value]]:
    """The first phrase with a value of known form, and any others that set the same occasion."""
    found = [(p, v) for p in phrases if (v := find_value(p.words, p.preposition))]
    if not found:
        return []
    if found[0][1].kind == "door" and found[1:] and found[1][1].kind in ("range", "clock"):
        return found[1:2]  # "open from 9 to 5" is about the hours
    first = phrases[0]
    named = not first.preposition and any(word.is_name for word in first.words)
    if found[0][0] is not first and (
        (named and found[0][1].kind in TIMES)
        or (
            found[0][0].preposition in ("for", "from", "by", "with", "since")
            and found[0][1].kind == "daypart"
        )
    ):
        return []
    scheduling = said.verb.lemma in _UNNAMED | lexicon.CHANGING_VERBS
    if scheduling and found[0][1].kind in TIMES:
        return [(phrase, value) for phrase, value in found if value.kind in TIMES]
    return found[:1]


def optional_terms(words: Words) -> tuple[str, ...]:
    """The words of a noun phrase that a later mention may drop: all but its head and owner."""
    said = lows(words)
    cut = next((i for i, low in enumerate(said) if low in ("of", "for", "in", "on")), len(said))
    head = terms(words[:cut], classes.PADDING)[-1:]
    if said and said[cut - 1] in classes.CONTAINERS:
        head = ()
    if "'s" in said:
        head += terms(words[: said.index("'s")])
    return tuple(t for t in terms(words, classes.PADDING) if t not in head and t.isalpha())


def _verb_terms(said: Proposition) -> tuple[str, ...]:
    lemma = said.verb.lemma.split()[0]
    unnamed = lemma in _UNNAMED and (lemma != "run" or said.subject.kind != "speaker")
    return () if unnamed else (stem(lemma),)


def value_slots(
    subject: tuple[str, ...], phrase: Phrase, value: Value, holds: Holds, optional: tuple[str, ...]
) -> list[Slot]:
    """The slot for a value, whose topic takes in its label: the "port" of "port 80"."""
    beside = [word for word in phrase.words if word not in value.words]
    label = terms(beside, classes.PADDING | {"next", "end"})
    about = topic(subject, label)
    if value.kind in ("email", "phone"):
        about = topic(set(about) - _CONTACT_TERMS, [value.kind])
    slots = [Slot(about, value.kind, value.value, holds, value.unit, (*optional, *label[-1:]))]
    proper = any(word.is_name or word.low in classes.ROOMS for word in phrase.words)
    if value.kind in ("number", "code") and proper and subject and beside:
        kind = "place" if phrase.preposition else "name"
        weaker = (
            Holds.IF_CUED
            if phrase.preposition or phrase.words[0].low in ("a", "an")
            else Holds.IF_ALIKE
        )
        slots.append(Slot(topic(subject), kind, terms(phrase.words), min(holds, weaker)))
    return [slot for slot in slots if slot.topic]


def _settings(said: Proposition, valued: list[tuple[Phrase, Value]]) -> list[Statement]:
    others = said.other_terms(*(phrase for phrase, _ in valued))
    around = topic(said.subject.terms, _verb_terms(said), others)
    optional = (*optional_terms(said.subject.words), *_verb_terms(said))
    statements = []
    for phrase, value in valued:
        holds = _certainty(said, phrase, value)
        subject = around
        if around == topic(said.subject.terms) and said.subject.kind in ("speaker", "team"):
            # "I have two children" and "I have two cars" share only what is counted.
            subject = topic(
                around, () if len(terms(phrase.words)) > len(value.words) else counted(value)
            )
        slots = value_slots(subject, phrase, value, holds, optional)
        if said.subject.kind == "speaker" and value.unit and _verb_terms(said):
            # "I cut down to one cup" does not repeat the verb.
            slots += value_slots(
                topic(said.subject.terms, counted(value)), phrase, value, Holds.IF_CUED, ()
            )
        first = said.phrases[0]
        statement = said.state(
            _predicate(said, phrase), first.words, slots=slots, conditions=said.other_terms(first)
        )
        statement = replace(statement, value=spell(phrase.words))
        if len(valued) > 1:
            statement = replace(with_span(statement, phrase.words), start=phrase.start)
        statements.append(_with_verb_name(said, statement))
    return statements


def _certainty(said: Proposition, phrase: Phrase, value: Value) -> Holds:
    lemma, first = said.verb.lemma, said.phrases[0]
    personal = said.subject.kind == "speaker"
    limit = value.kind == "number" and (bool(value.unit) or "port" in lows(phrase.words))
    if lemma in lexicon.GATHERING_VERBS and limit:
        return Holds.ONE if lemma not in ("include", "contain", "offer") else Holds.IF_CUED
    gathering = lemma in lexicon.GATHERING_VERBS | {"expose"} and value.kind not in TIMES
    if gathering or "and" in lows(phrase.words):
        return Holds.IF_CUED if value.kind in TIMES else Holds.IF_ALIKE
    if (
        first.words[0].low in ("a", "an")
        and (first is not phrase or lemma == "have")
        and (value.kind in TIMES or personal)
    ):
        return Holds.IF_CUED if first is not phrase else Holds.IF_ALIKE
    if value.kind in ("day", "daypart", "date"):
        due = first is phrase or first.words[-1].low in ("due", "set", "scheduled")
        if personal or not due:
            return Holds.IF_CUED
        recurring = any(word.low.endswith("s") for word in value.words)
        return Holds.PROBABLY_ONE if recurring and lemma != "be" else Holds.ONE
    if value.kind == "clock" and personal and lemma not in classes.ROUTINE_VERBS:
        return Holds.IF_CUED
    if value.kind == "code" and lemma not in _UNNAMED | _MAKING:
        return Holds.IF_ALIKE
    if value.kind == "code" and lemma in ("use", "have"):
        return Holds.IF_CUED
    if said.verb.progressive and personal:
        return Holds.IF_CUED
    return Holds.ONE


def _predicate(said: Proposition, phrase: Phrase | None) -> str:
    return f"{said.verb.wording} {phrase.preposition if phrase else ''}".strip()


def _with_verb_name(said: Proposition, statement: Statement) -> Statement:
    """Lets the verb stand for the habit, so that "I quit smoking" ends "I smoke cigars"."""
    lemma = said.verb.lemma
    if not statement.things:
        return replace(statement, things=(stem(lemma),))
    if lemma in lexicon.LIGHT_VERBS - {"run"} or lemma in ("drink", "eat", "go", "play"):
        return statement
    return replace(statement, broader=(*statement.broader, stem(lemma)))


def _habits(said: Proposition, phrases: list[Phrase]) -> list[Statement]:
    """One statement for each object of the verb."""
    if not phrases:
        bare = said.verb.lemma in lexicon.AUXILIARIES.values()
        return [] if bare else [_with_verb_name(said, said.state(_predicate(said, None), []))]
    first = phrases[0]
    naming = said.phrase("named", "called")
    items = split_list(first.words)
    statements = []
    for item in items:
        slots = _name_slots(said, first, item) if len(items) == 1 else []
        if (
            len(items) == 1
            and said.verb.lemma not in lexicon.GATHERING_VERBS
            and (first.preposition or said.verb.lemma == "use")
        ):
            slots += headed_slots(
                topic(said.subject.terms, _verb_terms(said), said.other_terms(first)), item
            )
        statement = said.state(
            _predicate(said, first), item, slots=slots, conditions=said.other_terms(first)
        )
        if naming:
            statement = replace(
                statement, broader=(*statement.broader, *name_thing(naming.words)[0])
            )
        if said.verb.lemma in ("have", "own") and not statement.positive and len(phrases) == 1:
            statement = replace(statement, gone=_owned(said, item))
        statement = _with_verb_name(said, statement)
        statements.append(with_span(statement, item) if len(items) > 1 else statement)
    return statements


def _owned(said: Proposition, words: Words) -> str:
    """The subject of statements about this thing that the speaker has."""
    if said.subject.kind == "team" and not mentions(words, classes.HOUSEHOLD):
        return " ".join(topic(terms(words, classes.PADDING)))
    owner = said.context.me if said.subject.kind == "team" else said.subject
    return " ".join(topic(owner.terms, terms(words, classes.PADDING)))


def _name_slots(said: Proposition, phrase: Phrase, words: Words) -> list[Slot]:
    """The slots for a value that is a name or a plain word."""
    lemma, subject = said.verb.lemma, said.subject
    value = terms(words, classes.PADDING)
    others = said.other_terms(phrase)
    proper = any(word.is_name for word in words)
    optional = optional_terms(subject.words)
    if not value:
        return []
    if lemma in ("call", "name") and said.verb.passive:
        return [Slot(topic(subject.terms, ["name"]), "name", value, optional=optional)]
    if subject.kind in ("speaker", "team"):
        return _choice_slots(said, phrase, value, proper=proper)
    around = topic(subject.terms, others)
    if lemma in _MAKING and said.verb.passive:
        holds = Holds.ONE if phrase.preposition == "in" else Holds.IF_CUED
        return [Slot(around, "name", value, holds, (phrase.preposition,), optional)]
    if phrase.preposition in _SPATIAL and lemma in _UNNAMED:
        sure = proper and lemma in _PLACING and (subject.kind != "name" or lemma != "be")
        if words[-1].low in classes.LANGUAGES:
            return [Slot(around, "language", value, Holds.IF_CUED)]
        if lemma == "be" and not proper and words[0].low not in lexicon.DETERMINERS:
            return [Slot(around, "condition", value, Holds.IF_CUED)]  # on hold, in review
        holds = Holds.ONE if sure else Holds.IF_CUED
        return [Slot(around, "place", value, holds, (phrase.preposition,), optional)]
    if lemma == "be" and not phrase.preposition:
        holds = _copula_certainty(subject.words, words)
        return [Slot(around, "name", value, min(holds, subject.holds), (), optional)]
    if lemma in ("use", "run") and not phrase.preposition:
        holds = Holds.IF_CUED if others else Holds.IF_ALIKE
        return [Slot(around, "name", value, holds)]
    holds = Holds.IF_CUED if phrase.preposition and proper else Holds.IF_ALIKE
    if lemma in lexicon.GATHERING_VERBS:
        return []
    return [Slot(topic(around, _verb_terms(said)), "name", value, holds)]


def _copula_certainty(subject: Words, value: Words) -> Holds:
    said = lows(subject)
    cut = next((i for i, low in enumerate(said) if low in ("of", "for", "in", "on")), len(said))
    head = said[cut - 1] if said else ""
    described = value[-1].tag.startswith(("JJ", "RB", "VB")) and not value[-1].is_name
    unique = bool(classes.UNIQUE_MARKERS & set(said))
    if head in classes.ATTRIBUTES and len(value) < 4 and value[0].low not in ("a", "an"):
        graded = head in ("level", "mode", "status", "state", "priority", "severity", "theme")
        return (
            Holds.ONE if graded or not described or (len(value) == 1 and unique) else Holds.IF_ALIKE
        )
    if described:
        return Holds.IF_ALIKE
    if value[-1].is_name or value[0].is_name:
        several = head in classes.ACQUAINTANCES | classes.RELATIVES or "best" in said
        return Holds.IF_CUED if several else Holds.ONE
    if value[0].low in ("a", "an") and not unique:
        return Holds.IF_ALIKE
    return Holds.ONE if unique else Holds.IF_CUED


def _choice_slots(
    said: Proposition, phrase: Phrase, value: tuple[str, ...], *, proper: bool
) -> list[Slot]:
    """What I or we use: for a stated purpose, or else in general."""
    lemma, owner = said.verb.lemma, said.subject.terms
    purpose = said.phrase("for", "as")
    if purpose and purpose is not phrase and lemma in ("use", "go", "run"):
        around = topic(owner, said.other_terms(phrase))
        return [Slot(around, "name", value, Holds.PROBABLY_ONE if proper else Holds.IF_CUED)]
    place = said.phrase("in", "on", "at", "to", "with", "via", "through")
    if (
        place
        and place is not phrase
        and not phrase.preposition
        and phrase.words[0].low not in ("a", "an")
    ):
        around = topic(owner, _verb_terms(said), said.other_terms(place))
        return [Slot(around, "place", terms(place.words), Holds.IF_CUED, (place.preposition,))]
    if lemma in ("be", "have") and not proper:
        return []
    if lemma in _CHOOSING:
        return [choice_slot(said, value, (lemma,))]
    if phrase.preposition and proper and lemma not in lexicon.GATHERING_VERBS:
        around = topic(owner, [stem(lemma)], said.other_terms(phrase))
        return [Slot(around, "place", value, Holds.IF_CUED, (phrase.preposition,))]
    return []


def choice_slot(said: Proposition, value: tuple[str, ...], verb: tuple[str, ...]) -> Slot:
    return Slot(topic(said.subject.terms, ["@choice"]), "name", value, Holds.IF_ALIKE, verb)


def read_equation(said: Proposition) -> list[Statement]:
    """Reads "Tomas is my manager" as "my manager is Tomas"."""
    direct = said.phrase("")
    if said.verb.lemma not in ("be", "become") or direct is None:
        return []
    began = said.verb.lemma == "become" and said.happened
    if direct.words[0].low not in ("the", "my", "our") or not (said.lasts or began):
        return []
    if said.subject.kind not in ("name", "speaker") or find_value(direct.words):
        return []
    role = resolve_subject(direct.words, said.context)
    if role is None:
        return []
    head = direct.words[-1].low
    several = head in classes.ACQUAINTANCES | classes.RELATIVES
    unique = head in classes.OCCUPATIONS | classes.ATTRIBUTES or role.kind == "mine"
    unique |= mentions(direct.words, classes.UNIQUE_MARKERS | classes.ATTRIBUTES)
    holds = Holds.ONE if unique or len(role.terms) > 1 else Holds.PROBABLY_ONE
    around = topic(role.terms, said.other_terms(direct))
    slots = [] if several else [Slot(around, "name", said.subject.terms, holds)]
    cues = ["change"] if began or "new" in lows(direct.words) else []
    holder = said.subject.words or split_words(said.subject.text, 0, len(said.subject.text))
    turned = replace(said, subject=replace(role, holds=Holds.ONE))
    return [
        turned.state(
            "is", holder, slots=slots, cues=cues, conditions=said.other_terms(direct), verb="be"
        )
    ]


def counted(value: Value) -> tuple[str, ...]:
    """What a number counts or measures, as part of a topic."""
    return tuple(stem("weigh") if unit == "mass" else unit for unit in value.unit)


def _event(said: Proposition, phrases: list[Phrase]) -> list[Statement]:
    """A figure in a past event, which nothing but a correction can change."""
    valued = valued_phrases(said, phrases)[:1]
    if not valued or not said.happened:
        return []
    phrase, value = valued[0]
    around = topic(said.subject.terms, [stem(said.verb.lemma), "@past"], said.other_terms(phrase))
    slots = value_slots(around, phrase, value, Holds.IF_CUED, ())[:1]
    predicate = said.verb.word.low if said.verb.word else said.verb.lemma
    statement = said.state(
        f"{predicate} {phrase.preposition}".strip(), phrase.words, slots=slots, cues=["past"]
    )
    return [replace(statement, things=(), broader=(), former=())]


def headed_slots(around: tuple[str, ...], words: Words) -> list[Slot]:
    """In "the main branch" the head names the attribute, and the rest is its value."""
    named = terms(words, classes.PADDING)
    if words[0].low != "the" or len(named) < 2 or words[-1].is_name:
        return []
    return [Slot(topic(around, named[-1:]), "name", named[:-1], Holds.IF_CUED)]


def _join_ranges(phrases: list[Phrase]) -> list[Phrase]:
    """Makes one phrase of "9 to 5"."""
    joined: list[Phrase] = []
    for phrase in phrases:
        ends = [find_value(p.words) for p in (*joined[-1:], phrase)]
        if (
            joined
            and phrase.preposition == "to"
            and all(e and e.kind in ("clock", "number", "day") and not e.unit for e in ends)
        ):
            link = Word("to", "to", phrase.start, phrase.start + 2)
            joined[-1] = replace(joined[-1], words=[*joined[-1].words, link, *phrase.words])
        else:
            joined.append(phrase)
    return joined


def read_introduction(said: Proposition) -> list[Statement]:
    """Reads "I have a new landlord, Mrs Chu" as "my landlord is now Mrs Chu"."""
    direct = said.phrase("")
    if said.verb.lemma not in ("have", "get", "buy") or said.verb.negated or direct is None:
        return []
    parts = split_list(direct.words)
    if len(parts) != 2 or lows(parts[0][:2]) != ["a", "new"] or "and" in lows(direct.words):
        return []
    owner = "my" if said.subject.kind == "speaker" else "our"
    subject = resolve_subject([replace(parts[0][0], low=owner), *parts[0][1:]], said.context)
    if subject is None or subject.holds < Holds.ONE or said.subject.kind not in ("speaker", "team"):
        return []
    phrases = [Phrase("", parts[1], parts[1][0].start)]
    cues = said.cues | {"change"}
    return read_attributes(
        replace(said, subject=subject, verb=Verb("be"), phrases=phrases, cues=cues)
    )
