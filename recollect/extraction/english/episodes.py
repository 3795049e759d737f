"""Tells a change that still holds from one that was only an episode, or someone else's."""

import regex

from recollect.extraction.english.clauses import Clause
from recollect.extraction.english.grammar import Verb
from recollect.extraction.english.lexicon import (
    NOUNS,
    VERBS,
)
from recollect.extraction.english.words import Words, lows, mentions

_PERIOD = (
    r"(?:second|minute|hour|day|night|week|weekend|fortnight|month|year|semester|term|season"
    r"|summer|winter|sprint|while|bit|spell|stint)s?"
)
_FOR_A_WHILE = regex.compile(
    rf"\bfor (?:about |almost |nearly |just )?(?!the (?:next|coming|rest)|each|every|this|next)"
    rf"(?:\S+ ){{1,3}}?{_PERIOD}(?= (?:in|on|at|during|after|before|back|when|to|and|last|as)\b|$)"
)
_LONG_AGO = regex.compile(
    r"(?:^|\b(?:many|some|few) |(?<!\d|\b(?:two|three|four) ))"
    r"\b(?:years|decades|moons) (?:ago|back)\b"
    r"|\b(?:at|in|with) (?:my|our|a) (?:last|previous|old|former|first)"
    r" (?:company|job|employer|team|startup|role|firm|workplace|gig)\b"
    r"|\bin my (?:teens|twenties|thirties|youth)\b|\bback in (?:the day|school|college|uni)"
    r"|\b(?:i|we) (?:once|briefly) |\bat my (?:old|former|previous) |\bat the age of "
    r"|^i (?:moved|joined|started|became|relocated) .* at (?:1[3-9]|[2-6]\d)$"
    r"|\bas an? (?:student|baby|toddler|teen|boy|girl|undergrad\w*)\b"
    r"|\bin the (?:early |late )?(?:(?:six|seven|eigh|nine|nough)ties|(?:19|20)?\d0s)\b"
    r"|\b(?:during|in|for) (?:the|a|an|our) (?:\S+ )?(?:drill|rehearsal|exercise|simulation)\b"
    r"|\b(?:straight|fresh|right) (?:out of|after|from) (?:school|college|uni)"
)
_UNDONE = regex.compile(
    r"\b(?:but|then|and) (?:\S+ ){0,4}?(?:"
    r"(?:switched|moved|rolled|roll|changed|went|came|put|set) (?:it |that |them )?back"
    r"(?! to| in| from)"
    r"|(?:reverted|revert|undid)(?! to)|(?:it|that) did not (?:last|stick)|relapsed|came home)\b"
    r"|(?<=[,;—–] )(?:but )?(?:(?:just|only) (?:that|this|the) once|as a one-off)"
)
_REMINISCING = regex.compile(
    r"\b(?:growing up|i (?:still )?remember|last time (?:we|i)|back when|in those days"
    r"|early in my career|during (?:the pandemic|covid|lockdown))\b"
)
_MEETING = regex.compile(r"\b(?:met|saw|(?:ran|bumped) into|heard from|caught up with) $")


def is_episode(clause: Clause, verb: Verb) -> bool:
    """Return whether a change held only for a while, on one machine or long ago."""
    if verb.tense != "past" and not verb.cues & {"ended", "arrival"}:
        return False
    parts = [" ".join(lows(words)) for words in (clause.words, clause.fronted)]
    first = verb.lemma.split()[0]
    if not (first in VERBS.altering or verb.cues & {"ended", "arrival"}):
        return False
    if "locally" in lows(clause.words + clause.fronted):
        return True
    # "We extended the lease for a year" gives the size of the change, and not how long it held.
    limited = first not in VERBS.extending
    # What was given up years ago is still given up.
    ending = first in VERBS.quitting or "ended" in verb.cues
    return any(
        (limited and _FOR_A_WHILE.search(part))
        or ((match := _LONG_AGO.search(part)) and not (ending and "years" in match[0]))
        for part in parts
    )


def mark_past_episodes(clauses: list[Clause], sentence: Words) -> None:
    """Mark the clauses that a sentence only remembers, or goes on to say were taken back."""
    text = " ".join(lows(sentence))

    def offset(match: regex.Match[str]) -> int:
        return sentence[min(text.count(" ", 0, match.start()), len(sentence) - 1)].start

    undone, memory = _UNDONE.search(text), _REMINISCING.search(text)
    for clause in clauses:
        taken_back = undone and clause.words[0].start < offset(undone)
        if taken_back or (memory and clause.words[-1].end > offset(memory)):
            clause.cues.add("bygone")


def names_outsiders(sentence: Words) -> bool:
    """Return whether a sentence brings in people whom a "they" may mean."""
    lowered = lows(sentence)
    before = sentence[: lowered.index("they")] if "they" in lowered else sentence
    firm = any(
        word.is_name and lowered[index] in ("at", "from", "with", "to", "the")
        for index, word in enumerate(before[1:])
    )
    return firm or mentions(before, NOUNS.outsiders)


def tells_of_meeting(sentence: Words) -> bool:
    """Return whether a sentence brings in someone whose news may follow with no subject."""
    lowered = lows(sentence)
    return any(
        word.is_name and _MEETING.search(" ".join(lowered[max(0, index - 3) : index]) + " ")
        for index, word in enumerate(sentence)
    )
