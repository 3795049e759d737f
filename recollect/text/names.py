"""Names in text: what a passage mentions, and what a title may be called.

Each function looks at one text alone, so the graph does not depend on the order of arrival.
"""

from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import pairwise, product
from typing import NamedTuple, Protocol, TypeVar

import regex

from recollect.text.dates import MONTH_NAMES, WEEKDAYS
from recollect.text.sentences import sentences
from recollect.text.words import STOP_WORDS, Word, compounds, fold, is_identifier, within, words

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
    today tomorrow yesterday tonight
    however although though since despite besides instead otherwise therefore thus meanwhile
    later now yes yeah hi hello hey oh ok okay well wow thanks thank please sorry sure great good
    maybe perhaps sometimes often never always every everyone everything nobody nothing someone
    something many much several few another first second third next last one two three four five
    let see note born new old like unlike without within among along around across
    """.split()  # noqa: SIM905
)
# The literals of programs, and what programs and specifications write in capitals.
_KEYWORDS = frozenset(
    """
    None True False Null NaN NULL NONE TRUE FALSE SELECT INSERT UPDATE DELETE CREATE ALTER DROP
    TABLE INDEX VALUES SET JOIN LEFT GROUP ORDER LIMIT DISTINCT UNION EXISTS CONFLICT BEGIN COMMIT
    DEFAULT GET POST PUT PATCH MUST MAY REQUIRED OPTIONAL NEVER ALWAYS OFF YES OK TODO FIXME NOTE
    WARNING IMPORTANT ERROR INFO DEBUG
    """.split()  # noqa: SIM905
) | {word.upper() for word in STOP_WORDS - {"us", "it", "who"}}
# The instructions and the labels that open the sentences and sections of any manual or record.
_OPENERS = frozenset(
    """
    add check choose click configure copy create delete edit enable enter find follow get install
    keep make open read remove replace restart return returns run save select set start stop try
    update use verify wait write background consequences context date decision description details
    example examples important introduction overview prerequisites purpose status step steps summary
    tip title usage warning
    """.split()  # noqa: SIM905
)
_NOT_NAMES |= {*MONTH_NAMES, *WEEKDAYS, *_OPENERS}
_NAME_GAP = regex.compile(r"[ \u00a0]|[-'’]|\. ?| & ")
_PHRASE_GAP = regex.compile(r"(?:['’]s?)?\s|[-–/]")
_NO_TITLE_ACROSS = regex.compile(r"[;()。，；]|\n\s*\n")
_LONGEST_PLAIN = 3
_BRACKETED = regex.compile(r"(?<!\s)\s*+[(（][^()（）]*+[)）]\s*+$")
_VERB_OR_ADVERB = regex.compile(r"\w{3}(?:ed|ing|ally|ely|tly|sly)$")


class Name(NamedTuple):
    key: str
    start: int
    end: int


class _Placed(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


_P = TypeVar("_P", bound=_Placed)


def name_key(name: str) -> str:
    """Equal for spellings that differ in case, accents or spacing, but not in their symbols."""
    return " ".join(fold(name).split())


def bare_title(title: str) -> str:
    """Without the suffix in brackets that tells namesakes apart."""
    return _BRACKETED.sub("", title)


def title_keys(title: str) -> list[str]:
    """The keys that a title answers to: whole, then without its bracketed or comma suffix."""
    bare = bare_title(title)
    forms = title, bare, bare.partition(", ")[0]
    by_form = {form: _key(_units(words(form))) for form in set(forms)}
    keys = [by_form[form] for form in forms]
    article, _, rest = keys[1].partition(" ")
    if article in _ARTICLES and " " in rest:
        keys.append(rest)
    return [key for key in dict.fromkeys(keys) if key]


def mentions(text: str) -> dict[str, str]:
    """The capitalised names and the identifiers in a text, as key to first spelling."""
    found: dict[str, str] = {}
    for name in proper_names(text):
        found.setdefault(name.key, text[name.start : name.end])
    return found


def proper_names(
    text: str, read: Sequence[Word] | None = None, lower_case: Container[str] = ()
) -> list[Name]:
    """Return each place of a capitalised name or an identifier.

    `read` is as for `terms`. `lower_case` holds the words that the text around this one writes so.
    """
    read = list(words(text)) if read is None else read
    plain = {word.folded for word in read if word.text.islower() or word.folded in lower_case}
    found = [
        name
        for start, end in sentences(text)
        for name in _capitalised(text, within(read, start, end), plain)
    ]
    for start, end in compounds(text):
        spelling = text[start:end]
        is_a_word = len(spelling) > 3 and "=" not in spelling and any(map(str.isalpha, spelling))
        if is_a_word and is_identifier(spelling):
            found.append(Name(_key(_units(words(spelling))), start, end))
    return found


def possible_titles(text: str, read: Sequence[Word] | None = None) -> list[Name]:
    """Every span of prose that could be a mention of some title.

    A one-word title must not be in lower case. Words in lower case may end a title only as a short
    phrase without stop words or punctuation: "billing service", "Cuban missile crisis".
    """
    units = _units(words(text) if read is None else read)
    marked = [*map(_is_marked, units), False]
    gaps = ["", *(text[a.end : b.start] for a, b in pairwise(units))]
    found = []
    for i, first in enumerate(units):
        opens_name = marked[i] or (first.folded in _ARTICLES and marked[i + 1])
        if first.stop and not opens_name:
            continue
        if len(units) == 1 or (not first.stop and first.text[0].isupper()):
            found.append(Name(first.folded, first.start, first.end))
        key, plain, phrase = first.folded, int(not marked[i]), True
        for at in range(i + 1, min(i + _reach(first), len(units))):
            word, gap = units[at], gaps[at]
            plain = 0 if marked[at] else plain + 1
            close = gap in ("", " ") or _PHRASE_GAP.fullmatch(gap) is not None
            phrase = phrase and close and (not word.stop or word.folded == "of" or marked[at])
            if plain > _LONGEST_PLAIN or not (phrase or opens_name):
                break
            if not close and (plain or not marked[at - 1] or _NO_TITLE_ACROSS.search(gap)):
                break
            key = f"{key} {word.folded}"
            if marked[at] or (phrase and not word.stop):
                found.append(Name(key, first.start, word.end))
    return found


def every_span(query: str) -> list[Name]:
    """Queries are typed with less care than prose, so any run of words could be a title."""
    units = _units(words(query))
    found = []
    for i, first in enumerate(units):
        key = first.folded
        if len(units) == 1 or not first.stop:
            found.append(Name(key, first.start, first.end))
        for word in units[i + 1 : i + _reach(first)]:
            key = f"{key} {word.folded}"
            found.append(Name(key, first.start, word.end))
    return found


def longest(names: Sequence[_P]) -> list[_P]:
    """Drop each name that lies inside a longer one."""
    kept: list[_P] = []
    for name in sorted(names, key=lambda name: (name.start, -name.end)):
        if not kept or name.end > kept[-1].end:
            kept.append(name)
    return kept


def _units(read: Iterable[Word]) -> list[Word]:
    """Words, with unspaced runs taken apart, since a name may start at any character."""
    units = []
    for word in read:
        if word.unspaced:
            for at, char in enumerate(word.text, word.start):
                units.append(Word(char, char, at, at + 1, unspaced=True, stop=False))
        else:
            units.append(word)
    return units


def _reach(first: Word) -> int:
    return _LONGEST_UNSPACED if first.unspaced else _LONGEST_NAME


def _key(units: Sequence[Word]) -> str:
    return " ".join(word.folded for word in units)


def _is_marked(word: Word) -> bool:
    return word.unspaced or not word.text.islower()


def _capitalised(text: str, units: Sequence[Word], lower_case: set[str]) -> Iterator[Name]:
    runs = list(_runs(text, units))
    for index, (start, end) in enumerate(runs):
        starts = [] if start == 0 and _only_opens(units) else [start]
        if end - start > 1 and _may_start_later(units, start):
            starts.append(start + 1)
        ends = [] if end == 1 and _is_ordinary_opener(units, lower_case) else [end]
        for next_start, next_end in runs[index + 1 : index + 3]:
            if not _is_joined(text, units, end, next_start):
                break
            ends.append(end := next_end)
        for right, left in product(ends, starts):
            span = units[left:right]
            if len(span) <= _LONGEST_NAME and any(map(_can_name, span)):
                yield Name(_key(span), span[0].start, span[-1].end)


def _runs(text: str, units: Sequence[Word]) -> Iterator[tuple[int, int]]:
    """Index ranges of adjacent capitalised words. A number continues a run: "Room 101"."""
    start = None
    for i, word in enumerate(units):
        capital = word.text[0].isupper()
        if start is not None:
            adjacent = _NAME_GAP.fullmatch(text, units[i - 1].end, word.start)
            if adjacent and (capital or word.text[0].isdigit()):
                continue
            yield start, i
        start = i if capital else None
    if start is not None:
        yield start, len(units)


def _only_opens(units: Sequence[Word]) -> bool:
    """Whether a sentence's first word is no part of a name after it: "This ADR", "If the Brain"."""
    first = units[0]
    return first.stop or (first.folded in _OPENERS and not (units[1:] and units[1].text.istitle()))


def _may_start_later(units: Sequence[Word], start: int) -> bool:
    """Whether a run's first word could be no part of the name: "The NASA", but not "Henry VIII"."""
    second = units[start + 1].text
    if units[start].stop or (start == 0 and _only_opens(units)):
        return second[0].isupper()
    return start == 0 and second.istitle()


def _is_joined(text: str, units: Sequence[Word], end: int, start: int) -> bool:
    between = text[units[end - 1].end : units[start].start].split()
    return 0 < len(between) <= 2 and all(word in _JOINERS for word in between)


def _is_ordinary_opener(units: Sequence[Word], lower_case: set[str]) -> bool:
    """Whether a sentence's first word owes its capital to its place alone."""
    first = units[0].folded
    takes_object = len(units) > 1 and units[1].folded in _DETERMINERS
    spaced = takes_object and units[1].start == units[0].end + 1
    return first in lower_case or spaced or _VERB_OR_ADVERB.search(first) is not None


def _can_name(word: Word) -> bool:
    named = len(word.text) > 1 and word.text[0].isupper() and word.text not in _KEYWORDS
    return named and not word.stop and (word.folded not in _NOT_NAMES or word.text.isupper())
