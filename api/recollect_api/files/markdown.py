"""Markdown, with every heading in ATX form and every line where it was."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt

from recollect_api.files import front_matter
from recollect_api.files.dates import record_date
from recollect_api.files.file import PICTURES, File, Source
from recollect_api.files.garbage import collector_paused
from recollect_api.files.outline import opening_heading

_EMBEDDED = re.compile(r"(?<=;base64,)[A-Za-z0-9+/=]{200,}+")
_OTHER_HEADING = re.compile(r"^(?: {0,3}(?:=+|-+)[ \t]*$| {1,3}#{1,6}[ \t])", re.M)


def read(file: File) -> Iterator[Source]:
    text = without_embedded_data(file, file.text())
    fields, start = front_matter.split(file, text)
    if text[start:].strip():
        text = "\n" * text.count("\n", 0, start) + with_atx_headings(text[start:])
    title = fields.pop("title", None) or opening_heading(text)
    if "occurred_at" not in fields:
        fields |= record_date(file, text)
    yield file.document("markdown", text, title, **fields)


def without_embedded_data(file: File, text: str) -> str:
    """Cut the content of `data:` addresses, in which no erasure could find a name."""
    text, count = _EMBEDDED.subn("", text)
    file.report.count(count, PICTURES)
    return text


def with_atx_headings(text: str) -> str:
    """Rewrite underlined and indented headings, and keep every line where it was."""
    if not _OTHER_HEADING.search(text):
        return text
    lines = text.split("\n")
    with collector_paused():
        tokens = MarkdownIt("commonmark").enable("table").disable("inline").parse(text)
    for at, token in enumerate(tokens):
        if token.type == "heading_open" and token.level == 0 and token.map:
            first, end = token.map
            words = " ".join(tokens[at + 1].content.split())
            # Front matter that could not be read looks like an underlined heading.
            if lines[first].startswith("#") or (first and lines[first - 1].rstrip() == "---"):
                continue
            lines[first:end] = [f"{'#' * int(token.tag[1])} {words}", *[""] * (end - first - 1)]
    return "\n".join(lines)
