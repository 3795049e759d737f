"""A file of each format that holds some sentences, for tests and benchmarks of the readers."""

import io
import json
import struct
import zipfile
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from email.message import EmailMessage
from html import escape
from itertools import groupby
from typing import Any

import openpyxl
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject

from benchmarks.files.compound import compound_file

Sentences = Sequence[str]
_OFFICE = "http://schemas.openxmlformats.org"
_START = datetime(2026, 3, 20, 9, tzinfo=UTC)
_NOTION_ID = "0123456789abcdef" * 2


def archive(members: Mapping[str, str | bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as target:
        for name, data in members.items():
            target.writestr(name, data)
    return content.getvalue()


def relations(**targets: str) -> str:
    """Return a part of relationships, in which each one's id is its kind too."""
    listed = "".join(
        f'<Relationship Id="{id_}" Type="{_OFFICE}/x/{id_}" Target="{target}"/>'
        for id_, target in targets.items()
    )
    return f'<Relationships xmlns="{_OFFICE}/package/2006/relationships">{listed}</Relationships>'


def paragraph(text: str, style: str | None = None) -> str:
    properties = f'<w:pPr><w:pStyle w:val="{style}"/></w:pPr>' if style else ""
    return f"<w:p>{properties}<w:r><w:t>{text}</w:t></w:r></w:p>"


def docx(*blocks: str, **parts: str) -> bytes:
    """Return a document. Each further part, such as `numbering`, is given without its root."""
    names = f'xmlns:w="{_OFFICE}/wordprocessingml/2006/main" xmlns:m="m"'
    parts["document"] = f"<w:body>{''.join(blocks)}</w:body>"
    return archive({f"word/{n}.xml": f"<w:{n} {names}>{xml}</w:{n}>" for n, xml in parts.items()})


def shape(*paragraphs: str, role: str = "body") -> str:
    lines = (one if one[0] == "<" else f"<p><r><t>{one}</t></r></p>" for one in paragraphs)
    place = f'<nvSpPr><nvPr><ph type="{role}"/></nvPr></nvSpPr>'
    return f"<sp>{place}<txBody>{''.join(lines)}</txBody></sp>"


def slide(*shapes: str, attributes: str = "") -> str:
    return f'<sld xmlns="p" {attributes}><cSld><spTree>{"".join(shapes)}</spTree></cSld></sld>'


def pptx(*slides: str, others: Mapping[str, str] | None = None) -> bytes:
    parts = {f"s{number}": f"slides/{number}.xml" for number in range(len(slides))}
    ids = "".join(f'<sldId id="9" r:id="{id_}"/>' for id_ in parts)
    deck = f'<presentation xmlns="p" xmlns:r="r"><sldIdLst>{ids}</sldIdLst></presentation>'
    members = {f"ppt/{name}": xml for name, xml in zip(parts.values(), slides, strict=True)}
    members |= {"ppt/presentation.xml": deck, "ppt/_rels/presentation.xml.rels": relations(**parts)}
    return archive({**members, **(others or {})})


def saved(book: openpyxl.Workbook) -> bytes:
    book.save(content := io.BytesIO())
    return content.getvalue()


def ods(*tables: str, styles: str = "") -> bytes:
    book = f"{styles}<body><spreadsheet>{''.join(tables)}</spreadsheet></body>"
    return archive({"content.xml": f'<document-content xmlns="o">{book}</document-content>'})


def pdf_writer(*contents: str) -> PdfWriter:
    """Return a writer with a page for each stream of operators, whose font is `/F`."""

    def names(**entries: Any) -> DictionaryObject:
        return DictionaryObject({NameObject(f"/{name}"): one for name, one in entries.items()})

    font = names(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    font[NameObject("/Encoding")] = NameObject("/WinAnsiEncoding")
    writer = PdfWriter()
    for content in contents:
        page, stream = writer.add_blank_page(600, 800), StreamObject()
        stream.set_data(content.encode("cp1252"))
        page[NameObject("/Resources")] = names(Font=names(F=font))
        page[NameObject("/Contents")] = writer._add_object(stream)
    return writer


def written(writer: PdfWriter) -> bytes:
    writer.write(content := io.BytesIO())
    return content.getvalue()


def mail(body: str, number: int = 0, **headers: str) -> EmailMessage:
    message = EmailMessage()
    usual = {"From": "Mira Holt <mira@x.example>", "Subject": "Lease", "Date": _at(number)}
    for name, value in (usual | {"Message_ID": f"<{number}@x.example>"} | headers).items():
        message[name.replace("_", "-")] = value
    message.set_content(body, cte="base64")
    return message


def _at(number: int) -> datetime:
    return _START + timedelta(seconds=number)


def _in_groups(sentences: Sentences, size: int) -> list[list[str]]:
    return [[one for _, one in g] for _, g in groupby(enumerate(sentences), lambda p: p[0] // size)]


def _pdf(sentences: Sentences) -> bytes:
    pages = ("".join(f"({one}) ' " for one in page) for page in _in_groups(sentences, 50))
    return written(pdf_writer(*(f"BT /F 9 Tf 12 TL 20 780 Td {lines} ET" for lines in pages)))


def _xlsx(sentences: Sentences) -> bytes:
    book = openpyxl.Workbook()
    book.worksheets[0].append(["No", "Note"])
    for row in enumerate(sentences):
        book.worksheets[0].append(row)
    return saved(book)


def _ods(sentences: Sentences) -> bytes:
    cells = f"<table-row>{'<table-cell><p>{}</p></table-cell>' * 2}</table-row>"
    rows = (cells.format(*row) for row in [("No", "Note"), *enumerate(sentences)])
    return ods(f'<table name="Notes">{"".join(rows)}</table>')


def _attachment(sentences: Sentences) -> bytes:
    message, content = mail("It is attached."), docx(*map(paragraph, sentences))
    message.add_attachment(content, "application", "octet-stream", filename="lease.docx")
    return bytes(message)


def _mbox(sentences: Sentences) -> bytes:
    messages = (mail("\n".join(one), at) for at, one in enumerate(_in_groups(sentences, 10)))
    return b"\n".join(b"From x Fri Mar 20 09:00:00 2026\n" + bytes(one) for one in messages)


def _msg(sentences: Sentences) -> bytes:
    texts = {0x001A: "IPM.Note", 0x0037: "Lease", 0x0C1A: "Mira Holt", 0x0C1F: "mira@x.example"}
    texts[0x1000] = "\r\n".join(sentences)
    listed = b"".join(struct.pack("<HHI8x", 0x1F, id_, 6) for id_ in texts)
    streams = {f"__substg1.0_{id_:04X}001F": one.encode("utf-16-le") for id_, one in texts.items()}
    return compound_file({"__properties_version1.0": bytes(32) + listed, **streams})


def _slack(sentences: Sentences) -> bytes:
    members = {"users.json": json.dumps([{"id": "U1", "real_name": "Mira Holt"}])}
    for day, said in enumerate(_in_groups(sentences, 100)):
        moment = _START + timedelta(day)
        stamps = (f"{moment.timestamp() + at:.6f}" for at in range(len(said)))
        messages = [{"type": "message", "user": "U1", "ts": next(stamps), "text": t} for t in said]
        members[f"ops/{moment.date()}.json"] = json.dumps(messages)
    return archive(members)


def _notion(sentences: Sentences) -> bytes:
    pages = enumerate(map("\n".join, _in_groups(sentences, 20)))
    inner = archive({f"Page {at} {_NOTION_ID}.md": f"# Page {at}\n\n{text}" for at, text in pages})
    return archive({"Export-1-Part-1.zip": inner})


def _each(template: Callable[[int, str], str], start: str = "") -> Callable[[Sentences], str]:
    return lambda said: start + "".join(template(*one) for one in enumerate(said))


def _listed(item: Callable[[int, str], object], wrap: Callable[[list[object]], object]) -> Any:
    return lambda said: json.dumps(wrap([item(*one) for one in enumerate(said)]), indent=1)


def _cue(number: int, text: str, comma: str) -> str:
    start, end = (f"{_at(30 * number + s - 32400):%H:%M:%S}{comma}000" for s in (0, 2))
    return f"{number + 1}\n{start} --> {end}\n{text}\n\n"


_TELEGRAM_PAGE = '<div class="page_body chat_page"><div class="history">\n'
_TELEGRAM_MESSAGE = """<div class="message" id="m{0}"><div class="body">
<div class="date" title="{1:%d.%m.%Y %H:%M:%S}"></div><div class="from_name">Mira Holt</div>
<div class="text">{2}</div></div></div>\n"""

TEXTS: dict[str, Callable[[Sentences], str]] = {
    "a.txt": "\n".join,
    "a.md": _each(lambda at, one: f"Part {at}\n---\n{one}\n\n", "---\ntitle: Notes\n---\n"),
    "a.py": _each(lambda _, one: f"# {one}\n"),
    "a.html": _each(
        lambda _, one: f"<p><span>{escape(one)}</span></p>\n", "<title>A</title><main>"
    ),
    "a.csv": _each(lambda at, one: f'{at},"{one}"\n', "no,note\n"),
    "a.json": _listed(lambda at, one: {"no": at, "note": one}, list),
    "a.jsonl": _each(lambda _, one: json.dumps({"role": "user", "content": one}) + "\n"),
    "a.ipynb": _listed(
        lambda _, one: {"cell_type": "markdown", "source": [one]}, lambda all_: {"cells": all_}
    ),
    "a.eml": lambda said: str(mail("\n".join(said))),
    "a.mbox": lambda said: _mbox(said).decode(),
    "a.vtt": _each(lambda at, one: _cue(at, f"<v Mira Holt>{one}", "."), "WEBVTT\n\n"),
    "a.srt": _each(lambda at, one: _cue(at, one, ",")),
    "whatsapp.txt": _each(lambda at, one: f"[{_at(at):%d/%m/%Y, %H:%M:%S}] Mira Holt: {one}\n"),
    "telegram.html": _each(lambda at, s: _TELEGRAM_MESSAGE.format(at, _at(at), s), _TELEGRAM_PAGE),
    "telegram.json": _listed(
        lambda at, s: {
            "id": at,
            "type": "message",
            "date": str(_at(at)),
            "from": "Mira",
            "text": s,
        },
        lambda all_: {"type": "personal_chat", "id": 1, "messages": all_},
    ),
    "messenger.json": _listed(
        lambda at, one: {"sender_name": "Mira", "timestamp_ms": 1772442000000 - at, "content": one},
        lambda all_: {"messages": all_},
    ),
    "claude.json": _listed(
        lambda at, s: {"uuid": at, "parent_message_uuid": at - 1, "sender": "human", "text": s},
        lambda all_: [{"uuid": "c", "chat_messages": all_}],
    ),
}
BINARIES: dict[str, Callable[[Sentences], bytes]] = {
    "a.pdf": _pdf,
    "a.docx": lambda said: docx(*map(paragraph, said)),
    "a.pptx": lambda said: pptx(*(slide(shape(*one)) for one in _in_groups(said, 10))),
    "a.xlsx": _xlsx,
    "a.ods": _ods,
    "a.msg": _msg,
    "attached.eml": _attachment,
    "slack.zip": _slack,
    "notion.zip": _notion,
}
NAMES = [*TEXTS, *BINARIES]


def sample(name: str, sentences: Sentences) -> bytes:
    """Return the file of this name."""
    return TEXTS[name](sentences).encode() if name in TEXTS else BINARIES[name](sentences)
