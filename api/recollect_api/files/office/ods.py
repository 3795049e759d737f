"""OpenDocument spreadsheets, which store each cell's text as it is shown."""

from collections import Counter
from collections.abc import Iterator

from recollect.errors import InvalidInput, TooLarge
from recollect_api.files.file import MOST_VALUES, PICTURES, File, Source
from recollect_api.files.office import sheets
from recollect_api.files.office.package import Element, Package, at, attribute, local, reading
from recollect_api.files.office.sheets import Sheet

_MOST_ELEMENTS = 3_000_000


def read(file: File) -> Iterator[Source]:
    package = Package(file, "ODS", sheets.MOST_BYTES, _MOST_ELEMENTS)
    with reading("ODS"):
        root = package.tree("content.xml")
        if (book := at(root, "body/spreadsheet")) is None:
            raise InvalidInput("is encrypted or damaged, or not an ODS file")
        styles = [*root.iter("{*}style"), *package.tree("styles.xml").iter("{*}style")]
        reader = _Reader(styles)
        tables = [one for one in book.iterchildren("{*}table") if reader.is_shown(one)]
        file.report.count(sum(name.startswith("Pictures/") for name in package.names), PICTURES)
        read = (Sheet(attribute(t, "name") or "", reader.rows(t), reader.notes(t)) for t in tables)
        yield sheets.document(file, "ods", read, reader.left_out)


class _Reader:
    def __init__(self, styles: list[Element]) -> None:
        def named(properties: str, name: str, values: tuple[str, ...]) -> set[str | None]:
            having = (one for one in styles if attribute(at(one, properties), name) in values)
            return {attribute(one, "name") or "" for one in having}

        self._struck = named("text-properties", "text-line-through-style", ("solid",))
        self._hidden = named("table-properties", "display", ("false",))
        self.left_out = Counter[str]()

    def is_shown(self, table: Element) -> bool:
        is_hidden = attribute(table, "style-name") in self._hidden
        self.left_out["hidden sheets"] += is_hidden
        return not is_hidden

    def rows(self, table: Element) -> Iterator[tuple[int, list[str]]]:
        """Yield the rows that hold something. An empty one may be repeated a million times."""
        number, hanging = 0, dict[int, tuple[str, int]]()
        for row in table.iter("{*}table-row"):
            cells: list[str] = []
            column = 0
            for cell in row:
                count, text = _count(cell, "number-columns-repeated"), self._cell(cell)
                if local(cell) == "covered-table-cell":
                    held, until = hanging.get(column, ("", 0))
                    text, width = held if number < until else "", 1
                else:
                    hanging[column] = text, number + _count(cell, "number-rows-spanned")
                    width = count
                if text:
                    if column + width > sheets.MOST_COLUMNS:
                        raise TooLarge(f"has more than {sheets.MOST_COLUMNS:,} columns")
                    cells += [""] * (column - len(cells)) + [text] * width
                column += count
            repeats = _count(row, "number-rows-repeated")
            yield from ((number + one + 1, cells) for one in range(repeats if cells else 0))
            number += repeats

    def notes(self, table: Element) -> Iterator[str]:
        """Yield the comments on a sheet's cells, and the words of its shapes."""
        for one in table.iter("{*}annotation", "{*}text-box", "{*}custom-shape"):
            if text := " ".join(map(self._text, one.iterchildren("{*}p"))).strip():
                yield f"Comment: {text}" if local(one) == "annotation" else text

    def _cell(self, cell: Element) -> str:
        text = " ".join(map(self._text, cell.iterchildren("{*}p")))
        if text and attribute(cell, "style-name") in self._struck:
            self.left_out["struck passages"] += 1
            return ""
        # A date is shown in its writer's order, but stored in one that is never in doubt.
        if day := attribute(cell, "date-value"):
            return day.removesuffix("T00:00:00").replace("T", " ")
        if not text and attribute(cell, "formula") and at(cell, "p") is None:
            self.left_out[sheets.UNCALCULATED] += attribute(cell, "value") is None
        return text or attribute(cell, "value") or ""

    def _text(self, element: Element) -> str:
        if local(element) in ("s", "tab", "line-break"):
            return " "
        if attribute(element, "style-name") in self._struck:
            self.left_out["struck passages"] += 1
            return ""
        return (element.text or "") + "".join(self._text(one) + (one.tail or "") for one in element)


def _count(element: Element, name: str) -> int:
    return min(max(int(attribute(element, name) or 1), 1), MOST_VALUES + 1)
