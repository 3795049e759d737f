"""PowerPoint decks: a page for each slide, under its title and with its notes."""

from collections import Counter
from collections.abc import Iterator

from recollect.errors import InvalidInput
from recollect_api.files.equations import office_math
from recollect_api.files.file import PICTURES, File, Source
from recollect_api.files.numbers import spelt
from recollect_api.files.office import drawings
from recollect_api.files.office.package import Element, Package, at, attribute, local, reading
from recollect_api.files.outline import joined, opening_heading, plain, squeezed
from recollect_api.files.web.tables import Cell, table_lines

_TITLES = ("title", "ctrTitle")
_MARGINS = ("sldNum", "dt", "ftr", "hdr", "sldImg")
_KINDS = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}


def read(file: File) -> Iterator[Source]:
    package = Package(file, "PPTX")
    deck = _Deck(package)
    with reading("PPTX"):
        main = package.related("", "officeDocument") or "ppt/presentation.xml"
        if (slides := at(package.tree(main), "sldIdLst")) is None:
            raise InvalidInput("is damaged, or not a PPTX file")
        parts = dict.fromkeys(package.related(main, attribute(one, "id")) or "" for one in slides)
        text = joined(map(deck.slide, parts), "\n\f\n")
    pictures = deck.left_out.pop(PICTURES, 0)
    if pictures and not text.strip():
        raise InvalidInput("holds pictures but no text; run OCR on it first")
    for kind, count in deck.left_out.items():
        file.report.omit(count, kind)
    file.report.count(pictures, PICTURES)
    yield file.document("pptx", text, opening_heading(text))


class _Deck:
    def __init__(self, package: Package) -> None:
        self._package = package
        self.left_out = Counter[str]()

    def slide(self, part: str) -> str:
        """Return a slide's text. One that is hidden keeps its page, so later numbers stay right."""
        root = self._package.tree(part)
        if root.get("show") in ("0", "false"):
            self.left_out["hidden slides"] += 1
            return ""
        blocks = [*self._shapes(part, at(root, "cSld/spTree"))]
        notes_part = self._package.related(part, "notesSlide") or ""
        notes = self._shapes(notes_part, at(self._package.tree(notes_part), "cSld/spTree"))
        if spoken := "\n".join(filter(None, notes)):
            blocks.append(f"Notes:\n{spoken}")
        comments = self._package.tree(self._package.related(part, "comments"))
        for comment in comments.iter("{*}text", "{*}txBody"):
            blocks.append(f"Comment: {squeezed(''.join(map(str, comment.itertext())))}")
        return "\n\n".join(filter(None, blocks))

    def _shapes(self, part: str, group: Element | None) -> Iterator[str]:
        """Yield the title, and then the other shapes in the order in which they are read out."""
        for shape in sorted(() if group is None else group, key=lambda s: _role(s) not in _TITLES):
            name, role = local(shape), _role(shape)
            if name in ("grpSp", "AlternateContent"):
                yield from self._shapes(part, shape if name == "grpSp" else at(shape, "Choice"))
            elif name == "pic":
                self.left_out[PICTURES] += 1
                yield plain(squeezed(attribute(at(shape, "nvPicPr/cNvPr"), "descr") or ""))
            elif (graphic := at(shape, "graphic/graphicData")) is not None:
                yield joined(self._graphic(part, graphic))
            elif role in _TITLES:
                title = " ".join(self._lines(at(shape, "txBody")))
                yield title and f"# {title}"
            elif role not in _MARGINS:
                yield "\n".join(self._lines(at(shape, "txBody")))

    def _graphic(self, part: str, graphic: Element) -> Iterator[str]:
        if (table := at(graphic, "tbl")) is not None:
            has_header = attribute(at(table, "tblPr"), "firstRow") in ("1", "true")
            rows = [
                [*self._cells(row, has_header and not number)]
                for number, row in enumerate(table.iterchildren("{*}tr"))
            ]
            yield from table_lines(rows)
        elif lines := drawings.lines_of(self._package, part, graphic):
            yield from map(plain, lines)
        else:
            self.left_out["embedded files" if lines is None else "charts and diagrams"] += 1

    def _cells(self, row: Element, is_header: bool) -> Iterator[Cell]:
        for one in row.iterchildren("{*}tc"):
            if not {one.get("hMerge"), one.get("vMerge")} & {"1", "true"}:
                spans = {"colspan": one.get("gridSpan", ""), "rowspan": one.get("rowSpan", "")}
                cell = Cell.of("th" if is_header else "td", spans)
                cell.lines, cell.bold = [*self._lines(at(one, "txBody"))], False
                yield cell

    def _lines(self, body: Element | None) -> Iterator[str]:
        numbers: dict[str, int] = {}
        for paragraph in () if body is None else body.iterchildren("{*}p"):
            if not (text := squeezed("".join(map(self._run, paragraph)))):
                continue
            level = attribute(at(paragraph, "pPr"), "lvl") or "0"
            counted = at(paragraph, "pPr/buAutoNum")
            number = numbers.get(level, int(attribute(counted, "startAt") or 1) - 1) + 1
            numbers = {other: count for other, count in numbers.items() if other < level}
            if counted is None:
                yield plain(text)
            else:
                numbers[level] = number
                yield f"{spelt(number, _KINDS.get(counted.get('type', '')[:7], ''))}. {text}"

    def _run(self, run: Element) -> str:
        if local(run) in ("br", "m"):
            return " " if local(run) == "br" else office_math(run)
        text, style = run.findtext("{*}t") or "", at(run, "rPr")
        if attribute(style, "strike") not in (None, "noStrike"):
            self.left_out["struck passages"] += bool(text.strip())
            return " " * (text != text.strip())
        is_raised = (attribute(style, "baseline") or "0")[0] not in "0-"
        return f"^{text}" if is_raised and text[:1].isdigit() else text


def _role(shape: Element) -> str | None:
    return attribute(at(shape, "nvSpPr/nvPr/ph"), "type")
