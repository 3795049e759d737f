"""The sections of a text, each as its offset and its heading path."""

import re
from collections.abc import Iterator

from recollect.text.cleaning import one_line

Section = tuple[int, str]

_FENCE_OR_HEADING = re.compile(r"^(?: {0,3}(`{3,}|~{3,})|(#{1,6})[ \t]+(\S.{0,200})$)", re.M)
_DEFINITION = re.compile(
    r"""^(?P<indent>[ \t]{0,4})
    (?:(?:export|default|public|private|protected|static|abstract|final|async|pub(?:\(\w+\))?)[ ])*
    (?:def|class|func|function|fn|fun|interface|struct|enum|trait|impl|module|object
        |(?<![ \t])type|CREATE[ ](?:OR[ ]REPLACE[ ])?(?:TABLE|VIEW|FUNCTION))
    [ ](?:\([^()\n]{0,80}\)[ ])?(?P<name>[A-Za-z_$][\w$.]{0,79})
    (?=[ ]?[(<{:=\[]|[ ]\w[^\n{]*+\{|$)""",
    re.M | re.X,
)
_SLIDE_TITLE = re.compile(r"\n?# (.{1,200})")
_BELONGS_TO_NEXT = ("@", "#", "//", "/*", "*", "--")


def headings(text: str, end: int) -> Iterator[Section]:
    """By Markdown headings. One with no body joins the next section."""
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


def definitions(text: str, end: int) -> Iterator[Section]:
    """By the functions and types of source code, each with the comments above it."""
    yield 0, ""
    outer, floor = "", 0
    for match in _DEFINITION.finditer(text):
        start = match.start()
        while start > floor:
            above = text.rfind("\n", 0, start - 1) + 1
            if not text[above:start].lstrip().startswith(_BELONGS_TO_NEXT):
                break
            start = above
        if start >= end:
            break
        name, floor = match["name"], match.end()
        yield start, f"{outer} › {name}" if match["indent"] and outer else name
        outer = outer if match["indent"] else name


def pages(text: str, end: int) -> Iterator[Section]:
    """By form feeds."""
    yield 0, ""
    yield from ((match.end(), "") for match in re.finditer("\f", text[:end]))


def slides(text: str, end: int) -> Iterator[Section]:
    """By form feeds, each under its own first heading."""
    for start, _ in pages(text, end):
        title = _SLIDE_TITLE.match(text, start)
        yield start, one_line(title[1], 80) if title else ""
