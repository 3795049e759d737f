"""Telegram Desktop's export in JSON, of one chat or of a whole account."""

from collections.abc import Iterator
from typing import Any

from recollect_api.files.file import File
from recollect_api.files.turns import MEDIA, OTHER, Turn, label, mapping, string

_ATTACHED = ("photo", "file", "poll", "location_information", "contact_information")


def is_export(value: Any) -> bool:
    """Say whether a JSON value holds Telegram's chats."""
    return any(
        _kind(message) in ("message", "service") and "date" in message and "id" in message
        for chat in _chats(value)
        for message in chat["messages"][:1]
    )


def turns(file: File, value: Any) -> Iterator[Turn]:
    """Yield the messages. One that was forwarded is its first writer's."""
    for chat in _chats(value):
        chat_id, title = label(chat, "id") or "", label(chat, "name")
        for place, message in enumerate(chat["messages"], 1):
            if _kind(message) != "message":
                file.report.left_out[OTHER] += 1
                continue
            file.report.count(any(name in message for name in _ATTACHED), MEDIA)
            yield Turn(
                id=f"{chat_id}/{label(message, 'id') or place}"[:200],
                role="user",
                text="".join(_pieces(file, message.get("text"))),
                author=label(message, "forwarded_from", "from", "from_id") or title,
                # `date` is in the exporting computer's zone, which the file does not name.
                time=label(message, "date_unixtime", "date"),
                thread=f"telegram:{chat_id}" if chat_id else None,
                title=title,
            )


def _kind(message: Any) -> str:
    return (string(message, "type") or "").strip().lower()


def _chats(value: Any) -> list[dict[str, Any]]:
    lists = [mapping(value, name).get("list") for name in ("chats", "left_chats")]
    chats = [chat for one in lists if isinstance(one, list) for chat in one] or [value]
    return [one for one in chats if string(one, "type") and isinstance(one.get("messages"), list)]


def _pieces(file: File, text: Any) -> Iterator[str]:
    for piece in text if isinstance(text, list) else [text]:
        if isinstance(piece, str):
            yield piece
        elif string(piece, "type") == "strikethrough":
            file.report.left_out["struck passages in chats"] += 1
        elif isinstance(piece, dict) and isinstance(words := piece.get("text"), str):
            yield f"{words} ({target})" if (target := string(piece, "href")) else words
