"""HTML as the text that a reader sees, with ATX headings and a line for each table row."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from lxml import etree

from recollect.errors import InvalidInput
from recollect.text.decoding import decode
from recollect_api.files.file import DOCUMENT_BYTES, File, Source, check_size
from recollect_api.files.html_links import PageLinks
from recollect_api.files.html_tables import Cell, table_lines
from recollect_api.files.outline import joined, opening_heading, plain, squeezed

_CHARSET = re.compile(rb"""<(?:meta|\?xml)[^<>]*?(?:charset|encoding)\s*=\s*["']?([\w-]+)""", re.I)
_UNSEEN = {"script", "style", "template", "nav", "svg", "iframe", "select", "noscript", "rp"}
_UNSEEN_ROLES = {"navigation", "search"}
_HIDING_STYLE = re.compile(r"display\s*:\s*none", re.I)
_SIGN_LINKS = {"¶", "§", "#", "🔗", "↑", "↩", "↩\ufe0e", "\uf0c1"}
_HEADINGS = {f"h{level}": "#" * level + " " for level in range(1, 7)}
_PARAGRAPHS = {"p", "pre", "table", "blockquote", "dl", "hr", *_HEADINGS}
_BLOCKS = _PARAGRAPHS | set(
    """
    address article aside body br caption center dd details dialog div dt fieldset figcaption
    figure footer form header legend li main menu ol section summary td th title tr ul
    """.split()  # noqa: SIM905
)
_DEEPEST = 5000
_LABEL_PIECES = 8


def read(file: File) -> Iterator[Source]:
    content = file.content()
    declared = _CHARSET.search(content, 0, 4096)
    text, title, links = render(decode(content, declared[1].decode() if declared else None))
    if links.left_out:
        file.report.warnings.append(f"{links.left_out} of its links are too many to be followed")
    yield file.document("html", text, opening_heading(text) or title, metadata=links.metadata)


def render(markup: str) -> tuple[str, str, PageLinks]:
    """Return the page's text, its title and its links."""
    page = _Page()
    parser = etree.HTMLParser(target=page, encoding="utf-8", huge_tree=True)  # type: ignore[arg-type]
    parser.feed(markup.encode(errors="replace") or b" ")
    parser.close()
    return joined(page.lines).strip("\n"), squeezed(" ".join(page.title)), page.links


@dataclass
class _Page:
    """Takes the parser's events. No tree is built, so memory stays near the size of the text."""

    lines: list[str] = field(default_factory=list)
    title: list[str] = field(default_factory=list)
    links: PageLinks = field(default_factory=PageLinks)
    _words: list[str] = field(default_factory=list)
    _endings: list[Callable[[], None] | None] = field(default_factory=list)
    _lists: list[int | None] = field(default_factory=list)
    """For each open list, its last item's number."""
    _tables: list[list[list[Cell]]] = field(default_factory=list)
    _cell: Cell | None = None
    _marker: str = ""
    _mode: str = "prose"
    _bold: int = 0
    _tabled: int = 0
    """The characters that tables have been written as. A nested one counts at each level."""

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self._endings) > _DEEPEST:
            raise InvalidInput("is nested too deeply")
        self._endings.append(self._open(tag, attributes))

    def end(self, tag: str) -> None:
        if self._endings and (ending := self._endings.pop()):
            ending()

    def data(self, text: str) -> None:
        if self._mode != "unseen":
            self._words.append(text)
            if self._cell and text.strip() and not self._bold:
                self._cell.bold = False

    def close(self) -> None:
        while self._endings:
            self.end("")
        self._break()

    def _open(self, tag: str, attributes: Mapping[str, str]) -> Callable[[], None] | None:
        """Returns what to do at the element's end."""
        if self._mode == "unseen":
            return None
        if _is_unseen(tag, attributes):
            return self._in_mode("unseen", lambda text: None)
        if id_ := attributes.get("id") or (tag == "a" and attributes.get("name")):
            self.links.note_id(id_)
        if tag not in _BLOCKS:
            return self._inline(tag, attributes)
        if self._mode != "prose":
            self._words.append("\n" if tag == "br" or self._mode == "line" else "")
            return None
        self._break(blank=tag in _PARAGRAPHS)
        if tag == "title":
            return self._in_mode("line", self.title.append)
        if tag in _HEADINGS:
            return self._in_mode("line", lambda text: self._heading(_HEADINGS[tag], text))
        if tag == "pre":
            return self._in_mode("code", self._code)
        if tag in ("ul", "ol", "li"):
            return self._list(tag, attributes)
        if tag == "table":
            self._tables.append([])
            return self._end_table
        if tag == "tr" and self._tables:
            self._tables[-1].append([])
        if tag in ("td", "th") and self._tables:
            return self._start_cell(Cell.of(tag, attributes))
        return lambda: self._break(blank=tag in _PARAGRAPHS)

    def _inline(self, tag: str, attributes: Mapping[str, str]) -> Callable[[], None] | None:
        start = len(self._words)
        if tag == "img":
            self.data(f" {attributes.get('alt', '')} ")
        elif tag == "sup":
            # Otherwise ten to the sixth would read as 106.
            self.data("^")
        elif tag in ("b", "strong"):
            self._bold += 1

        def end() -> None:
            last = self._words[start : start + 3]
            if tag == "a" and len(last) < 3 and "".join(last).strip() in _SIGN_LINKS:
                del self._words[start:]
            elif tag == "a":
                label = "".join(self._words[start : start + _LABEL_PIECES]).replace("\xad", "")
                self.links.add(squeezed(label), attributes.get("href", ""))
            elif tag == "sup" and "".join(last)[1:].startswith(("[", "st", "nd", "rd", "th")):
                self._words[start] = ""
            elif tag in ("b", "strong"):
                self._bold -= 1

        return end

    def _in_mode(self, mode: str, take: Callable[[str], None]) -> Callable[[], None]:
        outer = self._mode, self._words
        self._mode, self._words = mode, []

        def end() -> None:
            text = "".join(self._words)
            self._mode, self._words = outer
            take(text)

        return end

    def _break(self, *, blank: bool = False) -> None:
        if line := squeezed("".join(self._words).replace("\xad", "")):
            self.lines.append(self._marker + line if self._marker else plain(line))
            self._marker = ""
            self.links.pass_text()
        self._words.clear()
        if blank and not self._lists and self.lines and self.lines[-1]:
            self.lines.append("")

    def _heading(self, hashes: str, text: str) -> None:
        if text.strip():
            self.links.pass_heading(squeezed(text))
            self._structure([hashes + squeezed(text)])

    def _code(self, text: str) -> None:
        if text.strip():
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`{3,}", text))])
            self._structure([fence, text.strip("\n").rstrip(), fence])

    def _structure(self, lines: list[str]) -> None:
        self.lines += [*lines, ""]
        self._marker = ""
        if self._cell:
            self._cell.structured = True

    def _list(self, tag: str, attributes: Mapping[str, str]) -> Callable[[], None]:
        if tag != "li":
            first = attributes.get("start", "")
            before = int(first) - 1 if re.fullmatch(r"\d{1,9}", first) else 0
            self._lists.append(before if tag == "ol" else None)
        elif self._lists and self._lists[-1] is not None:
            self._lists[-1] += 1
            self._marker = f"{'  ' * min(len(self._lists) - 1, 9)}{self._lists[-1]}. "
        else:
            self._marker = f"{'  ' * min(len(self._lists) - 1, 9)}- "

        def end() -> None:
            self._break()
            self._marker = ""
            if tag != "li":
                self._lists.pop()
                self._break(blank=True)

        return end

    def _start_cell(self, cell: Cell) -> Callable[[], None]:
        rows, outer = self._tables[-1], (self.lines, self._cell)
        if not rows:
            rows.append([])
        rows[-1].append(cell)
        self.lines, self._cell = cell.lines, cell

        def end() -> None:
            self._break()
            self.lines, self._cell = outer

        return end

    def _end_table(self) -> None:
        self._break()
        if text := joined(table_lines(self._tables.pop())).strip("\n"):
            self._tabled += len(text)
            check_size(self._tabled, 4 * DOCUMENT_BYTES, "its tables make")
            self._structure([text])


def _is_unseen(tag: str, attributes: Mapping[str, str]) -> bool:
    return (
        tag in _UNSEEN
        or attributes.get("role") in _UNSEEN_ROLES
        or attributes.get("hidden", "until-found") != "until-found"
        or _HIDING_STYLE.search(attributes.get("style", "")) is not None
    )
