"""Reads the statements of a text."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path

import regex

from recollect.extraction.claims import Cardinality
from recollect.extraction.english import rules, triples
from recollect.extraction.english.clauses import parse_clause
from recollect.extraction.english.foreign import is_english
from recollect.extraction.english.idioms import plain_words
from recollect.extraction.english.keys import lookup_keys
from recollect.extraction.english.layout import Sentence, split_sentences
from recollect.extraction.english.lexicon import CUES, NOUNS
from recollect.extraction.english.segments import QUOTES, asserted_segments
from recollect.extraction.english.statement import TEAM, Statement, Terms, capped, topic
from recollect.extraction.english.subjects import Discourse
from recollect.extraction.english.tagger import Tagger
from recollect.extraction.english.values import find_value
from recollect.extraction.english.words import Tokens, mentions, split_words, stem, terms

# A sentence that is longer than this is a list, a log or junk.
_MAX_WORDS = 90
_SURROGATE = regex.compile(r"[\ud800-\udfff]")
_UNSPECIFIC = {stem(noun) for noun in NOUNS.unspecific}
_UNNAMED = regex.compile(r"\p{L}[\p{Ll} '-]*")


class Reader:
    """Reads texts and stated triples. One instance may be shared between threads."""

    def __init__(self, model_path: Path) -> None:
        self._tag = Tagger(model_path).tag

    def read(self, text: str, *, speaker: str, said_at: datetime) -> list[Statement]:
        """Return the statements that `speaker` makes in `text`, in order."""
        text = _SURROGATE.sub("\ufffd", text)
        sentences = [(one, split_words(text, one.start, one.end)) for one in split_sentences(text)]
        alone = sum(bool(terms(words, CUES.filler)) for _, words in sentences) < 2
        discourse, quotes = Discourse(speaker, said_at), 0
        statements: list[Statement] = []
        for sentence, words in sentences:
            discourse.heading = _heading_terms(sentence.heading)
            readable = 0 < len(words) <= _MAX_WORDS and quotes % 2 == 0
            found = self._sentence(sentence, words, discourse, alone=alone) if readable else []
            found = [_in_context(_placed(one, sentence), words, alone=alone) for one in found]
            statements += map(_with_keys, found)
            quotes += sum(word.low in QUOTES for word in words)
            # "Sorry, my mistake." corrects through the sentence that follows it.
            discourse.correcting = not found and mentions(words, CUES.corrections)
        return statements

    def stated(
        self,
        subject: str,
        predicate: str,
        value: str,
        *,
        positive: bool = True,
        single: bool | None = None,
        valid_from: datetime | None = None,
        valid_to: datetime | None = None,
    ) -> Statement:
        """Return a triple in the form that the same fact would have if it were read from text."""
        text = _SURROGATE.sub("\ufffd", triples.as_sentence(subject, predicate, value, self._tag))
        words, discourse = split_words(text, 0, len(text)), Discourse(subject, datetime.now(UTC))
        read = list(self._clauses(words, discourse)) if len(words) <= _MAX_WORDS else []
        literal = triples.literal_statement(subject, predicate, value)
        base = read[0] if len(read) == 1 else literal
        topics = [slot.topic for slot in base.slots]
        slots = base.slots + tuple(slot for slot in literal.slots if slot.topic not in topics)
        if single is not None:
            slots = tuple(replace(slot, holds=Cardinality.ONE) for slot in slots) if single else ()
        elif not triples.is_known_attribute(predicate, slots, text):
            slots = capped(slots, Cardinality.IF_CUED)
        statement = Statement(
            0, 0, subject, predicate, value, base.positive == positive, valid_from, valid_to,
            about=base.about, verb=base.verb, things=base.things, broader=base.broader,
            conditions=base.conditions, media=base.media, slots=slots,
        )  # fmt: skip
        return _with_keys(statement)

    def _sentence(
        self, sentence: Sentence, words: Tokens, discourse: Discourse, *, alone: bool
    ) -> list[Statement]:
        alone = alone and not sentence.is_code  # A line of code is part of some program.
        found = rules.SETTING_LINE.apply(words, discourse, alone) if sentence.is_setting else []
        if found or sentence.is_code:
            return found
        if not is_english(words):
            return rules.OTHER_LANGUAGE.apply(words, discourse)
        worded = any(len(word.text) > 1 for word in words)
        found = list(self._clauses(plain_words(words), discourse)) if worded else []
        return [_in_section(statement, discourse.heading) for statement in found]

    def _clauses(self, words: Tokens, discourse: Discourse) -> Iterator[Statement]:
        sentence = self._tag(words)
        for segment in asserted_segments(sentence):
            _note_last_name([word for word in sentence if word.end <= segment.start], discourse)
            if clause := parse_clause(segment, sentence, discourse):
                yield from rules.read_clause(clause)
        _note_last_name(sentence, discourse)


def _note_last_name(words: Tokens, discourse: Discourse) -> None:
    """Remember the last name after a sentence's first word, which a later "his" may mean."""
    for named, run in groupby(words[1:], key=lambda word: word.is_name):
        if named:
            discourse.last_name = list(run)


def _heading_terms(heading: str) -> Terms:
    """Return the terms by which a heading limits the text under it. A date limits nothing."""
    words = split_words(heading, 0, 200)
    dated = (value := find_value(words)) is not None and value.kind in ("date", "day")
    return () if dated else topic(terms(words, CUES.generic_headings | NOUNS.padding))


def _in_section(statement: Statement, section: Terms) -> Statement:
    """Let "the port" under the heading "Staging" also be called "the staging port"."""
    if not section or statement.own:
        return statement
    placed = [replace(slot, topic=topic(slot.topic, section)) for slot in statement.slots]
    slots = tuple(dict.fromkeys((*statement.slots, *placed)))
    return replace(statement, section=section, slots=slots)


def _placed(statement: Statement, sentence: Sentence) -> Statement:
    """Keep a statement's span inside its clause, and its clause inside its sentence."""
    start, end = statement.clause_start, statement.clause_end
    if not sentence.start <= start < end:
        start, end = sentence.start, sentence.end
    if not start <= statement.start < statement.end <= end:
        statement = replace(statement, start=start, end=end)
    return replace(statement, clause_start=start, clause_end=end)


def _in_context(statement: Statement, sentence: Tokens, *, alone: bool) -> Statement:
    """Note whether it takes the text around a statement to tell which thing its subject is."""
    named = {*statement.about.split(), *statement.conditions} - {*statement.speaker.split()}
    if statement.about != statement.speaker and named <= _UNSPECIFIC:
        start, end = statement.clause_start, statement.clause_end
        beside = terms((word for word in sentence if not start <= word.start < end), CUES.filler)
        slots = capped(statement.slots, Cardinality.PROBABLY_ONE)
        return replace(statement, slots=slots, local=bool(beside) or not alone)
    unnamed = bool(_UNNAMED.fullmatch(statement.subject)) and not statement.own
    return replace(statement, local=unnamed and statement.about != TEAM and not alone)


def _with_keys(statement: Statement) -> Statement:
    single = any(slot.holds >= Cardinality.PROBABLY_ONE for slot in statement.slots)
    return replace(statement, keys=lookup_keys(statement), single=single)
