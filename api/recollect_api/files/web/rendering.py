"""HTML as the text that a reader sees, with ATX headings and a line for each table row."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from recollect.errors import InvalidInput
from recollect_api.files.equations import mathml
from recollect_api.files.file import DOCUMENT_BYTES, check_size
from recollect_api.files.outline import fenced, joined, plain, squeezed
from recollect_api.files.web import inline
from recollect_api.files.web.events import DEEPEST, Attributes, feed, is_unseen
from recollect_api.files.web.links import PageLinks
from recollect_api.files.web.lists import Lists
from recollect_api.files.web.surroundings import Surroundings
from recollect_api.files.web.tables import Cell, table_lines

Ending = Callable[[], None] | None
"""What to do at an element's end."""

_SIGN_LINKS = {"¶", "§", "#", "🔗", "↑", "↩", "↩\ufe0e", "\uf0c1"}
_HEADINGS = {f"h{level}": "#" * level + " " for level in range(1, 7)}
_PARAGRAPHS = {"p", "pre", "table", "blockquote", "dl", "hr", *_HEADINGS}
_BLOCKS = _PARAGRAPHS | set(
    """
    address article aside body br caption center dd details dialog div dt fieldset figcaption
    figure footer form header legend li main menu ol section summary td th title tr ul
    """.split()  # noqa: SIM905
)
_LABEL_PIECES, _DEEPEST_QUOTE = 8, 3


class Rendered(NamedTuple):
    text: str
    title: str
    links: PageLinks
    struck: int
    passed_over: int
    """How many of the page's surroundings were left out."""


def render(markup: str, around: Surroundings | None = None, *, is_mail: bool = False) -> Rendered:
    """Return a page's text. In mail, the lines of a quotation start with a quote mark."""
    page = _Page(around or Surroundings(), is_mail)
    feed(markup, page)
    text, title = joined(page.lines).strip("\n"), squeezed(" ".join(page.title))
    return Rendered(text, title, page.links, page.struck, page.passed_over + page.has_outside)


@dataclass
class _Page:
    """Takes the parser's events."""

    _around: Surroundings
    _is_mail: bool
    lines: list[str] = field(default_factory=list)
    title: list[str] = field(default_factory=list)
    links: PageLinks = field(default_factory=PageLinks)
    struck: int = 0
    passed_over: int = 0
    has_outside: bool = False
    """Whether there is text outside the main element."""
    _words: list[str] = field(default_factory=list)
    _endings: list[Ending] = field(default_factory=list)
    _lists: Lists = field(default_factory=Lists)
    _tables: list[list[list[Cell]]] = field(default_factory=list)
    _cell: Cell | None = None
    _marker: str = ""
    _mode: str = "prose"
    _number: int = 0
    _main_depth: int | None = None
    _bold: int = 0
    _literal: int = 0
    _quoted: int = 0
    _ended_item: str | None = None
    """The kind of the inline element that has just ended, if no text has come since."""
    _neighbours: tuple[str, str] | None = None
    _tabled: int = 0
    """The characters that tables have been written as. A nested one counts at each level."""

    def start(self, tag: str, attributes: Attributes) -> None:
        if len(self._endings) > DEEPEST:
            raise InvalidInput("is nested too deeply")
        self._number += 1
        if self._around.main and self._number == self._around.main.start:
            self._main_depth = len(self._endings)
        self._endings.append(self._open(tag, attributes))

    def end(self, tag: str) -> None:
        if self._endings and (ending := self._endings.pop()):
            ending()
        if self._main_depth == len(self._endings):
            self._main_depth = None

    def data(self, text: str) -> None:
        if self._mode == "unseen":
            return
        if self._is_outside and self._mode == "prose":
            self.has_outside |= bool(text.strip())
            return
        if self._neighbours and self._words:
            self._words.append(inline.gap(self._words[-1], text, self._neighbours))
        self._ended_item = self._neighbours = None
        self._words.append(text)
        if self._cell and text.strip() and not self._bold and self._mode != "struck":
            self._cell.bold = False

    def close(self) -> None:
        while self._endings:
            self.end("")
        self._break()

    @property
    def _is_outside(self) -> bool:
        return self._around.main is not None and self._main_depth is None

    @property
    def _quote(self) -> str:
        return "> " * min(self._quoted, _DEEPEST_QUOTE)

    def _open(self, tag: str, attributes: Attributes) -> Ending:
        if self._mode in ("unseen", "struck"):
            return None
        if self._mode == "math":
            return self._formula(tag)
        if tag == "script" and attributes.get("type", "").startswith("math/tex"):
            return self._in_mode("line", self.data)
        if is_unseen(tag, attributes) or self._number in self._around.dropped:
            self.passed_over += self._number in self._around.dropped
            return self._in_mode("unseen", lambda text: None)
        if self._is_outside and tag not in ("title", "h1"):
            return None
        if self._mode == "options":
            is_shown = tag == "optgroup" or "selected" in attributes
            return self._in_mode("options" if is_shown else "unseen", self._apart)
        if inline.is_struck(tag, attributes):
            return self._in_mode("struck", self._strike)
        if id_ := attributes.get("id") or (tag == "a" and attributes.get("name")):
            self.links.note_id(id_)
        shown = inline.control(tag, attributes) if attributes else ""
        ending = (
            self._block(tag, attributes)
            if tag in _BLOCKS and not (shown and tag == "div")
            else self._inline(tag, attributes)
        )
        self._apart(shown)
        return ending

    def _block(self, tag: str, attributes: Attributes) -> Ending:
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
        if tag == "blockquote" and self._is_mail:
            return self._quotation()
        if tag == "table":
            self._tables.append([])
            is_layout = attributes.get("role") in ("presentation", "none")
            return lambda: self._end_table(is_layout)
        if tag == "tr" and self._tables:
            self._tables[-1].append([])
        if tag in ("td", "th") and self._tables:
            return self._start_cell(Cell.of(tag, attributes))
        return lambda: self._break(blank=tag in _PARAGRAPHS)

    def _inline(self, tag: str, attributes: Attributes) -> Ending:
        if tag == "math":
            return self._in_mode("math", self.data)
        if tag in ("select", "textarea"):
            return self._in_mode("options" if tag == "select" else "line", self._apart)
        is_literal = self._literal or self._mode == "code"
        kind = None if is_literal else inline.item_kind(tag, attributes)
        if kind and self._ended_item:
            self._neighbours = self._ended_item, kind
        start = len(self._words)
        if tag == "img":
            self.data(f" {attributes.get('alt', '')} ")
        elif tag == "sup":
            # Otherwise ten to the sixth would read as 106.
            self.data("^")
        self._bold += tag in ("b", "strong")
        self._literal += tag == "code"

        def end() -> None:
            last = self._words[start : start + 3]
            if tag == "a" and len(last) < 3 and "".join(last).strip() in _SIGN_LINKS:
                del self._words[start:]
            elif tag == "a":
                label = "".join(self._words[start : start + _LABEL_PIECES]).replace("\xad", "")
                self.links.add(squeezed(label).removeprefix(", "), attributes.get("href", ""))
            elif tag == "sup" and "".join(last)[1:].startswith(("[", "st", "nd", "rd", "th")):
                self._words[start] = ""
            self._bold -= tag in ("b", "strong")
            self._literal -= tag == "code"
            if last:
                self._ended_item, self._neighbours = kind, None

        return end

    def _formula(self, tag: str) -> Ending:
        outer, self._words = self._words, []

        def end() -> None:
            outer.append(mathml(tag, [one.strip() for one in self._words if one.strip()]))
            self._words = outer

        return end

    def _apart(self, text: str) -> None:
        if text.strip():
            self.data(f" {text} ")

    def _strike(self, text: str) -> None:
        self.struck += bool(text.strip())
        if text != text.strip():
            self.data(" ")

    def _quotation(self) -> Ending:
        self._quoted += 1

        def end() -> None:
            self._break(blank=True)
            self._quoted -= 1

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
            self.lines.append(self._quote + (self._marker + line if self._marker else plain(line)))
            self._marker = ""
            self.links.pass_text()
        self._words.clear()
        if blank and not self._lists and self.lines and self.lines[-1]:
            self.lines.append("")

    def _heading(self, hashes: str, text: str) -> None:
        # Outside the main text, a first heading may be the page's own, or its site's.
        self.has_outside |= self._is_outside and not self._names_the_page(text)
        if text.strip() and (not self._is_outside or self._names_the_page(text)):
            self.links.pass_heading(squeezed(text))
            self._structure([hashes + squeezed(text)])

    def _names_the_page(self, heading: str) -> bool:
        words, title = squeezed(heading), squeezed(" ".join(self.title))
        return not self.lines and not self._around.main_has_a_title and title.startswith(words)

    def _code(self, text: str) -> None:
        if text.strip():
            self._structure([fenced(text)])

    def _structure(self, lines: list[str]) -> None:
        self.lines += [*(self._quote + one.replace("\n", f"\n{self._quote}") for one in lines), ""]
        self._marker = ""
        if self._cell:
            self._cell.structured = True

    def _list(self, tag: str, attributes: Attributes) -> Ending:
        if tag == "li":
            self._marker = self._lists.marker(attributes)
        else:
            self._lists.open(tag, attributes)

        def end() -> None:
            self._break()
            self._marker = ""
            if tag != "li":
                self._lists.close()
                self._break(blank=True)

        return end

    def _start_cell(self, cell: Cell) -> Callable[[], None]:
        rows, outer = self._tables[-1], (self.lines, self._cell)
        if not rows:
            rows.append([])
        rows[-1].append(cell)
        # A table that is quoted gets its marks as a whole.
        self.lines, self._cell, quoted, self._quoted = cell.lines, cell, self._quoted, 0

        def end() -> None:
            self._break()
            (self.lines, self._cell), self._quoted = outer, quoted

        return end

    def _end_table(self, is_layout: bool) -> None:
        self._break()
        lines = table_lines(self._tables.pop(), is_layout=is_layout)
        if text := joined(lines).strip("\n"):
            self._tabled += len(text)
            check_size(self._tabled, 4 * DOCUMENT_BYTES, "its tables make")
            self._structure([text])
