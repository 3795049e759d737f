"""Finds the headings, setting lines and prose of a text, which may be Markdown."""

from collections.abc import Iterator
from dataclasses import dataclass

import regex

from recollect.extraction.english.lexicon import read_data
from recollect.text.sentences import sentences

_LINE = regex.compile(r"[^\r\n]+")
_HEADING = regex.compile(r"\s*+(?:\#{1,6}\s++(.+)|\[([\w. -]++)\]\s*$|([\w -]{1,40}):\s*$)")
_BULLET = regex.compile(r"\s*+(?:(?:[-*+•]|\d{1,3}[.)])\s++)?")
# Quotations, table rows, task boxes and time-stamped log lines are nobody's statement.
_NOT_PROSE = regex.compile(r"[>|]|\[[ xX]\]|\[?\d{4}-\d\d-\d\d[T ]\d\d:|\[?\d\d:\d\d:\d\d")
_SETTING = regex.compile(
    r"(?:export\s)?[*`\"]*(?:\w[\w.\-]*+(?: [\w.\-]++){0,3})[*`\"]*"
    r"(?:\s{0,40}=\s*+|:[*]*\s++|：)(?:[^\s=]++(?: \S++){0,3})\s*$"
)
_DICTATION = regex.compile("|".join(read_data("patterns")["dictation"]), regex.IGNORECASE)
_CONTINUES = regex.compile(r"\r?\n[ \t]*\p{Ll}")
# A word that cannot end a sentence, before a line that starts with a name or a number.
_DANGLES = regex.compile(
    r"(?<= (?:an?|the|my|our|their|each|every|and|or|at|by|for|from|in|of|on|to|with|is|are))"
    r"\r?\n[ \t]*+(?!\d{1,3}[.)] |[\w -]{1,40}(?::\s|=))\w"
)


@dataclass(frozen=True, slots=True)
class Sentence:
    """A sentence or a `key: value` line, with the heading above it."""

    start: int
    end: int
    heading: str
    is_setting: bool = False
    is_code: bool = False


def split_sentences(text: str) -> Iterator[Sentence]:
    """Yield each sentence of prose and each setting line, with the heading above it."""
    heading, code, wrapped_from = "", False, None
    # What follows "Translate this:" is someone's material, and nothing that the writer asserts.
    dictation = _DICTATION.search(text)
    for line in _LINE.finditer(text, 0, dictation.start() if dictation else len(text)):
        if line[0].lstrip().startswith(("```", "~~~")):
            code = not code
            continue
        if title := _HEADING.match(line[0]):
            heading, wrapped_from = title[1] or title[2] or title[3], None
            continue
        bullet = _BULLET.match(text, line.start(), line.end())
        start = bullet.end() if bullet else line.start()
        end = line.start() + len(line[0].rstrip())
        if start >= end or _NOT_PROSE.match(text, start, end):
            continue
        if wrapped_from is None and _SETTING.match(text, start, end):
            yield Sentence(start, end, heading, is_setting=True, is_code=code)
        elif not code:
            start = start if wrapped_from is None else wrapped_from
            wrapped_from = start if _is_wrapped(text, start, line.end()) else None
            if wrapped_from is None:
                spans = sentences(text, start, end, eager=True)
                yield from (Sentence(*span, heading) for span in spans)


def _is_wrapped(text: str, start: int, end: int) -> bool:
    """Return whether a line was broken only because it was long."""
    return end - start > 60 and bool(_CONTINUES.match(text, end) or _DANGLES.match(text, end))
