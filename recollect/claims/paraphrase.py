"""Reduces a topic to its gist, so that two wordings of one attribute can be told from two."""

from collections.abc import Iterable

from recollect.claims.lexicon import word_set
from recollect.claims.words import stem

# The words of one line name the same attribute, as a noun or as a verb.
_PARAPHRASES = """
    keep retain retention
    store storage
    need require requirement mandatory
    leave depart departure
    arrive arrival land
    cost price fee charge pricing pay
    salary earn wage income
    end finish
    expire expiry timeout ttl lifetime last valid
    limit cap maximum quota allow ceiling include
    owner own ownership maintain maintainer responsible
    deploy deployment
    deliver delivery
    run jog
    live reside
    launch go-live
    meeting sync
    hold seat capacity fit
    log logging
    employee staff headcount
    authentication auth
    documentation docs
    infrastructure infra
    application app
"""
_CANONICAL = {
    stem(word): stem(line.split()[0]) for line in _PARAPHRASES.strip().splitlines()
    for word in line.split()
}  # fmt: skip


def _stems(text: str) -> frozenset[str]:
    return frozenset(_CANONICAL.get(stem(word), stem(word)) for word in word_set(text))


# Words that a topic is the same without.
_EMPTY = _stems("""all everything everyone everybody same thing one both already whole up down over
    back off out within through mine ours only more set service system tool platform provider
    vendor setting job process solution long""") | {"@team", "@they", "@choice"}
# Words that say no more than the form of the value does: a size is what megabytes measure.
_IMPLIED = {
    "number": _stems("size limit rate level amount total window period length allowance"),
    "code": _stems("url address endpoint link host hostname domain location path"),
    "name": _stems("location venue store host hosting backend engine based"),
    "time": _stems("deadline start schedule slot frequency cadence interval"),
}
_ANY_IMPLIED = frozenset().union(*_IMPLIED.values())
_FAMILIES = {
    "clock": "time", "day": "time", "date": "time", "frequency": "time", "place": "name",
    "any": "name",
}  # fmt: skip
# Verbs that join a subject to a value and name no attribute of it.
LINKING_VERBS = _stems("""be have use run listen set sit live host locate deploy hold schedule take
    stand happen occur configure base serve go get do make put point send ship handle manage power
    fire trigger execute see meet start begin come reach hit store keep work""")


def canonical(terms: Iterable[str]) -> frozenset[str]:
    return frozenset(_CANONICAL.get(term, term) for term in terms) - _EMPTY


def implied_by(kind: str) -> frozenset[str]:
    return _IMPLIED.get(_FAMILIES.get(kind, kind), frozenset())


def gist(terms: Iterable[str]) -> frozenset[str]:
    """The terms that any wording of a topic would have."""
    return canonical(terms) - _ANY_IMPLIED - LINKING_VERBS
