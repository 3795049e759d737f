"""Small files in the formats that `add` reads."""

import io
import json
import zipfile

from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject

_WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
PICTURE = object()


def lines(*records):
    return "".join(json.dumps(one, ensure_ascii=False) + "\n" for one in records)


def archive(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as target:
        for name, data in members.items():
            target.writestr(name, data)
    return content.getvalue()


def paragraph(text, style=None):
    properties = f'<w:pPr><w:pStyle w:val="{style}"/></w:pPr>' if style else ""
    return f"<w:p>{properties}<w:r><w:t>{text}</w:t></w:r></w:p>"


def docx(*blocks):
    body = f'<w:document xmlns:w="{_WORD}"><w:body>{"".join(blocks)}</w:body></w:document>'
    return archive({"word/document.xml": body})


def pdf(*pages, password=None):
    def names(**entries):
        return DictionaryObject({NameObject(f"/{name}"): one for name, one in entries.items()})

    font = names(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    writer = PdfWriter()
    for text in pages:
        page, stream = writer.add_blank_page(300, 300), StreamObject()
        picture = b"BI /W 1 /H 1 /CS /G /BPC 8 ID x EI Q"
        stream.set_data(picture if text is PICTURE else f"BT /F 9 Tf ({text}) Tj ET".encode())
        page[NameObject("/Resources")] = names(Font=names(F=font))
        page.replace_contents(stream)
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-128")
    content = io.BytesIO()
    writer.write(content)
    return content.getvalue()


def claude_record(uuid, kind, content, **fields):
    stamp = {"sessionId": "session-1", "timestamp": "2026-03-01T09:30:00.250Z"}
    message = {"role": kind, "content": content}
    return {"type": kind, "uuid": uuid, "message": message, **stamp, **fields}


def chatgpt_conversation():
    """The user changed their question, so the branch about Oslo was abandoned."""

    def node(parent, role, *parts, time=None, kind="text", **fields):
        content = {"content_type": kind, "parts": parts}
        message = {"author": {"role": role, "name": None}, "content": content, "create_time": time}
        return {"parent": parent, "message": message | fields}

    hidden = {"is_visually_hidden_from_conversation": True}
    photo = {"content_type": "image_asset_pointer", "asset_pointer": "file-service://f"}
    nodes = {
        "root": {"parent": None, "message": None},
        "about": node("root", "user", "Custom instructions.", metadata=hidden),
        "ask": node("about", "user", photo, "I live in Bergen.", time=1772357400.5),
        "call": node("ask", "assistant", "search('Bergen')", recipient="browser"),
        "think": node("call", "assistant", "Pondering.", kind="thoughts"),
        "reply": node("think", "assistant", "It rains there. \ue200cite\ue202turn0search1\ue201"),
        "old": node("about", "user", "I live in Oslo.", time=1772357300),
    }
    return {"id": "c1", "title": "Weather", "current_node": "reply", "mapping": nodes}
