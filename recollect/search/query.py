"""A query, read once for all routes."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recollect.store.postings import Packed, Postings
from recollect.text import dates, names, weights
from recollect.text.hashing import Hasher
from recollect.text.literals import Literal, literals
from recollect.text.words import terms, word_terms, words

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

TOLD_WITHIN = timedelta(days=8)
"""What happened in a period is often told a little later: "last Friday I ..."."""
# Past this many terms, the commonest add time and no precision.
_MOST_TERMS = 64


class Bm25(NamedTuple):
    """Every passage that holds a term of the query, by ascending id, and its score by BM25."""

    passages: Ints
    scores: Ints
    """In millionths, since the IDF and the term-frequency part are each in thousandths."""

    def relative(self, ids: Ints) -> Floats:
        """Return these passages' scores as shares of the best, and 0 for one that has no score."""
        if not len(self.passages):
            return np.zeros(len(ids))
        at = np.searchsorted(self.passages, ids).clip(max=len(self.passages) - 1)
        return np.where(self.passages[at] == ids, self.scores[at] / self.scores.max(), 0)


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
    passages: dict[str, Ints]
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
    period: dates.Period | None

    def share(self, some: Collection[str]) -> float:
        """Return how much of the query's weight these terms carry."""
        return sum(self.idf.get(term, 0) for term in some) / max(sum(self.idf.values()), 1)


class Terms(NamedTuple):
    """A query's terms, before they are weighed."""

    in_order: list[str]
    ids: dict[str, int]
    """The hash under which each term's postings are stored."""


def split_query(text: str, hasher: Hasher) -> Terms:
    """Return the terms whose postings `read_query` needs."""
    in_order = terms(text)
    return Terms(in_order, {term: hasher.term(term) for term in in_order})


def read_query(
    text: str,
    split: Terms,
    packed: Mapping[int, Packed],
    hasher: Hasher,
    passages: int,
    now: datetime,
) -> Query:
    """Weigh a query, given its terms' postings and the number of live passages in view."""
    in_order, ids = split
    postings = {id_: Postings.of(packed[id_]) for id_ in ids.values()}
    # A term that nothing live holds may still be in history, but is the first to be cut.
    ranked = sorted(ids, key=lambda term: (postings[ids[term]].live or passages + 1, term))
    idf = {term: weights.idf(passages, postings[ids[term]].live) for term in ranked[:_MOST_TERMS]}
    place = {term: at for at, term in enumerate(idf)}
    marked = {t for word in words(text) if not word.text.islower() for t in word_terms(word)}
    return Query(
        text=text,
        idf=idf,
        term_ids={ids[term]: weight for term, weight in idf.items()},
        holders=[postings[ids[term]].live for term in idf],
        passages={term: postings[ids[term]].passages for term in idf},
        bm25=_bm25([(postings[ids[term]], weight) for term, weight in idf.items()]),
        shares=_as_shares([*idf.values()]),
        name_shares=_as_shares([weight * (term in marked) for term, weight in idf.items()]),
        phrases=sorted(
            {(place[a], place[b]) for a, b in pairwise(in_order) if {a, b} <= idf.keys()}
        ),
        literals=literals(text),
        names={span: hasher.entity(span.key) for span in names.every_span(text)},
        period=dates.period(text, now),
    )


def _bm25(weighted: list[tuple[Postings, int]]) -> Bm25:
    """Sum the scores of each term's postings, given with that term's IDF."""
    none = [np.empty(0, np.int64)]
    passages = np.concatenate([one.passages for one, _ in weighted] or none)
    parts = np.concatenate([one.weights * idf for one, idf in weighted] or none)
    # Each term's passages ascend already, and this sort merges such runs.
    order = np.argsort(passages, kind="stable")
    passages = passages[order]
    firsts = np.flatnonzero(np.diff(passages, prepend=-1))
    return Bm25(passages[firsts], np.add.reduceat(parts[order], firsts))


def _as_shares(amounts: list[int]) -> Floats:
    return np.array(amounts, np.float64) / max(sum(amounts), 1)
