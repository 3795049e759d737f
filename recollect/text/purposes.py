"""What a sentence is for, as far as its English wording shows, such as a rule or open work."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from enum import IntFlag
from functools import reduce
from importlib.resources import files
from operator import or_
from typing import Literal, NamedTuple

from recollect.text import markup
from recollect.text.sentences import lines, sentences
from recollect.text.words import terms, words

Voice = Literal["note", "user", "assistant", "tool", "document"]
"""Whose words a passage holds. A `note` was written to be remembered."""

_DATA = tomllib.loads((files("recollect.text") / "purposes.toml").read_text("utf-8"))
_OPENING = rf"(?:(?:{'|'.join(_DATA['openers'].split())})[\s,:!*-]{{1,4}}){{0,4}}"
_SMALL_TALK = frozenset(_DATA["small_talk"].split())
FILLER = frozenset(terms(_DATA["filler"]))
"""The terms that do not tell one rule or decision from another."""
_DECISION_HEADING = re.compile(r"(?:^|› )(?:the )?decision(?: outcome)?:?$", re.IGNORECASE)
_CHECKBOX = re.compile(r"[-*] \[ \]")
_INLINE_CODE = re.compile(r"`[^`\n]{1,200}`")
# Anything longer is pasted output, and no sentence.
_LONGEST_SENTENCE = 600


def _wording(name: str, *, in_any_clause: bool = True) -> re.Pattern[str]:
    start = r"(?:^\W{0,8}|[,;:—–-] )" if in_any_clause else r"^\W{0,8}"
    listed = "|".join(_DATA["wordings"][name]).replace("^", start + _OPENING)
    return re.compile(rf"(?:(?<!\w)|(?!\w))(?:{listed})\b", re.IGNORECASE)


_LASTING, _RULE, _RULE_IN_A_NOTE, _PASSING, _DECISION, _OPEN_WORK, _OPEN_WORK_IN_A_NOTE = map(
    _wording,
    "lasting rule rule_in_a_note passing decision open_work open_work_in_a_note".split(),  # noqa: SIM905
)
TASTE, FACT_OF_LIFE, _NOT_MEANT = map(_wording, ("taste", "fact_of_life", "not_meant"))
TASTE_FILLER = frozenset(terms(_DATA["taste_filler"]))
"""The terms that do not tell one taste from another."""
LEAD_IN = re.compile(
    rf"(?:(?:{'|'.join(_DATA['openers'].split() + _DATA['lead_ins'])})[,;:] ){{1,4}}", re.IGNORECASE
)
_QUESTION, _REQUEST, _NARRATION, _FACT_OF_LIFE_IN_A_NOTE = (
    _wording(name, in_any_clause=False)
    for name in ("question", "request", "narration", "fact_of_life_in_a_note")
)


class Purpose(IntFlag):
    """What makes a sentence worth a place in a brief. A passage stores these bits."""

    NONE = 0
    RULE = 1
    DECISION = 2
    OPEN_WORK = 4
    PROFILE = 8


class Statement(NamedTuple):
    """A sentence that tells something, as a question, a request or a greeting does not."""

    start: int
    end: int
    purpose: Purpose


def voice_of(kind: str, role: str | None, metadata: Mapping[str, object]) -> Voice:
    """Return a source's voice. A document that no reader of files made is taken for a note."""
    if kind == "turn":
        return "assistant" if role == "assistant" else "tool" if role == "tool" else "user"
    return "document" if kind == "document" and metadata.keys() & {"file", "format"} else "note"


def purposes(text: str, voice: Voice, heading: str) -> Purpose:
    """Return all that a passage's sentences are for."""
    if voice == "document" and not _DECISION_HEADING.search(heading):
        return Purpose.NONE
    return reduce(or_, (one.purpose for one in statements(text, voice, heading)), Purpose.NONE)


def statements(text: str, voice: Voice, heading: str = "") -> Iterator[Statement]:
    """Yield the sentences of a passage that tell something. A tool's output has none."""
    decides = bool(_DECISION_HEADING.search(heading))
    for start, end in _prose(text, voice) if voice != "tool" else ():
        sentence = _INLINE_CODE.sub("code", text[start:end]).replace("’", "'")
        if len(sentence) > _LONGEST_SENTENCE or sentence.startswith((">", "#")):
            continue
        purpose = Purpose.DECISION if decides else _purpose(sentence, voice)
        if (purpose or _tells(sentence, voice)) and not _is_small_talk(text[start:end]):
            yield Statement(start, end, purpose)


def _prose(text: str, voice: Voice) -> Iterator[tuple[int, int]]:
    """Yield the sentences outside blocks of code. People type theirs line by line."""
    edges = [0, *(edge for block in markup.fenced(text, len(text)) for edge in block), len(text)]
    for stretch in zip(edges[::2], edges[1::2], strict=True):
        for part in (lines if voice == "user" else sentences)(text, *stretch):
            yield from sentences(text, *part, eager=True)


def _purpose(sentence: str, voice: Voice) -> Purpose:
    if voice == "document":
        return Purpose.NONE
    # An agent's "I will always" only repeats what it was told, or what a file that it read said.
    lays_down, is_note = voice != "assistant", voice == "note"
    if lays_down and _LASTING.search(sentence):
        return Purpose.RULE
    if _asks(sentence, voice) or (voice == "assistant" and _NARRATION.match(sentence)):
        return Purpose.NONE
    if _DECISION.search(sentence):
        return Purpose.DECISION
    if _OPEN_WORK.search(sentence) or _CHECKBOX.match(sentence):
        return Purpose.OPEN_WORK
    is_a_rule = _RULE.search(sentence) or (is_note and _RULE_IN_A_NOTE.search(sentence))
    if lays_down and is_a_rule and (is_note or not _PASSING.search(sentence)):
        return Purpose.RULE
    if (lays_down and _is_about_oneself(sentence)) or (
        is_note and _FACT_OF_LIFE_IN_A_NOTE.match(sentence)
    ):
        return Purpose.PROFILE
    return Purpose.OPEN_WORK if is_note and _OPEN_WORK_IN_A_NOTE.search(sentence) else Purpose.NONE


def in_earnest(sentence: str) -> str:
    """Return a sentence of the same length, in which figures of speech and courtesies are blank."""
    return _NOT_MEANT.sub(lambda found: "." * len(found[0]), sentence.replace("’", "'"))


def _is_about_oneself(sentence: str) -> bool:
    meant = in_earnest(sentence)
    return bool(TASTE.search(meant) or (FACT_OF_LIFE.search(meant) and not _PASSING.search(meant)))


def _asks(sentence: str, voice: Voice) -> bool:
    return sentence.endswith(("?", "？")) or bool(voice == "user" and _QUESTION.match(sentence))


def _tells(sentence: str, voice: Voice) -> bool:
    in_passing = {"user": _REQUEST, "assistant": _NARRATION}.get(voice)
    return not in_passing or not (_asks(sentence, voice) or in_passing.match(sentence))


def _is_small_talk(sentence: str) -> bool:
    return all(word.stop or word.folded in _SMALL_TALK for word in words(sentence))
