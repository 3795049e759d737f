"""How one draft relates to one note."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from recollect.extraction.claims import ExtractedClaim
from recollect.extraction.comparison import Comparison
from recollect.extraction.keys import lookup_keys
from recollect.services.capture.wording import Wording

# Cosines of the default embedder, which tells only English sentences apart.
RELATED_COSINE = 0.45
_PARAPHRASE_COSINE, _SUPPORTING_COSINE = 0.8, 0.3
# Dice overlaps of content terms.
_SAME_WORDS, _SOME_WORDS = 0.6, 0.2
_CONTAINED = 0.8


@dataclass(frozen=True)
class Text:
    wording: Wording
    statements: Sequence[ExtractedClaim]


@dataclass(frozen=True)
class Likeness:
    relationship: Literal["update_candidate", "related"]
    reason: str
    score: float
    matched: list[str]


def compare(
    draft: Text, note: Text, cosine: float, outdates: float, comparison: Comparison
) -> Likeness | None:
    """Return how a draft relates to a note, or None if it does not.

    `outdates` is the probability that the model of likely changes gives, if it finds a change.
    """
    ours, theirs = draft.wording, note.wording
    shared = [term for term in ours.terms if term in theirs.terms]
    overlap = 2 * len(shared) / (len(ours.terms) + len(theirs.terms))
    cosine = cosine if ours.english and theirs.english else 0
    score = (overlap + cosine) / 2 if cosine else overlap
    matched = [ours.terms[term] for term in shared]
    reason = _by_claims(draft, note, comparison) or _by_words(ours, theirs, shared, overlap, cosine)
    if reason or outdates:
        reason = reason or "is probably outdated by the draft"
        return Likeness("update_candidate", reason, max(score, outdates), matched)

    telling = [term for term in shared if not term.isdigit()]
    named = any(term in ours.names or term in theirs.names for term in telling)
    if cosine >= RELATED_COSINE:
        return Likeness("related", "is about the same topic", score, matched)
    plausible = cosine >= _SUPPORTING_COSINE or (not cosine and overlap >= _SOME_WORDS)
    if (telling and plausible) or (len(telling) >= 2 and (named or overlap >= _SOME_WORDS)):
        return Likeness("related", "shares its subject, but says something else", score, matched)
    return None


def _by_claims(draft: Text, note: Text, comparison: Comparison) -> str | None:
    pairs = [(old, new) for old in note.statements for new in draft.statements]
    comparable = [
        (old, new) for old, new in pairs if {*lookup_keys(old).every} & {*lookup_keys(new).every}
    ]
    if any(comparison.contradiction(old, new) for old, new in comparable):
        return "says otherwise about the same thing"
    if any(comparison.same(old, new) for old, new in comparable):
        return "states the same fact"
    return None


def _by_words(
    ours: Wording, theirs: Wording, shared: list[str], overlap: float, cosine: float
) -> str | None:
    if len(shared) >= 3 and len(shared) >= _CONTAINED * min(len(ours.terms), len(theirs.terms)):
        return "holds nearly all of the draft, or the draft of it"
    if len(shared) >= 2 and overlap >= _SAME_WORDS:
        return "has nearly the same words"
    if cosine >= _PARAPHRASE_COSINE:
        return "says nearly the same in other words"
    return None
