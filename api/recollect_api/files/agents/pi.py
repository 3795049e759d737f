"""A session of the pi coding agent."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from recollect_api.files.file import File
from recollect_api.files.turns import OTHER, Record, Turn, label, mapping, string, texts


def is_log(records: Sequence[Record]) -> bool:
    """Say whether these records open a session."""
    return any(
        string(value, "type") == "message" and "parentId" in value and mapping(value, "message")
        for value, _ in records
    )


def turns(file: File, records: Iterable[Record]) -> Iterator[Turn]:
    """Yield the messages and tool results, of every branch."""
    thread = None
    for place, (value, line) in enumerate(records, 1):
        message = mapping(value, "message")
        thread = label(value, "id") if string(value, "type") == "session" else thread
        if (role := string(message, "role")) not in ("user", "assistant", "toolResult"):
            file.report.left_out[OTHER] += 1
            continue
        id_ = (string(value, "id") or str(line or place))[:100]
        text = "\n\n".join(texts(message.get("content"), file.report.left_out))
        turn = Turn(id_, "assistant", text, "pi", label(value, "timestamp"), thread)
        others = {"user": turn.by_user(), "toolResult": turn.by_tool(label(message, "toolName"))}
        yield replace(others.get(role or "", turn), line=line)
