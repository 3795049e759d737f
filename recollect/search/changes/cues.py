"""The word lists of `cues.toml`."""

import re
import tomllib
from collections.abc import Iterable
from importlib.resources import files

_TABLES = tomllib.loads((files("recollect.search.changes") / "cues.toml").read_text("utf-8"))


def _lists(table: str) -> dict[str, list[str]]:
    return {
        name: [entry.replace("_", " ") for entry in text.split()]
        for name, text in _TABLES[table].items()
    }


def any_of(phrases: Iterable[str]) -> re.Pattern[str]:
    """Return a pattern that matches any of these phrases as whole words, in any case."""
    return re.compile(rf"\b(?:{'|'.join(map(re.escape, phrases))})\b", re.IGNORECASE)


STATEMENT, QUESTION, ASKS_FOR, WORDS = map(_lists, ("statement", "question", "asks_for", "words"))
NUMBERS: dict[str, str] = {word: str(at) for at, word in enumerate(WORDS["numbers"])}
NUMBERS |= _TABLES["other_numbers"]
