"""Splitting a source into passages that fit the embedder's window.

Sizes are estimated without the model, so passages are the same whichever embedder is used and
whether or not it is running. Markup counts towards them as it was written.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import regex

from recollect.text import outlines
from recollect.text.markup import plain_heading
from recollect.text.sentences import Span, lines, sentences, trimmed

WINDOW_TOKENS = 256
PART_CHARS = 128_000
_LEAST_ROOM = 128
LONGEST_PASSAGE = 4000

# Each match stands for about one word piece.
_PIECE = regex.compile(r"\p{Latin}{1,8}|\d{1,3}|[\p{Cyrillic}\p{Greek}]{1,2}|\S")


@dataclass(frozen=True)
class PassageSpan:
    start: int
    end: int
    heading: str
    line: int | None
    page: int | None


@dataclass(frozen=True)
class Layout:
    """How a kind of text is cut and cited."""

    outline: Callable[[str, int], Iterator[outlines.Section]] = lambda *_: iter([(0, "")])
    units: Callable[[str, int, int], Iterator[Span]] = sentences
    by_line: bool = False
    by_page: bool = False


_MARKDOWN = Layout(outlines.headings)
_BY_FORMAT = {
    "text": Layout(by_line=True),
    "markdown": Layout(outlines.headings, by_line=True),
    "code": Layout(outlines.definitions, lines, by_line=True),
    "table": Layout(units=lines, by_line=True),
    "jsonl": Layout(units=lines, by_line=True),
    "json": Layout(outlines.headings, lines),
    "xlsx": Layout(outlines.headings, lines),
    "ods": Layout(outlines.headings, lines),
    "pptx": Layout(outlines.slides, by_page=True),
    "pdf": Layout(outlines.pages, by_page=True),
}


def layout_of(kind: str, format_: str | None) -> Layout:
    """`format_` is that of the file that a document came from."""
    return _BY_FORMAT.get(format_ or "", _MARKDOWN) if kind == "document" else Layout()


def estimate_tokens(text: str) -> int:
    return len(_PIECE.findall(text))


def count_parts(text: str) -> int:
    """A large text is split part by part, so that no job is long."""
    return max(1, math.ceil(len(text) / PART_CHARS))


def split(
    text: str, part: int = 0, *, title: str = "", layout: Layout = _MARKDOWN
) -> list[PassageSpan]:
    """The passages of one part. Together the parts cover everything but white space, once."""
    start, end = _part_edge(text, part), _part_edge(text, part + 1)
    outline = list(layout.outline(text, end))
    first = bisect_right(outline, start, key=lambda section: section[0]) - 1
    ends = [offset for offset, _ in outline[first + 1 :]] + [end]
    passages = []
    counted, line, page = 0, 1, 1
    for (left, heading), right in zip(outline[first:], ends, strict=True):
        room = max(WINDOW_TOKENS - 2 - estimate_tokens(f"{title} {heading}"), _LEAST_ROOM)
        shown = plain_heading(heading) if layout.outline is outlines.headings else heading
        for span in _pack(text, layout.units(text, max(left, start), right), room):
            line += text.count("\n", counted, span[0])
            page += text.count("\f", counted, span[0])
            counted = span[0]
            place = (line if layout.by_line else None, page if layout.by_page else None)
            passages.append(PassageSpan(*span, shown, *place))
    return passages


def _part_edge(text: str, part: int) -> int:
    """Where a part starts: at the strongest break shortly before its nominal offset."""
    offset = part * PART_CHARS
    if part == 0 or offset >= len(text):
        return min(offset, len(text))
    for mark in ("\n\n", "\n", ". ", "。", " "):
        if (found := text.rfind(mark, offset - LONGEST_PASSAGE, offset)) >= 0:
            return found + len(mark)
    return offset


def _pack(text: str, spans: Iterator[Span], room: int) -> Iterator[Span]:
    """Join whole sentences or lines into passages of about equal size."""
    units = [unit for span in spans for unit in _fit(text, span, room)]
    if not units:
        return
    total = sum(size for _, size in units)
    target = total / math.ceil(total / room)
    (left, right), used = units[0]
    for (unit_start, unit_end), size in units[1:]:
        if used >= target or used + size > room or unit_end - left > LONGEST_PASSAGE:
            yield left, right
            left, used = unit_start, 0
        right, used = unit_end, used + size
    yield left, right


def _fit(text: str, span: Span, room: int) -> Iterator[tuple[Span, int]]:
    """A sentence with its size, halved at a space or mark for as long as it is too large."""
    start, end = span
    if end - start <= LONGEST_PASSAGE and (size := estimate_tokens(text[start:end])) <= room:
        yield span, size
    else:
        yield from _halves(text, span, room, [m.start() for m in _PIECE.finditer(text, start, end)])


def _halves(text: str, span: Span, room: int, pieces: list[int]) -> Iterator[tuple[Span, int]]:
    """Yield the parts that fit. The starts of the sentence's `pieces` rule most out uncounted."""
    start, end = span
    middle, earliest = (start + end) // 2, start + (end - start) // 4
    breaks = (text.rfind(mark, earliest, middle) for mark in "\n ，,;")
    cut = next((found + 1 for found in breaks if found >= 0), middle)
    for left, right in (trimmed(text, start, cut), trimmed(text, cut, end)):
        least = bisect_left(pieces, right) - bisect_left(pieces, left) - 1
        may_fit = least <= room and right - left <= LONGEST_PASSAGE
        if may_fit and (size := estimate_tokens(text[left:right])) <= room:
            yield (left, right), size
        else:
            yield from _halves(text, (left, right), room, pieces)
