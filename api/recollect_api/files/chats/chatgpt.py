"""A conversation from a ChatGPT export. It is a tree, since each edit or retry starts a branch."""

import re
from collections.abc import Iterator
from typing import Any

from recollect_api.files.file import File
from recollect_api.files.turns import (
    INJECTED,
    REASONING,
    TOOL_CALLS,
    Turn,
    label,
    mapping,
    string,
    texts,
)

BRANCHES = "messages on abandoned branches"
_GUESSED = "a conversation does not say which branch was last shown, so its last one goes in"
_LEFT_OUT = {"thoughts": REASONING, "reasoning_recap": REASONING}
_LEFT_OUT |= {"user_editable_context": INJECTED, "model_editable_context": INJECTED}
# Citations and widgets are wrapped in private-use characters. An entity's holds its name.
_ENTITY = re.compile('\ue200entity\ue202\\["[^"]*",\\s*"([^"]*)"[^\ue200\ue201]*\ue201')
_WIDGET = re.compile(" ?(?:\ue200[^\ue200\ue201]*\ue201|【[\\d:]+†[^【】]*】)|[\ue200-\ue206]")


def is_conversation(value: Any) -> bool:
    nodes = mapping(value, "mapping").values()
    return any(mapping(mapping(node, "message"), "author") for node in nodes)


def turns(file: File, conversation: dict[str, Any], place: str) -> Iterator[Turn]:
    left_out, nodes = file.report.left_out, conversation["mapping"]
    thread = label(conversation, "conversation_id", "id")
    time, title = label(conversation, "create_time"), label(conversation, "title")
    current = string(conversation, "current_node")
    branch = _shown_branch(nodes, current)
    if others := sum(bool(mapping(nodes[id_], "message")) for id_ in nodes.keys() - set(branch)):
        left_out[BRANCHES] += others
        if current not in nodes:
            file.report.warnings.append(_GUESSED)
    for id_ in branch:
        if not (message := mapping(nodes[id_], "message")):
            continue
        if kind := _why_left_out(message):
            left_out[kind] += 1
            continue
        author, content = mapping(message, "author"), mapping(message, "content")
        text = "\n\n".join(
            texts(content.get("parts") or string(content, "text", "result"), left_out)
        )
        time = label(message, "create_time") or time
        yield Turn(
            id=f"{(thread or place)[:100]}/{id_[:100]}",
            role=author["role"],
            text=_WIDGET.sub("", _ENTITY.sub(r"\1", text)),
            author=string(author, "name") or ("ChatGPT" if author["role"] == "assistant" else None),
            time=time,
            thread=thread,
            title=title,
        )


def _shown_branch(nodes: dict[str, Any], current: str | None) -> list[str]:
    """From the root to the current node, or else to the last leaf."""
    if current not in nodes:
        parents = {string(node, "parent") for node in nodes.values()}
        current = next((id_ for id_ in reversed(nodes) if id_ not in parents), None)
    branch: dict[str, None] = {}
    while current is not None and current in nodes and current not in branch:
        branch[current] = None
        current = string(nodes[current], "parent")
    return [*reversed(branch)]


def _why_left_out(message: dict[str, Any]) -> str | None:
    role = string(mapping(message, "author"), "role")
    hidden = mapping(message, "metadata").get("is_visually_hidden_from_conversation")
    if hidden or role not in ("user", "assistant", "tool"):
        return INJECTED
    if role == "assistant" and string(message, "recipient") not in (None, "all"):
        return TOOL_CALLS
    return _LEFT_OUT.get(string(mapping(message, "content"), "content_type") or "")
