"""CSV and TSV: each row on the line where it starts, with its headers."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import dropwhile, groupby, islice, zip_longest
from typing import NamedTuple

from recollect.errors import InvalidInput
from recollect_api.files.file import DOCUMENT_BYTES, File, Source, check_values
from recollect_api.files.outline import could_be_header, joined, row_line, squeezed

_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*(?=\n)', re.I)
_SAMPLE_ROWS, _SAMPLE_CHARS = 200, 1_000_000
# Its name is repeated for each of its columns.
_LONGEST_GROUP = 200


class _Row(NamedTuple):
    line: int
    last_line: int
    cells: list[str]
    """Without the empty ones at the end."""
    width: int


def read(file: File) -> Iterator[Source]:
    csv.field_size_limit(DOCUMENT_BYTES)
    text = file.text()
    if hint := _EXCEL_HINT.match(text):
        text, delimiter = text[hint.end() :], hint[1]
    else:
        delimiter = _delimiter(text, "\t" if file.path.suffix.lower() in (".tsv", ".tab") else ",")
    try:
        rendered = _render(file, text, delimiter, quoted=True)
    except InvalidInput:
        # Most programs that write tabs do not quote, so a quotation mark is just that.
        if delimiter != "\t":
            raise
        rendered = _render(file, text, delimiter, quoted=False)
    yield file.document("table", rendered)


def _rows(text: str, delimiter: str, *, quoted: bool) -> Iterator[_Row]:
    """The rows that hold something."""
    ended = False

    def lines() -> Iterator[str]:
        nonlocal ended
        yield from io.StringIO(text)
        ended = True

    quoting = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    reader = csv.reader(
        lines(),
        delimiter=delimiter,
        quoting=quoting,  # type: ignore[arg-type]
        skipinitialspace=True,
        strict=delimiter == "\t",
    )
    line = 1
    try:
        for row in reader:
            if ended:
                raise csv.Error
            cells = [squeezed(cell) for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield _Row(line, reader.line_num, cells, len(row))
            line = reader.line_num + 1
    except csv.Error:
        raise InvalidInput(f"line {line}: a quotation mark is never closed") from None


def _sample(text: str, delimiter: str, *, quoted: bool) -> list[_Row]:
    rows: list[_Row] = []
    with suppress(InvalidInput):
        rows.extend(islice(_rows(text[:_SAMPLE_CHARS], delimiter, quoted=quoted), _SAMPLE_ROWS))
    return rows


def _usual(sizes: list[int]) -> tuple[int, int]:
    """How many rows have the commonest size above one, and that size."""
    count, size = max(((n, s) for s, n in Counter(sizes).items() if s > 1), default=(0, 1))
    rest = [*dropwhile(lambda one: one < 2, sizes)]
    # What looks like titles above a table may be a single column with a few commas in it.
    single = len(rest) < len(sizes) and (len(rest) < 2 or rest.count(1) * 2 >= len(rest))
    return (0, 1) if single else (count, size)


def _delimiter(text: str, default: str) -> str:
    """In a tie, the one that is least likely to be part of a value."""
    ways = [("\t", True), ("\t", False), (";", True), (",", True), ("|", True)]
    fits = {way: _fit(text, way[0], quoted=way[1]) for way in ways}
    best = max(fits, key=fits.__getitem__)
    return best[0] if fits[best][0] else default


def _fit(text: str, delimiter: str, *, quoted: bool) -> tuple[int, int, int]:
    """The most lines on end that a delimiter splits, and then how evenly.

    `csv.Sniffer` is misled by a title above the header and by decimal commas.
    """
    rows = _sample(text, delimiter, quoted=quoted)
    count, width = _usual([row.width for row in rows])
    runs = ([*run] for split, run in groupby(rows, lambda row: row.width > 1) if split)
    longest = max((run[-1].last_line - run[0].line + 1 for run in runs), default=0)
    return longest if count else 0, count, width


def _header(rows: list[_Row]) -> _Row | None:
    """The first row that is about as full as the rest. Those above it are titles."""
    _, usual = _usual([len(row.cells) for row in rows])
    for at, row in enumerate(rows):
        named = sum(map(bool, row.cells))
        if len(row.cells) * 3 <= usual * 2 or (named == 1 and usual > 2):
            continue
        if not could_be_header(row.cells):
            return None
        if rows[at + 2 :] and _is_groups(row, rows[at + 1]):
            return _grouped(row, rows[at + 1])
        return _grouped(rows[at - 1], row) if at and _is_groups(rows[at - 1], row) else row
    return None


def _is_groups(upper: _Row, lower: _Row) -> bool:
    """Whether a row names groups of columns, as merged cells above a header do."""
    named = sum(map(bool, upper.cells))
    return named > 1 and named * 2 <= len(lower.cells) and could_be_header(lower.cells)


def _grouped(groups: _Row, header: _Row) -> _Row:
    """A name that is repeated, such as Q1 under each year, needs its group's."""
    names, group, counts = [], "", Counter(header.cells)
    for above, name in zip_longest(groups.cells, header.cells, fillvalue=""):
        group = above[:_LONGEST_GROUP] or group
        names.append(f"{group} {name}".strip() if name and counts[name] > 1 else name or above)
    return header._replace(cells=names)


def _render(file: File, text: str, delimiter: str, *, quoted: bool) -> str:
    sample = _sample(text, delimiter, quoted=quoted)
    header = _header(sample)
    # A header with nothing below it is all that the file says.
    names = header.cells if header and header.line != sample[-1].line else []
    start = header.line if header and names else 0

    def lines() -> Iterator[str]:
        written = values = 0
        for row in _rows(text, delimiter, quoted=quoted):
            check_values(values := values + len(row.cells) - row.cells.count(""))
            if row.line != start:
                yield from [""] * (row.line - written - 1)
                yield row_line(names if row.line > start else [], row.cells)
                written = row.line

    rendered = joined(lines())
    if sample and not header:
        file.report.warnings.append("has no header row, so its values go in without names")
    return rendered
