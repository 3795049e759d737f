"""From the bytes of a text file, however it was saved, to text with line feeds."""

import codecs

from recollect.errors import InvalidInput

SAMPLE_BYTES = 64 * 1024

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_BINARY_STARTS = (b"%PDF-", b"PK\x03\x04", b"\x89PNG", b"\xff\xd8\xff", b"\x1f\x8b", b"\x7fELF")
_TEXT_BYTES = bytes(range(32, 256)) + b"\t\n\r\f\x1a\x1b"


def decode(content: bytes, declared: str | None = None, *, records: bool = False) -> str:
    """`declared` is the encoding that the file names. It counts only if the file is not Unicode.

    Among `records`, a carriage return ends a line only if there is no line feed at all.
    """
    if is_binary(content):
        raise InvalidInput("not a text file")
    encoding = _marked_or_wide(content) or _narrow(content, declared)
    try:
        text = content.decode(encoding).rstrip("\x1a")
    except UnicodeDecodeError as error:
        raise InvalidInput(f"not valid {encoding} at byte {error.start}") from None
    ending = " " if records and "\n" in text else "\n"
    return text.replace("\r\n", "\n").replace("\r", ending)


def is_binary(content: bytes) -> bool:
    """Only the first `SAMPLE_BYTES` are looked at."""
    if _marked_or_wide(content):
        return False
    head = content[:SAMPLE_BYTES]
    controls = len(head.translate(None, _TEXT_BYTES))
    return head.startswith(_BINARY_STARTS) or controls > 2 + len(head) / 50


def _marked_or_wide(content: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return encoding
    even, odd = content[:4096:2].count(0), content[1:4096:2].count(0)
    if max(even, odd) > len(content[:4096]) / 8 + 1 and min(even, odd) < max(even, odd) / 10:
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _narrow(content: bytes, declared: str | None) -> str:
    if content.isascii():
        return "utf-8"
    try:
        content.decode()
    except UnicodeDecodeError as error:
        if legacy := _legacy_codec(declared):
            return legacy
        readable = content.decode(errors="ignore")
        intact = len(readable) - len(readable.encode("ascii", errors="ignore"))
        if intact > len(content) - len(readable.encode()):
            raise InvalidInput(f"not valid utf-8 at byte {error.start}") from None
        return _legacy_encoding(content)
    return "utf-8"


def _legacy_codec(declared: str | None) -> str | None:
    """Files that say Latin-1 or ASCII mean Windows-1252, as browsers take them to."""
    try:
        name = codecs.lookup(declared or "utf-8").name
        readable = b"<a>".decode(name) == "<a>"
    except (LookupError, ValueError):
        return None
    if not readable or name.startswith("utf"):
        return None
    return "cp1252" if name in ("iso8859-1", "ascii") else name


def _legacy_encoding(content: bytes) -> str:
    """Western text has few bytes past ASCII, and on those a detector guesses worse than habit."""
    high = len(content) - len(content.translate(None, bytes(range(128, 256))))
    if high < len(content) / 4 or high < 8:
        return "cp1252"
    from charset_normalizer import from_bytes

    best = from_bytes(content).best()
    if best is None:
        raise InvalidInput("its encoding is not recognised; save it as UTF-8")
    return best.encoding
