"""CSV and TSV: each row on the line where it starts, with its headers."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby, islice

from recollect.errors import InvalidInput
from recollect_api.files.file import DOCUMENT_BYTES, File, Source, check_values
from recollect_api.files.grids import SAMPLE, Row, header, named, usual_width
from recollect_api.files.outline import joined

_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*(?=\n)', re.I)
_SAMPLE_CHARS = 1_000_000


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


def _rows(text: str, delimiter: str, *, quoted: bool) -> Iterator[Row]:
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
            if filled := Row.of(line, reader.line_num, row):
                yield filled
            line = reader.line_num + 1
    except csv.Error:
        raise InvalidInput(f"line {line}: a quotation mark is never closed") from None


def _sample(text: str, delimiter: str, *, quoted: bool) -> list[Row]:
    rows: list[Row] = []
    with suppress(InvalidInput):
        rows.extend(islice(_rows(text[:_SAMPLE_CHARS], delimiter, quoted=quoted), SAMPLE))
    return rows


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
    count, width = usual_width([row.width for row in rows])
    runs = ([*run] for split, run in groupby(rows, lambda row: row.width > 1) if split)
    longest = max((run[-1].last_line - run[0].line + 1 for run in runs), default=0)
    return longest if count else 0, count, width


def _render(file: File, text: str, delimiter: str, *, quoted: bool) -> str:
    sample = _sample(text, delimiter, quoted=quoted)

    def lines() -> Iterator[str]:
        written = values = 0
        for row, line in named(_rows(text, delimiter, quoted=quoted), sample):
            check_values(values := values + len(row.cells) - row.cells.count(""))
            yield from [""] * (row.line - written - 1)
            yield line
            written = row.line

    rendered, top = joined(lines()), header(sample)
    widths = [row.width - top.width for row in sample if row.line > top.line] if top else []
    if sample and not top:
        file.report.warnings.append("has no header row, so its values go in without names")
    elif widths.count(0) * 2 < len(widths) and min(widths) < 0 < max(widths):
        file.report.warnings.append(
            "its rows have more or fewer values than its header, so some may have a wrong name;"
            " if it is one column, pass --format text"
        )
    return rendered
