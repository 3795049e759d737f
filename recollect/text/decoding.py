"""From the bytes of a text file, however it was saved, to text with line feeds."""

import re

from recollect.errors import InvalidInput

_UNICODE = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be"
# Those of DOS, the classic Mac and mainframes are left out: they win guesses and are hardly met.
_LEGACY = """
    cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 cp1258 cp874 iso8859-2 koi8-r koi8-u
    cp932 euc-jp iso2022-jp gb18030 big5 cp949
"""
# So few accents do not tell "Zoë" from the Lithuanian "Zoė", so the commonest is taken.
# Quotation marks, dashes and the euro sign are the same in most, so they do not count.
_SHARED = rb"\0-\x80\x85\x91-\x97"
_FEW_ACCENTS = re.compile(rb"[%b]*+(?:[^%b]{1,2}+(?:[%b]++|\Z)){0,4}+" % ((_SHARED,) * 3))


def decode(content: bytes, declared: str | None = None, *, records: bool = False) -> str:
    """`declared` is the encoding that the file names. It counts only if the file is not Unicode.

    Among `records`, a carriage return ends a line only if there is no line feed at all.
    """
    import chardet
    from chardet.registry import lookup_encoding

    named = lookup_encoding(declared or "") or "utf-8"
    # Files that say Latin-1 mean Windows-1252, as browsers take them to.
    legacy = {"iso8859-1": "cp1252"}.get(named, named)
    if named in _UNICODE.split():
        legacy = "cp1252" if _FEW_ACCENTS.fullmatch(content) else _LEGACY
    allowed = f"{_UNICODE} {legacy}".split()
    found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=allowed)
    # It names none for a text with many control characters, such as a terminal's coloured output.
    encoding = (found["encoding"] or "utf-8").lower()
    try:
        text = content.decode(encoding).rstrip("\x1a")
        if not encoding.startswith("utf"):
            _refuse_damaged_utf8(content)
    except UnicodeDecodeError as error:
        cause = f"not valid {error.encoding} at byte {error.start}"
        raise InvalidInput(cause if found["encoding"] else "not a text file") from None
    ending = " " if records and "\n" in text else "\n"
    return text.replace("\r\n", "\n").replace("\r", ending)


def _refuse_damaged_utf8(content: bytes) -> None:
    """One stray byte would have all of a file's other letters garbled as a legacy encoding."""
    readable = content.decode(errors="ignore")
    intact = len(readable) - len(readable.encode("ascii", errors="ignore"))
    if intact > len(content) - len(readable.encode()):
        content.decode()
