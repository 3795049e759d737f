"""A Claude Code session log. Most of its records of type `user` are not the user's words."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from recollect_api.files.file import File
from recollect_api.files.turns import (
    INJECTED,
    OTHER,
    Record,
    Turn,
    label,
    mapping,
    string,
    texts,
    tool_results,
)

_BOOKKEEPING = {"summary": "leafUuid", "file-history-snapshot": "snapshot"}
_BOOKKEEPING |= {"queue-operation": "sessionId"}
_NOT_SAID = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "isApiErrorMessage")
_REMINDER = re.compile(
    r"<(system-reminder|ide_opened_file|ide_selection|ide_diagnostics)>(?:(?!</?\1>).)*+</\1>", re.S
)
_HARNESS = re.compile(
    r"<(?:local-command-|bash-|command-|task-notification|teammate-message|cross-session-message"
    r"|[\w-]+-hook>)|\[Request interrupted by user|Caveat: The messages below were generated"
    r"|This session is being continued from a previous conversation"
)
_COMMAND = re.compile(
    r"(?>.*?<command-name>([^<]*+)</command-name>)(?>.*?<command-args>)(.*)</command-args>", re.S
)
_MEMORY = re.compile(r"</?user-memory-input>")


def is_log(records: Sequence[Record]) -> bool:
    return any(
        _BOOKKEEPING.get(string(value, "type") or "") in value
        or (string(value, "uuid", "sessionId") and string(mapping(value, "message"), "role"))
        for value, _ in records
        if isinstance(value, dict)
    )


def turns(file: File, records: Iterable[Record]) -> Iterator[Turn]:
    """They have no title: a session's changes as it grows, and would change every turn."""
    left_out = file.report.left_out
    tools: dict[str | None, str | None] = {}
    seen = set()
    for place, (value, line) in enumerate(records, 1):
        kind, queued = string(value, "type"), mapping(value, "attachment")
        # What the user types while Claude is working is logged as an attachment.
        if queued.get("type") == "queued_command":
            kind, content, value = "user", queued.get("prompt"), queued | value
        else:
            content = mapping(value, "message").get("content")
        if kind not in ("user", "assistant") or content is None:
            left_out[OTHER] += 1
            continue
        id_ = (string(value, "uuid") or str(line or place))[:100]
        # A resumed session may write its earlier records again.
        if id_ in seen:
            continue
        seen.add(id_)
        time, thread = label(value, "timestamp"), label(value, "sessionId")
        turn = Turn(id_, "assistant", "", "Claude", time, thread, line=line)
        for block in content if isinstance(content, list) else ():
            if string(block, "type") == "tool_use":
                tools[string(block, "id")] = string(block, "name")
        for number, (call, text) in enumerate(tool_results(content, left_out), 1):
            result = replace(turn.by_tool(tools.pop(call, None)), id=f"{id_}.{number}")
            yield replace(result, text=_REMINDER.sub("", text))
        parts = [*texts(content, left_out), *_plans(content)]
        if parts and _is_injected(value):
            left_out[INJECTED] += 1
        elif kind == "assistant" or value.get("isSidechain"):
            # In a side chain, the one who prompts is the main session's Claude.
            yield replace(turn, text="\n\n".join(parts))
        else:
            yield replace(turn.by_user(), text="\n\n".join(_typed(parts, left_out)))


def _plans(content: Any) -> Iterator[str]:
    """Claude shows its plan to the user by calling a tool."""
    for block in content if isinstance(content, list) else ():
        plan = string(mapping(block, "input"), "plan")
        if plan and string(block, "name") == "ExitPlanMode":
            yield plan


def _is_injected(record: dict[str, Any]) -> bool:
    return (
        any(map(record.get, _NOT_SAID))
        or string(mapping(record, "origin"), "kind") not in (None, "human")
        or string(record, "commandMode") not in (None, "prompt")
        or record.get("promptSource") == "system"
        or mapping(record, "message").get("model") == "<synthetic>"
    )


def _typed(parts: list[str], left_out: Counter[str]) -> Iterator[str]:
    for part in parts:
        text = _MEMORY.sub("", _REMINDER.sub("", part)).strip()
        if _HARNESS.match(text):
            command = _COMMAND.match(text) if text.startswith("<command-") else None
            text = f"{command[1]} {command[2]}" if command and command[2].strip() else ""
        if text != part.strip():
            left_out[INJECTED] += 1
        if text:
            yield text
