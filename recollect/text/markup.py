"""Text as its reader sees it: without Markdown's escapes, and with each link down to its label.

Markdown parsers give no offsets within a paragraph, and a passage may end anywhere in one, so this
reads the few inline forms itself. Stored postings depend on it: a change needs a re-index.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import regex

from recollect.text.sentences import Span

_LABEL = r"(?:[^\[\]\\]|\\.|\[[^\[\]]{0,200}+\]){0,300}+"
_TARGET = r"(?:[^\s()\\]|\\.|\([^\s()]{0,200}+\)|[ ](?![\"'])){0,2000}+"
_INLINE = regex.compile(
    rf"""(?P<escape>\\)[!-/:-@\[-`{{-~]
    | (?<!`)(?P<code>(?P<ticks>`{{1,2}}+)[^`\n]{{1,500}}+(?P=ticks))
    | !?\[\[(?P<page>[^\[\]|\s\\$][^\[\]|\n\\]{{0,200}}+)
        (?:\\?\|(?P<label>[^\[\]\n]{{1,200}}+))?\]\]
    | (?<![A-Za-z0-9_\]])(?P<image>!)?\[(?P<label>{_LABEL})\](?:
        \((?P<target>{_TARGET})(?:[ ]["'][^\n()]{{0,200}}+)?\)
        | \[(?P<reference>[^\[\]\n]{{0,200}}+)\]
        | (?!:)
    )
    | <(?i:a)\s(?P<attributes>[^<>]{{1,2000}}+)>(?:(?P<label>[^<>]{{0,300}}+)</(?i:a)>)?""",
    regex.VERBOSE,
)
_ESCAPE = regex.compile(r"\\(?=[!-/:-@\[-`{-~])")
_HREF = regex.compile(r"""(?i)\bhref=["']([^"']+)""")
_DEFINITION = regex.compile(r"^ {0,3}\[([^\[\]\n^][^\[\]\n]{0,199}+)\]:[ \t]++(\S++)", regex.M)
_FENCE = regex.compile(r"^[ \t]{0,12}+(`{3,}+(?![^\n`]*+`)|~{3,}+)", regex.M)
# What is left of a tag or a target where a long heading was cut, and an id at a heading's end.
_HEADING_TAIL = regex.compile(r"<(?:a\s[^<>]*+|a?…)$|\]\([^()]*+$|\{#[^{}]*+\}$")


class Hyperlink(NamedTuple):
    """A link, with the place of its label in the text as it was written."""

    target: str
    start: int
    end: int
    is_wikilink: bool = False


@dataclass
class Plain:
    """A text without its markup, and the way between the offsets of the two."""

    text: str = ""
    links: list[Hyperlink] = field(default_factory=list)
    code: list[Span] = field(default_factory=list)
    """The spans of code in the text as it was written."""
    hidden: list[str] = field(default_factory=list)
    """The targets and tags that were left out."""
    _written: list[int] = field(default_factory=list)
    _plain: list[int] = field(default_factory=list)
    """Where each piece that was kept starts, in either text."""

    def from_written(self, start: int, end: int) -> Span:
        """Return what is left in this text of a span of the text as it was written."""
        return self._offset(start), self._offset(end)

    def to_written(self, start: int, end: int) -> Span:
        """Return where a span of this text, which is not empty, stood as it was written."""
        first, last = bisect_right(self._plain, start) - 1, bisect_left(self._plain, end) - 1
        shifts = [self._written[at] - self._plain[at] for at in (first, last)]
        return start + shifts[0], end + shifts[1]

    def _offset(self, written: int) -> int:
        at = bisect_right(self._written, written) - 1
        end = self._plain[at + 1] if at + 1 < len(self._plain) else len(self.text)
        return min(self._plain[at] + written - self._written[at], end)


def plain(
    text: str, blocks: Sequence[Span] = (), targets: Mapping[str, str] | None = None
) -> Plain:
    """Read the markup of a text, apart from that in its `blocks` of code.

    `targets` are those of its reference links, as `definitions` gives them.
    """
    read, cuts = Plain(code=[*blocks]), list[Span]()
    edges = [0, *(edge for block in blocks for edge in block), len(text)]
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        for match in _INLINE.finditer(text, start, end):
            cuts += _read(match, read, targets or {})
    edges, pieces, length = [0, *(edge for cut in cuts for edge in cut), len(text)], [], 0
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        read._written.append(start)
        read._plain.append(length)
        pieces.append(text[start:end])
        length += end - start
    read.text = "".join(pieces)
    read.code.sort()
    return read


def plain_heading(path: str) -> str:
    """Return a path of headings without its markup."""
    names = (plain(_HEADING_TAIL.sub("", name)).text.strip() for name in path.split(" › "))
    return " › ".join(filter(None, names))


def last_heading(path: str) -> str:
    """Return the last of a path of headings, which is a passage's own."""
    return path.rpartition(" › ")[2]


def fenced(text: str, end: int) -> list[Span]:
    """Return the fenced blocks of code that start before `end`."""
    blocks, fence, start = [], "", 0
    for match in _FENCE.finditer(text, 0, end):
        if not fence:
            fence, start = match[1], match.start()
        elif match[1].startswith(fence):
            blocks.append((start, match.end()))
            fence = ""
    return [*blocks, (start, len(text))] if fence else blocks


def definitions(text: str) -> dict[str, str]:
    """Return the target of each reference link that a document defines, by its folded name."""
    found = _DEFINITION.findall(text) if "]:" in text else []
    return {name.casefold(): target.strip("<>") for name, target in reversed(found)}


def _read(match: regex.Match[str], read: Plain, targets: Mapping[str, str]) -> Iterator[Span]:
    """Note what one piece of markup holds, and yield the spans of it that a reader does not see."""
    if match["escape"]:
        yield match.span("escape")
        return
    if match["code"]:
        read.code.append(match.span())
        return
    shown = "label" if match["label"] is not None else "page" if match["page"] else None
    start, end = match.span(shown) if shown else (match.end(), match.end())
    target = match["page"] or match["target"]
    if match["attributes"]:
        target = href[1] if (href := _HREF.search(match["attributes"])) else None
    elif target is None:
        target = targets.get((match["reference"] or match["label"]).casefold())
    if target and not match["image"]:
        target = _ESCAPE.sub("", target.strip("<> "))
        read.links.append(Hyperlink(target, start, end, bool(match["page"])))
    # Plain brackets stay, and so do those of a reference link, which only its document can tell.
    is_markup = match["page"] or match["attributes"] or match["target"] is not None
    if is_markup:
        read.hidden.append(match["attributes"] or target or "")
        yield match.start(), start
    yield from (one.span() for one in _ESCAPE.finditer(match.string, start, end))
    if is_markup:
        yield end, match.end()
