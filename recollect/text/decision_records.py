"""The layout of a decision record or a proposal: its header fields, Status section and date.

It reads Markdown, reStructuredText and AsciiDoc line by line, and knows nothing of what a status
means.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

LONGEST_READ = 64_000
"""In characters, from the start of a document."""
_LONGEST_LINE = 1000

_FENCE = re.compile(r"\s*+(`{3,}+|~{3,}+)(?![^`]*+`)")
_HEADING = re.compile(r" {0,3}+(#{1,6}+|={1,6}+)[ \t]++(.*)")
_UNDERLINE = re.compile(r"([=~^*-])\1{2,}+\s*+")
_FIELD = re.compile(r"[\s*_>:+-]*+([^\W\d_][\w -]{0,24}?)[\s*_]*+:[\s*_]*+(.*)")
_ROW = re.compile(r"\|[\s*_]*+([^\W\d_][\w -]{0,24}?)[\s*_:]*+\|([^|]*+)\|?\s*+")
_RECORD_FOLDER = re.compile(r"(?:^|/)(?:adrs?|madr|decisions?|decision[-_]\w++|rfcs?|peps?)/", re.I)
_RECORD_NAME = re.compile(r"(?:adr|madr|rfc|pep|kep|eip)[-_ #]*+\d", re.I)
_RECORD_SECTIONS = {
    *("context", "decision", "decisions", "consequences", "context and problem statement"),
    *("decision outcome", "decision drivers", "considered options"),
}
_LINK_SECTIONS = {"links", "related", "related decisions", "more information"}


@dataclass
class Outline:
    """What a document says of itself, outside code blocks and comments."""

    title: str = ""
    header: list[str] = field(default_factory=list)
    """The lines before its first section."""
    sections: list[tuple[str, list[str]]] = field(default_factory=list)
    """Each heading in lower case, with the lines up to the next."""

    def is_record(self, path: str) -> bool:
        """Whether its place, its name or its sections show it to be a decision record."""
        first = self.header[0] if self.header else ""
        names = (self.title, path.rpartition("/")[2], first.replace(":", ""))
        return (
            any(map(_RECORD_NAME.match, names))
            or bool(_RECORD_FOLDER.search(path))
            or any(name.startswith("decision") for name in self._known_sections)
            or len(self._known_sections) > 1
        )

    @property
    def _known_sections(self) -> set[str]:
        return {name for name, _ in self.sections} & _RECORD_SECTIONS

    def fields(self, *names: str) -> list[str]:
        """Return the values of the header's fields that have one of these names."""
        return [value for name, value in filter(None, map(field_of, self.header)) if name in names]

    def own_status(self) -> list[str]:
        """Return the lines of its one Status section or header field, if it has just one."""
        own = [[value] for value in self.fields("status") if value]
        sections = [lines for name, lines in self.sections if name == "status"]
        return [] if self.is_log else [line for lines in (*own, *sections) for line in lines]

    @property
    def is_log(self) -> bool:
        """Whether it holds several records, so that no one status or date is its own."""
        counts = Counter(name for name, _ in self.sections)
        later = [field_of(line) for _, lines in self.sections for line in lines]
        fields = len(self.fields("status")) + sum(one[0] == "status" for one in later if one)
        return max(counts["status"], counts["decision"], fields) > 1

    def link_lines(self) -> list[str]:
        """Return the lines in which a record names other records."""
        named = [lines for name, lines in self.sections if name in _LINK_SECTIONS]
        return [*self.header, *(line for lines in named for line in lines)]

    def date(self) -> str | None:
        """Return what its one Date field or section holds."""
        found = self.fields("date")
        found += [lines[0] for name, lines in self.sections if name == "date" and lines]
        return found[0].strip(" *_") if len(found) == 1 and not self.is_log else None


def field_of(line: str) -> tuple[str, str] | None:
    """Read `Name: value` or a table's row of two cells. The name comes back as `lower_case`."""
    match = _ROW.fullmatch(line) or _FIELD.fullmatch(line)
    return (field_name(match[1]), match[2].strip()) if match else None


def field_name(name: str) -> str:
    """Return one spelling for `Superseded-By`, `superseded by` and `supersededBy`."""
    return re.sub(r"[ -]|(?<=[a-z])(?=[A-Z])", "_", name.strip()).lower()


def outline(text: str) -> Outline:
    """Split the start of a document into its title, its header and its sections."""
    found = Outline()
    current = found.header
    lines = [*_prose_lines(text[:LONGEST_READ]), ""]
    for line, following in pairwise(lines):
        if not line.strip() or _UNDERLINE.fullmatch(line):
            continue
        marked = _HEADING.fullmatch(line)
        if not marked and not (_UNDERLINE.fullmatch(following) and not field_of(line)):
            current.append(line.strip())
            continue
        heading = (marked[2] if marked else line).strip(" \t#*_")
        name, _, value = heading.lstrip("0123456789. ").partition(":")
        name = name.strip(" *_").lower()
        # A header that comes first may hold the title itself.
        titled = found.title or found.sections or found.fields("title")
        if titled or name in ("status", "date") or (name in _RECORD_SECTIONS and not value):
            current = [value.strip(" *_")] if value.strip(" *_") else []
            found.sections.append((name, current))
        else:
            found.title = heading
    return found


def _prose_lines(text: str) -> Iterator[str]:
    """Yield the lines that are not in a comment or a code block, where examples stand."""
    first, *rest = text.split("<!--")
    fence, previous = "", ""
    for line in "".join([first, *(part.partition("-->")[2] for part in rest)]).splitlines():
        mark = _FENCE.match(line)
        if fence:
            fence = "" if mark and mark[1].startswith(fence) else fence
        elif mark and not (mark[1][0] == "~" and len(mark[1]) >= len(previous.strip()) > 0):
            fence = mark[1]
        elif not line.startswith(("    ", "\t")):
            yield line[:_LONGEST_LINE]
        previous = line
