"""Turns a stated subject, predicate and value into what the rules can compare."""

from collections.abc import Callable

import regex

from recollect.extraction.claims import Cardinality
from recollect.extraction.english.grammar import verb_lemma
from recollect.extraction.english.lexicon import GRAMMAR, NOUNS, VERBS
from recollect.extraction.english.proposition import name_thing, topic
from recollect.extraction.english.statement import Slot, Statement
from recollect.extraction.english.values import find_value
from recollect.extraction.english.words import Words, split_words, terms


def as_sentence(subject: str, predicate: str, value: str, tag: Callable[[Words], Words]) -> str:
    """Return the English sentence that a triple amounts to."""
    spaced = _spaced(predicate)
    words = tag(split_words(f"it {spaced[:200]} this", 0, 210))[1:-1]
    name = subject[:1].upper() + subject[1:]
    if not words:
        return f"{name} is {value}"
    first = words[0]
    if first.low in ("has", "have") and words[1:]:
        return f"{name} {spaced.split(maxsplit=1)[-1]} is {value}"
    if first.low.endswith("ed") or first.tag == "VBN":
        return f"{name} is {spaced} {value}"
    verbal = first.low.endswith("s") and first.tag == "VBZ" and first.low not in NOUNS.attributes
    if (verbal and first.low != "address") or (
        words[-1].low in GRAMMAR.prepositions and verb_lemma(first) in VERBS.known
    ):
        return f"{name} {spaced} {value}"
    if words[-1].low in GRAMMAR.prepositions:
        return f"{name} is {spaced} {value}"
    return f"My {spaced} is {value}"


def literal_statement(subject: str, predicate: str, value: str) -> Statement:
    """Return a triple taken word for word, for predicates that no grammar covers."""
    owner, name, given = (split_words(part, 0, len(part)) for part in (subject, predicate, value))
    about = terms(owner, NOUNS.padding) or (subject.casefold(),)
    around = topic(about, terms(name, NOUNS.padding))
    found = find_value(given)
    if found:
        bare = not terms(name, NOUNS.padding)
        slot = Slot(
            around,
            found.kind,
            found.value,
            Cardinality.ONE if bare else Cardinality.IF_CUED,
            found.unit,
        )
    else:
        slot = Slot(around, "any", terms(given) or (value.casefold(),), Cardinality.IF_ALIKE)
    things, broader = name_thing(given)
    verb = " ".join(terms(name))
    return Statement(
        0, 0, subject, predicate, value,
        about=" ".join(sorted(about)), verb=verb, things=things, broader=broader, slots=(slot,),
    )  # fmt: skip


def is_known_attribute(predicate: str, slots: tuple[Slot, ...], wording: str) -> bool:
    """Return whether a predicate holds one value by its words, and not by the "is" that we add."""
    named = set(_spaced(predicate).split())
    return (
        not wording.startswith("My ")
        or bool(named & NOUNS.single_valued)
        or slots[0].kind not in ("name", "place", "any", "code")
    )


def _spaced(predicate: str) -> str:
    return regex.sub(r"_|(?<=\p{Ll})(?=\p{Lu})", " ", predicate).lower().strip()
