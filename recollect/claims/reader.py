"""Reads the statements of a text."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import regex

from recollect.claims import classes, frames, lexicon
from recollect.claims.attributes import read_attributes
from recollect.claims.changes import read_change
from recollect.claims.clauses import Clause, asserted_clauses
from recollect.claims.episodes import mark_bygones, names_outsiders, tells_of_meeting
from recollect.claims.equations import read_equation
from recollect.claims.grammar import verb_lemma
from recollect.claims.idioms import plain_words
from recollect.claims.keys import lookup_keys
from recollect.claims.personal import read_personal
from recollect.claims.proposition import Proposition, analyse, name_thing, topic
from recollect.claims.reports import add_outline
from recollect.claims.roles import read_role
from recollect.claims.sentences import Sentence, split_sentences
from recollect.claims.statement import TEAM, Cue, Holds, Slot, Statement
from recollect.claims.subjects import Context
from recollect.claims.tagger import Tagger
from recollect.claims.tastes import read_taste
from recollect.claims.values import find_value
from recollect.claims.words import Words, lows, mentions, split_words, terms

# Longer than this, a sentence is a list, a log or junk.
_MAX_WORDS = 90
_GENERIC_HEADINGS = lexicon.CHATTER | lexicon.word_set("""runbook notes overview configuration
    config settings setup guide readme introduction details summary ports operations handbook
    minutes decisions changelog changes facts misc general""")
_WORK_WORDS = lexicon.word_set("jobs resigned employer my_notice")
_SURROGATE = regex.compile(r"[\ud800-\udfff]")


class Reader:
    """Holds the tagger. One instance may be shared between threads."""

    def __init__(self, model_path: Path) -> None:
        self._tag = Tagger(model_path).tag

    def read(self, text: str, *, speaker: str, said_at: datetime) -> list[Statement]:
        """The statements that `speaker` makes in `text`, in order."""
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
        """A triple, in the form that the same fact would have if it were read from text."""
        wording = _SURROGATE.sub("\ufffd", self._wording(subject, predicate, value))
        words = split_words(wording, 0, len(wording))
        context = Context(subject, datetime.fromtimestamp(0, UTC))
        read = self._english(words, context) if len(words) <= _MAX_WORDS else []
        plain = _plain_triple(subject, predicate, value)
        base = read[0] if len(read) == 1 else plain
        slots = base.slots + tuple(
            slot for slot in plain.slots if slot.topic not in [known.topic for known in base.slots]
        )
        if single is None and not _is_known_attribute(predicate, slots, wording):
            slots = tuple(replace(slot, holds=min(slot.holds, Holds.IF_CUED)) for slot in slots)
        if single is not None:
            slots = tuple(replace(slot, holds=Holds.ONE) for slot in slots) if single else ()
        statement = Statement(
            0, 0, subject, predicate, value, base.positive == positive, valid_from, valid_to,
            about=base.about, verb=base.verb, things=base.things, broader=base.broader,
            conditions=base.conditions, media=base.media, slots=slots,
        )  # fmt: skip
        return _finish(statement)

    def _wording(self, subject: str, predicate: str, value: str) -> str:
        spaced = _spaced(predicate)
        words = self._tag(split_words(f"it {spaced[:200]} this", 0, 210))[1:-1]
        name = subject[:1].upper() + subject[1:]
        if not words:
            return f"{name} is {value}"
        first = words[0]
        if first.low in ("has", "have") and words[1:]:
            return f"{name} {spaced.split(maxsplit=1)[-1]} is {value}"
        if first.low.endswith("ed") or first.tag == "VBN":
            return f"{name} is {spaced} {value}"
        verbal = (
            first.low.endswith("s") and first.tag == "VBZ" and first.low not in classes.ATTRIBUTES
        )
        if (verbal and first.low != "address") or (
            words[-1].low in lexicon.PREPOSITIONS and verb_lemma(first) in lexicon.KNOWN_VERBS
        ):
            return f"{name} {spaced} {value}"
        if words[-1].low in lexicon.PREPOSITIONS:
            return f"{name} is {spaced} {value}"
        return f"My {spaced} is {value}"

    def _setting(
        self, text: str, sentence: Sentence, record: tuple[str, ...], context: Context
    ) -> list[Statement]:
        if sentence.key is None or sentence.value is None:
            return []
        key, value = split_words(text, *sentence.key), split_words(text, *sentence.value)
        clausal = {"is", "are", "i", "we", "?"} & set(lows(key + value))
        clausal |= {"->", "→"} & {word.text for word in value}
        if clausal or all(word.low in lexicon.CHATTER | lexicon.CORRECTIONS for word in key):
            return []
        if mentions(key + value, lexicon.SUPPOSING):
            return []
        heading = terms(split_words(sentence.heading, 0, 200), _GENERIC_HEADINGS)
        found = frames.read_setting(key, value, replace(context, heading=heading + record))
        return [_spanning(found, sentence)] if found else []

    def _prose(self, text: str, sentence: Sentence, context: Context) -> list[Statement]:
        words = split_words(text, sentence.start, sentence.end)
        if len(words) > _MAX_WORDS or not any(
            len(word.text) > 1 or not word.text.isascii() for word in words
        ):
            return []
        if not frames.is_english(words):
            found = frames.read_foreign(words, context)
            return [_spanning(found, sentence)] if found else []
        context.about_work |= mentions(words, classes.JOB_WORDS | _WORK_WORDS)
        statements = self._english(plain_words(words), context)
        # "Sorry, my mistake." corrects through the sentence that follows it.
        context.correcting = not statements and mentions(words, lexicon.CORRECTIONS)
        if not statements and not mentions(words, lexicon.SUPPOSING | {"?"}):
            found = frames.read_fragment(words, context) or frames.read_contact(words, context)
            return [_spanning(found, sentence)] if found else []
        return statements

    def _english(self, words: Words, context: Context) -> list[Statement]:
        clauses = asserted_clauses(self._tag(words)) if words else []
        mark_bygones(clauses, words)
        context.outsiders |= names_outsiders(words)
        statements = list(_read_clauses(clauses, context))
        context.met_someone |= tells_of_meeting(words)
        return statements


def _read_clauses(clauses: list[Clause], context: Context) -> Iterator[Statement]:
    said = [analyse(clause, context) for clause in clauses]
    for index, proposition in enumerate(said):
        if proposition is None:
            continue
        following = [word.low for clause in clauses[index + 1 : index + 2] for word in clause.words]
        if proposition.verb.tense == "formerly" and "still" in following and len(following) < 5:
            continue
        if any(other and _reports_turn(other) for other in said[:index]):
            proposition.cues.add("change")
        clause = proposition.clause
        for statement in add_outline(proposition, _read_proposition(proposition)):
            inside = clause.start <= statement.start and statement.end <= clause.end
            start, end = (statement.start, statement.end) if inside else (clause.start, clause.end)
            yield replace(
                statement, start=start, end=end, clause_start=clause.start, clause_end=clause.end
            )


def _reports_turn(said: Proposition) -> bool:
    """Whether a clause announces a change that the rest of its sentence goes on to spell out."""
    turned = said.happened and said.verb.lemma in ("change", "switch", "reverse", "reschedule")
    return bool(said.cues & {"ended", "over"}) or (turned and said.phrase("to") is None)


def _read_proposition(said: Proposition) -> list[Statement]:
    if tastes := read_taste(said):
        return tastes
    personal = read_personal(said)
    if personal and personal[0].has(Cue.ARRIVAL) and (change := read_change(said)):
        # "We moved to X" may be about a home or a tool. One statement carries both readings.
        home, other = personal[0], change[0]
        about = other.about if other.former else home.about
        return [replace(home, slots=home.slots + other.slots, former=other.former, about=about)]
    return (
        personal
        or read_role(said)
        or read_change(said)
        or read_equation(said)
        or read_attributes(said)
    )


def _record_names(text: str, sentences: list[Sentence]) -> list[tuple[str, ...]]:
    """For each line, the terms of the last `name: …` line of the same block."""
    names: list[tuple[str, ...]] = []
    name: tuple[str, ...] = ()
    for sentence in sentences:
        if sentence.key is None or sentence.value is None:
            name = ()
        elif text[slice(*sentence.key)].casefold() in classes.RECORD_KEYS and len(sentences) > 1:
            name = terms(split_words(text, *sentence.value))
        names.append(name)
    return names


def _in_section(statement: Statement, sentence: Sentence) -> Statement:
    """Lets "the port" under the heading "Staging" also be called "the staging port"."""
    heading = split_words(sentence.heading, 0, 200)
    dated = (value := find_value(heading)) is not None and value.kind in ("date", "day")
    section = topic(terms(heading, _GENERIC_HEADINGS | classes.PADDING))
    if not section or dated or statement.own:
        return statement
    placed = [replace(slot, topic=topic(slot.topic, section)) for slot in statement.slots]
    slots = tuple(dict.fromkeys((*statement.slots, *placed)))
    return replace(statement, section=section, slots=slots)


def _spanning(statement: Statement, sentence: Sentence) -> Statement:
    start, end = sentence.start, sentence.end
    return replace(statement, start=start, end=end, clause_start=start, clause_end=end)


def _plain_triple(subject: str, predicate: str, value: str) -> Statement:
    """A triple taken word for word, for predicates that no grammar covers."""
    owner, name, given = (split_words(part, 0, len(part)) for part in (subject, predicate, value))
    about = terms(owner, classes.PADDING) or (subject.casefold(),)
    around = topic(about, terms(name, classes.PADDING))
    found = find_value(given)
    if found:
        bare = not terms(name, classes.PADDING)
        slot = Slot(
            around, found.kind, found.value, Holds.ONE if bare else Holds.IF_CUED, found.unit
        )
    else:
        slot = Slot(around, "any", terms(given) or (value.casefold(),), Holds.IF_ALIKE)
    things, broader = name_thing(given)
    verb = " ".join(terms(name))
    return Statement(
        0, 0, subject, predicate, value,
        about=" ".join(sorted(about)), verb=verb, things=things, broader=broader, slots=(slot,),
    )  # fmt: skip


def _finish(statement: Statement) -> Statement:
    personal = statement.about == TEAM or (statement.own and "'s " not in statement.subject)
    return replace(
        statement,
        keys=lookup_keys(statement, personal=personal),
        single=any(slot.holds >= Holds.PROBABLY_ONE for slot in statement.slots),
    )


def _is_known_attribute(predicate: str, slots: tuple[Slot, ...], wording: str) -> bool:
    """Whether it holds one value by its word class, and not just by the "is" of our wording."""
    named = set(_spaced(predicate).split())
    known = classes.ATTRIBUTES | classes.OCCUPATIONS | classes.UNIQUE_MARKERS | classes.SINGULARS
    return (
        not wording.startswith("My ")
        or bool(named & known)
        or slots[0].kind not in ("name", "place", "any", "code")
    )


def _spaced(predicate: str) -> str:
    return regex.sub(r"_|(?<=\p{Ll})(?=\p{Lu})", " ", predicate).lower().strip()
