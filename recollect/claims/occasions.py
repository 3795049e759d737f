"""Reads what limits a whole clause, and the cues that lie in its wording."""

from datetime import datetime

from recollect.claims import lexicon
from recollect.claims.clauses import Clause
from recollect.claims.grammar import Verb
from recollect.claims.words import Word, Words, lows, mentions, phrase_at, terms

_STATIVE = ("use", "live", "work")
_EXCEPTIONAL = lexicon.word_set("once only exceptionally summer few the_week the_day")
_FOR_THE_TIME = lexicon.word_set("until_the until_my until_our this_week this_month")
_STARTS = lexicon.word_set("starting_on starting_at")
_FROM_NOW = lexicon.word_set("as_of starting effective")
_EMPTY_LABELS = lexicon.CHATTER | lexicon.word_set("""notes announcement change changed changes
    status context swap done merged resolved confirmed permanent latest new plan plans policy rule
    confession admission clarification decided outcome result takeaway summary recap tldr tl dr
    breaking alert notice attention warning milestone revision amendment correction official
    personal health career work-wise minor major tiny little another one more follow up followup
    final side story short long random today yesterday schedule""")


def is_event(verb: Verb) -> bool:
    if verb.word and verb.word.low == "born":
        return False
    return verb.tense in ("past", "perfect") or bool(verb.cues & {"ended", "arrival"})


def read_occasion(
    clause: Clause, verb: Verb, cues: set[str], me: tuple[str, ...], said_at: datetime
) -> tuple[str, ...]:
    """The terms that limit a whole clause: its label, and a word such as "today"."""
    label = terms(clause.label, _EMPTY_LABELS)
    occasion = tuple(term for term in label if term not in me)
    passing = take_temporary(clause.words + clause.fronted)[1]
    # A change made today lasts, but not doing something today does not.
    lasting = is_event(verb) and verb.lemma != "leave" and (not verb.negated or "ended" in cues)
    if mentions(clause.words + clause.fronted, _FROM_NOW):
        passing = []
    if passing and (not lasting or mentions(passing, _EXCEPTIONAL)):
        occasion += (said_at.date().isoformat(), *terms(passing))
    elif lows(passing) in (["for", "now"], ["temporarily"]):
        cues.add("hedge")
    passes = verb.progressive and mentions(clause.words + clause.fronted, _FOR_THE_TIME)
    if "meanwhile" in cues or (passes and verb.lemma in _STATIVE and not cues & {"change", "over"}):
        occasion += ("@meanwhile",)
    mine = clause.words[0].low in ("i", "we")
    momentary = "right" in lows(clause.words) or (mine and not cues & {"change", "over", "ended"})
    if verb.negated and verb.progressive and momentary and verb.lemma not in _STATIVE:
        occasion += ("@moment",)
    return occasion


def wording_cues(clause: Clause, subject: Words, verb: Verb) -> set[str]:
    said = lows(clause.words + clause.fronted)
    cues = {"change"} if "new" in lows(subject) or said[0] == "actually" else set()
    if "instead" in said or ", not" in " ".join(said):
        cues.add("change")
    if mentions(clause.words + clause.fronted, _FROM_NOW) and not mentions(clause.words, _STARTS):
        cues.add("change")
    if {"always", "never", "since", "years"} & set(said):
        cues.add("lasting")
    if "new" in lows(subject) and verb.lemma != "be" and verb.tense == "present":
        cues.add("hedge")  # the new server may run beside the old one
    if verb.negated and verb.tense == "perfect" and "since" in said:
        cues.add("change")
    admitted = {"actually", "turns"} & set(said) or "change" in clause.cues
    if verb.tense in ("past", "perfect") and "never" in said and admitted:
        cues.add("correction")
    if {"another", "alongside", "besides", "additional", "extra"} & set(said) or "other" in lows(
        subject
    ):
        cues.add("addition")
    return cues


def take_temporary(words: Words) -> tuple[list[Word], list[Word]]:
    said = lows(words)
    for index in range(len(words)):
        phrase = phrase_at(said, index, lexicon.TEMPORARY)
        if phrase and said[index - 1] not in ("to", "is"):
            end = index + len(phrase.split())
            return [*words[:index], *words[end:]], list(words[index:end])
    return list(words), []
