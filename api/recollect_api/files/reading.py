"""Choosing a reader. Each is imported when it is needed, since their libraries are slow to load."""

import io
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import IO

from recollect.errors import InvalidInput
from recollect_api.files.file import BULK_BYTES, Empty, File, Options, Report, Source, read_at_most
from recollect_api.files.formats import format_of

_SAMPLE_BYTES = 64 * 1024
_READERS = {
    "text": "plain_text",
    "markdown": "markdown",
    "html": "web.html",
    "pdf": "pdf.reading",
    "docx": "office.docx",
    "xlsx": "office.xlsx",
    "ods": "office.ods",
    "pptx": "office.pptx",
    "notebook": "notebooks",
    "mail": "mail.mime",
    "mbox": "mail.mbox",
    "msg": "mail.outlook",
    "whatsapp": "chats.whatsapp",
    "captions": "chats.captions",
    "table": "tables",
    "json": "json_files",
    "jsonl": "json_files",
    "zip": "exports",
}


def read(
    name: str | None,
    content: bytes | IO[bytes],
    options: Options,
    report: Report,
    beside: Callable[[str], bytes | None] = lambda path: None,
) -> Iterator[Source]:
    """A document's one source, or a transcript's turns, in the shape that `POST sources` takes.

    `name` is what they are cited and keyed by. Raises `InvalidInput` or `TooLarge` with the cause.
    """
    if not isinstance(content, bytes) and not content.seekable():
        content = read_at_most(content, BULK_BYTES)
    stream = io.BytesIO(content) if isinstance(content, bytes) else content
    yield from sources_of(File(name, stream, options, report, beside))


def sources_of(file: File) -> Iterator[Source]:
    """Do the same for a file that is open, as one inside another is."""
    if not (head := file.stream.read(_SAMPLE_BYTES)):
        raise Empty("holds no text")
    file.stream.seek(0)
    format_ = file.options.format or (format_of(file, head) if file.name else "markdown")
    if format_ not in _READERS:
        yield file.document(format_, file.text(), file.path.name)
        return
    found = False
    try:
        for source in import_module(f"{__package__}.{_READERS[format_]}").read(file):
            found = True
            yield source
    except RecursionError:
        raise InvalidInput("is nested too deeply") from None
    if not found and not file.report.problems:
        raise Empty("holds no text")
