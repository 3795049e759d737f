"""The parts of a message in Google's GenAI format, which Gemini CLI and Qwen Code both log."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from recollect_api.files.turns import INJECTED, MEDIA, REASONING, TOOL_CALLS, Turn, mapping, string

_ADDED = re.compile(
    r"<(session_context|hook_context|state_snapshot|system-reminder)>(?:(?!</?\1>).)*+</\1>"
    r"|^--- Content from referenced files ---$.*",
    re.S | re.M,
)


def said(content: Any, left_out: Counter[str]) -> str:
    """Return the text of a message, which is a string, a part or a list of them."""
    found = []
    for part in content if isinstance(content, list) else [content]:
        if isinstance(part, str):
            found.append(part)
        elif not isinstance(part, dict) or "functionResponse" in part:
            continue
        elif part.get("thought"):
            left_out[REASONING] += 1
        elif "text" in part:
            found.append(string(part, "text") or "")
        else:
            left_out[TOOL_CALLS if "functionCall" in part else MEDIA] += 1
    return "\n\n".join(found)


def typed(content: Any, left_out: Counter[str]) -> str:
    """Return a prompt without the context and the files that the agent added to it."""
    text, added = _ADDED.subn("", said(content, left_out))
    if added:
        left_out[INJECTED] += added
    return text


def results(turn: Turn, content: Any) -> Iterator[Turn]:
    """Yield a turn for each tool's result among the parts that came with `turn`."""
    for number, part in enumerate(content if isinstance(content, list) else [content], 1):
        if result := mapping(part, "functionResponse"):
            text = string(mapping(result, "response"), "output", "error") or ""
            yield replace(turn.by_tool(string(result, "name")), id=f"{turn.id}.{number}", text=text)
