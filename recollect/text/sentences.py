"""Sentence boundaries, by punctuation and line breaks."""

from collections.abc import Iterator

import regex

Span = tuple[int, int]

_ABBREVIATION = r"\b(?:\p{L}|Mr|Mrs|Ms|Dr|Prof|St|Mt|Jr|Sr|No|vs|Inc|Ltd|Co|Gen|Lt|Col|Rev)\."
_BOUNDARY = regex.compile(
    rf"[.!?](?<!{_ABBREVIATION})[\"'”’)\]]{{0,3}}(?=\s++[^\p{{Ll}}])"
    r"|[。！？][”’」』）]?"
    # A line break inside a wrapped sentence is followed by a lower-case letter.
    r"|\n(?![ \t]*+\p{Ll}(?![\w.-]*+ ?[:=]))"
)
_LINE_FEED = regex.compile("\n")


def sentences(text: str, start: int = 0, end: int | None = None) -> Iterator[Span]:
    """Spans of the sentences in `text[start:end]`, without the white space between them."""
    end = len(text) if end is None else end
    return _between(_BOUNDARY, text, start, end)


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
