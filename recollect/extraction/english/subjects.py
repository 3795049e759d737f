"""Works out who or what a clause is about, given what the text has mentioned so far."""

from dataclasses import dataclass, field
from datetime import datetime

from recollect.extraction.claims import Cardinality
from recollect.extraction.english.lexicon import GRAMMAR, NOUNS
from recollect.extraction.english.statement import TEAM, Terms
from recollect.extraction.english.words import Token, Tokens, lows, spell, terms, text_terms


@dataclass(frozen=True, slots=True)
class Referent:
    """The person or thing that a subject stands for."""

    text: str
    terms: Terms
    kind: str  # This is speaker, team, name, mine (something of the speaker's) or thing.
    words: tuple[Token, ...] = ()
    holds: Cardinality = Cardinality.ONE  # It is lower if the words may mean another next time.

    @property
    def about(self) -> str:
        """Return the key under which statements about this subject are found."""
        return " ".join(sorted(self.terms))

    @property
    def is_first_person(self) -> bool:
        """Return whether the subject is "I" or "we"."""
        return self.kind in ("speaker", "team")


WE = Referent("we", (TEAM,), "team")


@dataclass(slots=True)
class Discourse:
    """Who is speaking and when, and what the text has said so far."""

    speaker: str
    said_at: datetime
    heading: Terms = ()
    subject: Referent | None = None  # This is the subject of the clause before.
    last_name: list[Token] = field(default_factory=list)
    correcting: bool = False  # The sentence before was an apology such as "My mistake."

    @property
    def me(self) -> Referent:
        """Return the speaker as a subject."""
        name = text_terms(self.speaker, NOUNS.padding) or (self.speaker.casefold(),)
        return Referent(self.speaker, name, "speaker")


def resolve_subject(words: Tokens, discourse: Discourse) -> Referent | None:
    """Return who or what the words name, or None if they name nothing definite."""
    lowered = lows(words)
    if lowered == ["i"]:
        return discourse.me
    if lowered in (["we"], ["our", "team"]) or lowered[-2:] == ["and", "i"]:
        return Referent(spell(words), (TEAM,), "team", tuple(words))
    named = terms(words, NOUNS.padding - {"old"}) or terms(words)
    if not named or len(words) > 10 or GRAMMAR.subject_pronouns & set(lowered):
        return None
    if {lowered[0], lowered[-1]} & GRAMMAR.vague_subjects:
        return None
    if lowered[0] == "my" or (lowered[0] == "our" and NOUNS.household & set(lowered)):
        return _possession(words, named, discourse)
    kind = "name" if all(word.is_name for word in words) else "thing"
    return Referent(spell(words), named, kind, tuple(words))


def _possession(words: Tokens, named: Terms, discourse: Discourse) -> Referent:
    """Return the subject of "my car" or of "my sister Noor"."""
    several = NOUNS.acquaintances | NOUNS.relatives
    if words[2:] and words[-1].is_name and several & set(lows(words)):
        name = [word for word in words[2:] if word.is_name]
        return Referent(spell(name), terms(name), "name", tuple(name))
    holds = Cardinality.ONE
    if words[-1].low in NOUNS.acquaintances:
        holds = Cardinality.MANY
    elif words[-1].low in several or ("'s" in lows(words) and words[1].low in several):
        holds = Cardinality.IF_CUED
    text = f"{discourse.speaker}'s {spell(words[1:])}"
    return Referent(text, (*discourse.me.terms, *named), "mine", tuple(words), holds)
