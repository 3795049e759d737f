"""A mailbox, one message at a time. Python's own reader needs a path, which an upload lacks."""

import io
import re
from collections.abc import Iterator
from typing import IO

from recollect.errors import InvalidInput, TooLarge
from recollect_api.files.file import BULK_BYTES, MIB, File, Source, check_size
from recollect_api.files.mail import letters, mime

_MOST_BYTES = 16 * 1024 * MIB
# Not every program escapes a body's lines that start with "From ", but those hardly have a time.
_SEPARATOR = re.compile(rb"From (?:\S*+ ++\w{3},? .{0,30}\d\d?:\d\d|-\s*+$)")
_ESCAPED = re.compile(rb">+From ")
_UNWANTED = re.compile(rb"^X-Gmail-Labels:[^\n]{0,500}?\b(?:Spam|Trash|Drafts?)\s*?(?:,|$)", re.M)


def read(file: File) -> Iterator[Source]:
    """A message that cannot be read is named, and does not hold back the others."""
    check_size(file.stream.seek(0, io.SEEK_END), _MOST_BYTES)
    file.stream.seek(0)
    head, stream = file.stream.read(MIB), file.stream
    file.stream.seek(0)
    if not head.startswith(b"From ") or b"\n" not in head:
        stream = io.BytesIO(mime.as_sent(file.content(BULK_BYTES)))
    seen = set()
    for number, content in enumerate(_messages(stream), 1):
        try:
            check_size(len(content), mime.MESSAGE_BYTES)
            if _UNWANTED.search(content, 0, 2000):
                file.report.count(1, "messages labelled as spam, trash or draft")
                continue
            letter = mime.letter_of(file, content)
            place = letters.tag(letter.id or f"{letter.sender}{letter.sent_at}{letter.body}")
            if place not in seen:
                seen.add(place)
                yield from letters.sources(file, letter, place)
        except (InvalidInput, TooLarge) as error:
            file.report.problems.append(f"message {number}: {error}")


def _messages(stream: IO[bytes]) -> Iterator[bytes]:
    """Yield each message, cut just past the limit if it is longer."""
    message = io.BytesIO()
    while line := stream.readline(MIB):
        if _SEPARATOR.match(line):
            if message.tell():
                yield message.getvalue()
            message = io.BytesIO()
        elif message.tell() <= mime.MESSAGE_BYTES:
            message.write(line[1:] if _ESCAPED.match(line) else line)
    yield message.getvalue()
