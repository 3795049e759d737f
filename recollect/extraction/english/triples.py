"""Turns a stated subject, predicate and value into what the rules can compare."""

from collections.abc import Callable

import regex

from recollect.extraction.claims import Cardinality
from recollect.extraction.english.clauses import object_names
from recollect.extraction.english.grammar import verb_lemma
from recollect.extraction.english.lexicon import GRAMMAR, NOUNS, VERBS
from recollect.extraction.english.statement import Slot, Statement, topic
from recollect.extraction.english.values import find_value
from recollect.extraction.english.words import Tokens, split_words, terms


def as_sentence(subject: str, predicate: str, value: str, tag: Callable[[Tokens], Tokens]) -> str:
    """Return the English sentence that a triple amounts to."""
    spaced = _spaced(predicate)
    words = tag(split_words(f"it {spaced[:200]} this", 0, 210))[1:-1]
    name = subject[:1].upper() + subject[1:]
    if not words:
        return f"{name} is {value}"
    first, placed = words[0], words[-1].low in GRAMMAR.prepositions
    if first.low in ("has", "have") and words[1:]:
        return f"{name} {spaced.split(maxsplit=1)[-1]} is {value}"
    participle = first.low.endswith("ed") or first.tag == "VBN"
    finite = first.low.endswith("s") and first.tag == "VBZ" and first.low not in NOUNS.attributes
    if not participle and (finite or (placed and verb_lemma(first) in VERBS.known)):
        return f"{name} {spaced} {value}"
    if participle or placed:
        return f"{name} is {spaced} {value}"
    return f"My {spaced} is {value}"


def literal_statement(subject: str, predicate: str, value: str) -> Statement:
    """Return a triple taken word for word, for predicates that no grammar covers."""
    owner, name, given = (split_words(part, 0, len(part)) for part in (subject, predicate, value))
    about = terms(owner, NOUNS.padding) or (subject.casefold(),)
    around = topic(about, terms(name, NOUNS.padding))
    found = find_value(given)
    if found:
        holds = Cardinality.IF_CUED if terms(name, NOUNS.padding) else Cardinality.ONE
        slot = Slot(around, found.kind, found.value, holds, found.unit)
    else:
        slot = Slot(around, "name", terms(given) or (value.casefold(),), Cardinality.IF_ALIKE)
    things, broader = object_names(given)
    verb = " ".join(terms(name))
    return Statement(
        0, 0, subject, predicate, value,
        about=" ".join(sorted(about)), verb=verb, things=things, broader=broader, slots=(slot,),
    )  # fmt: skip


def is_known_attribute(predicate: str, slots: tuple[Slot, ...], wording: str) -> bool:
    """Return whether a predicate holds one value by its words, and not by the "is" that we add."""
    is_name = slots[0].kind in ("name", "place", "code")
    single_valued = not NOUNS.single_valued.isdisjoint(_spaced(predicate).split())
    return single_valued or not (is_name and wording.startswith("My "))


def _spaced(predicate: str) -> str:
    return regex.sub(r"_|(?<=\p{Ll})(?=\p{Lu})", " ", predicate).lower().strip()
