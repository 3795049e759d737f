"""The words of a draft or note that carry its content, in any language."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.metadata import distribution
from runpy import run_path

import regex

from recollect.extraction.english.lexicon import CUES
from recollect.text.words import STOP_WORDS, Word, fold, word_terms, words

_LANGUAGES = ("pt", "es", "fr", "de", "it", "nl", "ru", "el", "ar", "hi")
# spaCy's lists also hold common nouns and verbs, but few of those are this short.
_LONGEST_FUNCTION_WORD = 5
# Stands in for a stemmer outside English.
_PREFIX = 5
_PARTICLES = regex.compile(r"\p{Hiragana}+|.?[的了是在我和也都]|[的了是在我和也都].")


@dataclass(frozen=True)
class Wording:
    terms: Mapping[str, str]
    """Each term with the word that it comes from."""
    names: frozenset[str]
    """The terms that are capitalised inside a sentence, or are identifiers."""
    english: bool
    unspaced: bool


def wording(text: str) -> Wording:
    found = list(words(text))
    spaced = [word for word in found if not word.unspaced]
    foreign = max(map(_function_words, _LANGUAGES), key=lambda stop: _count(spaced, stop))
    latin = 2 * sum(len(word.folded) for word in found if word.folded.isascii())
    english = latin > sum(len(word.folded) for word in found) and (
        _count(spaced, STOP_WORDS) >= _count(spaced, foreign)
    )
    terms, names = {}, set()
    for word in found:
        is_name = _is_name(word, text)
        for term in _terms(word, english, foreign):
            terms[term] = term if word.unspaced else word.text
            if is_name:
                names.add(term)
    return Wording(terms, frozenset(names), english, unspaced=2 * len(spaced) < len(terms))


def _terms(word: Word, english: bool, foreign: frozenset[str]) -> list[str]:
    if word.unspaced:
        return [term for term in word_terms(word) if not _PARTICLES.fullmatch(term)]
    if english:
        return [] if word.folded in CUES.chatter and not word.text.isupper() else word_terms(word)
    if word.folded in foreign:
        return []
    return [word.folded[:_PREFIX] if word.folded.isalpha() else word.folded]


def _is_name(word: Word, text: str) -> bool:
    opens_sentence = text[max(word.start - 3, 0) : word.start].strip()[-1:] in ".!?:"
    capitalised = word.text[0].isupper() and not (opens_sentence and word.text.istitle())
    return capitalised or not (word.text.isalpha() or word.text.isdigit() or word.unspaced)


def _count(found: list[Word], stop: frozenset[str]) -> int:
    return sum(word.folded in stop for word in found)


@cache
def _function_words(language: str) -> frozenset[str]:
    # Importing the list would import its whole language, which takes seconds for the ten of them.
    path = distribution("spacy").locate_file(f"spacy/lang/{language}/stop_words.py")
    listed = run_path(str(path))["STOP_WORDS"]
    return frozenset(fold(word) for word in listed if len(word) <= _LONGEST_FUNCTION_WORD)
