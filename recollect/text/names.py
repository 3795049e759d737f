"""Names in text: what a passage mentions, and what a title may be called.

Each function looks at one text alone, so the graph does not depend on the order of arrival.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from recollect.text.sentences import sentences
from recollect.text.words import STOP_WORDS, Word, compounds, fold, is_identifier, words

_LONGEST_NAME = 12
_LONGEST_UNSPACED = 8
_ARTICLES = frozenset({"the", "a", "an"})
_DETERMINERS = _ARTICLES | {"your", "our", "my", "this", "that", "these", "all", "it", "you", "i"}
_JOINERS = frozenset(
    """
    of the and for in on at to a de del della der den di da do dos du la le van von al el bin y
    """.split()  # noqa: SIM905
)
# Capitalised by convention or by position, but no name that ties two passages together.
_NOT_NAMES = STOP_WORDS | frozenset(
    """
    monday tuesday wednesday thursday friday saturday sunday january february march april may
    june july august september october november december today tomorrow yesterday tonight
    however although though since despite besides instead otherwise therefore thus meanwhile
    later now yes yeah hi hello hey oh ok okay well wow thanks thank please sorry sure great good
    maybe perhaps sometimes often never always every everyone everything nobody nothing someone
    something many much several few another first second third next last one two three four five
    let see note born new old like unlike without within among along around across
    """.split()  # noqa: SIM905
)
_NAME_GAP = regex.compile(r"[ \u00a0]|[-'’]|\. ?| & ")
_BRACKETED = regex.compile(r"\s*[(（][^()（）]*[)）]\s*$")
_VERB_OR_ADVERB = regex.compile(r"\w{3}(?:ed|ing|ally|ely|tly|sly)$")


class Name(NamedTuple):
    key: str
    start: int
    end: int


def name_key(name: str) -> str:
    """Equal for spellings that differ in case, accents or spacing, but not in their symbols."""
    return " ".join(fold(name).split())


def title_keys(title: str) -> list[str]:
    """The keys that a title answers to: whole, then without its bracketed or comma suffix."""
    bare = _BRACKETED.sub("", title)
    keys = [_key(_units(form)) for form in (title, bare, bare.partition(", ")[0])]
    article, _, rest = keys[1].partition(" ")
    if article in _ARTICLES and " " in rest:
        keys.append(rest)
    return [key for key in dict.fromkeys(keys) if key]


def mentions(text: str) -> dict[str, str]:
    """The capitalised names and the identifiers in a text, as key to first spelling."""
    found: dict[str, str] = {}
    lower_case = {word.folded for word in words(text) if word.text.islower()}
    for start, end in sentences(text):
        sentence = text[start:end]
        for name in _capitalised(sentence, lower_case):
            found.setdefault(name.key, sentence[name.start : name.end])
    for start, end in compounds(text):
        spelling = text[start:end]
        if is_identifier(spelling) and len(spelling) > 3 and any(map(str.isalpha, spelling)):
            found.setdefault(_key(_units(spelling)), spelling)
    return found


def possible_titles(text: str, *, any_case: bool = False) -> list[Name]:
    """Every span that could be a mention of some title.

    In prose a one-word title must not be in lower case. Queries are typed with less care, so
    `any_case` lifts that rule.
    """
    units = _units(text)
    found = []
    for i, first in enumerate(units):
        opens_name = _is_marked(first) or (
            first.folded in _ARTICLES and any(map(_is_marked, units[i + 1 : i + 2]))
        )
        if first.stop and not (opens_name or any_case):
            continue
        key, plain = "", 0
        for word in units[i : i + (_LONGEST_UNSPACED if first.unspaced else _LONGEST_NAME)]:
            plain = 0 if _is_marked(word) else plain + 1
            if not any_case and (plain > 3 or (word.stop and not opens_name)):
                break
            key = f"{key} {word.folded}" if key else word.folded
            if word is first:
                wanted = len(units) == 1 or (not word.stop and (any_case or word.text[0].isupper()))
            else:
                wanted = any_case or not word.stop or _is_marked(word)
            if wanted:
                found.append(Name(key, first.start, word.end))
    return found


def longest(names: Sequence[Name]) -> list[Name]:
    """Drop each name that lies inside a longer one."""
    kept: list[Name] = []
    for name in sorted(names, key=lambda name: (name.start, -name.end)):
        if not kept or name.end > kept[-1].end:
            kept.append(name)
    return kept


def _units(text: str) -> list[Word]:
    """Words, with unspaced runs taken apart, since a name may start at any character."""
    units = []
    for word in words(text):
        if word.unspaced:
            for at, char in enumerate(word.text, word.start):
                units.append(Word(char, char, at, at + 1, unspaced=True, stop=False))
        else:
            units.append(word)
    return units


def _key(units: Sequence[Word]) -> str:
    return " ".join(word.folded for word in units)


def _is_marked(word: Word) -> bool:
    return word.unspaced or not word.text.islower()


def _capitalised(sentence: str, lower_case: set[str]) -> Iterator[Name]:
    units = list(words(sentence))
    runs = list(_runs(sentence, units))
    for index, (start, end) in enumerate(runs):
        spans = [(start, end)]
        if (
            end - start > 1
            and (start == 0 or units[start].stop)
            and units[start + 1].text.istitle()
        ):
            spans.append((start + 1, end))
        if end == 1 and _is_ordinary_opener(units, lower_case):
            spans = []
        for next_start, next_end in runs[index + 1 : index + 3]:
            if not _is_joined(sentence, units, end, next_start):
                break
            spans.append((start, end := next_end))
        for left, right in spans:
            span = units[left:right]
            if len(span) <= _LONGEST_NAME and any(map(_can_name, span)):
                yield Name(_key(span), span[0].start, span[-1].end)


def _runs(sentence: str, units: Sequence[Word]) -> Iterator[tuple[int, int]]:
    """Index ranges of adjacent capitalised words. A number continues a run: "Room 101"."""
    start = None
    for i, word in enumerate(units):
        capital = word.text[0].isupper()
        if start is not None:
            adjacent = _NAME_GAP.fullmatch(sentence, units[i - 1].end, word.start)
            if adjacent and (capital or word.text[0].isdigit()):
                continue
            yield start, i
        start = i if capital else None
    if start is not None:
        yield start, len(units)


def _is_joined(sentence: str, units: Sequence[Word], end: int, start: int) -> bool:
    between = sentence[units[end - 1].end : units[start].start].split()
    return 0 < len(between) <= 2 and all(word in _JOINERS for word in between)


def _is_ordinary_opener(units: Sequence[Word], lower_case: set[str]) -> bool:
    """Whether a sentence's first word owes its capital to its place alone."""
    first = units[0].folded
    takes_object = len(units) > 1 and units[1].folded in _DETERMINERS
    spaced = takes_object and units[1].start == units[0].end + 1
    return first in lower_case or spaced or _VERB_OR_ADVERB.search(first) is not None


def _can_name(word: Word) -> bool:
    named = len(word.text) > 1 and word.text[0].isupper()
    return named and not word.stop and (word.folded not in _NOT_NAMES or word.text.isupper())
