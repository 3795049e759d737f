"""Excel workbooks, with each value as its cell's format shows it."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from typing import Any

import openpyxl
from openpyxl.cell.rich_text import CellRichText
from openpyxl.utils import range_boundaries

from recollect.errors import TooLarge
from recollect_api.files.file import PICTURES, File, Source
from recollect_api.files.office import sheets
from recollect_api.files.office.package import Package, reading

_UNCALCULATED = re.compile(rb"(?:</f>|<f [^<>]*/>)(?:<v ?/>|<v></v>)?</c>")
_EMPTY_RESULT = re.compile(rb't="str"[^<>]*+><f[^<>]*+>[^<>]*+(?:</f>)?(?:<v ?/>|<v></v>)</c>')
_MERGED = re.compile(rb'<mergeCell ref="([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})"')
_COMMENT = re.compile(rb"<comment ")
_LITERAL = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|([$€£¥])')
_MOST_MERGED_ROWS, _LAST_ROW = 1000, 1_048_576

# It warns of each feature that it would lose on saving, which is never done here.
warnings.filterwarnings("ignore", module="openpyxl")


def read(file: File) -> Iterator[Source]:
    package = Package(file, "XLSX", sheets.MOST_BYTES, sheets.MOST_ELEMENTS)
    left_out = Counter[str]()
    with reading("XLSX"):
        book = openpyxl.load_workbook(
            package.copy(), read_only=True, data_only=True, keep_links=False, rich_text=True
        )
        shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        try:
            named = ((one.title, _rows(one, package, left_out)) for one in shown)
            source = sheets.document(file, "xlsx", named)
        finally:
            file.report.omit(len(book.worksheets) - len(shown), "hidden sheets")
            for kind, count in left_out.items():
                file.report.omit(count, kind)
    comments = sum(len(_COMMENT.findall(part)) for part in package.parts.values())
    file.report.omit(comments, "comments on cells")
    drawn = (part for name, part in package.parts.items() if "/drawings/" in name)
    file.report.omit(sum(part.count(b":txBody>") // 2 for part in drawn), "text boxes")
    file.report.count(sum("/charts/chart" in name for name in package.parts), "charts")
    file.report.count(sum("/media/" in name for name in package.names), PICTURES)
    yield source


def _rows(sheet: Any, package: Package, left_out: Counter[str]) -> Iterator[tuple[int, list[str]]]:
    xml = package.parts[sheet._worksheet_path]
    uncalculated = len(_UNCALCULATED.findall(xml)) - len(_EMPTY_RESULT.findall(xml))
    left_out["formulas with no saved result; open the file and save it again"] += uncalculated
    merged: dict[int, dict[int, int]] = {}
    for found in _MERGED.finditer(xml):
        column, first, _, last = (one or 0 for one in range_boundaries(found[1].decode()))
        merged.setdefault(first, {})[column - 1] = min(last, first + _MOST_MERGED_ROWS)

    hanging: dict[int, tuple[str, int]] = {}
    # Many programs write a wrong size.
    sheet.reset_dimensions()
    for number, row in enumerate(sheet.iter_rows(), 1):
        if number > _LAST_ROW or any(one.value for one in row[sheets.MOST_COLUMNS :]):
            raise TooLarge(f"has more than {sheets.MOST_COLUMNS:,} columns or {_LAST_ROW:,} rows")
        cells = [_shown(cell, left_out) for cell in row[: sheets.MOST_COLUMNS]]
        if not any(cells):
            continue
        # A cell that is merged downwards holds for each of its rows.
        hanging = {column: held for column, held in hanging.items() if held[1] >= number}
        for column, (text, _) in hanging.items():
            cells += [""] * (column + 1 - len(cells))
            cells[column] = text
        hanging |= {c: (cells[c], end) for c, end in merged.get(number, {}).items() if cells[c:]}
        yield number, cells


def _shown(cell: Any, left_out: Counter[str]) -> str:
    if (value := cell.value) is None:
        return ""
    if isinstance(value, CellRichText):
        kept = [one for one in value if isinstance(one, str) or not one.font.strike]
        left_out["struck passages"] += len(value) - len(kept)
        return "".join(map(str, kept))
    if cell.font.strike:
        left_out["struck passages"] += 1
        return ""
    match value:
        case bool():
            return "TRUE" if value else "FALSE"
        case int() | float():
            return _number(value, cell.number_format)
        case datetime():
            day = value.date().isoformat()
            return day if value.time() == time.min else f"{day} {_clock(value.time())}"
        case time():
            return _clock(value)
        case timedelta():
            minutes, seconds = divmod(round(value.total_seconds()), 60)
            return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value)


def _clock(moment: time) -> str:
    return moment.isoformat("seconds" if moment.second else "minutes")


def _number(value: float, format_: str) -> str:
    """Keep a format's decimals, leading zeros, per cent sign and unit, but not its grouping."""
    section = format_.partition(";")[0][:100]
    bare = _LITERAL.sub("", section)
    whole, _, decimals = bare.partition(".")
    if "0" not in bare or set(bare) & set("Ee/?@") or bare.rstrip().endswith(","):
        return f"{value:.15g}" if isinstance(value, float) else str(value)
    places, width = decimals.count("0") + decimals.count("#"), whole.count("0")
    text = f"{value * 100 if '%' in bare else value:0{width + places + bool(places)}.{places}f}"
    digits_at = _LITERAL.sub(lambda found: " " * len(found[0]), section).index("0")
    units = [(found.start(), "".join(found.groups(""))) for found in _LITERAL.finditer(section)]
    before, after = (
        "".join(unit for start, unit in units if (start < digits_at) == is_before)
        for is_before in (True, False)
    )
    return f"{before}{text}{'%' * ('%' in bare)}{after}".strip()
