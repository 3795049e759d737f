"""A Codex rollout. Its events repeat its messages, so only the model's own items are read."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from recollect_api.files.file import File
from recollect_api.files.turns import (
    INJECTED,
    OTHER,
    REASONING,
    TOOL_CALLS,
    Record,
    Turn,
    label,
    mapping,
    string,
    texts,
)

# Codex sends these in the user's name, each as a block of its own.
_INJECTED = re.compile(
    r"<(?:\w{1,40}_(?:context|instructions|notification)|skill|turn_aborted|user_shell_command"
    r"|user_action|hook_prompt|/?image)[ >]|# AGENTS\.md instructions"
)
# An editor's open files stand before this heading.
_REQUEST = re.compile(r"^## My request(?: for Codex)?:", re.M)


def is_log(records: Sequence[Record]) -> bool:
    """Say whether these records open a rollout."""
    return any(
        string(value, "type") in ("session_meta", "response_item") and mapping(value, "payload")
        for value, _ in records
    )


def turns(file: File, records: Iterable[Record]) -> Iterator[Turn]:
    """Yield the messages and tool results. A rollout only grows, so each goes by its line."""
    left_out, tools = file.report.left_out, dict[str | None, str | None]()
    thread, is_subagent = None, False
    for place, (value, line) in enumerate(records, 1):
        record, item = string(value, "type"), mapping(value, "payload")
        # A fork repeats the header of the session that it came from, after its own.
        if record == "session_meta" and thread is None:
            thread, is_subagent = label(item, "id"), "subagent" in mapping(item, "source")
        kind = (string(item, "type") or "") if record == "response_item" else ""
        turn = Turn(str(line or place), "assistant", "", "Codex", label(value, "timestamp"), thread)
        turn, role = replace(turn, line=line), string(item, "role")
        if kind == "message" and role == "assistant":
            yield replace(turn, text="\n\n".join(texts(item.get("content"), left_out)))
        elif kind == "message" and role == "user":
            text = "\n\n".join(_typed(texts(item.get("content"), left_out), left_out))
            yield replace(turn if is_subagent else turn.by_user(), text=text)
        elif kind.endswith("_call_output"):
            text = "\n\n".join(texts(item.get("output"), left_out))
            yield replace(turn.by_tool(tools.pop(string(item, "call_id"), None)), text=text)
        elif kind.endswith("_call"):
            tools[string(item, "call_id")] = string(item, "name")
            left_out[TOOL_CALLS] += 1
        else:
            left_out[{"message": INJECTED, "reasoning": REASONING}.get(kind, OTHER)] += 1


def _typed(blocks: Iterable[str], left_out: Counter[str]) -> Iterator[str]:
    for block in blocks:
        text = "" if _INJECTED.match(block.lstrip()) else _REQUEST.split(block, maxsplit=1)[-1]
        if text != block:
            left_out[INJECTED] += 1
        if text:
            yield text
