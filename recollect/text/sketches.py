"""A passage's terms and names as packed hashes, so that ranking need not read its text again.

Stored passages depend on these layouts: changing one needs a re-index.
"""

import struct
from bisect import bisect_right
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recollect.text.hashing import Hasher
from recollect.text.names import Name
from recollect.text.sentences import Span
from recollect.text.weights import term_weights
from recollect.text.words import terms

TERM = np.dtype([("term", "<i8"), ("weight", "<u2"), ("part", "u1")])
_TERM_FIELDS = struct.Struct("<qHB")
_SPAN = np.dtype([("entity", "<i8"), ("start", "<u2"), ("end", "<u2"), ("part", "u1")])
_SPAN_FIELDS = struct.Struct("<qHHB")
_LINK = struct.Struct("<qqHHB")
# The parts of a passage: its title, whatever else it is cited by, and then each sentence.
TITLE, FRONT, _FIRST_SENTENCE, PARTS = 0, 1, 2, 64
_LAST = PARTS - 1


class Sketch(NamedTuple):
    weights: dict[int, int]
    """BM25's term-frequency part, by hashed term."""
    packed: bytes
    """A `TERM` for each term in reading order."""


class NameSpan(NamedTuple):
    entity: int
    start: int
    end: int
    part: int
    """`TITLE` for a name of the passage's own source."""


class LinkSpan(NamedTuple):
    """One address that a link may mean, or one by which links reach the passage itself."""

    address: int
    anchor: int
    """0 for a link to a whole source."""
    start: int
    end: int
    part: int
    """`TITLE` for an address of the passage's own source, and `FRONT` for an anchor in it."""


def sketch(title: str, front: str, sentences: Iterable[list[str]], hasher: Hasher) -> Sketch:
    """`front` is what is indexed ahead of the text, and `sentences` are the terms of each.

    The title counts only as part of either.
    """
    parts = [terms(front, indexing=True), *sentences]
    weights = term_weights([term for part in parts for term in part])
    ids = {term: hasher.term(term) for term in weights}
    titled = [term for term in terms(title, indexing=True) if term in weights]
    records = [
        _TERM_FIELDS.pack(ids[term], weights[term], min(number, _LAST))
        for number, part in enumerate([titled, *parts])
        for term in part
    ]
    by_id = {ids[term]: weight for term, weight in weights.items()}
    return Sketch(by_id, b"".join(records))


def pack_spans(
    own: Iterable[str], names: Iterable[Name], sentences: Sequence[Span], hasher: Hasher
) -> bytes:
    pack, entity = _SPAN_FIELDS.pack, hasher.entity
    records = [pack(entity(key), 0, 0, TITLE) for key in own]
    records += [
        pack(entity(key), start, end, part_at(start, sentences)) for key, start, end in names
    ]
    return b"".join(records)


def part_at(offset: int, sentences: Sequence[Span]) -> int:
    """Return the part of a passage that an offset in its text lies in."""
    number = bisect_right(sentences, offset, lo=1, key=lambda sentence: sentence[0]) - 1
    return min(_FIRST_SENTENCE + number, _LAST)


def pack_links(own: Iterable[int], anchors: Iterable[int], links: Iterable[LinkSpan]) -> bytes:
    """Pack the addresses of a passage's source, the passage's anchors, and its links."""
    records = [LinkSpan(address, 0, 0, 0, TITLE) for address in own]
    records += [LinkSpan(0, anchor, 0, 0, FRONT) for anchor in anchors]
    return b"".join(_LINK.pack(*one) for one in (*records, *links))


def links_of(packed: bytes) -> list[LinkSpan]:
    """Return the records that `pack_links` packed, in the same order."""
    return [LinkSpan(*record) for record in _LINK.iter_unpack(packed)]


def entity_array(spans: bytes) -> NDArray[np.int64]:
    return np.frombuffer(spans, _SPAN)["entity"]


def entities(spans: bytes) -> list[int]:
    found: list[int] = entity_array(spans).tolist()
    return found


def packed_entity(entity: int) -> bytes:
    """Return the bytes by which packed spans and links hold an entity."""
    return entity.to_bytes(8, "little", signed=True)


def own_entities(spans: bytes) -> list[int]:
    """Return the names of a passage's own source, with its whole title first."""
    records = takewhile(lambda record: record[3] == TITLE, _SPAN_FIELDS.iter_unpack(spans))
    return [record[0] for record in records]


def all_spans(spans: bytes) -> Iterator[tuple[int, int, int, int]]:
    """Yield the fields of each `NameSpan`."""
    return _SPAN_FIELDS.iter_unpack(spans)


def spans_of(spans: bytes, wanted: Container[int]) -> list[NameSpan]:
    """Those spans that name one of these entities."""
    records = np.frombuffer(spans, _SPAN)
    kept = [at for at, entity in enumerate(records["entity"].tolist()) if entity in wanted]
    return [NameSpan(*record) for record in records[kept].tolist()]


def all_terms(packed: bytes) -> list[int]:
    found: list[int] = np.frombuffer(packed, TERM)["term"].tolist()
    return found


def title_terms(packed: bytes) -> set[int]:
    found = set()
    for term, _, part in _TERM_FIELDS.iter_unpack(packed):
        if part != TITLE:
            break
        found.add(term)
    return found
