"""The sheets of a workbook as one document, whichever program saved it."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from recollect_api.files import grids
from recollect_api.files.file import MIB, File, Source, check_values
from recollect_api.files.grids import Row
from recollect_api.files.outline import could_be_header, joined, plain, squeezed

MOST_BYTES, MOST_ELEMENTS = 128 * MIB, 5_000_000
"""Of a workbook's unpacked XML."""
MOST_COLUMNS = 1000

Sheet = tuple[str, Iterable[tuple[int, list[str]]]]
"""A sheet's name, and the number and cells of each of its rows."""


def document(file: File, format_: str, sheets: Iterable[Sheet]) -> Source:
    """Return each sheet's rows under its name, with their headers."""
    values = 0

    def rows(cells_by_row: Iterable[tuple[int, list[str]]]) -> Iterator[Row]:
        nonlocal values
        for number, cells in cells_by_row:
            if row := Row.of(number, number, cells):
                # Empty cells between others take time and memory too, though less.
                check_values(values := values + max(sum(map(bool, cells)), len(row.cells) // 20))
                yield row

    def lines() -> Iterator[str]:
        for name, cells_by_row in sheets:
            for number, table in enumerate(_tables([*rows(cells_by_row)])):
                if not number:
                    yield f"# {squeezed(name) or '…'}"
                yield from (plain(line) for _, line in grids.named(table, table[: grids.SAMPLE]))
                yield ""

    return file.document(format_, joined(lines()).strip("\n"))


def _tables(rows: list[Row]) -> Iterator[list[Row]]:
    """Part a sheet where words follow figures after a gap, as the next table's header does."""
    starts = [0]
    for at, (above, row) in enumerate(pairwise(rows), 1):
        if row.line > above.line + 1 and not could_be_header(above.cells):
            head = next((one for one in rows[at : at + 3] if sum(map(bool, one.cells)) > 1), None)
            if head and head is not rows[-1] and could_be_header(head.cells):
                starts.append(at)
    yield from (rows[start:end] for start, end in pairwise([*starts, len(rows)]) if end)
