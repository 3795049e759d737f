"""Who or what a clause is about, given what the text has mentioned so far."""

from dataclasses import dataclass, field
from datetime import datetime
from itertools import groupby, takewhile

from recollect.extraction.claims import Cardinality
from recollect.extraction.english.grammar import Phrase
from recollect.extraction.english.lexicon import (
    GRAMMAR,
    NOUNS,
    TASTES,
)
from recollect.extraction.english.statement import TEAM
from recollect.extraction.english.words import Word, Words, lows, spell, split_words, terms


@dataclass(frozen=True, slots=True)
class Subject:
    text: str
    terms: tuple[str, ...]
    kind: str  # speaker, team, name, mine (something of the speaker's) or thing
    words: tuple[Word, ...] = ()
    holds: Cardinality = Cardinality.ONE  # lower when the words may mean someone else next time

    @property
    def about(self) -> str:
        return " ".join(sorted(self.terms))


WE = Subject("we", (TEAM,), "team")


@dataclass(slots=True)
class Context:
    """Who is speaking and when, and what the text has mentioned so far."""

    speaker: str
    said_at: datetime
    heading: tuple[str, ...] = ()
    subject: Subject | None = None
    mentioned: list[Word] = field(default_factory=list)
    named: list[Word] = field(default_factory=list)
    place: list[Word] = field(default_factory=list)
    changed: list[Word] = field(default_factory=list)  # what was last said to have changed
    topical: list[Word] = field(default_factory=list)  # the last thing to be a subject
    acted_on: Subject | None = None
    last_named: list[Word] = field(default_factory=list)  # the last "my …" or "our …"
    correcting: bool = False
    about_work: bool = False
    met_someone: bool = False
    outsiders: bool = False  # people were mentioned whose affairs are not ours

    @property
    def me(self) -> Subject:
        words = split_words(self.speaker, 0, len(self.speaker))
        return Subject(
            self.speaker, terms(words, NOUNS.padding) or (self.speaker.casefold(),), "speaker"
        )


def resolve_subject(words: Words, context: Context) -> Subject | None:
    """Return who or what the words name; None if they name nothing definite."""
    lowered = lows(words)
    if lowered == ["i"]:
        return context.me
    if lowered in (["we"], ["the", "team"], ["our", "team"]) or lowered[-2:] == ["and", "i"]:
        return Subject(spell(words), (TEAM,), "team", tuple(words))
    if lowered in (["it"], ["he"], ["she"], ["they"]):
        known = (lowered[0] in ("it", "they") and context.acted_on) or context.subject
        if known and known.kind not in ("speaker", "team"):
            return known
        person = bool(NOUNS.relatives & set(lows(context.last_named)))
        fits = context.last_named and lowered != ["they"] and person == (lowered != ["it"])
        return resolve_subject(context.last_named, context) if fits else None
    named = terms(words, NOUNS.padding - {"old"}) or terms(words)
    if (
        not named
        or len(words) > 10
        or lowered[0] in GRAMMAR.vague_subjects
        or GRAMMAR.subject_pronouns & set(lowered)
    ):
        return None
    if lowered[-1] in GRAMMAR.vague_subjects:
        return None
    if lowered[0] == "my" or (lowered[0] == "our" and NOUNS.household & set(lowered)):
        return _possession(words, named, context)
    if len(lowered) == 1 and lowered[0] in NOUNS.family_names:
        return Subject(f"{context.speaker}'s {lowered[0]}", (*context.me.terms, *named), "mine")
    kind = "name" if all(word.is_name for word in words) else "thing"
    return Subject(spell(words), named, kind, tuple(words))


def _possession(words: Words, named: tuple[str, ...], context: Context) -> Subject:
    lowered = lows(words)
    several = NOUNS.acquaintances | NOUNS.relatives
    names = [word for word in words[2:] if word.is_name]
    if names and words[-1].is_name and several & set(lowered):
        return Subject(spell(names), terms(names), "name", tuple(names))
    holds = Cardinality.ONE
    if lowered[-1] in several:
        holds = (
            Cardinality.IF_CUED if lowered[-1] in NOUNS.acquaintances else Cardinality.PROBABLY_ONE
        )
    text = f"{context.speaker}'s {spell(words[1:])}"
    return Subject(text, (*context.me.terms, *named), "mine", tuple(words), holds)


def resolve_objects(phrases: list[Phrase], context: Context) -> list[Phrase]:
    """Put the last thing mentioned in place of "it" or "them", and the last name for "his"."""
    for phrase in phrases[:2]:
        lowered = lows(phrase.words)
        if lowered in (["him"], ["her"]) or (
            lowered[0] in ("his", "her") and not terms(phrase.words, TASTES.generic)
        ):
            phrase.words = context.named or phrase.words
        elif lowered in (["it"], ["them"]) or (
            lowered[0] in ("that", "their") and not terms(phrase.words, TASTES.generic)
        ):
            phrase.words = context.mentioned or context.topical or phrase.words
    if about := next((phrase for phrase in phrases if phrase.preposition == "about"), None):
        context.mentioned = about.words
        return phrases
    nominal = phrases and not phrases[0].words[-1].tag.startswith(("PRP", "RB", "JJ"))
    if nominal and terms(phrases[0].words, TASTES.generic | {"fan"}):
        context.mentioned = phrases[0].words
    return phrases


def note_names(words: Words, context: Context) -> None:
    """Remember the last name of two words or more, which a later "his" or "her" may mean."""
    for named, group in groupby(words, key=lambda word: word.is_name):
        if named and len(run := list(group)) > 1:
            context.named = run


def last_definite(words: Words) -> list[Word]:
    """Return the last "my …" or "our …" among the words, which a later "it" may mean."""
    for index in reversed(range(len(words))):
        nouns = list(takewhile(lambda word: word.tag.startswith("NN"), words[index + 1 :]))
        if words[index].low in ("my", "our") and nouns:
            return [words[index], *nouns]
    return []


def resolve_place(words: list[Word], context: Context) -> list[Word]:
    """Put the last "in Oslo" or "at Acme" in place of "there"."""
    if lows(words[:1]) == ["there"]:
        return context.place + words[1:]
    for index, word in enumerate(words[:-1]):
        if word.low in ("in", "at") and words[index + 1].is_name:
            context.place = [word, *takewhile(lambda name: name.is_name, words[index + 1 :])]
    return words
