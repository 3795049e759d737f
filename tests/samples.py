"""Small files in the formats that `add` reads."""

import json

from benchmarks.files.samples import archive, docx, paragraph, pdf_writer, written

__all__ = ["archive", "docx", "paragraph"]

PICTURE = object()


def lines(*records):
    return "".join(json.dumps(one, ensure_ascii=False) + "\n" for one in records)


def pdf(*pages, password=None):
    picture = "BI /W 1 /H 1 /CS /G /BPC 8 ID x EI Q"
    writer = pdf_writer(
        *(picture if one is PICTURE else f"BT /F 9 Tf ({one}) Tj ET" for one in pages)
    )
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-128")
    return written(writer)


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
