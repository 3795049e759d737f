"""Reads what a subject has, does, uses or is, when the value is a name or a plain word."""

from dataclasses import replace

from recollect.extraction.claims import Cardinality, Cue
from recollect.extraction.english import sorts
from recollect.extraction.english.grammar import Phrase, Verb
from recollect.extraction.english.lexicon import (
    GRAMMAR,
    NAMES,
    NOUNS,
    VERBS,
)
from recollect.extraction.english.proposition import (
    Proposition,
    name_thing,
    split_list,
    topic,
    with_span,
)
from recollect.extraction.english.slots import (
    choice_slot,
    headed_slots,
    optional_terms,
    predicate_of,
    up_to_head,
    verb_terms,
    with_verb_name,
)
from recollect.extraction.english.statement import TEAM, Slot, Statement
from recollect.extraction.english.words import Words, has_name, lows, mentions, stem, terms


def habit_statements(said: Proposition) -> list[Statement]:
    """Return one statement for each object of the verb."""
    served = said.verb.lemma == "get" and (place := said.phrase("at")) and has_name(place.words)
    if said.verb.lemma in VERBS.passing_thoughts and not served:
        return []
    if not said.affirmed_phrases:
        bare = said.verb.lemma in VERBS.need_an_object
        return [] if bare else [with_verb_name(said, said.state(said.verb.wording, []))]
    first = said.affirmed_phrases[0]
    items = [item for item in split_list(first.words) if terms(item, GRAMMAR.placeholders)]
    if len(items) == 1:
        return [_habit(said, first, items[0], _slots(said, first, items[0]))]
    return [with_span(_habit(said, first, item, []), item) for item in items]


def read_acquisition(said: Proposition) -> list[Statement]:
    """Read "I bought a car" as having one, and "I became a regular" as being one."""
    direct, lemma = said.phrase(""), said.verb.lemma
    if said.lasts or not said.happened or direct is None or said.subject.kind == "thing":
        return []
    head = direct.words[-1].low
    kept = direct.words[0].low in ("a", "an") and head in NOUNS.household
    if lemma != "become" and not (kept and lemma in ("buy", "adopt", "get")):
        return []
    verb = Verb("be" if lemma == "become" else "have")
    statement = replace(said, verb=verb).state(verb.wording, direct.words, cues=["change"])
    pet = ("pet",) if stem(head) in ("dog", "cat") else ()
    return [replace(statement, broader=statement.broader + pet)]


def _habit(said: Proposition, phrase: Phrase, words: Words, slots: list[Slot]) -> Statement:
    lemma = said.verb.lemma
    statement = said.state(
        predicate_of(said, phrase), words, slots=slots, conditions=said.other_terms(phrase)
    )
    if naming := said.phrase("named", "called"):
        statement = replace(statement, broader=statement.broader + name_thing(naming.words)[0])
    tool = said.phrase("in", "on", "with", "via", "through")
    if said.subject.kind == "team" and slots and tool and tool is not phrase:
        statement = replace(statement, broader=statement.broader + name_thing(tool.words)[0])
    if lemma in ("call", "name") and said.subject.kind == "name" and statement.has(Cue.CHANGE):
        former = name_thing(said.subject.words)[0]
        return replace(statement, predicate="is renamed", about=TEAM, former=former)
    if not statement.positive:
        outright = len(said.phrases) == 1 and not (phrase.preposition or said.occasion)
        if lemma in ("have", "own") and outright:
            statement = replace(statement, gone=_owned(said, words))
        elif lemma == "use" and said.subject.kind == "team" and statement.has(Cue.CHANGE):
            statement = replace(statement, former=statement.things)
    return with_verb_name(said, statement)


def _owned(said: Proposition, words: Words) -> str:
    """Return the subject of statements about this thing that someone has."""
    owner = said.subject
    if owner.kind == "team" and mentions(words, NOUNS.household):
        owner = said.context.me
    return " ".join(topic(owner.terms, terms(words, NOUNS.padding) or terms(words)))


def _slots(said: Proposition, phrase: Phrase, words: Words) -> list[Slot]:
    lemma, subject = said.verb.lemma, said.subject
    value = terms(words, NOUNS.padding)
    if not value:
        return []
    if lemma in ("call", "name") and said.verb.passive:
        optional = optional_terms(subject.words)
        return [Slot(topic(subject.terms, ["name"]), "name", value, optional=optional)]
    if subject.kind in ("speaker", "team"):
        slots = _choice_slots(said, phrase, words)
    else:
        slots = _thing_slots(said, phrase, words) + _product_slots(said, phrase, value)
    if lemma not in VERBS.additive and (phrase.preposition or lemma == "use"):
        around = topic(subject.terms, verb_terms(said), said.other_terms(phrase))
        slots += headed_slots(around, words)
    return slots


def _product_slots(said: Proposition, phrase: Phrase, value: tuple[str, ...]) -> list[Slot]:
    """A service may use many products, but seldom two queues or two hosts."""
    sort = sorts.sort_of(value)
    relying = said.verb.lemma in ("use", "run") and phrase.preposition in ("", "on")
    if not relying or not (sorts.is_exclusive(value) or (sort == "store" and phrase.preposition)):
        return []
    around = topic(said.subject.terms, said.other_terms(phrase), [f"@{sort}"])
    return [Slot(around, "name", value, Cardinality.PROBABLY_ONE)]


def _thing_slots(said: Proposition, phrase: Phrase, words: Words) -> list[Slot]:
    lemma, preposition = said.verb.lemma, phrase.preposition
    value, others = terms(words, NOUNS.padding), said.other_terms(phrase)
    around, optional = topic(said.subject.terms, others), optional_terms(said.subject.words)
    if lemma in VERBS.making and said.verb.passive:
        holds = Cardinality.ONE if preposition == "in" else Cardinality.IF_CUED
        if preposition == "by" and has_name(words):
            holds = Cardinality.PROBABLY_ONE
        return [Slot(around, "name", value, holds, (preposition,), optional)]
    if preposition in GRAMMAR.place_prepositions and lemma in VERBS.unnamed:
        return [replace(_place_slot(said, phrase, words), topic=around, optional=optional)]
    if lemma == "be" and not preposition:
        return [Slot(around, "name", value, _copula_certainty(said, words), (), optional)]
    if (
        (place := said.phrase("in", "on"))
        and not preposition
        and lemma in ("store", "keep", "host")
    ):
        kept = topic(said.subject.terms, value)
        holds = Cardinality.PROBABLY_ONE if has_name(place.words) else Cardinality.IF_CUED
        return [Slot(kept, "place", terms(place.words), holds, (place.preposition,), optional)]
    if lemma in ("use", "run") and not preposition:
        return [
            Slot(around, "name", value, Cardinality.IF_CUED if others else Cardinality.IF_ALIKE)
        ]
    if preposition in ("through", "via") and has_name(words):
        return [Slot(around, "name", value, Cardinality.IF_CUED, ("via",))]
    if lemma == "send" and preposition == "to":
        return [Slot(topic(around, [lemma]), "place", value, Cardinality.IF_CUED, ("to",))]
    if lemma in VERBS.additive or (preposition == "by" and lemma in VERBS.done_by_many):
        return []
    named = preposition == "by" or (bool(preposition) and has_name(words))
    routed = preposition in ("from", "to") and lemma in ("deploy", "build", "log", "release")
    holds = Cardinality.IF_CUED if named or routed else Cardinality.IF_ALIKE
    if named and _names_one(said, words):
        holds = Cardinality.PROBABLY_ONE
    denied_by = optional if holds == Cardinality.IF_ALIKE else ()
    return [Slot(topic(around, verb_terms(said)), "name", value, holds, optional=denied_by)]


def _names_one(said: Proposition, value: Words) -> bool:
    """Return whether "the X is <verb>ed by A" leaves little room for a B."""
    definite = lows(said.subject.words[:1]) in (["the"], ["our"], ["my"])
    return (
        definite
        and has_name(value)
        and said.verb.passive
        and said.verb.lemma not in VERBS.done_by_many
    )


def _place_slot(said: Proposition, phrase: Phrase, words: Words) -> Slot:
    lemma, proper, value = said.verb.lemma, has_name(words), terms(words, NOUNS.padding)
    if words[-1].low in NOUNS.languages:
        return Slot((), "language", value, Cardinality.IF_CUED)
    if lemma == "be" and not proper and words[0].low not in GRAMMAR.determiners:
        return Slot((), "condition", value, Cardinality.IF_CUED)  # on hold, in review
    gathering = mentions(said.subject.words, NOUNS.gatherings)
    passing_through = lemma == "be" and said.subject.kind == "name" and not gathering
    placing = lemma in VERBS.placing or (lemma, phrase.preposition) == ("run", "in")
    sure = proper and placing and phrase.preposition != "with" and not passing_through
    scale = ("region",) if " ".join(lows(words)) in NAMES.regions else ()
    holds = Cardinality.ONE if sure else Cardinality.IF_CUED
    definite = {*lows(said.subject.words[:1]), words[0].low} == {"the"}
    if definite and not proper and lemma in VERBS.placing and phrase.preposition != "with":
        holds, scale = Cardinality.PROBABLY_ONE, ("common",)
    return Slot((), "place", value, holds, (phrase.preposition, *scale))


def _copula_certainty(said: Proposition, value: Words) -> Cardinality:
    """Return whether "X is A" names X, and so excludes "X is B", or only describes it."""
    subject = lows(up_to_head(said.subject.words))
    head = subject[-1] if subject else ""
    unique = bool(NOUNS.unique_markers & set(subject))
    indefinite = value[0].text in ("a", "an")
    if head in NOUNS.grades and len(value) < 3 and not indefinite:
        return Cardinality.ONE
    tag, named = value[-1].tag, value[-1].is_name or value[0].is_name
    described = tag.startswith(("JJ", "RB", "VB")) and not named
    if head in NOUNS.attributes and (unique or not described) and len(value) == 1:
        return Cardinality.ONE
    adjectival = tag == "JJ" and value[-1].low.endswith(("ish", "ese", "an", "ch", "ic", "i"))
    nationality = named and (adjectival or value[-1].low in NOUNS.languages) and not unique
    if described or nationality or "'s" in lows(value[-2:]):
        return Cardinality.IF_ALIKE
    if said.subject.kind == "name":
        return Cardinality.IF_CUED if named and not indefinite else Cardinality.IF_ALIKE
    if head in NOUNS.acquaintances | NOUNS.relatives and not unique:
        return Cardinality.IF_CUED if named and not indefinite else Cardinality.IF_ALIKE
    if unique or (named and not indefinite):
        return Cardinality.ONE
    if indefinite:
        return Cardinality.PROBABLY_ONE if named else Cardinality.IF_ALIKE
    return Cardinality.IF_CUED


def _choice_slots(said: Proposition, phrase: Phrase, words: Words) -> list[Slot]:
    """Return what I or we use: for a stated purpose, or else in general."""
    lemma, owner = said.verb.lemma, said.subject.terms
    value, proper = terms(words, NOUNS.padding), has_name(words)
    purpose = said.phrase("for", "as") or (said.phrase("to") if lemma == "use" else None)
    if purpose and purpose is not phrase and lemma in ("use", "go", "run"):
        around = topic(owner, said.other_terms(phrase))
        return [
            Slot(around, "name", value, Cardinality.PROBABLY_ONE if proper else Cardinality.IF_CUED)
        ]
    place = said.phrase(*GRAMMAR.storage_prepositions)
    kept_there = place and lemma != "be" and not place.words[0].tag.startswith("V")
    if place and kept_there and not phrase.preposition and words[0].low not in ("a", "an"):
        around = topic(owner, verb_terms(said), said.other_terms(place))
        return [
            Slot(around, "place", terms(place.words), Cardinality.IF_CUED, (place.preposition,))
        ]
    if lemma in ("be", "have") and not proper:
        return []
    if lemma in VERBS.one_of_many:
        return [choice_slot(said, value, (lemma,))]
    if phrase.preposition and proper and lemma not in VERBS.additive:
        around = topic(owner, [stem(lemma)], said.other_terms(phrase))
        return [Slot(around, "place", value, Cardinality.IF_CUED, (phrase.preposition,))]
    return []
