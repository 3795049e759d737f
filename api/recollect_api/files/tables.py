"""CSV and TSV: each row on the line where it starts, with its headers."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from recollect.errors import InvalidInput
from recollect_api.files.file import DOCUMENT_BYTES, File, Source
from recollect_api.files.outline import could_be_header, joined, row_line, squeezed

_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*(?=\n)', re.I)
_SAMPLE_ROWS, _SAMPLE_CHARS = 200, 1_000_000


class _Row(NamedTuple):
    line: int
    cells: list[str]
    """Without the empty ones at the end."""
    width: int


def read(file: File) -> Iterator[Source]:
    csv.field_size_limit(DOCUMENT_BYTES)
    text = file.text()
    if hint := _EXCEL_HINT.match(text):
        text, delimiter = text[hint.end() :], hint[1]
    else:
        usual = "\t,;|" if file.path.suffix.lower() in (".tsv", ".tab") else ",;\t|"
        delimiter = max(usual, key=lambda one: _fit(text, one))
    try:
        rendered = _render(file, text, delimiter, quoted=True)
    except InvalidInput:
        # Most programs that write tabs do not quote, so a quotation mark is just that.
        if delimiter != "\t":
            raise
        rendered = _render(file, text, delimiter, quoted=False)
    yield file.document("table", rendered)


def _rows(text: str, delimiter: str, *, quoted: bool = True) -> Iterator[_Row]:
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
                yield _Row(line, cells, len(row))
            line = reader.line_num + 1
    except csv.Error:
        raise InvalidInput(f"line {line}: a quotation mark is never closed") from None


def _sample(text: str, delimiter: str, *, quoted: bool = True) -> list[_Row]:
    rows: list[_Row] = []
    with suppress(InvalidInput):
        rows.extend(islice(_rows(text[:_SAMPLE_CHARS], delimiter, quoted=quoted), _SAMPLE_ROWS))
    return rows


def _usual(sizes: Iterator[int]) -> tuple[int, int]:
    """How many rows have the commonest size above one, and that size."""
    return max(((n, size) for size, n in Counter(sizes).items() if size > 1), default=(0, 1))


def _fit(text: str, delimiter: str) -> tuple[int, int]:
    """`csv.Sniffer` is misled by a title above the header and by decimal commas."""
    ways = (True, False) if delimiter == "\t" else (True,)
    return max(_usual(row.width for row in _sample(text, delimiter, quoted=way)) for way in ways)


def _header(rows: list[_Row]) -> _Row | None:
    """The first row that is about as full as the rest. Those above it are titles."""
    _, usual = _usual(len(row.cells) for row in rows)
    for row in rows:
        lone = usual > 2 and sum(map(bool, row.cells)) == 1
        if len(row.cells) * 3 > usual * 2 and not lone:
            return row if could_be_header(row.cells) else None
    return None


def _render(file: File, text: str, delimiter: str, *, quoted: bool) -> str:
    sample = _sample(text, delimiter, quoted=quoted)
    header = _header(sample)
    # A header with nothing below it is all that the file says.
    names = header.cells if header and header is not sample[-1] else []
    start = header.line if header and names else 0

    def lines() -> Iterator[str]:
        written = 0
        for row in _rows(text, delimiter, quoted=quoted):
            if row.line != start:
                yield from [""] * (row.line - written - 1)
                yield row_line(names if row.line > start else [], row.cells)
                written = row.line

    rendered = joined(lines())
    if sample and not header:
        file.report.warnings.append("has no header row, so its values go in without names")
    return rendered
