"""Reads likes, dislikes and preferences."""

from dataclasses import replace

from recollect.extraction.claims import Cardinality, Cue
from recollect.extraction.english.grammar import Phrase
from recollect.extraction.english.lexicon import (
    TASTES,
)
from recollect.extraction.english.proposition import Proposition, split_list, topic, with_span
from recollect.extraction.english.statement import Slot, Statement
from recollect.extraction.english.words import Word, Words, lows, terms

_MEDIA = TASTES.lookup("media")
_MAX_TOUCHED = 8


def read_taste(said: Proposition) -> list[Statement]:
    """Return one statement for each thing liked or disliked. A dislike is a negated liking."""
    said = _liker_first(said)
    found = _attitude(said)
    if found is None or said.verb.tense == "planned":
        return []
    liked, words = found
    words, conditions, rival = _object(said, words)
    items = split_list(words)
    if len(items) > 1 and any(word.low in ("about", "on", "of") for word in items[0]):
        items = [words]
    items = [item for item in items if terms(item, TASTES.no_content)] or items[:1]
    statements = [_liking(said, item, conditions, liked=liked) for item in items]
    if len(items) > 1:
        statements = [with_span(s, item) for s, item in zip(statements, items, strict=True)]
    if said.verb.lemma == "prefer" or (rival and liked):
        statements = [_preference(said, s, rival) for s in statements]
    named = [statement for statement in statements if statement.things]
    return [_whole(said, named[0])] if len(named) == 1 else named


def _liker_first(said: Proposition) -> Proposition:
    """Read "jazz is my thing" and "jazz has grown on me" as "I like jazz"."""
    idiom = " ".join([said.verb.lemma, *lows(_kept(said))])
    if idiom not in TASTES.pleasing | TASTES.displeasing or said.subject.kind not in (
        "thing",
        "name",
    ):
        return said
    liked = list(said.subject.words)
    turned = idiom.startswith("grow")
    verb = replace(said.verb, lemma="like" if idiom in TASTES.pleasing else "dislike")
    return replace(
        said,
        subject=said.context.me,
        verb=replace(verb, tense="present") if turned else verb,
        phrases=[Phrase("", liked, liked[0].start)] if liked else [],
        cues=said.cues | ({"change"} if turned else set()),
    )


def _attitude(said: Proposition) -> tuple[bool, list[Word]] | None:
    """Return whether the verb is for or against, and the words from its object on."""
    verb, lemma = said.verb, said.verb.lemma
    rest = _kept(said)
    heads = lows(rest[:4])
    enduring = lemma in TASTES.tolerating and said.subject.kind != "thing"
    if lemma in TASTES.liking or (verb.negated and enduring):
        return True, rest
    if lemma in TASTES.disliking | TASTES.outgrowing:
        return False, rest
    if lemma == "find" and rest and rest[-1].low in TASTES.praise | TASTES.scorn:
        return rest[-1].low in TASTES.praise, rest[:-1]
    if verb.passive and verb.word and verb.word.low in TASTES.fond | TASTES.averse:
        return verb.word.low in TASTES.fond, rest
    if lemma == "lose" and heads[:1] == ["interest"]:
        return False, rest[1:]
    if lemma == "be" and heads[:2] == ["so", "over"] and rest[2:]:
        return False, rest[2:]
    if lemma in ("be", "get", "become", "grow", "fall"):
        if heads[:2] in (["all", "about"], ["in", "love"], ["big", "on"]):
            return True, rest[2:]
        if lows(rest[-1:]) in (["fan"], ["lover"]) and len(terms(rest, TASTES.no_content)) > 1:
            return True, rest[:-1]
        for index, head in enumerate(heads):
            if head in TASTES.fond | TASTES.averse and not terms(rest[:index], TASTES.no_content):
                following = rest[index + 1 :]
                if head != "into" and following and following[0].tag not in ("IN", "TO"):
                    return None
                return head in TASTES.fond, following or said.context.mentioned
    return None


def _kept(said: Proposition) -> list[Word]:
    """Return the words after the verb, without adverbs and with pronouns resolved."""
    words: list[Word] = []
    for phrase in said.phrases:
        if phrase.preposition:
            end = phrase.start + len(phrase.preposition)
            words.append(Word(phrase.preposition, phrase.preposition, phrase.start, end, "IN"))
        words += phrase.words
    return words


def _object(said: Proposition, words: Words) -> tuple[list[Word], tuple[str, ...], list[Word]]:
    """Return what is liked, when it is, and what it is preferred to."""
    words = list(words)
    while words and words[0].tag in ("IN", "TO") and not words[0].text.istitle():
        words.pop(0)
    for index, word in enumerate(words):
        titled = index + 1 < len(words) and words[index + 1].is_name and word.low != "over"
        if word.low in TASTES.circumstances and terms(words[:index], TASTES.no_content):
            rest = words[index + 1 :]
            preferring = word.low == "to" and said.verb.lemma == "prefer"
            if word.low in ("instead", "over", "than") or preferring:
                return [w for w in words[:index] if w.low not in ("more", "so")], (), rest
            if not (titled and words[index - 1].is_name):
                return words[:index], terms(rest, TASTES.no_content), []
    return words, (), []


def _names(words: Words) -> tuple[tuple[str, ...], tuple[str, ...]]:
    core = terms(words, TASTES.no_content) or terms(words)
    if not core:
        return (), ()
    lowered = lows(words)
    broader = [core[-1:], core[-2:], terms(word for word in words if word.is_name)]
    for mark in ("'s", "'", "by"):
        if mark in lowered:
            cut = lowered.index(mark)
            broader += [
                terms(words[:cut], TASTES.no_content),
                terms(words[cut:], TASTES.no_content),
            ]
    if words[-1].is_name and words[0].is_name:
        broader = broader[2:]
    others = dict.fromkeys(" ".join(name) for name in broader if name and name != core)
    return (" ".join(core),), tuple(others)


def _liking(
    said: Proposition, words: Words, conditions: tuple[str, ...], *, liked: bool
) -> Statement:
    cues = set()
    if said.verb.lemma in TASTES.turning and said.verb.tense != "present":
        cues.add("change")
    elif said.verb.tense == "past" and said.verb.lemma != "become":
        cues.add("past")
    statement = said.state(
        "likes" if liked else "dislikes", words, cues=cues, conditions=conditions, verb="like"
    )
    things, broader = _names(words)
    media = tuple(sorted({_MEDIA[low] for low in lows(words) if low in _MEDIA}))
    statement = replace(
        statement,
        things=things,
        broader=broader,
        media=media,
        former=(),
        touches=tuple(" ".join(things).split())[:_MAX_TOUCHED],
    )
    if liked:
        return statement
    if statement.positive:
        return replace(statement, predicate="likes", positive=False)
    # "I don't hate it" ends a dislike, and is no liking that could later be reversed.
    cues_now = statement.cues if statement.has(Cue.FORMERLY) else (*statement.cues, Cue.ENDED)
    return replace(statement, predicate="does not dislike", positive=True, cues=cues_now)


def _preference(said: Proposition, statement: Statement, rival: Words) -> Statement:
    """A preference displaces the one it names, or an earlier one between like things."""
    if not statement.positive or not statement.things:
        return statement
    slot = Slot(
        topic(said.subject.terms, ["prefer"], statement.conditions),
        "name",
        tuple(statement.things[0].split()),
        Cardinality.IF_ALIKE,
    )
    beaten = _names(rival)[0]
    if statement.has(Cue.CHANGE):
        statement = replace(statement, rivals=beaten)
    if said.verb.lemma != "prefer":
        swapped = statement.has(Cue.CHANGE) and "instead" in lows(said.clause.words)
        return replace(statement, former=beaten if swapped else ())
    return replace(statement, predicate="prefers", slots=(slot,), former=beaten)


def _whole(said: Proposition, statement: Statement) -> Statement:
    return replace(statement, start=said.clause.start, end=said.clause.end)
