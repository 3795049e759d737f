"""A query, read once for all routes."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta, tzinfo
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recollect.search.bm25 import Bm25, Ints
from recollect.store.postings import Postings, passages_in
from recollect.text import addresses, names, periods, weights
from recollect.text.hashing import Hasher
from recollect.text.literals import Literal, literals
from recollect.text.words import terms, word_terms, words

Floats = NDArray[np.float64]

TOLD_WITHIN = timedelta(days=8)
"""What happened in a period is often told a little later: "last Friday I ..."."""
# Past this many terms, the commonest add time and no precision.
_MOST_TERMS = 64
# With these alone beside its date, a query asks for whatever there is of that period.
_NO_SUBJECT = frozenset(
    terms(
        "anything everything thing activity event news update note memory conversation happen done "
        "go went gone get got talk chat discuss say said tell told mention ask write wrote written "
        "save work show list give summarise summarize summary recap remind remember please"
    )
)


@dataclass(frozen=True)
class Query:
    """A query's text, split into what each route looks for and weighed against one Brain."""

    text: str
    idf: dict[str, int]
    """The IDF of each term, rarest first. Whatever else is given by term keeps this order."""
    term_ids: dict[int, int]
    """The same by hashed term."""
    holders: list[int]
    """How many live passages hold each term."""
    postings: dict[str, Postings]
    """By term, all that hold it."""
    bm25: Bm25
    shares: Floats
    """Each term's part of the query's weight."""
    name_shares: Floats
    """The same among the terms that are capitalised or numbers."""
    phrases: list[tuple[int, int]]
    """The places of each two terms that follow one another."""
    literals: list[Literal]
    names: dict[names.Name, int]
    """Every span that could name an entity, with that entity's id."""
    labels: list[tuple[Ints, float]]
    """For each part that labels some sources, their first passages and its share of the query."""
    period: periods.Period | None
    period_share: float
    """The share that only says when. It is 1 in "what did we do yesterday"."""

    def share(self, some: Collection[str]) -> float:
        """Return how much of the query's weight these terms carry."""
        return _share(self.idf, some)

    def without(self, other: "Query") -> "Query":
        """Return this query with no weight on the terms that another has."""
        weights = [weight * (term not in other.idf) for term, weight in self.idf.items()]
        return replace(self, shares=_as_shares(weights))

    def holding(self, some: Collection[str]) -> Bm25:
        """Return the scores that passages would have if these were the query's only terms."""
        return Bm25([(self.postings[term], self.idf[term]) for term in some])


class Terms(NamedTuple):
    """A query's terms, before they are weighed."""

    in_order: list[str]
    ids: dict[str, int]
    """The hash under which each term's postings are stored."""
    labels: dict[int, str]
    """By hash, the parts of the query that could be a source's label."""

    @property
    def hashes(self) -> list[int]:
        """All whose postings are needed."""
        return [*self.ids.values(), *self.labels]


def split_query(text: str, hasher: Hasher) -> Terms:
    """Return the terms whose postings `read_query` needs."""
    in_order = terms(text)
    labels = {hasher.label(label): part for label, part in addresses.labels_in(text).items()}
    return Terms(in_order, {term: hasher.term(term) for term in in_order}, labels)


def read_query(
    text: str,
    split: Terms,
    postings: Mapping[int, Postings],
    hasher: Hasher,
    passages: int,
    now: datetime,
    zone: tzinfo = UTC,
) -> Query:
    """Weigh a query, given its terms' postings and the number of live passages in view."""
    in_order, ids, labels = split
    # A term that nothing live holds may still be in history, but is the first to be cut.
    ranked = sorted(ids, key=lambda term: (postings[ids[term]].live or passages + 1, term))
    idf = {term: weights.idf(passages, postings[ids[term]].live) for term in ranked[:_MOST_TERMS]}
    place = {term: at for at, term in enumerate(idf)}
    marked = {t for word in words(text) if not word.text.islower() for t in word_terms(word)}
    period = periods.period(text, now, zone)
    return Query(
        text=text,
        idf=idf,
        term_ids={ids[term]: weight for term, weight in idf.items()},
        holders=[postings[ids[term]].live for term in idf],
        postings={term: postings[ids[term]] for term in idf},
        bm25=Bm25([(postings[ids[term]], weight) for term, weight in idf.items()]),
        shares=_as_shares([*idf.values()]),
        name_shares=_as_shares([weight * (term in marked) for term, weight in idf.items()]),
        phrases=sorted(
            {(place[a], place[b]) for a, b in pairwise(in_order) if {a, b} <= idf.keys()}
        ),
        literals=literals(text),
        names={span: hasher.entity(span.key) for span in names.every_span(text)},
        labels=[
            (passages_in(postings[id_].packed), _share(idf, {*terms(part)}) if idf else 1)
            for id_, part in labels.items()
            if len(postings[id_].packed)
        ],
        period=period,
        period_share=_period_share(idf, period.words) if period else 0,
    )


def _share(idf: Mapping[str, int], some: Collection[str]) -> float:
    return sum(idf.get(term, 0) for term in some) / max(sum(idf.values()), 1)


def _period_share(idf: Mapping[str, int], date: str) -> float:
    """Return the share of a query's terms that are its date's, or that name no subject."""
    dated = _NO_SUBJECT.union(terms(date))
    return sum(term in dated for term in idf) / len(idf) if idf else 1


def _as_shares(amounts: list[int]) -> Floats:
    return np.array(amounts, np.float64) / max(sum(amounts), 1)
