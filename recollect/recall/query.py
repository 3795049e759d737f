"""A query, read once for all routes."""

from dataclasses import dataclass

from recollect.store.search import Search
from recollect.text import names, weights
from recollect.text.hashing import Hasher
from recollect.text.literals import Literal, literals
from recollect.text.words import terms

# Past this many terms, the commonest add time and no precision.
_MOST_TERMS = 64


@dataclass(frozen=True)
class Query:
    text: str
    idf: dict[str, int]
    """Of each term, rarest first."""
    term_ids: dict[int, int]
    """The same by hashed term."""
    literals: list[Literal]
    names: dict[names.Name, int]
    """Every span that could name an entity, with that entity's id."""
    hasher: Hasher

    @property
    def full_match(self) -> int:
        """The BM25 score of a passage of ordinary length that holds each term once."""
        return weights.SCALE * sum(self.idf.values())

    def share(self, some: tuple[str, ...]) -> float:
        """How much of the query's weight these terms carry."""
        total = sum(self.idf.values())
        return sum(self.idf.get(term, 0) for term in some) / total if total and some else 1.0


def read_query(text: str, search: Search, hasher: Hasher, passages: int) -> Query:
    ids = {term: hasher.term(term) for term in terms(text)}
    holders = search.holders(list(ids.values())) if ids else {}
    # A term that nothing live holds may still be in history, but is the first to be cut.
    ranked = sorted(ids, key=lambda term: (holders[ids[term]] or passages + 1, term))
    idf = {term: weights.idf(passages, holders[ids[term]]) for term in ranked[:_MOST_TERMS]}
    spans = names.possible_titles(text, any_case=True)
    return Query(
        text=text,
        idf=idf,
        term_ids={ids[term]: weight for term, weight in idf.items()},
        literals=literals(text),
        names={span: hasher.entity(span.key) for span in spans},
        hasher=hasher,
    )
