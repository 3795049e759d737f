"""The steps with which a fence or an erasure reads a text."""

from collections.abc import Iterator

from benchmarks.hostile.inputs import generic, pumped
from benchmarks.hostile.steps import Step
from recollect.text.fingerprints import tokens
from recollect.text.fingerprints.leftovers import WideSearch
from recollect.text.fingerprints.matching import Finder, Fingerprints

_KEY = b"key"
_UNITS = (
    "Ana ",
    "Ana Silva ",
    "AnaSilva",
    "Ana_",
    "555-",
    "555 ",
    "+1 ",
    "%41",
    "\\n",
    "&amp;",
    "I am. ",
)


def erasure_steps() -> Iterator[Step]:
    """Yield the search for each sort of fingerprint, and the wider search for what is left."""
    attacks = generic("Ana Silva 555-867-5309 a") + [pumped("", unit, "") for unit in _UNITS]
    maker = Fingerprints(_KEY)
    sentence = maker.of_sentence("I am allergic to peanuts.")
    yield Step("erasure tokens", tokens.tokens, attacks)
    yield Step("erasure sentence", Finder(maker, filter(None, [sentence])).cut, attacks)
    for sort, value in {"name": "Ana Silva", "number": "555-867-5309"}.items():
        yield Step(f"erasure {sort}", Finder(maker, maker.of_value(value)).cut, attacks)
        yield Step(f"erasure leftover {sort}", WideSearch.of(_KEY, value).finds, attacks)
