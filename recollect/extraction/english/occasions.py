"""Reads what limits a whole clause, and the cues that lie in its wording."""

from datetime import datetime

from recollect.extraction.english.clauses import Clause
from recollect.extraction.english.grammar import Verb
from recollect.extraction.english.lexicon import (
    CUES,
    VERBS,
)
from recollect.extraction.english.words import Word, Words, lows, mentions, phrase_at, terms


def is_event(verb: Verb) -> bool:
    """Return whether a verb tells of something that happened, and not of a state."""
    if verb.word and verb.word.low == "born":
        return False
    return verb.tense in ("past", "perfect") or bool(verb.cues & {"ended", "arrival"})


def read_occasion(
    clause: Clause, verb: Verb, cues: set[str], me: tuple[str, ...], said_at: datetime
) -> tuple[str, ...]:
    """Return the terms that limit a whole clause: its label, and a word such as "today"."""
    label = terms(clause.label, CUES.empty_labels)
    occasion = tuple(term for term in label if term not in me)
    passing = take_temporary(clause.words + clause.fronted)[1]
    # A change made today lasts, but not doing something today does not.
    lasting = is_event(verb) and verb.lemma != "leave" and (not verb.negated or "ended" in cues)
    if mentions(clause.words + clause.fronted, CUES.from_now):
        passing = []
    if passing and (not lasting or mentions(passing, CUES.exceptional)):
        occasion += (said_at.date().isoformat(), *terms(passing))
    elif lows(passing) in (["for", "now"], ["temporarily"]):
        cues.add("hedge")
    passes = verb.progressive and mentions(clause.words + clause.fronted, CUES.for_the_time_being)
    if "meanwhile" in cues or (
        passes and verb.lemma in VERBS.stative and not cues & {"change", "over"}
    ):
        occasion += ("@meanwhile",)
    mine = clause.words[0].low in ("i", "we")
    momentary = "right" in lows(clause.words) or (mine and not cues & {"change", "over", "ended"})
    if verb.negated and verb.progressive and momentary and verb.lemma not in VERBS.stative:
        occasion += ("@moment",)
    return occasion


def wording_cues(clause: Clause, subject: Words, verb: Verb) -> set[str]:
    """Return the cues that a clause gives by other means than its adverbs."""
    lowered = lows(clause.words + clause.fronted)
    cues = {"change"} if "new" in lows(subject) or lowered[0] == "actually" else set()
    if "instead" in lowered or ", not" in " ".join(lowered):
        cues.add("change")
    if mentions(clause.words + clause.fronted, CUES.from_now) and not mentions(
        clause.words, CUES.start_times
    ):
        cues.add("change")
    if {"always", "never", "since", "years"} & set(lowered):
        cues.add("lasting")
    if "new" in lows(subject) and verb.lemma != "be" and verb.tense == "present":
        cues.add("hedge")  # the new server may run beside the old one
    if verb.negated and verb.tense == "perfect" and "since" in lowered:
        cues.add("change")
    admitted = {"actually", "turns"} & set(lowered) or "change" in clause.cues
    if verb.tense in ("past", "perfect") and "never" in lowered and admitted:
        cues.add("correction")
    if CUES.additions & set(lowered) or "other" in lows(subject):
        cues.add("addition")
    return cues


def take_temporary(words: Words) -> tuple[list[Word], list[Word]]:
    """Return the words without a phrase such as "today", and then that phrase."""
    lowered = lows(words)
    for index in range(len(words)):
        phrase = phrase_at(lowered, index, CUES.temporary)
        if phrase and lowered[index - 1] not in ("to", "is"):
            end = index + len(phrase.split())
            return [*words[:index], *words[end:]], list(words[index:end])
    return list(words), []
