"""Word documents, by way of HTML."""

import re
from collections.abc import Iterator

import mammoth  # type: ignore[import-untyped]

from recollect.errors import InvalidInput
from recollect_api.files.file import PICTURES, File, Source
from recollect_api.files.garbage import collector_paused
from recollect_api.files.office.package import Package, reading
from recollect_api.files.office.word_mending import LABEL_END, LABEL_START, Mender
from recollect_api.files.outline import opening_heading
from recollect_api.files.web.rendering import render

_STYLES = """
    p.Title => h1:fresh
    p[style-name='Title'] => h1:fresh
    comment-reference => sup
"""
_LABEL = re.compile(f"(<li>)?{LABEL_START}([^{LABEL_START}{LABEL_END}]*+){LABEL_END}")
_MARGINS = re.compile(r"word/(?:header|footer)\d*\.xml")
_TEXT = re.compile(rb"<w:t[ >]")


def read(file: File) -> Iterator[Source]:
    package, report = Package(file, "DOCX"), file.report
    with reading("DOCX"), collector_paused():
        main = package.related("", "officeDocument") or "word/document.xml"
        mender = Mender(package, main)
        for part in (main, "word/footnotes.xml", "word/endnotes.xml", "word/comments.xml"):
            if part in package.parts:
                mender.mend(part, counted=part == main)
        markup = mammoth.convert_to_html(
            package.copy(),
            style_map=_STYLES,
            include_embedded_style_map=False,
            convert_image=_described,
        ).value
    text = render(_LABEL.sub(_labelled, markup)).text
    pictures = sum("media/" in name for name in package.names)
    if pictures and not text:
        raise InvalidInput("holds pictures but no text; if it is a scan, run OCR on it first")
    for kind, count in mender.left_out.items():
        report.omit(count, kind)
    # This notices what neither Mammoth nor the mending knows of.
    lost = mender.letters - sum(map(str.isalnum, re.sub(r"<[^<>]*+>", "", markup)))
    report.omit(max(lost, 0), "letters in parts that cannot be read")
    margins = (part for name, part in package.parts.items() if _MARGINS.fullmatch(name))
    report.count(sum(bool(_TEXT.search(one)) for one in margins), "page headers and footers")
    report.count(pictures, PICTURES)
    yield file.document("docx", text, opening_heading(text))


def _labelled(found: re.Match[str]) -> str:
    label = found[2].replace('"', "&quot;")
    return f'<li data-list-label="{label}">' if found[1] else f"{label} "


def _described(image: object) -> list[object]:
    return [mammoth.html.text(f" {alt} ")] if (alt := getattr(image, "alt_text", None)) else []
