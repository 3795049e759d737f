"""Reads sentences in other languages, without a tagger.

A sentence becomes a frame with at most one slot in it. Two sentences conflict when their frames
are the same and their slots differ, or when one negates the other.
"""

import regex

from recollect.extraction.claims import Cardinality, Cue
from recollect.extraction.english.lexicon import FOREIGN, read_data
from recollect.extraction.english.statement import UNPARSED, Slot, Statement, topic
from recollect.extraction.english.subjects import Discourse
from recollect.extraction.english.words import UNSPACED, Tokens, lows, spell, terms, text_terms

_PATTERNS = {name: regex.compile(text) for name, text in read_data("patterns")["foreign"].items()}
_ONLY_FOREIGN = FOREIGN.not_english - FOREIGN.english
_ONLY_ENGLISH = FOREIGN.english - FOREIGN.not_english


def is_english(words: Tokens) -> bool:
    """Return whether a sentence is more likely English than another known language."""
    letters = "".join(word.low for word in words if word.low.isalpha())
    if len(regex.findall(r"\P{Latin}", letters)) * 3 > len(letters):
        return False
    # A name such as "USA" or "Los Angeles" says nothing of the language around it.
    common = [word.low for index, word in enumerate(words) if not index or word.text.islower()]
    foreign = [low for low in common if low in _ONLY_FOREIGN]
    # One such word, like "son" or "hat", may be English too, unless it has an accent.
    doubtful = len(foreign) < 2 and "".join(foreign).isascii()
    return doubtful or len(foreign) <= sum(low in _ONLY_ENGLISH for low in common)


def read_foreign(words: Tokens, discourse: Discourse) -> list[Statement]:
    """Read a sentence in another language as a frame with at most one slot."""
    text, lowered = spell(words), set(lows(words))
    if len(words) > 40 or _PATTERNS["doubt"].search(text) or lowered & FOREIGN.doubts:
        return []
    negated = bool(lowered & FOREIGN.negations) or {"ya", "no"} <= lowered
    changed = bool(lowered & FOREIGN.changes or _PATTERNS["change"].search(text))
    changed |= negated and bool(lowered & FOREIGN.no_longer)
    ignored = FOREIGN.changes | FOREIGN.negations | FOREIGN.no_longer | {"no"}
    core = [word for word in words if not word.is_mark and word.low not in ignored]
    speaker = discourse.me.terms if lowered & FOREIGN.first_person else ()
    if regex.search(f"[{UNSPACED}]", text):
        slot = _unspaced_slot(_PATTERNS["change"].sub("", text), speaker)
    else:
        slot = _spaced_slot(core, speaker)
    statement = Statement(
        start=words[0].start,
        end=words[-1].end,
        subject=discourse.speaker if speaker else "",
        predicate="says",
        value=text,
        positive=not negated,
        cues=(Cue.CHANGE,) if changed else (),
        about=" ".join(speaker) or UNPARSED,
        speaker=discourse.me.about,
        verb="say",
        things=(" ".join(lows(core)),),
        slots=(slot,) if slot else (),
    )
    return [statement] if len(core) > 1 else []


def _spaced_slot(words: Tokens, speaker: tuple[str, ...]) -> Slot | None:
    """Return the last number, weekday or name after a verb such as "is" or "uses"."""
    verb = next((i for i, word in enumerate(words) if word.low in FOREIGN.linking_verbs), None)
    if verb is None:
        return None
    rest, holds = words[verb + 1 :], Cardinality.ONE
    if value := [word for word in rest if word.has_digit][-1:]:
        kind = "number"
    elif value := [word for word in rest if _PATTERNS["weekday"].fullmatch(word.low)]:
        kind = "day"
    else:
        value, holds = [word for word in rest if word.is_name], Cardinality.PROBABLY_ONE
        kind = "town" if words[verb].low in FOREIGN.living else "name"
    if words[verb].low in FOREIGN.using:
        holds = Cardinality.IF_ALIKE if kind == "name" else Cardinality.IF_CUED
    frame = " ".join(word.low for word in words if word not in value)
    return Slot(topic([frame], speaker), kind, terms(value), holds) if value else None


def _unspaced_slot(text: str, speaker: tuple[str, ...]) -> Slot | None:
    """Return the number, weekday, town or Latin name that ends a Chinese or Japanese sentence."""
    if not (match := _PATTERNS["final_value"].search(text)) or not match.lastgroup:
        return None
    kind, frame = match.lastgroup, text[: match.start()].casefold().strip()
    holds = Cardinality.IF_ALIKE if kind == "name" else Cardinality.ONE
    return Slot(topic([frame], speaker), kind, text_terms(match[kind]), holds)
