"""Text that goes in as it is, such as reStructuredText and AsciiDoc."""

from collections.abc import Iterator

from recollect_api.files.dates import record_date
from recollect_api.files.file import File, Source


def read(file: File) -> Iterator[Source]:
    text = file.text()
    yield file.document("text", text, None, **record_date(file, text))
