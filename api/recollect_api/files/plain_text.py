"""Text that goes in as it is, such as reStructuredText and AsciiDoc, unless it is a chat."""

from collections.abc import Iterator

from recollect_api.files.chats import whatsapp
from recollect_api.files.dates import record_date
from recollect_api.files.file import File, Source
from recollect_api.files.turns import Sources


def read(file: File) -> Iterator[Source]:
    text = file.text()
    if not file.options.format and whatsapp.is_chat(text):
        yield from Sources(file).of(whatsapp.turns(file, text))
    else:
        yield file.document("text", text, None, **record_date(file, text))
