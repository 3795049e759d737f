"""The part of an English sentence in which someone says what they like, need or are."""

import re
from typing import NamedTuple

from recollect.text.purposes import FACT_OF_LIFE, LEAD_IN, TASTE, TASTE_FILLER, in_earnest
from recollect.text.words import terms

_CLAUSE_END = re.compile(r"[,;:.!]| [–—-] |—| (?:but|because|when|and) ")
_FULL_STOP = re.compile(r";| [–—-] |—")
_PRONOUN = re.compile(
    r"\b(?:it|its|him|his|her|them|their|that|those|these|this|there|one)\b", re.IGNORECASE
)
_TAKES_BACK = re.compile(r"\b(?:but|though|except|unless|only|now|any ?more|used to)\b", re.I)


class Remark(NamedTuple):
    """A span of a text, and what it is about."""

    start: int
    end: int
    terms: frozenset[str]
    """Its terms, without those that any remark may have."""
    things: frozenset[str]
    """The terms of the last thing that it takes a view of."""
    is_single: bool
    """Whether it takes a view of one thing at most."""
    is_a_fact: bool
    """Whether it tells of a need or a circumstance, and not of a taste."""
    leans_back: bool
    """Whether it cannot be understood without what was said before."""


def remark(text: str, start: int, end: int) -> Remark:
    """Read one sentence of a text. The span leaves out a lead-in, and an aside at the end."""
    sentence = in_earnest(text[start:end])
    lead_in = LEAD_IN.match(sentence)
    opening = lead_in.end() if lead_in else 0
    views = [*TASTE.finditer(sentence, opening), *FACT_OF_LIFE.finditer(sentence, opening)]
    if not views:
        return Remark(start, end, _terms(sentence), frozenset(), True, False, False)
    views.sort(key=re.Match.end)

    aside = _FULL_STOP.search(sentence, views[-1].end())
    close = (
        aside.start() if aside and not _TAKES_BACK.search(sentence, aside.end()) else end - start
    )
    objects = [_object(sentence, one.end(), close) for one in views]
    points_back = bool(_PRONOUN.match(objects[0].strip()))
    # In "Speaking of jazz, I love it", the lead-in names the thing.
    first = 0 if points_back and not _terms(sentence[opening : views[0].start()]) else opening
    own = _terms(sentence[first:close])
    named = [found for one in objects if not _PRONOUN.match(one.strip()) and (found := _terms(one))]
    things = named[-1] if named else own
    leans_back = points_back and not _terms(sentence[first : views[0].start()])
    is_a_fact = any(one.re is FACT_OF_LIFE for one in views)
    return Remark(start + first, start + close, own, things, len(named) < 2, is_a_fact, leans_back)


def _object(sentence: str, start: int, close: int) -> str:
    end = _CLAUSE_END.search(sentence, start, close)
    return sentence[start : end.start() if end else close]


def _terms(text: str) -> frozenset[str]:
    return frozenset(terms(text)) - TASTE_FILLER
