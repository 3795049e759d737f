"""What the agents send to a hook, and how each wants to be answered."""

import json
import re
from pathlib import Path
from typing import Literal, NamedTuple

from recollect.errors import InvalidInput

Moment = Literal["start", "prompt", "compact", "stop"]

_SHARED: dict[str, Moment] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PreCompact": "compact",
    "Stop": "stop",
    "SessionEnd": "stop",
}
EVENTS: dict[str, dict[str, Moment]] = {
    "claude-code": _SHARED,
    "codex": _SHARED,
    "cursor": {
        "sessionStart": "start",
        "beforeSubmitPrompt": "prompt",
        "preCompact": "compact",
        "stop": "stop",
        "sessionEnd": "stop",
    },
}
"""By agent, the events that it is asked to send."""
# An agent wraps the text in a tag such as <system-reminder>, which stored text must not close.
_AGENTS_TAG = re.compile(r"<(?=\s?/?\s?(?:[A-Za-z]{1,30}[_-][A-Za-z]|(?i:system)|\|))")


class Event(NamedTuple):
    """One call of a hook."""

    name: str
    moment: Moment
    conversation: str
    folder: Path
    log: str | None
    prompt: str
    """Empty unless a person typed one."""
    is_afresh: bool
    """Whether the conversation starts again with an emptied or compacted window."""


def read_event(agent: str, content: bytes) -> Event | None:
    """Return the event in a hook's input, or None if it calls for nothing."""
    try:
        fields = json.loads(content)
        given = {name: value for name, value in fields.items() if isinstance(value, str) and value}
        name = given["hook_event_name"]
        conversation = given.get("conversation_id") or given["session_id"]
        folder = Path((fields.get("workspace_roots") or [given.get("cwd", "")])[0]).absolute()
    except (ValueError, LookupError, AttributeError, TypeError, RecursionError):
        raise InvalidInput(f"the hook's input is not an event of {agent}") from None
    # Cursor also runs the hooks that it finds in Claude Code's settings.
    is_borrowed = agent != "cursor" and "cursor_version" in given
    if name not in EVENTS[agent] or is_borrowed or "agent_id" in given:
        return None
    return Event(
        name=name,
        moment=EVENTS[agent][name],
        conversation=conversation,
        folder=folder,
        log=given.get("transcript_path"),
        prompt="" if given.get("source") == "system" else given.get("prompt", ""),
        is_afresh=given.get("source") in ("compact", "clear"),
    )


def answer(agent: str, event: Event, context: str) -> bytes:
    """Return the output that adds some text to what the model reads."""
    context = _AGENTS_TAG.sub("&lt;", context)
    fields: dict[str, object]
    if agent == "cursor":
        fields = {"continue": True} if event.moment == "prompt" else {}
        fields["additional_context"] = context
    else:
        fields = {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": context}}
    return json.dumps(fields).encode() + b"\n"
