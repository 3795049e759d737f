"""The built-in English rules as an extractor. The reader's own terms travel as hints."""

from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from functools import cache
from typing import TYPE_CHECKING

from pydantic import TypeAdapter

from recollect.extraction.claims import (
    Cardinality,
    Contradiction,
    ExtractedClaim,
    Passage,
    Similarity,
)
from recollect.extraction.comparison import Comparison
from recollect.extraction.english import chatter, conflicts
from recollect.extraction.english.keys import probe_keys
from recollect.extraction.english.statement import Statement
from recollect.extraction.extractor import Extractor
from recollect.text.markup import last_heading
from recollect.text.sentences import Span

if TYPE_CHECKING:
    from recollect.extraction.english.reader import Reader

# Reading hints back ignores those that the rules no longer have.
_STATEMENT = TypeAdapter(Statement)
# The fields that a statement and a claim both have, under one name.
_COMMON = (
    *("start", "end", "subject", "value", "positive"),
    *("cues", "valid_from", "valid_to", "rule", "section"),
)
_NOT_HINTS = {*_COMMON, "predicate", "single", "keys", "clause_start", "clause_end"}
_HINTS = {field.name for field in fields(Statement)} - _NOT_HINTS


class EnglishExtractor(Extractor):
    name = "english"
    # Raise this with any change to what the rules read, or to how they compare it.
    version = "3"

    def __init__(self, load_reader: Callable[[], "Reader"]) -> None:
        self._load_reader = load_reader

    def extract(self, passages: Sequence[Passage]) -> list[list[ExtractedClaim]]:
        return [self._read(passage) for passage in passages]

    def interpret(self, claim: ExtractedClaim, single: bool | None) -> ExtractedClaim:
        triple = claim.subject, claim.attribute, claim.value
        stated = self._load_reader().stated(*triple, positive=claim.positive, single=single)
        return replace(as_claim(stated), valid_from=claim.valid_from, valid_to=claim.valid_to)

    def comparison(self, similarity: Similarity) -> Comparison:
        return EnglishComparison(similarity)

    def says_nothing_else(self, text: str, clauses: Sequence[Span]) -> bool:
        return chatter.says_nothing_else(text, clauses)

    def _read(self, passage: Passage) -> list[ExtractedClaim]:
        # The reader finds headings in the text, and only a section's first passage holds its own.
        heading = last_heading(passage.heading)
        lead = f"# {heading}\n" if heading else ""
        found = self._load_reader().read(
            lead + passage.text, speaker=passage.speaker, said_at=passage.said_at
        )
        return [as_claim(statement).shifted(-len(lead)) for statement in found]


class EnglishComparison(Comparison):
    quick = True

    def __init__(self, similarity: Similarity) -> None:
        """Likeness in meaning proves no conflict, so `similarity` is not used."""
        self._statement = cache(_as_statement)

    def contradiction(self, earlier: ExtractedClaim, later: ExtractedClaim) -> Contradiction | None:
        old, new = self._statement(earlier), self._statement(later)
        if (found := conflicts.find_conflict(old, new)) is None:
            return None
        named = {*new.section, *(term for slot in new.slots for term in slot.topic)}
        closes = conflicts.closes_period(old, new)
        return replace(found, closes_period=closes, names_section=named >= {*old.section})

    def same(self, one: ExtractedClaim, other: ExtractedClaim) -> bool:
        return conflicts.says_the_same(self._statement(one), self._statement(other))

    def share_attribute(self, one: ExtractedClaim, other: ExtractedClaim) -> bool:
        return any(
            (a.topic, a.kind) == (b.topic, b.kind) and a.holds == b.holds == Cardinality.ONE
            for a in self._statement(one).slots
            for b in self._statement(other).slots
        )


def as_claim(statement: Statement) -> ExtractedClaim:
    """Return one of the reader's statements as a plain claim."""
    active = probe_keys(statement)
    names = (statement.about, *statement.former, statement.gone)
    return ExtractedClaim(
        **{name: getattr(statement, name) for name in _COMMON},
        attribute=statement.predicate,
        cardinality=max((slot.holds for slot in statement.slots), default=Cardinality.MANY),
        clause=(statement.clause_start, statement.clause_end),
        keys=tuple(active),
        passive_keys=tuple(key for key in statement.keys if key not in active),
        mentions=tuple(filter(None, names)),
        hints=_STATEMENT.dump_python(statement, mode="json", include=_HINTS),
    )


def _as_statement(claim: ExtractedClaim) -> Statement:
    plain = {name: getattr(claim, name) for name in _COMMON}
    plain |= {"predicate": claim.attribute, "single": claim.single}
    plain["clause_start"], plain["clause_end"] = claim.clause_span
    plain["keys"] = claim.keys + claim.passive_keys
    return _STATEMENT.validate_python({**claim.hints, **plain})
