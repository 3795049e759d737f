"""Tells whether a passage says anything besides its claims."""

from collections.abc import Sequence

from recollect.extraction.english.lexicon import CUES
from recollect.text.sentences import Span
from recollect.text.words import words


def says_nothing_else(text: str, clauses: Sequence[Span]) -> bool:
    """Return whether only greetings and filler are left once the clauses are taken away."""
    return all(
        word.stop or word.folded in CUES.chatter or any(a <= word.start < b for a, b in clauses)
        for word in words(text)
    )
