"""Jupyter notebooks: the text of their cells, and what the code printed."""

import json
import re
from collections.abc import Iterator
from typing import Any

from recollect.errors import InvalidInput
from recollect.text.decoding import decode
from recollect_api.files.file import MIB, PICTURES, File, Source, check_values
from recollect_api.files.markdown import with_atx_headings, without_embedded_data
from recollect_api.files.outline import fenced, joined, opening_heading
from recollect_api.files.records import not_json, parse
from recollect_api.files.turns import mapping, string

# Most of a large notebook is pictures.
_MOST_BYTES, _LONGEST_OUTPUT = 128 * MIB, 5000
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,30}[A-Za-z]")


def read(file: File) -> Iterator[Source]:
    text = decode(file.content(_MOST_BYTES))
    check_values(text.count(",") // 2)
    try:
        notebook = parse(text)
    except json.JSONDecodeError as error:
        raise InvalidInput(not_json(error)) from None
    if not isinstance(notebook, dict) or not notebook.keys() & {"cells", "worksheets"}:
        raise InvalidInput("has no cells, so it is not a notebook")
    # Format 3 keeps its cells in worksheets.
    cells = [cell for one in (notebook, *_listed(notebook, "worksheets")) for cell in _listed(one)]
    cut: list[object] = []
    rendered = joined(filter(None, (b for one in cells for b in _blocks(file, one, cut))), "\n\n")
    file.report.omit(len(cut), f"the ends of outputs of more than {_LONGEST_OUTPUT:,} characters")
    title = string(mapping(notebook, "metadata"), "title") or opening_heading(rendered)
    yield file.document("notebook", rendered, title)


def _blocks(file: File, cell: dict[str, Any], cut: list[object]) -> Iterator[str]:
    source, kind = _text(cell.get("source") or cell.get("input")), cell.get("cell_type")
    file.report.count(len(mapping(cell, "attachments")), PICTURES)
    if kind in ("markdown", "heading"):
        prose = with_atx_headings(without_embedded_data(file, source)).strip()
        yield f"# {prose}" if kind == "heading" else prose
    elif source.strip():
        yield fenced(source)
    for output in _listed(cell, "outputs"):
        forms = mapping(output, "data") or output
        if any(name.startswith("image/") or name in ("png", "jpeg", "svg") for name in forms):
            file.report.count(1, PICTURES)
            continue
        error = ": ".join(filter(None, (string(output, name) for name in ("ename", "evalue"))))
        plain = forms.get("text/markdown") or forms.get("text/plain") or forms.get("text")
        shown = _COLOUR.sub("", without_embedded_data(file, _text(plain) or error))
        is_a_placeholder = shown.startswith("<IPython.") or (not shown and "data" in output)
        file.report.count(is_a_placeholder, "outputs of notebooks that have no plain text")
        if shown.strip() and not is_a_placeholder:
            cut += [output] if len(shown) > _LONGEST_OUTPUT else []
            yield fenced(shown[:_LONGEST_OUTPUT])


def _listed(holder: dict[str, Any], name: str = "cells") -> list[dict[str, Any]]:
    found = holder.get(name)
    return [one for one in found if isinstance(one, dict)] if isinstance(found, list) else []


def _text(value: object) -> str:
    lines = value if isinstance(value, list) else [value]
    return "".join(one for one in lines if isinstance(one, str)).replace("\r\n", "\n")
