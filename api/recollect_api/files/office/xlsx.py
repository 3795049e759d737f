"""Excel workbooks, with each value as its cell's format shows it."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal, localcontext
from typing import Any

import openpyxl
from openpyxl.utils import range_boundaries

from recollect.errors import TooLarge
from recollect_api.files.file import PICTURES, File, Source
from recollect_api.files.office import drawings, sheets
from recollect_api.files.office.package import Package, reading
from recollect_api.files.office.sheets import Sheet

_UNCALCULATED = re.compile(rb"(?:</f>|<f [^<>]*/>)(?:<v ?/>|<v></v>)?</c>")
_EMPTY_RESULT = re.compile(rb't="str"[^<>]{0,60}+><f[^<>]*+>[^<>]*+(?:</f>)?(?:<v ?/>|<v></v>)</c>')
_MERGED = re.compile(rb'<mergeCell ref="([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})"')
# The library takes a workbook in the strict format for one with no sheets.
_STRICT = re.compile(rb"purl\.oclc\.org/ooxml/(spreadsheetml|officeDocument)")
_STRUCK_RUN = re.compile(
    rb'<r><rPr>(?:<(?!strike)[^<>]*/>){0,20}+<strike(?: val="(?:1|true)")? ?/>'
    rb"(?:<[^<>]*/>){0,20}+</rPr><t[^<>]*+>[^<>]*+</t></r>"
)
_LITERAL = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\[\]-]*+)[^\[\]]*+\]|\[[^\[\]]*+\]|[_*].|([$€£¥])')
_MOST_MERGED_ROWS, _LAST_ROW = 1000, 1_048_576

# It warns of each feature that it would lose on saving, which is never done here.
warnings.filterwarnings("ignore", module="openpyxl")


def read(file: File) -> Iterator[Source]:
    package = Package(file, "XLSX", sheets.MOST_BYTES, sheets.MOST_ELEMENTS)
    left_out = Counter[str]()
    for name, part in package.parts.items():
        usual = _STRICT.sub(rb"schemas.openxmlformats.org/\1/2006", part)
        package.parts[name], struck = _STRUCK_RUN.subn(b"", usual)
        left_out["struck passages"] += struck
    file.report.omit(sum("/embeddings/" in name for name in package.names), "embedded files")
    file.report.count(sum("/charts/chart" in name for name in package.parts), "charts")
    file.report.count(sum("/media/" in name for name in package.names), PICTURES)
    with reading("XLSX"):
        book = openpyxl.load_workbook(
            package.copy(), read_only=True, data_only=True, keep_links=False
        )
        shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        left_out["hidden sheets"] = len(book.worksheets) - len(shown)
        read = (Sheet(s.title, _rows(s, package, left_out), _notes(s, package)) for s in shown)
        yield sheets.document(file, "xlsx", read, left_out)


def _notes(sheet: Any, package: Package) -> Iterator[str]:
    """Yield the words of a sheet's text boxes and diagrams, and the comments on its cells."""
    part = package.related(sheet._worksheet_path, "drawing") or ""
    yield from drawings.paragraphs(drawn := package.tree(part))
    for diagram in drawn.iterfind(".//{*}graphicData/{*}relIds/.."):
        yield from drawings.lines_of(package, part, diagram) or ()
    threads = package.related(sheet._worksheet_path, "threadedComment")
    comments = package.tree(threads or package.related(sheet._worksheet_path, "comments"))
    for one in comments.iter("{*}comment", "{*}threadedComment"):
        yield f"Comment on {one.get('ref')}: {''.join(map(str, one.itertext()))}"


def _rows(sheet: Any, package: Package, left_out: Counter[str]) -> Iterator[tuple[int, list[str]]]:
    xml = package.parts[sheet._worksheet_path]
    uncalculated = len(_UNCALCULATED.findall(xml)) - len(_EMPTY_RESULT.findall(xml))
    left_out[sheets.UNCALCULATED] += uncalculated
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
    with localcontext(rounding=ROUND_HALF_UP):
        size = abs(Decimal(f"{value:.15g}")) * (100 if "%" in bare else 1)
        text = f"{size:0{width + places + bool(places)}.{places}f}"
    digits_at = _LITERAL.sub(lambda found: " " * len(found[0]), section).index("0")
    units = [(found.start(), "".join(found.groups(""))) for found in _LITERAL.finditer(section)]
    before, after = (
        "".join(unit for start, unit in units if (start < digits_at) == is_before)
        for is_before in (True, False)
    )
    return f"{'-' * (value < 0)}{before.lstrip()}{text}{'%' * ('%' in bare)}{after}".strip()
