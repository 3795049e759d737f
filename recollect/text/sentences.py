"""Sentence boundaries, by punctuation and line breaks."""

from collections.abc import Iterator

import regex

Span = tuple[int, int]

# Abbreviations that stand before a name, and those that often end a sentence as well.
_TITLES = "Mr|Mrs|Ms|Dr|Prof|St|Mt|Ft|Gen|Lt|Col|Rev|vs"
_SUFFIXES = "Jr|Sr|Inc|Ltd|Co"
_ABBREVIATION = rf"\b(?:\p{{L}}|{_TITLES}|{_SUFFIXES}|No)\."
_BOUNDARY = regex.compile(
    rf"[.!?](?<!{_ABBREVIATION})[\"'”’)\]]{{0,3}}(?=\s++[^\p{{Ll}}])"
    r"|[。！？][”’」』）]?"
    # A line break inside a wrapped sentence is followed by a lower-case letter.
    r"|\n(?![ \t]*+\p{Ll}(?![\w.-]*+ ?[:=]))"
)
# A full stop that even an eager split passes over, unless a word that opens sentences follows.
_INNER_STOP = rf"""(?:
      (?<=\b(?:{_TITLES}|e\.g|i\.e|approx)|\w\w\s[A-Z])
      (?<![\w,]\ [\p{{Lu}}\d]\w{{0,20}}\ St)\.    # "Dr. Okafor" and "St. Louis", but not "Main St."
    | (?<=\b(?:{_SUFFIXES}|St))\.(?=\ \p{{Ll}})   # "Acme Inc. in Oslo"
    | (?<=\bNo)\.(?=\ \d)
    )(?=\s)(?!\ (?:[Ii][\ '’]|(?:We|The|It|My|Our)\ ))"""
_EAGER_BOUNDARY = regex.compile(
    rf"""(?=[.!?…])(?<![.!?…])(?!{_INNER_STOP})[.!?…]++["'”’)*]*+(?=\s|$) | [。！？]++""",
    regex.VERBOSE,
)
_LINE_FEED = regex.compile("\n")


def sentences(
    text: str, start: int = 0, end: int | None = None, *, eager: bool = False
) -> Iterator[Span]:
    """Return the spans of the sentences in `text[start:end]`, without white space around them.

    By default a doubtful stop is passed over, since a passage is better too long than cut in
    mid-sentence. An `eager` split is for reading claims from one paragraph, where two sentences
    must not be taken for one: it also cuts before a lower-case word, and never at a line break.
    """
    end = len(text) if end is None else end
    return _between(_EAGER_BOUNDARY if eager else _BOUNDARY, text, start, end)


def lines(text: str, start: int, end: int) -> Iterator[Span]:
    """Spans of the lines that are not blank."""
    return _between(_LINE_FEED, text, start, end)


def _between(boundary: regex.Pattern[str], text: str, start: int, end: int) -> Iterator[Span]:
    cuts = [match.end() for match in boundary.finditer(text, start, end)]
    for left, right in zip([start, *cuts], [*cuts, end], strict=True):
        span = trimmed(text, left, right)
        if span[0] < span[1]:
            yield span


def trimmed(text: str, start: int, end: int) -> Span:
    """A span without its leading and trailing white space."""
    piece = text[start:end]
    start += len(piece) - len(piece.lstrip())
    return start, start + len(piece.strip())
