"""From the bytes of a text file, however it was saved, to text with line feeds."""

import codecs

from recollect.errors import InvalidInput

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_BINARY_STARTS = (b"%PDF-", b"PK\x03\x04", b"\x89PNG", b"\xff\xd8\xff", b"\x1f\x8b", b"\x7fELF")
_TEXT_BYTES = bytes(range(32, 256)) + b"\t\n\r\f\x1a\x1b"


def decode(content: bytes) -> str:
    encoding = _encoding(content)
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        raise InvalidInput(f"not valid {encoding} at byte {error.start}") from None
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")


def _encoding(content: bytes) -> str:
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return encoding
    even, odd = content[:4096:2].count(0), content[1:4096:2].count(0)
    if max(even, odd) > len(content[:4096]) / 8 + 1 and min(even, odd) < max(even, odd) / 10:
        return "utf-16-le" if odd > even else "utf-16-be"
    controls = len(content.translate(None, _TEXT_BYTES))
    if content.startswith(_BINARY_STARTS) or controls > 2 + len(content) / 50:
        raise InvalidInput("not a text file")
    try:
        content.decode()
    except UnicodeDecodeError as error:
        readable = content.decode(errors="ignore")
        if sum(not char.isascii() for char in readable) > len(content) - len(readable.encode()):
            raise InvalidInput(f"not valid utf-8 at byte {error.start}") from None
        return _legacy_encoding(content)
    return "utf-8"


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
