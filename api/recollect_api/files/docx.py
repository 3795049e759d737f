"""Word documents, by way of HTML."""

import io
import zipfile
from collections.abc import Iterator

import mammoth  # type: ignore[import-untyped]

from recollect.errors import InvalidInput, TooLarge
from recollect_api.files import archives, html
from recollect_api.files.file import DOCUMENT_BYTES, File, Source
from recollect_api.files.outline import opening_heading

_OLE = b"\xd0\xcf\x11\xe0"
# Each takes about a kilobyte once parsed. A page has up to a thousand.
_MOST_ELEMENTS = 1_000_000
_STYLES = """
    p.Title => h1:fresh
    p[style-name='Title'] => h1:fresh
    comment-reference => sup
"""


def read(file: File) -> Iterator[Source]:
    if file.stream.read(len(_OLE)) == _OLE:
        raise InvalidInput("is encrypted or in Word's old format; save it as a plain DOCX")
    parts, pictures = _xml_parts(file)
    try:
        markup = mammoth.convert_to_html(
            parts, style_map=_STYLES, include_embedded_style_map=False, convert_image=_described
        ).value
    except Exception:
        # A damaged part can raise any kind of error, whose message may quote the file.
        raise InvalidInput("is damaged, or not a DOCX file") from None
    text, *_ = html.render(markup)
    if pictures and not text:
        raise InvalidInput("holds pictures but no text; if it is a scan, run OCR on it first")
    yield file.document("docx", text, opening_heading(text))


def _xml_parts(file: File) -> tuple[io.BytesIO, bool]:
    """A copy that is safe for a library to unpack, and whether pictures were left out of it."""
    copy, elements = io.BytesIO(), 0
    with archives.opened(file, "DOCX") as archive, zipfile.ZipFile(copy, "w") as target:
        names = dict.fromkeys(archive.namelist())
        parts = [archive.getinfo(name) for name in names if name.endswith((".xml", ".rels"))]
        for part, content in zip(
            parts, archives.unpack(archive, parts, DOCUMENT_BYTES), strict=True
        ):
            elements += content.count(b"<") - content.count(b"</")
            if elements > _MOST_ELEMENTS:
                raise TooLarge(f"has more than {_MOST_ELEMENTS:,} XML elements; split it")
            target.writestr(part.filename, content)
    return copy, any("media/" in name for name in names)


def _described(image: object) -> list[object]:
    return [mammoth.html.text(f" {alt} ")] if (alt := getattr(image, "alt_text", None)) else []
