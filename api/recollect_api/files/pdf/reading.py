"""The text of a PDF, with one form feed between pages."""

import logging
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator

from pypdf import PdfReader
from pypdf.errors import LimitReachedError

from recollect.errors import InvalidInput, RecollectError, TooLarge
from recollect_api.files.file import File, Source
from recollect_api.files.outline import joined
from recollect_api.files.pdf import annotations
from recollect_api.files.pdf.columns import in_reading_order
from recollect_api.files.pdf.hyphens import joined_at_hyphens
from recollect_api.files.pdf.pieces import drawn, has_struck_text, mark_raised_numbers

_LIGATURE = re.compile("[\ufb00-\ufb06]")
# Symbol fonts have their bullets in the first private area, so that one is not counted.
_NO_CHARACTER = re.compile("[\x00-\x08\ufffd\U000f0000-\U0010ffff]")
_ONLY_PICTURES = "has pictures but no text on page {}; a scan needs OCR"
_STRUCK = "seems to have struck text on page {}, which goes in as if it were not struck"
_UNMAPPED = "has signs that its fonts give no character for on page {}"
_NO_TITLE = re.compile(r"untitled.*|\(anonymous\)|microsoft \w+ - .*|.*\.[a-z]{2,4}", re.I)

# pypdf logs each flaw that it mends, quoting the file's bytes.
logging.getLogger("pypdf").addHandler(logging.NullHandler())
logging.getLogger("pypdf").propagate = False


def read(file: File) -> Iterator[Source]:
    flaws = defaultdict[str, list[int]](list)
    try:
        reader = PdfReader(file.stream)
        # One that only restricts printing or copying opens with an empty password.
        if reader.is_encrypted and not reader.decrypt(""):
            raise InvalidInput("is encrypted; save a copy without its password")
        text = joined_at_hyphens(joined(_pages(reader, flaws), "\f"))
        attached, is_dynamic = (
            len(reader.attachments),
            bool(reader.root_object.get("/NeedsRendering")),
        )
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
    for flaw, numbers in flaws.items():
        pages = ", ".join(map(str, numbers[:10])) + (" and more" if numbers[10:] else "")
        file.report.warnings.append(flaw.format(pages))
    file.report.omit(attached, "attached files")
    file.report.omit(is_dynamic, "a dynamic XFA form; print it to a new PDF")
    named = isinstance(title, str) and not _NO_TITLE.fullmatch(title.strip())
    yield file.document("pdf", text, title if named else None)


def _pages(reader: PdfReader, flaws: dict[str, list[int]]) -> Iterator[str]:
    """Yield each page's text, and note its number under each warning that applies to it."""
    for number, page in enumerate(reader.pages, 1):
        (pieces, strokes), kinds = drawn(page), Counter[str]()
        is_struck = has_struck_text(pieces, strokes)
        mark_raised_numbers(pieces)
        added = [*annotations.added_lines(page, pieces, kinds)]
        lines = [*in_reading_order(pieces).splitlines(), *added]
        text = "\n".join(line.rstrip() for line in lines).strip()
        for flaw, applies in (
            (_ONLY_PICTURES, not text and len(page.images)),
            (_STRUCK, is_struck or kinds[annotations.STRUCK]),
            (_UNMAPPED, _NO_CHARACTER.search(text)),
        ):
            if applies:
                flaws[flaw].append(number)
        yield _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
