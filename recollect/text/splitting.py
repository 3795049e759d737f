"""Splitting a source into passages that fit the embedder's window.

Sizes are estimated without the model, so passages are the same whichever embedder is used and
whether or not it is running.
"""

import math
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

import regex

from recollect.text.cleaning import one_line
from recollect.text.sentences import Span, sentences, trimmed

WINDOW_TOKENS = 256
PART_CHARS = 128_000
_LEAST_ROOM = 128
_LONGEST_PASSAGE = 4000

_FENCE_OR_HEADING = re.compile(r"^(?: {0,3}(`{3,}|~{3,})|(#{1,6})[ \t]+(\S.{0,200})$)", re.M)
# Each match stands for about one word piece.
_PIECE = regex.compile(r"\p{Latin}{1,8}|\d{1,3}|[\p{Cyrillic}\p{Greek}]{1,2}|\S")


@dataclass(frozen=True)
class Passage:
    start: int
    end: int
    heading: str


def estimate_tokens(text: str) -> int:
    return len(_PIECE.findall(text))


def count_parts(text: str) -> int:
    """A large text is split part by part, so that no job is long."""
    return max(1, math.ceil(len(text) / PART_CHARS))


def split(text: str, part: int = 0, *, title: str = "", markdown: bool = True) -> list[Passage]:
    """The passages of one part. Together the parts cover everything but white space, once."""
    start, end = _part_edge(text, part), _part_edge(text, part + 1)
    outline = list(_outline(text, end)) if markdown else [(0, "")]
    first = bisect_right(outline, start, key=lambda section: section[0]) - 1
    ends = [offset for offset, _ in outline[first + 1 :]] + [end]
    passages = []
    for (left, heading), right in zip(outline[first:], ends, strict=True):
        room = max(WINDOW_TOKENS - 2 - estimate_tokens(f"{title} {heading}"), _LEAST_ROOM)
        for span in _pack(text, max(left, start), right, room):
            passages.append(Passage(*span, heading))
    return passages


def _part_edge(text: str, part: int) -> int:
    """Where a part starts: at the strongest break shortly before its nominal offset."""
    offset = part * PART_CHARS
    if part == 0 or offset >= len(text):
        return min(offset, len(text))
    for mark in ("\n\n", "\n", ". ", "。", " "):
        if (found := text.rfind(mark, offset - _LONGEST_PASSAGE, offset)) >= 0:
            return found + len(mark)
    return offset


def _outline(text: str, end: int) -> Iterator[tuple[int, str]]:
    """Each section's offset and heading path. A heading with no body joins the next section."""
    trail: dict[int, str] = {}
    fence, start, body = "", 0, 0
    for match in _FENCE_OR_HEADING.finditer(text):
        if match.start() >= end:
            break
        ticks, hashes, name = match.groups()
        if ticks:
            fence = ("" if ticks.startswith(fence) else fence) if fence else ticks
        elif not fence:
            if text[body : match.start()].strip():
                yield start, " › ".join(trail.values())
                start = match.start()
            trail = {level: kept for level, kept in trail.items() if level < len(hashes)}
            trail[len(hashes)] = one_line(name.rstrip().removesuffix(" " + hashes), 80)
            body = match.end()
    yield start, " › ".join(trail.values())


def _pack(text: str, start: int, end: int, room: int) -> Iterator[Span]:
    """Join whole sentences into passages of about equal size."""
    units = [unit for span in sentences(text, start, end) for unit in _fit(text, span, room)]
    if not units:
        return
    total = sum(size for _, size in units)
    target = total / math.ceil(total / room)
    (left, right), used = units[0]
    for (unit_start, unit_end), size in units[1:]:
        if used >= target or used + size > room or unit_end - left > _LONGEST_PASSAGE:
            yield left, right
            left, used = unit_start, 0
        right, used = unit_end, used + size
    yield left, right


def _fit(text: str, span: Span, room: int) -> Iterator[tuple[Span, int]]:
    """A sentence with its size, halved at a space or mark for as long as it is too large."""
    start, end = span
    size = estimate_tokens(text[start:end])
    if size <= room and end - start <= _LONGEST_PASSAGE:
        yield span, size
        return
    middle, earliest = (start + end) // 2, start + (end - start) // 4
    breaks = (text.rfind(mark, earliest, middle) for mark in "\n ，,;")
    cut = next((found + 1 for found in breaks if found >= 0), middle)
    yield from _fit(text, trimmed(text, start, cut), room)
    yield from _fit(text, trimmed(text, cut, end), room)
