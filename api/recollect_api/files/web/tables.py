"""The rows of an HTML table, each with its headers."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from recollect_api.files.outline import box, could_be_header, plain, row_line, squeezed

# Cells are merged only within this many columns, and a header has at most this many rows. Without
# these bounds the work would be the product of a table's rows and its columns.
_WIDEST, _MOST_HEADER_ROWS = 200, 10
_ANSWERS = {box(True): "yes", box(False): "no"}
# A cell with several paragraphs and more than this is a column of a page.
_LONGEST_DATUM = 500
_LONGEST_FORM, _LONGEST_LABEL_WORDS = 6, 4


@dataclass
class Cell:
    header: bool
    columns: int
    rows: int
    lines: list[str] = field(default_factory=list)
    bold: bool = True
    structured: bool = False
    """Whether it holds a heading, code or a table, none of which fits on a row's line."""

    @classmethod
    def of(cls, tag: str, attributes: Mapping[str, str]) -> Self:
        spans = (attributes.get(name, "") for name in ("colspan", "rowspan"))
        columns, rows = (int(s) if re.fullmatch(r"[1-9]\d{0,3}", s) else 1 for s in spans)
        return cls(tag == "th", columns, rows)

    @cached_property
    def text(self) -> str:
        text = squeezed(" ".join(self.lines))
        return _ANSWERS.get(text, text)


def table_lines(rows: list[list[Cell]], *, is_layout: bool = False) -> Iterator[str]:
    """Yield a line for each row, or the cells' own lines if the table only lays out a page."""
    rows = [row for row in rows if row]
    cells = [cell for row in rows for cell in row]
    if is_layout or len(cells) == len(rows) or _holds_a_page(cells):
        yield from (line for cell in cells for line in cell.lines)
        return
    names: list[str] = []
    heading, stacked = len(rows[0]) < 4 or not _is_a_form(rows), 0
    for number, row in enumerate(_grid(rows), 1):
        texts = [cell.text if cell else "" for cell in row]
        once = ["" if at and row[at - 1] is row[at] else text for at, text in enumerate(texts)]
        if heading and not names and sum(map(bool, once)) < 2 < len(row) and once[0]:
            yield plain(once[0])
        elif (
            heading
            and number < len(rows)
            and stacked < _MOST_HEADER_ROWS
            and _is_header(row, texts, first=not names)
        ):
            stacked += 1
            above = names + [""] * len(texts)
            pairs = list(zip(above, texts, strict=False))
            # A merged cell gives many columns the same name, which is worked out once.
            both = {(a, b): squeezed(a if a == b else f"{a} {b}") for a, b in set(pairs)}
            names = [both[pair] for pair in pairs]
        else:
            heading = False
            if line := row_line(names, once) if names else " | ".join(filter(None, once)):
                yield plain(line)


def _holds_a_page(cells: list[Cell]) -> bool:
    if any(cell.structured for cell in cells):
        return True
    long = (sum(map(bool, cell.lines)) > 1 and len(cell.text) > _LONGEST_DATUM for cell in cells)
    return not any(cell.header or (cell.bold and cell.text) for cell in cells[:2]) and any(long)


def _is_a_form(rows: list[list[Cell]]) -> bool:
    """Say whether labels and values may take turns along each row, so that none is a header."""
    first = rows[0]
    if len(first) % 2 or all(cell.header or cell.bold for cell in first):
        return False
    if all(cell.text.endswith(":") or (cell.bold and cell.text) for cell in first[::2]):
        return not all(cell.text.endswith(":") for cell in first)
    labels = [cell.text for row in rows for cell in row[::2]]
    values = zip(*([cell.text for cell in row[1::2]] for row in rows[1:]), strict=False)
    has_a_column_of_data = len(rows) > 2 and any(
        not any(could_be_header([text]) for text in column) for column in values
    )
    return (
        len(rows) <= _LONGEST_FORM
        and len({*labels}) == len(labels)
        and all(0 < len(one.split()) <= _LONGEST_LABEL_WORDS for one in labels)
        and not any(char.isdigit() for one in labels for char in one)
        and not has_a_column_of_data
    )


def _is_header(row: list[Cell | None], texts: list[str], *, first: bool) -> bool:
    filled = [cell for cell, text in zip(row, texts, strict=True) if cell and text]
    if all(cell.header or (cell.bold and first) for cell in filled):
        return True
    # Word marks no header. Two columns are as often names and their values.
    return first and len(filled) > 2 and not filled[0].header and could_be_header(texts)


def _grid(rows: list[list[Cell]]) -> Iterator[list[Cell | None]]:
    """Each row, with a merged cell in every place that it covers."""
    hanging: dict[int, tuple[Cell, int]] = {}
    for number, row in enumerate(rows):
        hanging = {at: held for at, held in hanging.items() if held[1] > number and at < _WIDEST}
        at = 0
        for cell in row:
            while at in hanging:
                at += 1
            for _ in range(max(1, min(cell.columns, _WIDEST - at))):
                hanging[at] = cell, number + cell.rows
                at += 1
        yield [hanging[at][0] if at in hanging else None for at in range(max(hanging) + 1)]
