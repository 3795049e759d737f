"""One message in the Internet's format, as an `.eml` file holds it."""

import email
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.utils import parsedate_to_datetime

from recollect.errors import InvalidInput, TooLarge
from recollect.text.decoding import decode
from recollect_api.files.dates import parse_date
from recollect_api.files.file import MIB, File, Source
from recollect_api.files.mail import letters
from recollect_api.files.mail.letters import Letter
from recollect_api.files.outline import squeezed
from recollect_api.files.web.rendering import render

MESSAGE_BYTES = 64 * MIB
_MOST_PARTS, _LONGEST_HEADER = 1000, 8000
_ID = re.compile(r"<[^<>]{1,500}>")
_SOFT_BREAK = re.compile(r"(?<!^--) \n(?![>\n])", re.M)
_PADDING = re.compile(rb"(?<![ \t])[ \t]++(?=\r?$)", re.M)
_WIDE_MARKS = (b"\xff\xfe", b"\xfe\xff")
_SIGNATURES = ("pgp-signature", "pkcs7-signature", "x-pkcs7-signature", "pgp-keys")


def read(file: File) -> Iterator[Source]:
    yield from letters.sources(file, letter_of(file, as_sent(file.content(MESSAGE_BYTES))))


def as_sent(content: bytes) -> bytes:
    """Undo what an editor does to mail in saving it. Each part then names its own encoding."""
    if content.startswith(_WIDE_MARKS) or b"\0" in content[:2]:
        content = decode(content).encode()
    content = content.removeprefix(b"\xef\xbb\xbf").lstrip()
    return content if b"\n" in content else content.replace(b"\r", b"\n")


def letter_of(file: File, content: bytes) -> Letter:
    """Parse and decode a message."""
    # The parser tries each open part's boundary on every line.
    if len(re.findall(rb"(?im)^content-type:", content)) > _MOST_PARTS:
        raise TooLarge(f"has more than {_MOST_PARTS:,} parts")
    # An editor may have put a space at the end of each line, also of those that were empty.
    is_padded = b"\n\n" not in content and b"\n\r\n" not in content
    message = email.message_from_bytes(_PADDING.sub(b"", content) if is_padded else content)
    earlier = _ID.findall(f"{_header(message, 'references')} {_header(message, 'in-reply-to')}")
    letter = Letter(
        subject=_header(message, "subject"),
        sender=_header(message, "from"),
        to=_header(message, "to"),
        cc=_header(message, "cc"),
        sent_at=_sent_at(file, _header(message, "date")),
        id=next(iter(_ID.findall(_header(message, "message-id"))), ""),
        root_id=next(iter(earlier), ""),
    )
    letter.body = "\n\n".join(filter(None, _texts(file, message, letter)))
    return letter


def html_text(file: File, markup: str) -> str:
    """Return the text of a body in HTML."""
    page = render(markup, is_mail=True)
    file.report.count(page.struck, "struck passages in mail")
    return page.text


def _texts(file: File, part: Message, letter: Letter) -> Iterator[str]:
    """Yield the texts that a mail program would show, and add the rest to the letter."""
    kind, subtype = part.get_content_maintype(), part.get_content_subtype()
    inside, name = part.get_payload(), _words(part.get_filename() or "")
    if subtype in ("encrypted", "pkcs7-mime", "x-pkcs7-mime"):
        file.report.omit(1, "a body that is encrypted or sealed")
    elif isinstance(inside, list) and kind == "message":
        for one in inside if subtype in ("rfc822", "global") else ():
            assert isinstance(one, Message)
            letter.attachments.append((f"{name.removesuffix('.eml') or 'message'}.eml", bytes(one)))
    elif isinstance(inside, list):
        parts = [one for one in inside if isinstance(one, Message)]
        if subtype != "alternative":
            yield from (text for one in parts for text in _texts(file, one, letter))
            return
        # The last form is the richest. A plain one would give struck words as if they stood.
        forms = (one for one in parts[::-1] if one.get_content_subtype() != "calendar")
        yield next(filter(None, ("\n\n".join(_texts(file, one, letter)) for one in forms)), "")
    elif kind == "image":
        letter.pictures += 1
    elif subtype not in _SIGNATURES:
        # Python would leave the content encoded if a space followed the encoding's name.
        if encoding := _header(part, "content-transfer-encoding"):
            part.replace_header("content-transfer-encoding", encoding)
        content = part.get_payload(decode=True)
        assert isinstance(content, bytes)
        is_body = not name and part.get_content_disposition() != "attachment"
        # A multipart whose boundary is missing is one text.
        if is_body and (subtype in ("plain", "html") or kind == "multipart"):
            yield _body(file, part, decode(content, part.get_content_charset()))
        else:
            letter.attachments.append((name or f"attachment.{subtype[:20]}", content))


def _body(file: File, part: Message, text: str) -> str:
    if part.get_content_subtype() == "html":
        return html_text(file, text)
    if str(part.get_param("format")).lower() == "flowed":
        return _SOFT_BREAK.sub("" if str(part.get_param("delsp")).lower() == "yes" else " ", text)
    return text


def _header(message: Message, name: str) -> str:
    raw = next((value for key, value in message.raw_items() if key.lower() == name), "")
    return _words(str(raw))


def _words(raw: str) -> str:
    """Decode a header, which may have encoded words, or bytes that should have been encoded."""
    text = squeezed(raw[:_LONGEST_HEADER])
    with suppress(InvalidInput, HeaderParseError, UnicodeError):
        text = text if text.isascii() else decode(text.encode(errors="surrogateescape"))
        # What lies between encoded words comes back in Python's own escapes.
        text = "".join(
            one if isinstance(one, str) else _decoded(one, charset)
            for one, charset in decode_header(text)
        )
    return squeezed(text)


def _decoded(content: bytes, charset: str | None) -> str:
    return decode(content, charset) if charset else content.decode("raw-unicode-escape")


def _sent_at(file: File, spelt: str) -> datetime | None:
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(spelt)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    try:
        return datetime.fromisoformat(parse_date(spelt, file.options.dates)) if spelt else None
    except InvalidInput as error:
        file.report.warnings.append(f"goes in without its date: {error}")
        return None
