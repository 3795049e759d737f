"""Headings and rows, as every reader writes them."""

import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from recollect_api.files.file import check_size

_OPENING = re.compile(r"(?:\s*+<!--.*?-->)?\s*+#[ \t]+([^\n]+)", re.S)
_MARKUP = re.compile(r" {0,3}(?:#{1,6}[ \t]|```|~~~)")
_YEAR = re.compile(r"(?:19|20)\d\d")
_DATUM = re.compile(r"[-+$€£(]{0,2}\d[\d.,/: -]*[%)]?|\S[^\s@]*+@\S++|https?://\S+")


def opening_heading(text: str) -> str | None:
    found = _OPENING.match(text, 0, 70_000)
    return re.sub(r"\s#+\s*$", "", found[1]) if found else None


def plain(line: str) -> str:
    """A line of prose that will not be taken for a heading or a code fence."""
    return f"\\{line.lstrip()}" if _MARKUP.match(line) else line


def box(is_ticked: bool) -> str:
    """Return a check box as Markdown writes it."""
    return "[x]" if is_ticked else "[ ]"


def fenced(code: str) -> str:
    """Return a block of code, in a fence that nothing in it can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`{3,}", code))])
    return "\n".join([fence, code.strip("\n").rstrip(), fence])


def squeezed(text: str) -> str:
    return " ".join(text.split())


def could_be_header(cells: Sequence[str]) -> bool:
    """Columns are named by words or years, and seldom by amounts or addresses."""
    return not any(
        len(cell) > 200 or (_DATUM.fullmatch(cell) and not _YEAR.match(cell)) for cell in cells
    )


def row_line(header: Sequence[str], cells: Sequence[str]) -> str:
    """Each value beside its name, so that a passage makes sense without the top of its table."""
    pairs = zip_longest(header[: len(cells)], cells, fillvalue="")
    return "; ".join(f"{name}: {cell}" if name else cell for name, cell in pairs if cell)


def joined(lines: Iterable[str], separator: str = "\n") -> str:
    """Stops early, because names that are repeated on each row can make a small file huge."""
    kept, size = [], 0
    for line in lines:
        size += len(line) + 1
        check_size(size, what="its text is")
        kept.append(line)
    return separator.join(kept)
