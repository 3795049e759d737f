"""How one passage matches the query, measured from its sketch."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recollect.models.sources import Status
from recollect.search.query import TOLD_WITHIN, Floats, Query
from recollect.search.routes import ExactHits, TitleMatch
from recollect.store.search import PassageRow
from recollect.text import sketches, weights
from recollect.text.markup import last_heading
from recollect.text.words import heading_terms

# That a passage holds a term says far more than how often it does.
_SATURATION = 0.3
# A source may have this much white space around its only passage.
_MARGIN = 40
_UNNAMED = TitleMatch(0, False, 1)


class Match(NamedTuple):
    """What the routes found out about one passage. A route that is off contributes zeros.

    Shares are of the query's weight.
    """

    id: int
    version: int
    source: bytes
    order: bytes
    """A key that breaks ties by content."""
    status: Status
    row: PassageRow
    share: float
    """The share of the terms that the passage holds."""
    words: Floats
    """By query term, how well the passage holds it: about 1, or else 0."""
    titled: Floats
    """By query term, 1 if the title holds it."""
    parts: Floats
    """By part of the passage, the share that it adds to the title's."""
    sentence: float
    """The share in the title and the best sentence."""
    phrases: float
    """The share that stands side by side as it does in the query."""
    cosine: float
    named: bool
    """Whether the query holds the title, as a name."""
    named_share: float
    """The share that the title takes up in the query."""
    namesakes: float
    """The logarithm of the number of sources that have that title."""
    literal: float
    """The share that the passage holds to the letter."""
    heading: float
    """How much of its own heading is in the query."""
    is_section: bool
    """Whether its source has other passages too."""
    in_period: bool
    after_period: bool
    is_hit: bool = True
    """Whether a route found it, and not just a link or its place beside a hit."""
    entry: float = 0
    """How firmly the graph ties it to an entity in the query."""
    earlier_words: float = 0
    """The share that it holds of the turns before the query, if the query follows on from them."""
    earlier_cosine: float = 0
    """Its cosine with the query and those turns together."""


def measure(
    found: Sequence[PassageRow], query: Query, exact: ExactHits, *, by_words: bool
) -> dict[int, Match]:
    """Measure passages against the query. Their words count only if `by_words`."""
    words, titled, parts, phrases = _words(
        [one.sketch if by_words else b"" for one in found], query
    )
    sentence = ((titled * query.shares).sum(axis=1) + parts.max(axis=1)).tolist()
    share = (words * query.shares).sum(axis=1).tolist()
    start, end = (moment.timestamp() for moment in query.period[:2]) if query.period else (0, 0)
    told_by = end + TOLD_WITHIN.total_seconds() if query.period else 0
    paths = {one.heading for one, held in zip(found, share, strict=True) if held and one.heading}
    measured, asked = {}, {path: _asked_share(path, query) for path in paths}
    for at, one in enumerate(found):
        title = exact.named.get(one.version_id, _UNNAMED)
        measured[one.id] = Match(
            id=one.id,
            version=one.version_id,
            source=one.source,
            order=one.order,
            status=one.status,
            row=one,
            share=share[at],
            words=words[at],
            titled=titled[at],
            parts=parts[at],
            sentence=sentence[at],
            phrases=phrases[at],
            cosine=max(one.cosine, 0),
            named=title.as_name,
            named_share=title.share,
            namesakes=math.log(title.namesakes),
            literal=exact.literal.get(one.id, 0) + exact.labelled.get(one.source, 0),
            heading=asked.get(one.heading, 0) if share[at] else 0,
            is_section=not one.lead or one.source_bytes > len(one.text.encode()) + _MARGIN,
            in_period=start <= one.said_at < end,
            after_period=end <= one.said_at < told_by,
        )
    return measured


def shares_held(found: Sequence[PassageRow], query: Query) -> list[float]:
    """Return the share of a query's terms that each passage holds."""
    words, *_ = _words([one.sketch for one in found], query)
    held: list[float] = (words * query.shares).sum(axis=1).tolist()
    return held


def _asked_share(path: str, query: Query) -> float:
    """Return how much of the last of a path of headings is in the query."""
    held = heading_terms(last_heading(path))
    return len(held & query.idf.keys()) / len(held) if held else 0


def _words(packed: Sequence[bytes], query: Query) -> tuple[Floats, Floats, Floats, list[float]]:
    """Compute `words`, `titled`, `parts` and `phrases` for all passages at once."""
    records = np.frombuffer(b"".join(packed), sketches.TERM)
    sizes = [len(one) // sketches.TERM.itemsize for one in packed]
    hits, term = _find(records["term"], np.array([*query.term_ids], np.int64))
    row, part = np.repeat(np.arange(len(packed)), sizes)[hits], records["part"][hits]

    words = np.zeros((len(packed), len(query.idf)))
    words[row, term] = (records["weight"][hits] / weights.SCALE) ** _SATURATION
    titled, in_title = np.zeros_like(words), part == sketches.TITLE
    titled[row[in_title], term[in_title]] = 1
    held = np.zeros((len(packed), sketches.PARTS, len(query.idf)), np.bool_)
    held[row, part, term] = titled[row, term] == 0
    rows, parts, asked_terms = np.unravel_index(np.flatnonzero(held), held.shape)
    by_part = np.zeros(held.shape[:2])
    np.add.at(by_part, (rows, parts), query.shares[asked_terms])

    next_to = np.flatnonzero((np.diff(hits) == 1) & (np.diff(row) == 0))
    pairs = zip(
        *(a.tolist() for a in (row[next_to], term[next_to], term[next_to + 1])), strict=True
    )
    phrases, shares, asked = [0.0] * len(packed), query.shares.tolist(), set(query.phrases)
    for at, first, second in sorted(set(pairs)):
        if (first, second) in asked:
            phrases[at] += (shares[first] + shares[second]) / 2
    return words, titled, by_part, phrases


def _find(
    among: NDArray[np.int64], wanted: NDArray[np.int64]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the places in `among` that hold a wanted number, and its place in `wanted`."""
    among = np.ascontiguousarray(among)
    which, places = np.divmod(np.flatnonzero(wanted[:, None] == among), max(len(among), 1))
    order = np.argsort(places)
    return places[order], which[order]
