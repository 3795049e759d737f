"""Cutting a passage down to one thing that it says, and telling when two say the same."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from recollect.models.claims import STALE
from recollect.models.recall import Item
from recollect.search import blocks
from recollect.search.excerpts import Clues
from recollect.text.purposes import FILLER, Statement, Voice, statements, voice_of
from recollect.text.tokens import QUARTERS, quarters
from recollect.text.words import word_terms, words

LINE_TOKENS = 120
# A sentence that starts so, or is this short, is read with the one before it.
_LEANS_BACK = re.compile(r"\W{0,4}(?:it|its|that|this|these|those|they|so|which|same)\b", re.I)
_FEW_WORDS = 5
_NEGATION = re.compile(r"\b(?:not?|never|avoid|without|dont|stop)\b|n['’]t\b", re.IGNORECASE)
# A line repeats another that holds this share of its terms.
_REPEATED = 0.7


def voice(item: Item) -> Voice:
    """Return whose words an item holds."""
    return voice_of(item.kind, item.role, item.metadata)


def true_statements(item: Item) -> list[Statement]:
    """Return an item's statements, but for those whose claims have all been superseded."""

    def is_stale(one: Statement) -> bool:
        start, end = item.start + one.start, item.start + one.end
        made = [claim for claim in item.claims if claim.start < end and start < claim.end]
        return bool(made) and all(claim.status in STALE for claim in made)

    return [one for one in statements(item.text, voice(item), item.heading) if not is_stale(one)]


def around(item: Item, start: int, end: int, said: Sequence[Statement] = ()) -> Item:
    """Return the excerpt that shows a span of an item's text. A short note is shown whole."""
    if voice(item) not in ("note", "document"):
        sentence = item.text[start:end]
        before = [one.start for one in said if 0 < start - one.end <= 2]
        if before and (_LEANS_BACK.match(sentence) or len(sentence.split()) < _FEW_WORDS):
            start = before[0]
        # A colon announces a list or a block of code.
        reach = len(item.text) if sentence.rstrip("*").endswith(":") else end
        item, start, end = blocks.narrowed(item, start, reach), 0, end - start
    return within(item, Clues({}, spans=[(start, end)]), LINE_TOKENS * QUARTERS)


def within(item: Item, clues: Clues, room: int) -> Item:
    """Return the excerpt of an item that keeps the clues and fits in some quarters of a token."""
    cut = blocks.shortened(item, clues, room, quarters)
    claims = [one for one in cut.claims if one.start < cut.end and cut.start < one.end]
    return cut.model_copy(update={"claims": claims})


def overlaps(one: Item, other: Item) -> bool:
    """Say whether two excerpts show some of the same stored text."""
    return one.source_id == other.source_id and one.start < other.end and other.start < one.end


class Gist(NamedTuple):
    """What is compared of a text to find a repeat."""

    terms: list[str]
    is_negative: bool
    folded: str


def gist(text: str) -> Gist:
    """Return a text's terms in order, without those that any rule or decision may have."""
    held = [term for word in words(text) for term in word_terms(word) if term not in FILLER]
    return Gist(held, _NEGATION.search(text) is not None, text.casefold())


def repeats(text: Gist, shown: Gist) -> bool:
    """Say whether a text adds nothing to one that is shown.

    It does add something if it has another number, or another word in the same place, as "use tabs"
    has beside "use spaces".
    """
    ours, theirs = {*text.terms}, {*shown.terms}
    missing = ours - theirs
    if not ours or len(missing) > (1 - _REPEATED) * len(ours):
        return text.folded == shown.folded
    return (
        text.is_negative == shown.is_negative
        and all(map(str.isalpha, missing))
        and {*_slots(text.terms, missing)}.isdisjoint(_slots(shown.terms, theirs - ours))
    )


def _slots(held: Sequence[str], these: set[str]) -> Iterator[tuple[str, str]]:
    """Yield the terms that stand on either side of each of `these`."""
    padded = ["", *held, ""]
    return ((padded[at], padded[at + 2]) for at, term in enumerate(held) if term in these)
