"""Calling an extractor, with no lock held, and checking what it returns."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from typing import TypeVar

from pydantic import ValidationError

from recollect.extraction.claims import Cardinality, ExtractedClaim, Passage
from recollect.extraction.extractor import Extractor
from recollect.models.base import describe_errors
from recollect.models.stored_claim import StoredClaim
from recollect.services.claims.faults import guarded, misfit

T = TypeVar("T")

_MOST_CLAIMS, _LARGEST_CLAIM = 2000, 200_000
# What stands where something was erased or redacted is no value.
_GAP = re.compile(r"\[erased\b|\berased\]|\[REDACTED:")
_UNSTORABLE = re.compile(r"[\ud800-\udfff]|(?<!\\)(?:\\\\)*+\\u0000")


def extract(extractor: Extractor, passages: Sequence[Passage]) -> list[list[ExtractedClaim]]:
    """Return the claims of each passage, less those that reach into erased or redacted words."""
    answer = guarded(extractor.id, extractor.extract, passages) if passages else []
    found = [_listed(extractor, claims) for claims in _listed(extractor, answer)]
    if len(found) != len(passages):
        raise misfit(extractor.id, f"{len(found)} lists of claims for {len(passages)} passages")
    if any(len(claims) > _MOST_CLAIMS for claims in found):
        raise misfit(extractor.id, f"more than {_MOST_CLAIMS:,} claims for one passage")
    return [
        [c for claim in claims if _is_intact(c := _placed(extractor, claim, passage), passage)]
        for passage, claims in zip(passages, found, strict=True)
    ]


def says_nothing_else(extractor: Extractor, text: str, claims: Sequence[ExtractedClaim]) -> bool:
    """Return whether a passage is out of date once all of these claims are."""
    clauses = [claim.clause_span for claim in claims]
    return bool(guarded(extractor.id, extractor.says_nothing_else, text, clauses))


def interpret(extractor: Extractor, claim: ExtractedClaim, single: bool | None) -> ExtractedClaim:
    """Return a stated claim as an extractor understands it. Its words and window stay its own."""
    bare = ExtractedClaim(
        claim.start,
        claim.end,
        claim.subject,
        claim.attribute,
        claim.value,
        claim.positive,
        claim.cardinality,
        valid_from=claim.valid_from,
        valid_to=claim.valid_to,
    )
    understood = _checked(extractor, guarded(extractor.id, extractor.interpret, bare, single))
    own = ("start", "end", "subject", "attribute", "value", "positive", "valid_from", "valid_to")
    return replace(understood, clause=claim.clause_span, **{n: getattr(claim, n) for n in own})


def reinterpret(extractor: Extractor, claim: ExtractedClaim) -> ExtractedClaim:
    """Interpret a stated claim afresh, without changing whether its attribute holds one value."""
    guess = interpret(extractor, claim, None)
    # Only these two can have been the writer's own word.
    definite = claim.cardinality in (Cardinality.ONE, Cardinality.MANY)
    fits = guess.cardinality == claim.cardinality if definite else guess.single == claim.single
    return guess if fits else interpret(extractor, claim, claim.single)


def _listed(extractor: Extractor, answer: Iterable[T]) -> list[T]:
    """Return an answer as a list. A generator runs the extractor's code, and may never end."""
    if not isinstance(answer, Iterable):
        raise misfit(extractor.id, "something other than a list of claims for each passage")
    return guarded(extractor.id, list, islice(answer, _MOST_CLAIMS + 1))


def _placed(extractor: Extractor, claim: ExtractedClaim, passage: Passage) -> ExtractedClaim:
    claim = _checked(extractor, claim)
    first, last = claim.clause_span
    if not first <= claim.start < claim.end <= last <= len(passage.text):
        raise misfit(extractor.id, "a span that is empty, or lies outside its clause or passage")
    return claim


def _checked(extractor: Extractor, claim: ExtractedClaim) -> ExtractedClaim:
    """Return a claim as it will be once stored and loaded, with its extractor's id."""
    if not isinstance(claim, ExtractedClaim):
        raise misfit(extractor.id, f"a {type(claim).__name__} in place of an ExtractedClaim")
    try:
        stored = StoredClaim.of(claim)
    except ValidationError as error:
        # The place of an error in the hints may be a word of the text.
        errors = [{**one, "loc": one["loc"][:1]} for one in error.errors()]
        raise misfit(extractor.id, f"a claim with {describe_errors(errors)}") from None
    except (TypeError, ValueError):
        raise misfit(extractor.id, "a claim with a field of the wrong type") from None
    text = json.dumps(stored.model_dump(), ensure_ascii=False, default=str)
    if len(text) > _LARGEST_CLAIM or _UNSTORABLE.search(text):
        limit = f"over {_LARGEST_CLAIM:,} characters"
        raise misfit(extractor.id, f"a claim that holds a NUL or a lone surrogate, or is {limit}")
    return stored.content(extractor.id)


def _is_intact(claim: ExtractedClaim, passage: Passage) -> bool:
    start, end = claim.clause_span
    in_words = _GAP.search(f"{claim.subject} {claim.value}")
    return not (in_words or _GAP.search(passage.text, start, end + 1))
