"""What a question asks for, and how one passage bears on it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from recollect.search.changes import cues
from recollect.search.changes.phrasing import Phrasing, ValueKind
from recollect.search.query import Query
from recollect.text.words import terms

_CUES = {name: cues.any_of(phrases) for name, phrases in cues.QUESTION.items()}
_ASKS_FOR = {kind: cues.any_of(phrases) for kind, phrases in cues.ASKS_FOR.items()}
_ASKING_TERMS = frozenset(terms(" ".join(cues.WORDS["asking"])))
# In words: the distance at which a query term counts half, and what a sentence's end adds to it.
_HALF_AT, _SENTENCE_GAP = 8, 6
# Of sentences that match alike, a statement that holds a number is the likelier answer.
_NUDGE = 0.08
# These bound the work on a table of figures.
_MOST_VALUES, _MOST_HITS = 48, 32
_BEST_VALUES = 10


@dataclass(frozen=True)
class Asked:
    """A query, as the model of likely changes sees it."""

    shares: Mapping[str, float]
    """By term, its part of the weight of the terms that an answer could hold."""
    name_shares: Mapping[str, float]
    """The same among the terms that are capitalised or numbers."""
    kinds: frozenset[str]
    """The kinds of value that it may be asking for."""
    features: Mapping[str, float]

    def share(self, some: set[str]) -> float:
        """Return how much of the weight these terms of the query carry."""
        return math.fsum(self.shares[term] for term in some)


def read_asked(query: Query) -> Asked:
    """Return what a query asks for."""
    weights = zip(query.idf.items(), query.holders, strict=True)
    findable = {term: idf for (term, idf), held in weights if held and term not in _ASKING_TERMS}
    total = sum(findable.values())
    features = {f"asks_{name}": float(bool(cue.search(query.text))) for name, cue in _CUES.items()}
    features["asks_at_length"] = math.log1p(len(query.idf))
    features["asks_of_a_period"] = query.period is not None
    return Asked(
        shares={term: idf / total for term, idf in findable.items()},
        name_shares=dict(zip(query.idf, query.name_shares.tolist(), strict=True)),
        kinds=frozenset(kind for kind, cue in _ASKS_FOR.items() if cue.search(query.text)),
        features=features,
    )


class Offered(NamedTuple):
    """A value that a passage offers as an answer."""

    closeness: float
    """The share of the query that stands near it."""
    kind: ValueKind
    text: str
    place: int


class Bearing:
    """Where a passage holds the query's terms, and which of its values stand near them."""

    def __init__(self, phrasing: Phrasing, asked: Asked, *, is_turn: bool) -> None:
        self.phrasing, self.is_turn, self._shares = phrasing, is_turn, asked.shares
        self.hits = [
            (place, term)
            for place, token in enumerate(phrasing.tokens)
            for term in token.terms
            if term in self._shares
        ][:_MOST_HITS]
        self.matched = phrasing.terms & self._shares.keys()
        offered = [
            Offered(self.closeness(place), kind, text, place)
            for kind, text, place in phrasing.values[:_MOST_VALUES]
            if self.matched.isdisjoint(phrasing.tokens[place].terms)
        ]
        self.offered = sorted(offered, key=lambda one: -one.closeness)[:_BEST_VALUES]
        """The values that the query does not hold itself, the closest first."""
        numbered = {phrasing.sentence_at[one.place] for one in offered if one.kind != "name"}
        self.sentence_shares = [
            asked.share(held & self.matched) for held in phrasing.sentence_terms
        ]
        self.promise = [
            share + _NUDGE * ((number in numbered) - phrasing.asks[number])
            for number, share in enumerate(self.sentence_shares)
        ]
        """By sentence, how likely it is to hold the answer."""
        self.focus = self.promise.index(max(self.promise))

    def closeness(self, place: int) -> float:
        """Return the share of the query around a place, with each term fading by its distance."""
        sentence_at, nearest = self.phrasing.sentence_at, dict[str, int]()
        for hit, term in self.hits:
            apart = abs(hit - place) + _SENTENCE_GAP * abs(sentence_at[hit] - sentence_at[place])
            if apart < nearest.get(term, apart + 1):
                nearest[term] = apart
        return sum(self._shares[t] / (1 + (apart / _HALF_AT) ** 2) for t, apart in nearest.items())
