"""Reads likes, dislikes and preferences."""

from dataclasses import replace
from itertools import takewhile

from recollect.extraction.claims import Cue
from recollect.extraction.english.clauses import Clause, list_items
from recollect.extraction.english.grammar import Phrase
from recollect.extraction.english.lexicon import TASTES
from recollect.extraction.english.statement import Statement, Terms
from recollect.extraction.english.words import Token, Tokens, lows, terms

_MEDIA = TASTES.lookup("media")


def read_taste(clause: Clause) -> list[Statement]:
    """Return one statement for each thing liked or disliked. A dislike is a negated liking."""
    if (attitude := _attitude(clause)) is None:
        return []
    liked, words = attitude
    words, conditions, rival = _split_object(clause, words)
    if not words or words[0].low in ("this", "that", "these", "those", "your"):
        return []
    whole = Phrase("", words, words[0].start)
    # "Books about war and peace" is one thing.
    items = [whole] if {"about", "on", "of"} & set(lows(words)) else list_items(whole)
    found = [(_liking(clause, one.words, conditions, liked=liked), one) for one in items]
    if clause.verb.lemma == "prefer":
        beaten = _names(rival)[0]
        found = [(replace(one, predicate="prefers", former=beaten), at) for one, at in found]
    return clause.divide([(one, at) for one, at in found if one.things], *clause.phrases)


def _attitude(clause: Clause) -> tuple[bool, list[Token]] | None:
    """Return whether the verb is for or against, and the words from its object on."""
    verb, rest = clause.verb, []
    for phrase in clause.phrases:
        if link := phrase.preposition:
            rest.append(Token(link, link, phrase.start, phrase.start + len(link), "IN"))
        rest += phrase.words
    if verb.lemma in TASTES.liking or (verb.negated and verb.lemma in TASTES.tolerating):
        return True, rest
    if verb.lemma in TASTES.disliking:
        return False, rest
    if verb.lemma == "find" and rest and rest[-1].low in TASTES.praise | TASTES.scorn:
        return rest[-1].low in TASTES.praise, rest[:-1]
    if verb.passive and verb.form in TASTES.fond:
        return True, rest
    if verb.lemma not in ("be", "get", "become"):
        return None
    if lows(rest[:2]) == ["all", "about"]:
        return True, rest[2:]
    for index, word in enumerate(rest[:4]):
        following = rest[index + 1 :]
        leads_on = word.low == "into" or (bool(following) and following[0].tag in ("IN", "TO"))
        if word.low in TASTES.fond and leads_on and not terms(rest[:index], TASTES.no_content):
            return True, following
    return None


def _split_object(clause: Clause, words: list[Token]) -> tuple[list[Token], Terms, Tokens]:
    """Return what is liked, when it is, and what it is preferred to."""
    while words and words[0].tag in ("IN", "TO") and not words[0].text.istitle():
        words = words[1:]
    if lows(words[:1]) in (["his"], ["her"], ["him"]) and not terms(words, TASTES.no_content):
        return clause.discourse.last_name, (), []
    for index, word in enumerate(words):
        if word.low in TASTES.circumstances and terms(words[:index], TASTES.no_content):
            liked, rest = words[:index], words[index + 1 :]
            if word.low in ("over", "than") or (word.low, clause.verb.lemma) == ("to", "prefer"):
                return liked, (), rest
            # The "work" of "at work" is a place, and no author's work.
            return liked, terms(rest) if word.low == "at" else terms(rest, TASTES.no_content), []
    return words, (), []


def _names(words: Tokens) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the name of what is liked, and the broader names that also cover it."""
    core, lowered = terms(words, TASTES.no_content), lows(words)
    if not core:
        return (), ()
    broader = [terms(word for word in words if word.is_name)]
    if not words[-1].is_name:
        broader += [core[-1:], core[-2:]]
    if lowered[0] == "how":  # Liking how epics end is a way of liking epics.
        subject = takewhile(lambda word: word.tag.startswith(("NN", "JJ")), words[1:])
        broader.append(terms(subject, TASTES.no_content))
    for mark in {"'s", "'"} & set(lowered):
        broader.append(terms(words[: lowered.index(mark)], TASTES.no_content))
    others = sorted({" ".join(name) for name in broader if name and name != core})
    return (" ".join(core),), tuple(others)


def _liking(clause: Clause, words: Tokens, conditions: Terms, *, liked: bool) -> Statement:
    cues = []
    if clause.verb.lemma in TASTES.turning and clause.verb.tense != "present":
        cues.append("change")
    elif clause.verb.tense == "past":
        cues.append("past")
    found = clause.statement("likes", words, cues=cues, conditions=conditions, verb="like")
    things, broader = _names(words)
    media = tuple(sorted({_MEDIA[low] for low in lows(words) if low in _MEDIA}))
    found = replace(found, things=things, broader=broader, media=media, former=())
    if liked or found.positive:
        return replace(found, positive=liked and found.positive)
    # "I don't hate it" ends a dislike, and is no liking that could later be reversed.
    ending = () if found.has(Cue.FORMERLY) else (Cue.ENDED,)
    return replace(found, predicate="does not dislike", positive=True, cues=found.cues + ending)
