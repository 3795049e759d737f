"""Reads any clause that tells of a change as a bare outline: what it is about, and the new value.

The readers of particular constructions know what a clause means. An outline knows only its words,
and is used where they find nothing to compare.
"""

from collections.abc import Iterator
from dataclasses import replace

from recollect.extraction.english.grammar import Phrase
from recollect.extraction.english.lexicon import (
    EXCLUSIVE,
    GRAMMAR,
    NOUNS,
    VERBS,
)
from recollect.extraction.english.paraphrase import canonical
from recollect.extraction.english.proposition import Proposition
from recollect.extraction.english.slots import TIME_KINDS
from recollect.extraction.english.statement import Outline, Slot, Statement
from recollect.extraction.english.values import Value, find_value
from recollect.extraction.english.words import Word, Words, has_name, lows, mentions, stem, terms

_ALTERING = VERBS.changing | VERBS.swapping - {"leave"}

_BEFORE_VALUES = GRAMMAR.value_prepositions | {""}
_NO_TERMS = NOUNS.padding | GRAMMAR.pronouns


def add_outline(said: Proposition, statements: list[Statement]) -> list[Statement]:
    """Return the statements of a clause, of which the first carries its outline, if it has one."""
    if any(statement.verb == "like" for statement in statements) or not _is_report(said):
        return statements
    outline = _denial(said) if said.verb.negated else _change(said)
    if outline is None:
        return statements
    current = [s for s in statements if s.positive != said.verb.negated and "past" not in s.cues]
    if current:
        return [replace(s, outline=outline) if s is current[0] else s for s in statements]
    if any(not statement.positive for statement in statements):
        return statements
    return [replace(_plain(said, statements), outline=outline)]


def _plain(said: Proposition, events: list[Statement]) -> Statement:
    """Return a statement for a clause that no rule takes for a change."""
    words = said.phrases[-1].words if said.phrases else []
    statement = said.state(said.verb.wording, words, cues=["change"])
    slots = tuple(slot for event in events for slot in event.slots)
    return replace(statement, things=(), broader=(), former=(), slots=slots)


def _is_report(said: Proposition) -> bool:
    verb = said.verb
    if said.cues & {"addition", "still"} or verb.tense in ("formerly", "planned"):
        return False
    if _alters(said):
        return True
    cued = bool(said.cues & {"change", "swap", "over", "correction", "return", "ended"})
    return cued and (said.lasts or (verb.negated and "correction" in said.cues))


def _alters(said: Proposition) -> bool:
    lemma = said.verb.lemma.split()[0]
    if not said.happened:
        return False
    if lemma not in VERBS.carrying:
        return lemma in _ALTERING or _is_redone(said)
    target = said.phrase(*GRAMMAR.new_value_prepositions)
    stepped = {"up", "down"} & {*said.verb.lemma.split(), *lows(said.clause.words)}
    impersonal = lemma == "pass" and said.subject.kind == "thing"
    return target is not None and (bool(stepped) or impersonal or target.preposition == "onto")


def _is_redone(said: Proposition) -> bool:
    """Return whether a verb such as "resharded" or "reconfigured" leads to an amount."""
    target = said.phrase("to")
    value = find_value(target.words) if target else None
    return said.verb.lemma.startswith("re") and value is not None and value.kind == "number"


def _denial(said: Proposition) -> Outline | None:
    words = [word for phrase in said.phrases for word in phrase.words]
    named = canonical((*_subject_terms(said), *terms(words, _NO_TERMS), *said.occasion))
    verb = "have" if {"mine", "ours"} & set(lows(words)) else said.verb.lemma
    return Outline((tuple(sorted(named)),), stem(verb), own=_is_own(said)) if named else None


def _change(said: Proposition) -> Outline | None:
    phrases = [p for p in said.phrases if p.preposition not in GRAMMAR.old_value_prepositions]
    if _alters(said) and not said.phrase(
        *GRAMMAR.new_value_prepositions, "every", "through", "for", "in", "with"
    ):
        return None
    found = list(_values(said, phrases)) or list(_names(said, phrases))
    if not found:
        return None
    taken = {word for _, words in found for word in words}
    # What follows the value with "with" adds to it, and does not narrow what has changed.
    last = max(word.start for word in taken)
    phrases = [p for p in phrases if p.preposition != "with" or p.start < last]
    parts = [terms((w for w in p.words if w not in taken), _NO_TERMS) for p in phrases]
    acted_on = bool(phrases) and not phrases[0].preposition and bool(canonical(parts[0]))
    theirs = bool(phrases) and phrases[0].words[0].low in ("their", "his", "her", "its")
    if theirs or not (acted_on and _alters(said)):
        parts.insert(0, _subject_terms(said))
    label = _lead_in(said, parts)
    parts.append(tuple(term for term in said.occasion if term not in label))
    if not any(map(canonical, parts)):
        parts.append(terms(said.context.changed, _NO_TERMS))
    old = said.phrase(*GRAMMAR.old_value_prepositions)
    return Outline(
        parts=tuple(tuple(sorted(named)) for part in parts if (named := canonical(part))),
        verb="" if _alters(said) else stem(said.verb.lemma.split()[0]),
        values=tuple(slot for slot, _ in found),
        old=_old_value(old.words) if old else (),
        label=label,
        own=_is_own(said),
    )


def _lead_in(said: Proposition, parts: list[tuple[str, ...]]) -> tuple[str, ...]:
    """Return a label's terms, if the clause is clear without it and it names no case or place."""
    label = said.clause.label
    narrows = any(word.has_digit for word in label) or mentions(label, NOUNS.environments)
    clear = len(canonical(term for part in parts for term in part)) > 1
    return terms(label) if clear and label[1:] and not narrows else ()


def _old_value(words: Words) -> tuple[str, ...]:
    value = find_value(words)
    return value.value[:1] if value else terms(words, NOUNS.padding)


def _is_own(said: Proposition) -> bool:
    return said.subject.kind == "mine" or "my" in lows(said.clause.words)


def _subject_terms(said: Proposition) -> tuple[str, ...]:
    mine = said.context.me.terms if said.subject.kind in ("speaker", "mine") else ()
    return tuple(term for term in said.subject.terms if term not in mine)


def _values(said: Proposition, phrases: list[Phrase]) -> Iterator[tuple[Slot, Words]]:
    """Yield the values of a known form. One that comes after the first must be another time."""
    target = said.phrase(*GRAMMAR.new_value_prepositions) if _alters(said) else None
    kinds: list[str] = []
    for phrase in phrases[phrases.index(target) :] if target else phrases:
        value = _value(phrase)
        if value is None and (phrase is target or has_name(phrase.words)):
            return
        if value and (not kinds or (value.kind in TIME_KINDS and kinds[0] in TIME_KINDS)):
            kinds.append(value.kind)
            yield Slot((), value.kind, value.value, unit=value.unit), value.words


def _value(phrase: Phrase) -> Value | None:
    last = phrase.words[-1:]
    trailing = find_value(last) if last[0].low in EXCLUSIVE else None
    return find_value(phrase.words, phrase.preposition) or trailing


def _names(said: Proposition, phrases: list[Phrase]) -> Iterator[tuple[Slot, Words]]:
    """Yield the one name, or plain word, that stands where a new value would."""
    target = said.phrase(*GRAMMAR.new_value_prepositions) if _alters(said) else None
    named = [p for p in phrases if p.preposition in _BEFORE_VALUES and _is_name(p.words)]
    phrase = target or next(iter(named), None)
    # A manager who switches to Linux is the same manager.
    acting = target is not None and said.acts_as_person and not said.phrase("")
    if acting or said.verb.lemma.split()[0] in VERBS.stepping:
        return
    if phrase is not None and not mentions(phrase.words, GRAMMAR.pronouns):
        slot = Slot((), "name", terms(phrase.words, NOUNS.padding), unit=(phrase.preposition,))
        if slot.value:
            yield slot, phrase.words


def _is_name(words: list[Word]) -> bool:
    return has_name(words) and "'s" not in lows(words)
