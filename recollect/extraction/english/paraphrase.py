"""Reduces a topic to its gist, so that two wordings of one attribute can be told from two."""

from collections.abc import Iterable

from recollect.extraction.english.lexicon import (
    PARAPHRASES,
)
from recollect.extraction.english.words import stem

_CANONICAL = {stem(word): stem(usual) for word, usual in PARAPHRASES.lookup("attributes").items()}


def _stems(words: Iterable[str]) -> frozenset[str]:
    return frozenset(_CANONICAL.get(stem(word), stem(word)) for word in words)


LINKING_VERBS = _stems(PARAPHRASES.linking_verbs)
_EMPTY = _stems(PARAPHRASES.empty) | {"@team", "@they", "@choice"}
_IMPLIED = {kind: _stems(words) for kind, words in PARAPHRASES.groups("implied").items()}
_ANY_IMPLIED = frozenset().union(*_IMPLIED.values())
_FAMILIES = {
    "clock": "time", "day": "time", "date": "time", "frequency": "time", "place": "name",
    "any": "name",
}  # fmt: skip


def canonical(terms: Iterable[str]) -> frozenset[str]:
    """Return the terms with each paraphrase in its usual form, and without empty words."""
    return frozenset(_CANONICAL.get(term, term) for term in terms) - _EMPTY


def implied_by(kind: str) -> frozenset[str]:
    """Return the terms that say no more than a value of this kind does."""
    return _IMPLIED.get(_FAMILIES.get(kind, kind), frozenset())


def gist(terms: Iterable[str]) -> frozenset[str]:
    """Return the terms that any wording of a topic would have."""
    return canonical(terms) - _ANY_IMPLIED - LINKING_VERBS
