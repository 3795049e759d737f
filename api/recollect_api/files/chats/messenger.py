"""Meta's export of a Messenger or Instagram conversation."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from recollect_api.files.file import File
from recollect_api.files.turns import MEDIA, Turn, label, string

_ATTACHED = ("photos", "videos", "audio_files", "files", "gifs", "sticker")


def is_export(value: Any) -> bool:
    """Say whether a JSON value is such a conversation."""
    messages = value.get("messages") if isinstance(value, dict) else None
    first = messages[0] if isinstance(messages, list) and messages else None
    return bool(string(first, "sender_name") and string(first, "timestamp_ms"))


def turns(file: File, conversation: dict[str, Any]) -> Iterator[Turn]:
    """Yield the messages from the first on. The file starts with the last."""
    title = _mended(label(conversation, "title"))
    for message in reversed(conversation["messages"]):
        if stamp := label(message, "timestamp_ms"):
            file.report.count(any(name in message for name in _ATTACHED), MEDIA)
            text, author = (
                _mended(string(message, "content")),
                _mended(label(message, "sender_name")),
            )
            yield Turn(stamp[:100], "user", text, author or "Unknown", stamp, title=title)


def _mended(text: str | None) -> str:
    """Meta escapes each byte of UTF-8 as if it were a character."""
    with suppress(UnicodeError):
        return (text or "").encode("latin-1").decode()
    return text or ""
