"""Splits a text into tokens, and makes the stems by which words are compared."""

import threading
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

import regex
import Stemmer

from recollect.extraction.english.lexicon import GRAMMAR, NOUNS
from recollect.text.normalising import normalised

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー"
_LETTER = rf"[\w--[{UNSPACED}]]"
_SIGN = r"(?:[$€£¥₹]|(?<![^\s(=:])[-−])"
# ".5", "1.234,5", "3e-4" and "10 000", but no part of a list such as "1,2,3" or of a phone number.
_OTHER_NOTATION = rf"""{_SIGN}?(?:
      (?<![^\s(=$€£¥₹−-])\.\d++
    | \d(?:\.\d++)?e-\d\d?+(?!\w)
    | (?<!\d,)(?:\d{{1,3}}(?:\.\d{{3}})++|\d++),\d\d?+(?!,?\d)
    | (?<![\d)][\ -]?)[1-9]\d{{0,2}}(?:[\u00a0\u202f]\d{{3}}|\ 000|\ \d00(?=\ 000))++(?![\ -]?\d)
    )[a-z%]{{0,7}}+(?![\w@]|[./-]\w)"""
_AREA_CODE = r"\(\d{2,4}\)(?=\ ?\d{3,4}[\ -]\d{3})"
_TOKEN = regex.compile(
    rf"""[{UNSPACED}]
    | [a-z]{{1,7}}(?=n['’]t\b) | n['’]t\b | (?<=\w)['’](?:s|m|re|ve|d|ll)\b
    | can(?=not\b) | (?:do|does|did|is)(?=nt\b) | [ap]\.m\b\.?
    | https?://(?:[.:/@+&?=%\#~\-]*+{_LETTER}++)++
    | (?P<notation>{_OTHER_NOTATION}|{_AREA_CODE})
    | (?:[$€£¥₹\#/~@+]|(?<![^\s(=:])[-−](?=\d))?
      {_LETTER}++(?:(?:[.:/\\@+&\-]{{1,3}}|(?<=\d),(?=\d{{3}})|(?<=\d)(?<!\d{{4}})–(?=\d))
      {_LETTER}++)*+[%+\#]*
    | °[cf]\b | -> | \S""",
    regex.VERBOSE | regex.IGNORECASE | regex.V1,
)
_CONTRACTIONS = GRAMMAR.lookup("contractions")
_SYNONYMS = NOUNS.lookup("synonyms")
_PLAIN_MARKS = str.maketrans("’−", "'-")
_DECADE = regex.compile(r"(?:19|20)(\d0)s")
_SCIENTIFIC = regex.compile(r"(\D?)([0-9.]+e-[0-9]+)(%?)")
_LOCALE = regex.compile(r"[a-z]{2}[-_][A-Z]{2}")
_stemmers = threading.local()


@dataclass(frozen=True, slots=True)
class Token:
    """A word or a mark, with its lower-case form and its offsets in the text."""

    text: str
    low: str
    start: int
    end: int
    tag: str = ""
    lemma: str = ""

    @property
    def is_mark(self) -> bool:
        return not any(character.isalnum() for character in self.low)

    @property
    def is_name(self) -> bool:
        return self.text != self.text.lower() and self.low not in GRAMMAR.function_words

    @property
    def has_digit(self) -> bool:
        return any(character.isdigit() for character in self.text)


Tokens = Sequence[Token]


def split_words(text: str, start: int, end: int) -> list[Token]:
    """Return the words and marks of `text[start:end]`. Identifiers and addresses stay whole."""
    words = []
    for match in _TOKEN.finditer(text, start, end):
        low = normalised("NFKC", match[0]).casefold().translate(_PLAIN_MARKS)
        if low not in ("ca", "wo") or text.startswith("n", match.end()):
            low = _CONTRACTIONS.get(low, low)
        low = low.replace("–", "-") if len(low) > 1 else low
        low = _usual_notation(low) if match["notation"] else low
        low = "i.t" if match[0] == "IT" else low  # the department
        words.append(Token(match[0], low, match.start(), match.end()))
    return words


def _usual_notation(low: str) -> str:
    if scientific := _SCIENTIFIC.fullmatch(low):
        return f"{scientific[1]}{Decimal(scientific[2]).normalize():f}{scientific[3]}"
    if "," in low:
        return low.replace(".", "").replace(",", ".")
    return regex.sub(r"(?<!\d)\.", "0.", low).replace(" ", "").strip("()")


@lru_cache(maxsize=50_000)
def stem(low: str) -> str:
    """Return the stem of a lower-case word, or of its usual synonym."""
    if decade := _DECADE.fullmatch(low):
        return f"{decade[1]}s"
    if not low.isalpha():
        return low
    # A stemmer must not be shared between threads.
    if not hasattr(_stemmers, "english"):
        _stemmers.english = Stemmer.Stemmer("english")
    return str(_stemmers.english.stemWord(_SYNONYMS.get(low, low)))


def terms(words: Iterable[Token], without: frozenset[str] = frozenset()) -> tuple[str, ...]:
    """Return the stems of the content words, in order and once each."""
    found: list[str] = []
    for word in words:
        if word.is_mark:
            continue
        if len(word.text) == 1 and word.text.isupper() and word.low != "i" and found:
            found.append(f"#{word.low}")  # the A of "plan A" is not an article
            continue
        whole = word.has_digit or _LOCALE.fullmatch(word.text)
        parts = [word.low] if whole else regex.split(r"[-_]", word.low)
        found += [
            stem(p) for p in parts if p and p not in GRAMMAR.function_words and p not in without
        ]
    return tuple(dict.fromkeys(found))


def text_terms(text: str, without: frozenset[str] = frozenset()) -> tuple[str, ...]:
    """Return the stems of the content words of a text."""
    return terms(split_words(text, 0, len(text)), without)


def lows(words: Iterable[Token]) -> list[str]:
    """Return the lower-case form of each word."""
    return [word.low for word in words]


def has_name(words: Iterable[Token]) -> bool:
    """Return whether any of these words is capitalised as a name is."""
    return any(word.is_name for word in words)


def spell(words: Tokens) -> str:
    """Return the words as they were written, with one space for each gap."""
    return "".join(
        (" " if index and word.start != words[index - 1].end else "") + word.text
        for index, word in enumerate(words)
    )


def phrase_at(words: Sequence[str], index: int, phrases: Container[str]) -> str:
    """Return the longest of `phrases` that starts at `index`, or an empty string."""
    for length in range(min(5, len(words) - index), 0, -1):
        if (candidate := " ".join(words[index : index + length])) in phrases:
            return candidate
    return ""


def mentions(words: Tokens, phrases: frozenset[str]) -> bool:
    """Return whether any of these words or phrases occurs."""
    lowered = lows(words)
    return any(phrase_at(lowered, index, phrases) for index in range(len(lowered)))
