"""The sheets of a workbook as one document, whichever program saved it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from operator import itemgetter
from typing import NamedTuple

from recollect_api.files import grids
from recollect_api.files.file import MIB, File, Source, check_values
from recollect_api.files.grids import Row
from recollect_api.files.outline import could_be_header, joined, plain, squeezed

MOST_BYTES, MOST_ELEMENTS = 128 * MIB, 5_000_000
"""Of a workbook's unpacked XML."""
MOST_COLUMNS = 1000
UNCALCULATED = "formulas with no saved result; open the file and save it again"


class Sheet(NamedTuple):
    name: str
    rows: Iterable[tuple[int, list[str]]]
    """The number and cells of each."""
    notes: Iterable[str]


def document(file: File, format_: str, sheets: Iterable[Sheet], left_out: Counter[str]) -> Source:
    """Return each sheet's rows under its name, with their headers."""
    values = 0

    def rows(cells_by_row: Iterable[tuple[int, list[str]]]) -> Iterator[Row]:
        nonlocal values
        for number, cells in cells_by_row:
            if row := Row.of(number, number, cells):
                # Empty cells between others take time and memory too, though less.
                check_values(values := values + max(sum(map(bool, cells)), len(row.cells) // 20))
                yield row

    def lines(sheet: Sheet) -> Iterator[str]:
        for table in (one for side in _sides([*rows(sheet.rows)]) for one in _tables(side)):
            yield from (plain(line) for _, line in grids.named(table, table[: grids.SAMPLE]))
            yield ""
        yield from (plain(squeezed(note)) for note in sheet.notes)

    bodies = ((squeezed(one.name) or "…", joined(lines(one)).strip("\n")) for one in sheets)
    text = joined((f"# {name}\n{body}" for name, body in bodies if body), "\n\n")
    for kind, count in left_out.items():
        file.report.omit(count, kind)
    return file.document(format_, text)


def _sides(rows: list[Row]) -> Iterator[list[Row]]:
    """Part a sheet at an empty column, if what lies to its right starts at another height."""
    tops: dict[int, int] = {}
    for row in rows:
        for column, _ in filter(itemgetter(1), enumerate(row.cells)):
            tops.setdefault(column, row.line)
    runs = [[*run] for is_used, run in groupby(range(MOST_COLUMNS), tops.__contains__) if is_used]
    edges = [
        right[0]
        for left, right in pairwise(runs)
        if min(len(left), len(right)) > 1 and abs(tops[left[-1]] - tops[right[0]]) > 1
    ]
    for start, end in pairwise([0, *edges, MOST_COLUMNS]):
        cut = (Row.of(row.line, row.line, row.cells[start:end]) for row in rows)
        yield [*filter(None, cut)] if edges else rows


def _tables(rows: list[Row]) -> Iterator[list[Row]]:
    """Part a sheet where words follow figures after a gap, as the next table's header does."""
    starts = [0]
    for at, (above, row) in enumerate(pairwise(rows), 1):
        if row.line > above.line + 1 and not could_be_header(above.cells):
            head = next((one for one in rows[at : at + 3] if sum(map(bool, one.cells)) > 1), None)
            if head and head is not rows[-1] and could_be_header(head.cells):
                starts.append(at)
    yield from (rows[start:end] for start, end in pairwise([*starts, len(rows)]) if end)
