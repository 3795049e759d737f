"""Reads `key = value` and `key: value` lines."""

import regex

from recollect.extraction.claims import Cardinality, Cue
from recollect.extraction.english.grammar import strip_adverbs
from recollect.extraction.english.lexicon import CUES, NOUNS
from recollect.extraction.english.statement import Slot, Statement, topic
from recollect.extraction.english.subjects import Discourse
from recollect.extraction.english.values import find_value
from recollect.extraction.english.words import Tokens, mentions, spell, terms, text_terms

_NAME_BREAK = regex.compile(r"[_.]|(?<=\p{Ll})(?=\p{Lu})")


def read_setting(words: Tokens, discourse: Discourse, alone: bool) -> list[Statement]:
    """Read a setting, whose heading is part of its topic.

    A line that is not `alone` in its text is a field of a record. The next record of that form is
    about something else, so only a reported change replaces such a line.
    """
    cut = next((index for index, word in enumerate(words) if word.low in (":", "=")), 0)
    key = [word for word in words[:cut] if not word.is_mark]
    value, cues = strip_adverbs([word for word in words[cut + 1 :] if not word.is_mark])
    if not key or not value or mentions(words, CUES.not_settings):
        return []
    end = next((i for i, word in enumerate(value) if i and word.low in ("in", "for")), len(value))
    value, where = value[:end], terms(value[end:])
    name = _NAME_BREAK.sub(" ", spell(key))
    named, found = text_terms(name, NOUNS.padding), find_value(value)
    # "Status: open" does not say what is open.
    identified = len(named) > 1 or words[cut].low == "=" or (alone and bool(discourse.heading))
    known = name.lower().rpartition(" ")[2] in NOUNS.attributes | NOUNS.occupations
    no_setting = len(name) == 1 or key[0].low in NOUNS.log_labels
    if no_setting or not (named and identified and (found or known)):
        return []
    about = topic(named, where, discourse.heading, discourse.me.terms if key[0].low == "my" else ())
    holds = Cardinality.ONE if alone else Cardinality.IF_CUED
    slot = Slot(about, "name", terms(value), holds)
    if found:
        label = terms(word for word in value if word not in found.words)
        slot = Slot(topic(about, label), found.kind, found.value, holds, found.unit)
    statement = Statement(
        start=words[0].start,
        end=words[-1].end,
        subject=spell(key),
        predicate="is",
        value=spell(value),
        cues=(Cue.CHANGE,) if alone and "change" in cues else (),
        about=" ".join(about),
        speaker=discourse.me.about,
        slots=(slot,),
    )
    return [statement]
