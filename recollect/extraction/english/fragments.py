"""Reads what has no clause to parse: `key: value` lines, notes with no verb, contact details."""

from dataclasses import replace

import regex

from recollect.extraction.claims import Cardinality, Cue
from recollect.extraction.english.grammar import strip_adverbs
from recollect.extraction.english.lexicon import (
    NOUNS,
    VERBS,
)
from recollect.extraction.english.proposition import topic
from recollect.extraction.english.statement import Slot, Statement
from recollect.extraction.english.subjects import Context
from recollect.extraction.english.values import find_value
from recollect.extraction.english.words import (
    Word,
    Words,
    lows,
    spell,
    terms,
)


def read_setting(key: Words, value: Words, context: Context) -> list[Statement]:
    """Read `key: value`. The heading and the name of the record are part of the topic."""
    key, cues = strip_adverbs(key)
    value, more = strip_adverbs([word for word in value if not word.is_mark])
    name = [part for word in key for part in _parts(word)]
    named = terms(name, NOUNS.padding) or terms(name)
    if not named or not value or " ".join(lows(key)) in NOUNS.log_labels:
        return []
    found = find_value(value)
    known = name[-1].low in NOUNS.attributes | NOUNS.occupations or "call" in named
    identifier = len(name) > len(key) or key[0].text.isupper()
    if not (found or known or identifier) or (not found and name[-1].low in NOUNS.log_labels):
        return []
    owner = context.me.terms if key[0].low == "my" else ()
    around = topic(owner, named, context.heading)
    if found and len(terms(value)) <= len(found.words):
        slot = Slot(around, found.kind, found.value, unit=found.unit)
    else:
        slot = Slot(around, "name", terms(value) or tuple(lows(value)))
    if (
        slot.kind in ("phone", "email")
        and not terms(name, NOUNS.contact_keys)
        and not context.heading
    ):
        slot = replace(slot, topic=topic(context.me.terms, [slot.kind]))
    if lows(key) in (["name"], ["title"], ["date"], ["time"]) and not context.heading:
        return []
    changed = "change" in cues | more or "new" in lows(key)
    statement = Statement(
        start=key[0].start,
        end=value[-1].end,
        subject=spell(key),
        predicate="is",
        value=spell(value),
        cues=(Cue.CHANGE,) if changed else (),
        about=" ".join(around),
        slots=(slot,),
    )
    return [statement]


def _parts(word: Word) -> list[Word]:
    pieces = regex.split(r"[_.]|(?<=\p{Ll})(?=\p{Lu})", word.text)
    return [replace(word, text=piece, low=piece.casefold()) for piece in pieces if piece]


def read_time(words: Words, context: Context) -> list[Statement]:
    """Read an English note with no verb that gives a time: "Standup now at 9:30"."""
    core, _ = strip_adverbs(words)
    cut = next((i for i, word in enumerate(core) if word.low in ("at", "on")), 0)
    value = find_value(core[cut + 1 :], "at") if 0 < cut < 4 else None
    if value is None or value.kind not in ("clock", "day", "date") or len(core) > cut + 5:
        return []
    split = words.index(core[cut])
    return [
        replace(statement, slots=(replace(statement.slots[0], holds=Cardinality.IF_CUED),))
        for statement in read_setting(words[:split], words[split + 1 :], context)
    ]


def read_contact(words: Words, context: Context) -> list[Statement]:
    """Read "you can reach me at…", whose subject is not who it is about."""
    lowered = lows(words)
    asking = [
        i for i, low in enumerate(lowered[:-2]) if low in VERBS.reaching and lowered[i + 1] == "me"
    ]
    value = find_value(words[asking[0] + 2 :]) if asking else None
    if value is None or value.kind not in ("email", "phone") or {"not", "also"} & set(lowered):
        return []
    changed = strip_adverbs(words)[1] & {"change", "swap"} or "new" in lowered
    around = topic(context.me.terms, [value.kind])
    statement = Statement(
        start=0,
        end=0,
        subject=context.speaker,
        predicate=f"has {value.kind}",
        value=spell(value.words),
        cues=(Cue.CHANGE,) if changed else (),
        about=context.me.about,
        own=True,
        slots=(Slot(around, value.kind, value.value, Cardinality.PROBABLY_ONE),),
    )
    return [statement]
