"""Parts of speech and lemmas, from spaCy."""

import threading
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import spacy
from spacy.tokens import Doc

from recollect.extraction.english.words import Token, Tokens

# spaCy keeps every word that it meets, at about 0.7 KB each, until its model is loaded again.
_MOST_NEW_WORDS = 100_000


class Tagger:
    """One instance may be shared between threads."""

    def __init__(self, model_path: Path, most_new_words: int = _MOST_NEW_WORDS) -> None:
        self._path, self._lock = model_path, threading.Lock()
        self._load()
        self._most_words = self.words_held + most_new_words

    @property
    def words_held(self) -> int:
        return len(self._model.vocab.strings)

    def tag(self, words: Tokens) -> list[Token]:
        """Return the words with their parts of speech and lemmas."""
        spaces = [a.end != b.start for a, b in pairwise(words)] + [False]
        texts = [word.text.replace("’", "'") for word in words]
        with self._lock:
            if self.words_held > self._most_words:
                self._load()
            tagged = self._model(Doc(self._model.vocab, words=texts, spaces=spaces[: len(texts)]))
            return [
                replace(word, tag=token.tag_, lemma=token.lemma_.lower())
                for word, token in zip(words, tagged, strict=True)
            ]

    def _load(self) -> None:
        self._model = spacy.load(self._path, exclude=["parser", "senter", "ner"])
