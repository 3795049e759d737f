"""Loads the word lists and tables in the `data` folder, whose README describes their format."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def read_data(file: str) -> dict[str, Any]:
    """Return the content of one TOML file in the `data` folder."""
    path = files("recollect.extraction.english") / "data" / f"{file}.toml"
    return tomllib.loads(path.read_text("utf-8"))


class WordLists:
    """The lists of one data file, each as an attribute: `VERBS.changing` is a set of words."""

    def __init__(self, file: str) -> None:
        self.file = file

    def __getattr__(self, name: str) -> frozenset[str]:
        text = read_data(self.file).get(name)
        if not isinstance(text, str):
            raise AttributeError(f"{self.file}.toml has no word list called {name!r}")
        words = frozenset(_entries(text))
        setattr(self, name, words)  # Later uses then skip this method.
        return words

    def groups(self, table: str) -> dict[str, list[str]]:
        """Return the words under each key of a table, in their order."""
        return {key: _entries(text) for key, text in read_data(self.file)[table].items()}

    def lookup(self, table: str) -> dict[str, str]:
        """Return the key that each word of a table is listed under."""
        return {word: key for key, words in self.groups(table).items() for word in words}


def _entries(text: str) -> list[str]:
    words: list[str] = []
    for entry in text.split():
        if entry.startswith("+"):
            file, name = entry[1:].split(".")
            words += _entries(read_data(file)[name])
        elif entry.startswith("!"):
            words = [word for word in words if word != entry[1:]]
        else:
            words.append(entry.replace("_", " "))
    return words


CUES = WordLists("cues")
FOREIGN = WordLists("foreign")
GRAMMAR = WordLists("grammar")
MEASURES = WordLists("measures")
NAMES = WordLists("names")
NOUNS = WordLists("nouns")
TASTES = WordLists("tastes")
VERBS = WordLists("verbs")

AUXILIARIES = GRAMMAR.lookup("auxiliaries")
# This gives the kind of state that a word names and its usual word: "off" is (switch, disabled).
STATES = {
    word: (kind, synonyms.split("/")[0])
    for kind, states in NOUNS.groups("states").items()
    for synonyms in states
    for word in synonyms.split("/")
}
