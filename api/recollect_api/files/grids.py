"""Rows of cells, from a CSV file or a sheet, each written with its columns' names."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import dropwhile, zip_longest
from typing import NamedTuple, Self

from recollect_api.files.outline import could_be_header, row_line, squeezed

SAMPLE = 200
"""How many rows the header is worked out from."""
# Its name is repeated for each of its columns.
_LONGEST_GROUP = 200


class Row(NamedTuple):
    line: int
    last_line: int
    cells: list[str]
    """Without the empty ones at the end."""
    width: int

    @classmethod
    def of(cls, line: int, last_line: int, given: list[str]) -> Self | None:
        """Return a row, unless it is empty."""
        cells = [squeezed(cell) for cell in given]
        while cells and not cells[-1]:
            cells.pop()
        return cls(line, last_line, cells, len(given)) if cells else None


def named(rows: Iterable[Row], sample: list[Row]) -> Iterator[tuple[Row, str]]:
    """Yield each row but the header, with its text. Those above the header are titles."""
    found = header(sample)
    # A header with nothing below it is all that the file says.
    top = found if found and found.last_line < sample[-1].line else Row(0, 0, [], 0)
    for row in rows:
        if not top.line <= row.line <= top.last_line:
            yield row, row_line(top.cells if row.line > top.line else [], row.cells)


def usual_width(sizes: list[int]) -> tuple[int, int]:
    """How many rows have the commonest size above one, and that size."""
    count, size = max(((n, s) for s, n in Counter(sizes).items() if s > 1), default=(0, 1))
    rest = [*dropwhile(lambda one: one < 2, sizes)]
    # What looks like titles above a table may be a single column with a few commas in it.
    single = len(rest) < len(sizes) and (len(rest) < 2 or rest.count(1) * 2 >= len(rest))
    return (0, 1) if single else (count, size)


def header(rows: list[Row]) -> Row | None:
    """The first row that is about as full as the rest. Those above it are titles."""
    _, usual = usual_width([len(row.cells) for row in rows])
    for at, row in enumerate(rows):
        named = sum(map(bool, row.cells))
        if len(row.cells) * 3 <= usual * 2 or (named == 1 and usual > 2):
            continue
        if not could_be_header(row.cells):
            return None
        if rows[at + 2 :] and _is_groups(row, rows[at + 1]):
            return _grouped(row, rows[at + 1])
        if rows[at + 2 :] and _is_parts(row, rows[at + 1]):
            return _with_parts(row, rows[at + 1])
        return _grouped(rows[at - 1], row) if at and _is_groups(rows[at - 1], row) else row
    return None


def _is_groups(upper: Row, lower: Row) -> bool:
    """Whether a row names groups of columns, as merged cells above a header do."""
    named, below = (sum(map(bool, row.cells)) for row in (upper, lower))
    return 1 < named < below and named * 2 <= len(lower.cells) and could_be_header(lower.cells)


def _is_parts(upper: Row, lower: Row) -> bool:
    """Whether a row only names the parts of some columns, under cells that are merged across."""
    pairs = [*zip_longest(upper.cells, lower.cells, fillvalue="")]
    fills_gaps = any(below and not above for above, below in pairs[1:])
    return fills_gaps and lower.cells[0] in ("", upper.cells[0]) and could_be_header(lower.cells)


def _with_parts(upper: Row, lower: Row) -> Row:
    names, group = [], ""
    for above, part in zip_longest(upper.cells, lower.cells, fillvalue=""):
        group = above[:_LONGEST_GROUP] or group
        names.append(f"{group} {part}".strip() if part not in ("", above) else above)
    return upper._replace(cells=names, last_line=lower.last_line)


def _grouped(groups: Row, header: Row) -> Row:
    """A name that is repeated, such as Q1 under each year, needs its group's."""
    names, group, counts = [], "", Counter(header.cells)
    for above, name in zip_longest(groups.cells, header.cells, fillvalue=""):
        group = above[:_LONGEST_GROUP] or group
        names.append(f"{group} {name}".strip() if name and counts[name] > 1 else name or above)
    return header._replace(cells=names)
