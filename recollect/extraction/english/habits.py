"""Reads what a subject has, does, uses or is, when the value is a name or a plain word."""

from dataclasses import replace

from recollect.extraction.claims import Cardinality
from recollect.extraction.english.attributes import verb_terms
from recollect.extraction.english.clauses import Clause, list_items, object_names
from recollect.extraction.english.grammar import Phrase, head_noun
from recollect.extraction.english.lexicon import GRAMMAR, NOUNS, VERBS
from recollect.extraction.english.statement import Slot, Statement, topic
from recollect.extraction.english.words import has_name, lows, mentions, stem, terms


def read_habit(clause: Clause) -> list[Statement]:
    """Return one statement for each object of a verb in the present."""
    lemma = clause.verb.lemma
    if not clause.lasts or lemma in VERBS.passing_thoughts:
        return []
    if not clause.phrases:
        bare = replace(clause.statement(clause.verb.wording, []), things=(stem(lemma),))
        return [] if lemma in VERBS.need_an_object else [bare]
    first, *others = clause.phrases
    if first.words[0].low in GRAMMAR.others_possessives:
        return []
    items = [item for item in list_items(first) if terms(item.words, GRAMMAR.placeholders)]
    slots = _slots(clause, first) if len(items) == 1 else []
    parts = [(_habit(clause, first, item, slots), item) for item in items]
    # In "a house in Ghent and a boat", the boat is no condition of the house.
    conditions = [phrase for phrase in others if len(list_items(phrase)) == 1]
    return clause.divide(parts, first, *conditions)


def _habit(clause: Clause, first: Phrase, item: Phrase, slots: list[Slot]) -> Statement:
    lemma, subject = clause.verb.lemma, clause.subject
    predicate = clause.predicate(first)
    found = clause.statement(predicate, item.words, *slots, conditions=clause.conditions(first))
    broader = found.broader
    if lemma not in VERBS.light | VERBS.need_an_object:
        broader += (stem(lemma),)  # "I quit smoking" ends "I smoke cigars".
    if subject.kind == "team" and (tool := clause.phrase(*GRAMMAR.tool_prepositions)):
        broader += object_names(tool.words)[0]
    outright = clause.verb.negated and not (found.conditions or first.preposition)
    if outright and lemma in VERBS.having:
        at_home = subject.kind == "team" and mentions(item.words, NOUNS.household)
        owner = clause.discourse.me if at_home else subject
        found = replace(found, gone=" ".join(topic(owner.terms, *map(str.split, found.things))))
    elif outright and lemma == "use" and subject.kind == "team" and found.reports_change:
        found = replace(found, former=found.things)
    return replace(found, broader=broader)


def _slots(clause: Clause, first: Phrase) -> list[Slot]:
    """Return a slot if the clause names the value of an attribute that may hold only one."""
    lemma, subject, preposition = clause.verb.lemma, clause.subject, first.preposition
    value = terms(first.words, NOUNS.padding)
    about = topic(subject.terms, verb_terms(clause), clause.conditions(first))
    if not value or (lemma in VERBS.additive and not clause.verb.passive):
        return []
    if lemma in ("call", "name") and clause.verb.passive:
        return [Slot(topic(subject.terms, ["name"]), "name", value)]
    if subject.is_first_person:
        return _tool_slots(clause, first)
    if lemma == "be" and not preposition:
        return [Slot(about, "name", value, _copula_cardinality(clause, first))]
    if lemma in VERBS.making and clause.verb.passive:
        about = topic(subject.terms, clause.conditions(first))
        return [Slot(about, "name", value, Cardinality.IF_ALIKE, (preposition,))]
    definite = subject.kind != "name" and has_name(first.words)
    if preposition in GRAMMAR.place_prepositions and lemma not in VERBS.additive:
        holds = Cardinality.PROBABLY_ONE if definite else Cardinality.IF_ALIKE
        return [Slot(about, "place", value, holds, (preposition,))]
    return [Slot(about, "name", value, Cardinality.IF_ALIKE)] if lemma in ("use", "run") else []


def _tool_slots(clause: Clause, first: Phrase) -> list[Slot]:
    """Return the slot of "we use A for X" or of "we track X in A"."""
    owner = clause.subject.terms
    if clause.verb.lemma == "use" and not first.preposition and clause.phrase("for", "as"):
        about = topic(owner, clause.conditions(first))
        return [Slot(about, "name", terms(first.words, NOUNS.padding), Cardinality.IF_ALIKE)]
    tool = clause.phrase(*GRAMMAR.tool_prepositions)
    if tool is None or tool is first:
        return []
    about = topic(owner, verb_terms(clause), clause.conditions(tool))
    return [Slot(about, "place", terms(tool.words), Cardinality.IF_ALIKE, (tool.preposition,))]


def _copula_cardinality(clause: Clause, value: Phrase) -> Cardinality:
    """Return whether "X is A" names X, and so excludes "X is B", or only describes it."""
    subject, last = clause.subject.words, value.words[-1]
    head, indefinite = head_noun(subject), value.words[0].text in ("a", "an")
    if mentions(subject, NOUNS.unique_markers) and not last.tag.startswith(("JJ", "RB", "VB")):
        return Cardinality.IF_CUED if indefinite else Cardinality.ONE
    if head in NOUNS.grades and len(value.words) == 1 and not last.low.endswith(("ble", "ed")):
        return Cardinality.ONE
    # "My dentist is Polish", "my dentist is OOO" and "my dentist is Bo's" describe.
    describes = last.low in NOUNS.nationalities or (head in NOUNS.people and last.text.isupper())
    named = last.is_name and "'s" not in lows(value.words)
    bare_noun = len(value.words) == 1 and last.tag.startswith("NN") and head in NOUNS.attributes
    if indefinite and has_name(value.words) and head in NOUNS.known_by_make:
        return Cardinality.IF_CUED
    several = head in NOUNS.acquaintances | NOUNS.relatives
    if indefinite or describes or several or not (named or bare_noun):
        return Cardinality.IF_ALIKE
    if head in NOUNS.usually_one:
        return Cardinality.PROBABLY_ONE
    return Cardinality.ONE if head in NOUNS.single_valued else Cardinality.IF_CUED


def read_past_fact(clause: Clause) -> list[Statement]:
    """Read "I studied law" and "it was caused by X", which only a correction undoes."""
    verb = clause.verb
    if clause.lasts or not clause.phrases or verb.progressive:
        return []
    first = clause.phrases[0]
    caused = verb.passive and first.preposition == "by" and clause.subject.kind == "thing"
    notable = caused or (clause.subject.kind == "speaker" and verb.lemma in VERBS.life_events)
    if not ("correction" in clause.cues if verb.negated else notable):
        return []
    predicate, cues = f"{verb.form} {first.preposition}".strip(), [] if verb.negated else ["past"]
    conditions = clause.conditions(first)
    return [clause.statement(predicate, first.words, cues=cues, conditions=conditions)]
