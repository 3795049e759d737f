"""BM25, split in two so that nothing stored depends on the rest of the corpus.

The term-frequency part is stored, against a fixed reference length. IDF is applied at query
time. Both are whole thousandths, so a sum is the same in whatever order it is taken.
"""

import math
from collections import Counter
from collections.abc import Sequence

from recollect.text.markup import fenced, last_heading, plain

SCALE = 1000
UNSEEN_WEIGHT = 1
"""The weight of a term that finds a passage but says nothing of it, as in a link's target."""
_K1, _B = 1.2, 0.75
_REFERENCE_TERMS = 60


def term_weights(terms: Sequence[str]) -> dict[str, int]:
    norm = _K1 * (1 - _B + _B * len(terms) / _REFERENCE_TERMS)
    return {term: round(SCALE * n * (_K1 + 1) / (n + norm)) for term, n in Counter(terms).items()}


def idf(passages: int, holders: int) -> int:
    """Never 0, so that a word which every passage holds still matches."""
    rest = max(passages - holders, 0)
    return max(1, round(SCALE * math.log(1 + (rest + 0.5) / (holders + 0.5))))


def indexed_text(title: str | None, author: str | None, heading: str, text: str) -> str:
    """Return what is embedded for a passage: its plain text, behind what it would be cited as."""
    seen = plain(text, fenced(text, len(text))).text
    front = cited_as(title, author, heading, seen)
    return f"{front}: {seen}" if front else seen


def cited_as(title: str | None, author: str | None, heading: str, text: str) -> str:
    """Return a passage's author, title and headings, less what its plain text opens with."""
    own_heading = last_heading(heading)
    if own_heading and own_heading in text[:200] and text.startswith("#"):
        heading = heading.removesuffix(own_heading).removesuffix(" › ")
    if title and heading.startswith(title):
        title = None
    return " › ".join(part for part in (author, title, heading) if part)
