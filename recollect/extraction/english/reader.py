"""Reads the statements of a text."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import regex

from recollect.extraction.claims import Cardinality
from recollect.extraction.english import foreign, rules, triples
from recollect.extraction.english.clauses import Clause, asserted_clauses
from recollect.extraction.english.episodes import (
    mark_past_episodes,
    names_outsiders,
    tells_of_meeting,
)
from recollect.extraction.english.idioms import plain_words
from recollect.extraction.english.keys import lookup_keys
from recollect.extraction.english.layout import Sentence, split_sentences
from recollect.extraction.english.lexicon import (
    CUES,
    NOUNS,
)
from recollect.extraction.english.proposition import Proposition, parse_clause, topic
from recollect.extraction.english.statement import TEAM, Statement
from recollect.extraction.english.subjects import Context
from recollect.extraction.english.tagger import Tagger
from recollect.extraction.english.values import find_value
from recollect.extraction.english.words import Words, lows, mentions, split_words, terms

# Longer than this, a sentence is a list, a log or junk.
_MAX_WORDS = 90
_SURROGATE = regex.compile(r"[\ud800-\udfff]")


class Reader:
    """Holds the tagger. One instance may be shared between threads."""

    def __init__(self, model_path: Path) -> None:
        self._tag = Tagger(model_path).tag

    def read(self, text: str, *, speaker: str, said_at: datetime) -> list[Statement]:
        """Return the statements that `speaker` makes in `text`, in order."""
        text = _SURROGATE.sub("\ufffd", text)
        context = Context(speaker, said_at)
        sentences = list(split_sentences(text))
        records = _record_names(text, sentences)
        statements: list[Statement] = []
        for sentence, record in zip(sentences, records, strict=True):
            found = self._setting(text, sentence, record, context)
            if not (found or sentence.code):
                found = [_in_section(s, sentence) for s in self._prose(text, sentence, context)]
            statements += found
        return [_finish(statement) for statement in statements]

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
        wording = _SURROGATE.sub(
            "\ufffd", triples.as_sentence(subject, predicate, value, self._tag)
        )
        words = split_words(wording, 0, len(wording))
        context = Context(subject, datetime.fromtimestamp(0, UTC))
        read = self._english(words, context) if len(words) <= _MAX_WORDS else []
        plain = triples.literal_statement(subject, predicate, value)
        base = read[0] if len(read) == 1 else plain
        slots = base.slots + tuple(
            slot for slot in plain.slots if slot.topic not in [known.topic for known in base.slots]
        )
        if single is None and not triples.is_known_attribute(predicate, slots, wording):
            slots = tuple(
                replace(slot, holds=min(slot.holds, Cardinality.IF_CUED)) for slot in slots
            )
        if single is not None:
            slots = tuple(replace(slot, holds=Cardinality.ONE) for slot in slots) if single else ()
        statement = Statement(
            0, 0, subject, predicate, value, base.positive == positive, valid_from, valid_to,
            about=base.about, verb=base.verb, things=base.things, broader=base.broader,
            conditions=base.conditions, media=base.media, slots=slots,
        )  # fmt: skip
        return _finish(statement)

    def _setting(
        self, text: str, sentence: Sentence, record: tuple[str, ...], context: Context
    ) -> list[Statement]:
        if sentence.key is None or sentence.value is None:
            return []
        key, value = split_words(text, *sentence.key), split_words(text, *sentence.value)
        if len(key) + len(value) > _MAX_WORDS:
            return []
        clausal = {"is", "are", "i", "we", "?"} & set(lows(key + value))
        clausal |= {"->", "→"} & {word.text for word in value}
        if clausal or all(word.low in CUES.chatter | CUES.corrections for word in key):
            return []
        if mentions(key + value, CUES.supposing):
            return []
        heading = terms(split_words(sentence.heading, 0, 200), CUES.generic_headings)
        found = rules.SETTING_LINE.apply(key, value, replace(context, heading=heading + record))
        return _spanning(found, sentence)

    def _prose(self, text: str, sentence: Sentence, context: Context) -> list[Statement]:
        words = split_words(text, sentence.start, sentence.end)
        if len(words) > _MAX_WORDS or not any(
            len(word.text) > 1 or not word.text.isascii() for word in words
        ):
            return []
        if not foreign.is_english(words):
            return _spanning(rules.OTHER_LANGUAGE.apply(words, context), sentence)
        context.about_work |= mentions(words, NOUNS.jobs | NOUNS.work_talk)
        statements = self._english(plain_words(words), context)
        # "Sorry, my mistake." corrects through the sentence that follows it.
        context.correcting = not statements and mentions(words, CUES.corrections)
        if not statements and not mentions(words, CUES.supposing | {"?"}):
            return _spanning(rules.first_reading(rules.FRAGMENT_RULES, words, context), sentence)
        return statements

    def _english(self, words: Words, context: Context) -> list[Statement]:
        clauses = asserted_clauses(self._tag(words)) if words else []
        mark_past_episodes(clauses, words)
        context.outsiders |= names_outsiders(words)
        statements = list(_read_clauses(clauses, context))
        context.met_someone |= tells_of_meeting(words)
        return statements


def _read_clauses(clauses: list[Clause], context: Context) -> Iterator[Statement]:
    propositions = [parse_clause(clause, context) for clause in clauses]
    for index, proposition in enumerate(propositions):
        if proposition is None:
            continue
        following = [word.low for clause in clauses[index + 1 : index + 2] for word in clause.words]
        if proposition.verb.tense == "formerly" and "still" in following and len(following) < 5:
            continue
        if any(other and _reports_turn(other) for other in propositions[:index]):
            proposition.cues.add("change")
        clause = proposition.clause
        for statement in rules.read_clause(proposition):
            inside = clause.start <= statement.start and statement.end <= clause.end
            start, end = (statement.start, statement.end) if inside else (clause.start, clause.end)
            yield replace(
                statement, start=start, end=end, clause_start=clause.start, clause_end=clause.end
            )


def _reports_turn(said: Proposition) -> bool:
    """Return whether a clause announces a change that the rest of its sentence spells out."""
    turned = said.happened and said.verb.lemma in ("change", "switch", "reverse", "reschedule")
    return bool(said.cues & {"ended", "over"}) or (turned and said.phrase("to") is None)


def _record_names(text: str, sentences: list[Sentence]) -> list[tuple[str, ...]]:
    """Return, for each line, the terms of the last `name: …` line of the same block."""
    names: list[tuple[str, ...]] = []
    name: tuple[str, ...] = ()
    for sentence in sentences:
        if sentence.key is None or sentence.value is None:
            name = ()
        elif text[slice(*sentence.key)].casefold() in NOUNS.record_keys and len(sentences) > 1:
            name = terms(split_words(text, *sentence.value)[:_MAX_WORDS])
        names.append(name)
    return names


def _in_section(statement: Statement, sentence: Sentence) -> Statement:
    """Let "the port" under the heading "Staging" also be called "the staging port"."""
    heading = split_words(sentence.heading, 0, 200)
    dated = (value := find_value(heading)) is not None and value.kind in ("date", "day")
    section = topic(terms(heading, CUES.generic_headings | NOUNS.padding))
    if not section or dated or statement.own:
        return statement
    placed = [replace(slot, topic=topic(slot.topic, section)) for slot in statement.slots]
    slots = tuple(dict.fromkeys((*statement.slots, *placed)))
    return replace(statement, section=section, slots=slots)


def _spanning(statements: list[Statement], sentence: Sentence) -> list[Statement]:
    start, end = sentence.start, sentence.end
    return [
        replace(s, start=start, end=end, clause_start=start, clause_end=end) for s in statements
    ]


def _finish(statement: Statement) -> Statement:
    personal = statement.about == TEAM or (statement.own and "'s " not in statement.subject)
    return replace(
        statement,
        keys=lookup_keys(statement, personal=personal),
        single=any(slot.holds >= Cardinality.PROBABLY_ONE for slot in statement.slots),
    )
