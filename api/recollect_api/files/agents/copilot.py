"""The events of a GitHub Copilot CLI session."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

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
)


def is_log(records: Sequence[Record]) -> bool:
    """Say whether these records open a session's events."""
    return any(
        string(mapping(value, "data"), "content")
        and string(value, "type") in ("user.message", "assistant.message")
        for value, _ in records
    )


def turns(file: File, records: Iterable[Record]) -> Iterator[Turn]:
    """Yield the messages and tool results. A prompt is read as typed, before Copilot adds to it."""
    left_out, tools, thread = file.report.left_out, dict[str | None, str | None](), None
    for place, (value, line) in enumerate(records, 1):
        kind, data = string(value, "type"), mapping(value, "data")
        if kind == "session.start":
            thread = label(data, "sessionId")
        id_, text = (string(value, "id") or str(line or place))[:100], string(data, "content") or ""
        turn = Turn(id_, "assistant", text, "Copilot", label(value, "timestamp"), thread, line=line)
        if kind == "assistant.message":
            yield turn
        elif kind == "user.message" and string(data, "source") not in (None, "user"):
            left_out[INJECTED] += 1
        elif kind == "user.message":
            # The one who prompts a subagent is the main session's Copilot.
            yield turn if string(value, "agentId") else turn.by_user()
        elif kind == "tool.execution_start":
            tools[string(data, "toolCallId")] = string(data, "toolName")
            left_out[TOOL_CALLS] += 1
        elif kind == "tool.execution_complete":
            result = turn.by_tool(tools.pop(string(data, "toolCallId"), None))
            yield replace(result, text=string(mapping(data, "result"), "content") or "")
        else:
            left_out[OTHER] += 1
