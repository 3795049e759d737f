"""A benchmark's table and report file."""

import json
import os
import platform
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from recollect import __version__


def print_table(corner: str, rows: Mapping[str, Mapping[str, Any]], columns: Sequence[str]) -> None:
    lines = [[corner, *columns]]
    lines += [[name, *(str(row[column]) for column in columns)] for name, row in rows.items()]
    first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    for name, *cells in lines:
        print(name.ljust(first), *map(str.rjust, cells, widths), sep="  ")


def write_report(folder: Path, report: Mapping[str, Any]) -> None:
    machine = {"system": platform.system(), "cpu": platform.machine(), "cores": os.cpu_count()}
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "report.json"
    path.write_text(json.dumps({"recollect": __version__, "machine": machine, **report}, indent=2))
    print(f"Wrote {path}")
