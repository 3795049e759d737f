"""Which words of a passage are no longer true, and how a reader is told."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import regex

from recollect.models.claims import STALE
from recollect.models.recall import ItemClaim

# Only labels are written between these, so stored text cannot forge one.
_OPEN, _CLOSE = "⟦", "⟧"
_DEFUSED = str.maketrans({_OPEN: "[", _CLOSE: "]"})

# These find what stands beside a stale span, to tell whether it would still read without it.
_NEAR = 60
_ENDS_SENTENCE = regex.compile(r"[.!?。！？…][^\w.!?。！？…]*+$")
_NEXT_SENTENCE = regex.compile(r"[^\w\n]*+(?:\n|$)|[.!?。！？…]++(?:\W|$)")
_LINK = regex.compile(r"\W|(?:and|but|so|or|then|though|because)\b")
_OWN_CLAUSE = regex.compile(
    r"\s*+(?:[,;—–]\s*+(?:so|but)\s|;|[,—–]?\s*+(?:(?:and|but|so)\s)?(?=I\b|we\b)"
    r"|,?\s*+(?:and|but|so)\s(?:the|my|our)\s\w++\s\w)"
)
_DEPENDS = regex.compile(
    r"\W*+(?:(?:and|but|so)\s)?(?:it|its|they|their|he|his|she|her|this|that|these|those"
    r"|who|whose|which|where)\b|\s*+[(\[]|,\s(?:an?|the)\s",
    regex.IGNORECASE,
)


@dataclass(frozen=True)
class StaleSpan:
    """A span of a source that is no longer true, or not yet."""

    start: int
    end: int
    label: str
    cut: bool
    """False where the same words also say something that is still true."""

    @property
    def frame(self) -> str:
        """The most text that marking this span adds."""
        return f"{_OPEN}{self.label}: {_CLOSE}"


def label(claim: ItemClaim) -> str:
    """Say why a claim is stale, and since when."""
    if claim.status == "upcoming" or claim.stale_since is None:
        return "not yet true"
    day = claim.stale_since.date().isoformat()
    return f"retracted {day}" if claim.status == "retracted" else f"outdated since {day}"


def stale_spans(claims: Sequence[ItemClaim], *, cut: bool) -> list[StaleSpan]:
    """Return the stale spans in order, without overlap. A wholly stale clause is one span."""
    clauses = defaultdict(list)
    for claim in claims:
        clauses[claim.clause].append(claim)
    true = [claim for claim in claims if claim.status not in STALE]
    spans = []
    for clause, said in clauses.items():
        stale = [claim for claim in said if claim.status in STALE]
        for claim in stale:
            start, end = clause if len(stale) == len(said) else (claim.start, claim.end)
            shared = any(one.start < end and start < one.end for one in true)
            spans.append(
                StaleSpan(start, end, ("partly " * shared) + label(claim), cut and not shared)
            )
    merged: list[StaleSpan] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end, span.label)):
        if merged and span.start < merged[-1].end:
            last = merged[-1]
            merged[-1] = replace(last, end=max(last.end, span.end), cut=last.cut and span.cut)
        else:
            merged.append(span)
    return merged


def _reads_without(text: str, start: int, end: int) -> bool:
    """Return whether the text after a span keeps its meaning when the span is cut out.

    A relative clause, a pronoun or a bracket would lose what it refers to, and a second verb would
    lose its subject.
    """
    before, span, after = (
        text[max(start - _NEAR, 0) : start],
        text[start:end],
        text[end : end + _NEAR],
    )
    if _DEPENDS.match(after):
        return False
    # A span that begins in mid-clause, such as "in Berlin", leaves the subject where it is.
    is_phrase = regex.search(r"\w,? $", before) and not _LINK.match(span)
    ends = _ENDS_SENTENCE.search(span[-_NEAR:]) or _NEXT_SENTENCE.match(after)
    return bool(is_phrase or ends or _OWN_CLAUSE.match(after))


def marked(text: str, offset: int, spans: Sequence[StaleSpan]) -> str:
    """Cut or label each stale span of a text that starts at `offset` in its source.

    A span is labelled, and not cut, where the rest would be unreadable without it.
    """
    text = text.translate(_DEFUSED)
    pieces, position = [], 0
    for span in spans:
        start, end = max(span.start - offset, 0), min(span.end - offset, len(text))
        if start < end:
            kept = "" if span.cut and _reads_without(text, start, end) else f": {text[start:end]}"
            pieces += [text[position:start], f"{_OPEN}{span.label}{kept}{_CLOSE}"]
            position = end
    return "".join([*pieces, text[position:]])
