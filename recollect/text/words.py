"""Words, their folded forms and the terms that the lexical route indexes.

Stored postings and entity ids depend on this module: changing its output needs a re-index.
"""

import re
import threading
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from operator import attrgetter
from typing import NamedTuple

import regex
import Stemmer

from recollect.text.normalising import normalised
from recollect.text.word_forms import OTHER_FORM

# Scripts written without spaces, or (Korean) with particles joined on, are indexed by n-grams.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}]]"
_WORD = rf"{_LETTER}+(?:(?:\+\+|#)(?!{_LETTER}))?"
_CLITIC = rf"['’](?i:s|d|m|t|ll|re|ve)(?!{_LETTER})"
# A terminal's colour code ends in a letter, which would join the word after it.
_NOT_COLOUR = r"\x1b\[[0-9;]{0,30}[A-Za-z](*SKIP)(*FAIL)|"
_WORDS = regex.compile(rf"(?V1){_NOT_COLOUR}([{UNSPACED}]+)|({_WORD})({_CLITIC})?")
_COMPOUND = regex.compile(
    rf"(?V1){_NOT_COLOUR}{_LETTER}++(?:[\-_./\\:@=+]{{1,3}}{_LETTER}++)*+(?:\+\+|#)?"
)
# Most of prose is passed over by this far quicker pattern.
_NOT_PLAIN = re.compile(r'(?<![^ ])(?![("]?(?:[A-Z]?[a-z]+|[0-9]+)[)",.;]*(?![^ ]))[^ ]+')
_HUMPS = regex.compile(r"(?<=\p{Ll}{2})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})")
_ACCENTS = regex.compile(r"(?<=[\p{Latin}\p{Greek}]\p{Mn}{0,4})\p{Mn}")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_CODE_LIKE = regex.compile(r"\p{L}-?\d|\d\p{L}{3}|\p{Ll}{2}\p{Lu}|[_/\\@=+#]|\w\w[.:]\w|\d\.\d+\.")
_LONGEST_WORD = 100

STOP_WORDS = frozenset(
    """
    a about after again all also am an and any are as at be because been before being between
    both but by can could did do does doing during each for from had has have having he her here
    hers herself him himself his how i if in into is it its itself just me more most my myself no
    nor not of on once only or other our ours ourselves out over same shall she should so some
    such than that the their theirs them themselves then there these they this those through to
    too under until up us very was we were what when where which while who whom whose why with
    would you your yours yourself
    """.split()  # noqa: SIM905
)

_local = threading.local()


class Word(NamedTuple):
    text: str
    folded: str
    start: int
    end: int
    unspaced: bool
    stop: bool


# Half the cost of calling the class, for the busiest loop of indexing.
_new_word: Callable[[tuple[str, str, int, int, bool, bool]], Word] = partial(tuple.__new__, Word)
_START = attrgetter("start")


def fold(text: str) -> str:
    """Remove differences of case, width and Latin or Greek accents."""
    if text.isascii():
        return text.lower()
    plain = _ACCENTS.sub("", normalised("NFKD", text)).casefold()
    return normalised("NFC", plain.translate(_PLAIN_LETTERS))


def words(text: str) -> Iterator[Word]:
    """The words of a text, without clitics such as 's. An unspaced run is one word."""
    for match in _WORDS.finditer(text):
        run, word, clitic = match.groups()
        if run:
            yield Word(run, fold(run), *match.span(), unspaced=True, stop=False)
            continue
        folded, start = word.lower() if word.isascii() else fold(word), match.start()
        stop = folded in STOP_WORDS and not (len(word) > 1 and word.isupper())
        negation = clitic is not None and clitic[1:] in "tT"
        yield _new_word((word, folded, start, start + len(word), False, stop or negation))


def within(found: Sequence[Word], start: int, end: int) -> Sequence[Word]:
    """Those of a text's words that start in a span of it."""
    return found[bisect_left(found, start, key=_START) : bisect_left(found, end, key=_START)]


def compounds(text: str) -> Iterator[tuple[int, int]]:
    """Spans of identifiers, paths, addresses and hyphenated words."""
    for stretch in _NOT_PLAIN.finditer(text):
        for match in _COMPOUND.finditer(text, *stretch.span()):
            found = match[0]
            plain = found.isalpha() and (found[1:].islower() or found.isupper())
            if not plain and ("-" in found or is_identifier(found)):
                yield match.span()


def is_identifier(compound: str) -> bool:
    """Whether a compound looks like a code, path or address rather than hyphenated prose."""
    return _CODE_LIKE.search(compound) is not None


def word_terms(word: Word, *, indexing: bool = False) -> list[str]:
    """The terms of one word. An index also holds single characters, for one-character queries."""
    if word.stop:
        return []
    if word.unspaced:
        run = word.folded
        pairs = [run[i : i + 2] for i in range(len(run) - 1)]
        return [*pairs, *run] if indexing or not pairs else pairs
    return [_stem(word.folded[:_LONGEST_WORD])]


def terms(text: str, *, indexing: bool = False, read: Iterable[Word] | None = None) -> list[str]:
    """Every term of a text, with repeats. Identifiers count both whole and in parts.

    `read` is its words, if the caller has them already.
    """
    found, other_forms = [], []
    for word in words(text) if read is None else read:
        if not word.stop:
            found += word_terms(word, indexing=indexing)
        if indexing and word.folded in OTHER_FORM:
            other_forms.append(_stem(OTHER_FORM[word.folded]))
        if not word.unspaced and not word.text[1:].islower():
            humps = _HUMPS.split(word.text)
            if len(humps) > 1:
                found += [_stem(part) for part in map(fold, humps) if part not in STOP_WORDS]
    for start, end in compounds(text):
        whole = text[start:end]
        if is_identifier(whole) and not whole.rstrip("+#").isalnum():
            found.append(fold(whole))
    return found + other_forms


@lru_cache(maxsize=20_000)
def heading_terms(heading: str) -> frozenset[str]:
    """Return the terms of a heading. Every recall weighs dozens, and the same ones recur."""
    return frozenset(terms(heading))


def forget_stems() -> None:
    heading_terms.cache_clear()
    _cached_stem.cache_clear()


def _stem(folded: str) -> str:
    return _cached_stem(folded) if folded.isalpha() else folded


@lru_cache(maxsize=50_000)
def _cached_stem(folded: str) -> str:
    # A Snowball stemmer may not be shared between threads.
    if not hasattr(_local, "stemmer"):
        _local.stemmer = Stemmer.Stemmer("english", 0)
    return str(_local.stemmer.stemWord(folded))
