"""One message as Outlook saves it."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress

from olefile import OleFileIO  # type: ignore[import-untyped]
from oxmsg import Message

from recollect.errors import InvalidInput, RecollectError
from recollect_api.files.file import File, Source
from recollect_api.files.mail import letters, mime
from recollect_api.files.mail.letters import Letter

_PICTURE = re.compile(r".*\.(?:png|jpe?g|gif|bmp)", re.I)


def read(file: File) -> Iterator[Source]:
    content = file.content(mime.MESSAGE_BYTES)
    try:
        _check_sizes(content)
        letter = _letter(file, Message.load(content))
    except RecollectError:
        raise
    except LookupError:
        raise InvalidInput("is in a code page that is not read; save it as an .eml file") from None
    except Exception:
        # A damaged stream can raise any kind of error, whose message may quote the file.
        raise InvalidInput("is damaged, or not an Outlook message") from None
    if not letter.body.strip():
        file.report.warnings.append("has no body in plain text or HTML; save it as an .eml file")
    yield from letters.sources(file, letter)


def _check_sizes(content: bytes) -> None:
    """The library reads as much as a stream claims to have, even from sectors that form a loop."""
    with OleFileIO(io.BytesIO(content)) as compound:
        streams = sum(compound.get_size(name) for name in compound.listdir())
        table = compound.num_mini_fat_sectors * compound.sectorsize
        if max(streams, table, compound.root.size) > len(content):
            raise InvalidInput("is damaged: its parts claim to be larger than it is")


def _letter(file: File, message: Message) -> Letter:
    # One that was received keeps its Internet headers, and one that was sent has none.
    wanted = ("from", "to", "cc", "date", "message-id", "references", "in-reply-to")
    headers = {name.lower(): " ".join(one.split()) for name, one in message.message_headers.items()}
    lines = (f"{name}: {headers[name]}\n" for name in wanted if name in headers)
    letter = mime.letter_of(file, "".join(lines).encode(errors="replace"))
    letter.subject, letter.sender = message.subject, letter.sender or message.sender or ""
    letter.sent_at = letter.sent_at or message.sent_date
    letter.to = letter.to or ", ".join(one.name or one.email_address for one in message.recipients)
    plain = (message.body or "").replace("\r\n", "\n")
    # The library does not know every code page by its number.
    with suppress(LookupError, UnicodeError):
        letter.body = mime.html_text(file, message.html_body or "")
    letter.body = letter.body or plain
    for one in message.attachments:
        if _PICTURE.fullmatch(name := one.file_name or "attachment"):
            letter.pictures += 1
        else:
            letter.attachments.append((name, one.file_bytes if one.attached_by_value else None))
    return letter
