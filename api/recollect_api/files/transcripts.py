"""Messages with a role and content, alone or gathered into conversations."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from recollect_api.files.chats import chatgpt, claude
from recollect_api.files.file import File
from recollect_api.files.turns import (
    INJECTED,
    OTHER,
    TOOL_CALLS,
    Record,
    Turn,
    label,
    mapping,
    string,
    texts,
    tool_results,
)

_ROLES = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "gpt", "bot", "chatbot", "agent"), "assistant"),
    **dict.fromkeys(("tool", "function", "observation"), "tool"),
    **dict.fromkeys(("system", "developer"), "system"),
}
_TYPES = ("user", "human", "assistant", "ai", "system", "tool")
_CONTENT = ("content", "text", "message", "parts", "value")
_MESSAGES = ("messages", "chatmessages", "conversation", "conversations", "turns", "history")
_TIMES = ("timestamp", "createdat", "createtime", "occurredat", "datetime", "date", "time", "ts")
_THREADS = ("thread", "threadid", "conversationid", "sessionid", "chatid")
_SAMPLE = 50


def is_transcript(records: Sequence[Record]) -> bool:
    sample = [_folded(record.value) for record in records[:_SAMPLE]]
    spoken = sum(_is_message(one) or _is_conversation(one) for one in sample)
    return spoken > 0 and spoken * 2 >= len(sample)


def is_exported(value: Any) -> bool:
    """Whether it is a conversation from ChatGPT's or Claude's export."""
    return chatgpt.is_conversation(value) or (isinstance(value, dict) and "chat_messages" in value)


def turns(file: File, records: Iterable[Record]) -> Iterator[Turn]:
    for number, (value, line) in enumerate(records, 1):
        fields, place = _folded(value), str(line or number)
        if chatgpt.is_conversation(value):
            found = chatgpt.turns(file, value, place)
        elif (messages := _messages(fields)) is not None:
            is_claudes = isinstance(value, dict) and value.get("chat_messages") is messages
            shown = claude.shown(file, value) if is_claudes else [*enumerate(messages, 1)]
            found = _conversation(file, fields, shown, place)
        else:
            found = _message(file, fields, place)
        yield from (replace(turn, line=line) for turn in found)


def _folded(value: Any) -> dict[str, Any]:
    """So that `createdAt`, `created_at` and `Created At` are one field."""
    if isinstance(value, list):
        return {"messages": value}
    return {_fold(name): one for name, one in value.items()} if isinstance(value, dict) else {}


@lru_cache(maxsize=256)
def _fold(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def _role(fields: dict[str, Any]) -> str | None:
    spelt = [string(fields, name) or "" for name in ("role", "sender", "from", "speaker")]
    # Many records that are not messages have a `type` such as "function" or "model".
    spelt += [kind for kind in _TYPES if fields.get("type") == kind]
    return next(filter(None, (_ROLES.get(one.strip().lower()) for one in spelt)), None)


def _is_message(fields: dict[str, Any]) -> bool:
    said = any(isinstance(fields.get(name), str | list) for name in _CONTENT)
    # A log of events may have `"type": "system"`, and a list of staff `"role": "developer"`.
    spoken = _role(fields) not in (None, "system") or string(fields, "role") == "system"
    return (said or "toolcalls" in fields) and bool(spoken or string(fields, "speaker"))


def _messages(fields: dict[str, Any]) -> list[Any] | None:
    return next((fields[name] for name in _MESSAGES if isinstance(fields.get(name), list)), None)


def _is_conversation(fields: dict[str, Any]) -> bool:
    sample = (_messages(fields) or [])[:_SAMPLE]
    return chatgpt.is_conversation(fields) or any(_is_message(_folded(one)) for one in sample)


def _conversation(
    file: File, fields: dict[str, Any], messages: list[tuple[int, Any]], place: str
) -> Iterator[Turn]:
    id_ = label(fields, *_THREADS, "uuid", "id")
    time, title = label(fields, *_TIMES), label(fields, "title", "name")
    for number, message in messages:
        for turn in _message(file, _folded(message), str(number)):
            time = turn.time or time
            yield replace(
                turn,
                id=f"{(id_ or place)[:100]}/{turn.id}",
                thread=_thread(file, id_ or place),
                title=title,
                time=time,
            )


def _thread(file: File, id_: str) -> str:
    """A short id, such as a number, is unique only in its own file."""
    return id_ if len(id_) >= 16 or not file.key else f"{file.key[-400:]}#{id_}"


def _message(file: File, fields: dict[str, Any], place: str) -> Iterator[Turn]:
    left_out, role = file.report.left_out, _role(fields)
    content = next((fields[name] for name in _CONTENT if fields.get(name)), None)
    if isinstance(content, dict):
        content = content.get("parts") or content.get("content") or content
    author = _author(fields)
    if role == "system" or not (role or author) or not fields.keys() & {*_CONTENT, "toolcalls"}:
        left_out[INJECTED if role == "system" else OTHER] += 1
        return
    if isinstance(calls := fields.get("toolcalls"), list) and calls:
        left_out[TOOL_CALLS] += len(calls)
    thread = label(fields, *_THREADS)
    id_ = (string(fields, "uuid", "id", "messageid") or place)[:100]
    turn = Turn(
        id=f"{thread[:100]}/{id_}" if thread else id_,
        role=role or "user",
        text="\n\n".join(texts(content, left_out)),
        author=author,
        time=_time(fields),
        thread=thread and _thread(file, thread),
    )
    for number, (_, text) in enumerate(tool_results(content, left_out), 1):
        yield replace(turn, id=f"{turn.id}.{number}", role="tool", text=text, author=None)
    yield turn
    for number, (name, text) in enumerate(claude.attachments(file, fields), 1):
        yield replace(turn.by_tool(name), id=f"{turn.id}.file{number}", text=text)


def _author(fields: dict[str, Any]) -> str | None:
    """A role is not a name: the author "user" would make everyone's "I" one person."""
    names = [string(fields, name) for name in ("name", "author", "speaker", "username", "user")]
    names += [string(mapping(fields, name), "name") for name in ("author", "sender", "user")]
    names += [string(fields, name) for name in ("sender", "from", "role")]
    return next((name for name in names if name and name.strip().lower() not in _ROLES), None)


def _time(fields: dict[str, Any]) -> str | None:
    day, time = label(fields, "date"), label(fields, "time")
    return f"{day} {time}" if day and time and len(day) <= 10 else label(fields, *_TIMES)
