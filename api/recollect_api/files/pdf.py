"""The text of a PDF, with one form feed between pages."""

import logging
import re
import unicodedata
from collections.abc import Iterator

from pypdf import PdfReader
from pypdf.errors import LimitReachedError

from recollect.errors import InvalidInput, RecollectError, TooLarge
from recollect_api.files.file import File, Source
from recollect_api.files.outline import joined

_LIGATURE = re.compile("[\ufb00-\ufb06]")
_NO_TITLE = re.compile(r"untitled.*|\(anonymous\)|microsoft \w+ - .*|.*\.[a-z]{2,4}", re.I)

# pypdf logs each flaw that it mends, quoting the file's bytes.
logging.getLogger("pypdf").addHandler(logging.NullHandler())
logging.getLogger("pypdf").propagate = False


def read(file: File) -> Iterator[Source]:
    unread: list[int] = []
    try:
        reader = PdfReader(file.stream)
        # One that only restricts printing or copying opens with an empty password.
        if reader.is_encrypted and not reader.decrypt(""):
            raise InvalidInput("is encrypted; save a copy without its password")
        text = joined(_pages(reader, unread), "\f")
        title = reader.metadata.title if reader.metadata else None
    except RecollectError:
        raise
    except LimitReachedError:
        raise TooLarge("unpacks to more than a PDF may; split it") from None
    except Exception:
        # A damaged object can raise any kind of error, whose message may quote the file.
        raise InvalidInput("is damaged, or not a PDF") from None
    if not text.strip():
        raise InvalidInput("has no text layer; if it is a scan, run OCR on it first")
    if unread:
        pages = ", ".join(map(str, unread[:10])) + (" and more" if unread[10:] else "")
        file.report.warnings.append(f"has pictures but no text on page {pages}; a scan needs OCR")
    named = isinstance(title, str) and not _NO_TITLE.fullmatch(title.strip())
    yield file.document("pdf", text, title if named else None)


def _pages(reader: PdfReader, unread: list[int]) -> Iterator[str]:
    for number, page in enumerate(reader.pages, 1):
        text = "\n".join(line.rstrip() for line in page.extract_text().splitlines()).strip()
        if not text and len(page.images):
            unread.append(number)
        yield _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
