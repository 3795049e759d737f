"""A passage read quickly, without a parser: its words, its values and its cues."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Literal, NamedTuple

from recollect.search.changes import cues
from recollect.text.dates import MONTHS, WEEKDAYS
from recollect.text.sentences import sentences
from recollect.text.words import fold, terms

ValueKind = Literal["number", "money", "share", "clock", "date", "duration", "frequency", "name"]

_TOKEN = re.compile(r"`|[$£€]?\w++(?:[.:,/@'’-]\w++)*+%?")
_CLITIC = re.compile(r"'(?:s|d|m|ll|re|ve)$")
_DATE = re.compile(r"\d\d?(?:st|nd|rd|th)|\d{4}-\d\d-\d\d")
_CLOCK = re.compile(r"\d\d?(?::\d\d){1,2}(?:[ap]m)?|\d\d?(?:\.\d\d)?[ap]m")
_DURATION = re.compile(r"[\d.]{1,9}-?(?:ms|s|h|min|(?:minute|hour|day|week|month)s?)")
_UNITS = frozenset(unit + s for unit in cues.WORDS["time_units"] for s in ("", "s"))
_DAYS = {day + s: day for day in WEEKDAYS for s in ("", "s")}
_EVERY = frozenset({"every", "each"})
_PER = _EVERY | {"a", "per"}


class Token(NamedTuple):
    """What a word shows by itself, wherever it stands."""

    folded: str
    terms: tuple[str, ...]
    cues: tuple[str, ...]
    kind: ValueKind | None
    value: str
    capitalised: bool


class Value(NamedTuple):
    """A number, a time or a name that a passage holds."""

    kind: ValueKind
    text: str
    place: int
    """The number of its first word."""


@dataclass(frozen=True)
class Phrasing:
    """The words of one passage, and what stands out among them."""

    tokens: list[Token]
    sentences: list[range]
    """The places of each sentence's words."""
    sentence_at: list[int]
    """By place, the number of the sentence."""
    asks: list[bool]
    """By sentence, whether it is a question."""
    sentence_terms: list[set[str]]
    terms: set[str]
    values: list[Value]
    held: set[str]
    """Every value and every word, so that a name is found however it is capitalised."""
    cues: list[tuple[str, int]]
    """The name of each cue's list, with the cue's place."""

    def around(self, place: int, reach: int) -> set[str]:
        """Return the terms of the words on either side of a place."""
        before, after = self.tokens[max(place - reach, 0) : place], self.tokens[place + 1 :][:reach]
        return {term for token in (*before, *after) for term in token.terms}


@lru_cache(maxsize=1000)
def read_phrasing(text: str) -> Phrasing:
    """Read a passage. It has at least one sentence, which may have no words."""
    tokens: list[Token] = []
    spans, asks, values = [], [], list[Value]()
    for start, end in [*sentences(text)] or [(0, 0)]:
        read = _sentence(_TOKEN.findall(text, start, end))
        values += _values(read, len(tokens))
        spans.append(range(len(tokens), len(tokens) + len(read)))
        asks.append(text[end - 1 : end] in ("?", "？"))
        tokens += read
    by_sentence = [{term for at in span for term in tokens[at].terms} for span in spans]
    return Phrasing(
        tokens=tokens,
        sentences=spans,
        sentence_at=[number for number, span in enumerate(spans) for _ in span],
        asks=asks,
        sentence_terms=by_sentence,
        terms={*chain.from_iterable(by_sentence)},
        values=values,
        held={token.folded for token in tokens} | {value.text for value in values},
        cues=[(cue, place) for place, token in enumerate(tokens) for cue in token.cues],
    )


def forget_tokens() -> None:
    """Empty the caches of words and passages."""
    read_phrasing.cache_clear()
    _token.cache_clear()


def _sentence(words: Sequence[str]) -> list[Token]:
    """Return a sentence's tokens, with code in backticks taken for names and its opener not."""
    if "`" not in words:
        tokens = [*map(_token, words)]
    else:
        tokens, in_code = [], False
        for word in words:
            if word == "`":
                in_code = not in_code
            else:
                token = _token(word)
                tokens.append(token._replace(kind=token.kind or "name") if in_code else token)
    opens_a_name = len(tokens) > 1 and tokens[1].capitalised and tokens[1].kind == "name"
    if tokens and tokens[0].capitalised and tokens[0].kind == "name" and not opens_a_name:
        tokens[0] = tokens[0]._replace(kind=None)
    return tokens


@lru_cache(maxsize=20_000)
def _token(word: str) -> Token:
    folded = _CLITIC.sub("", fold(word).replace("’", "'"))
    held, cue_word = tuple(terms(word)), "n't" if folded.endswith("n't") else folded
    kind, value = _kind(word, folded, is_stop_word=not held)
    found = tuple(name for name, listed in cues.STATEMENT.items() if cue_word in listed)
    return Token(folded, held, found, kind, value, word[0].isupper() and word[1:].islower())


def _kind(word: str, folded: str, *, is_stop_word: bool) -> tuple[ValueKind | None, str]:
    """Return the kind of value that a word is by itself, and that value in one spelling."""
    digits = folded.replace(",", "")
    if word[0] in "$£€":
        return "money", digits[1:]
    if word[0].isdigit():
        shapes: dict[ValueKind, object] = {
            "share": folded.endswith("%"),
            "clock": _CLOCK.fullmatch(folded),
            "date": _DATE.fullmatch(folded),
            "duration": _DURATION.fullmatch(folded),
        }
        return next((kind for kind, fits in shapes.items() if fits), "number"), digits
    if folded in cues.NUMBERS:
        return "number", cues.NUMBERS[folded]
    if folded in cues.WORDS["frequencies"] or folded in _EVERY:
        return "frequency", folded
    if folded in _DAYS or (folded in MONTHS and word[0].isupper()):
        return "date", _DAYS.get(folded, folded[:3])
    is_plain = word.islower() and folded.replace("-", "").isalpha()
    return (None if is_stop_word or is_plain else "name"), folded


def _values(tokens: Sequence[Token], offset: int) -> list[Value]:
    """Return a sentence's values. Names that follow one another are joined into one."""
    values: list[Value] = []
    for at in [at for at, token in enumerate(tokens) if token.kind]:
        kind, text = tokens[at].kind or "name", tokens[at].value
        if kind == "name" and at and tokens[at - 1].kind == "name":
            values[-1] = values[-1]._replace(text=f"{values[-1].text} {text}")
            continue
        if kind in ("number", "frequency"):
            after = [token.folded for token in tokens[at + 1 : at + 4]] + [""] * 3
            if kind == "number":
                kind = _by_neighbours(tokens[at - 1].folded if at else "", tokens[at].folded, after)
            elif text in _EVERY:
                if after[0] not in _UNITS and after[0] != "other":
                    continue
                text = f"every {after[0]}"
        values.append(Value(kind, text, offset + at))
    return values


def _by_neighbours(before: str, word: str, after: Sequence[str]) -> ValueKind:
    """Return the kind of a bare number, from the word before it and the words after it."""
    per = after[1:] if after[0] == "times" else after if word in ("once", "twice") else ["", ""]
    if before in _EVERY or (per[0] in _PER and per[1] in _UNITS):
        return "frequency"
    if word[0].isdigit() and (before in MONTHS or after[0] in MONTHS):
        return "date"
    kinds: dict[str, ValueKind] = {"percent": "share", "am": "clock", "pm": "clock"}
    return "duration" if after[0] in _UNITS else kinds.get(after[0], "number")
