"""Reading the message lists of the OpenAI and Anthropic APIs, as dictionaries or objects."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from recollect.client.options import NewSource
from recollect.errors import InvalidInput

Message = Mapping[str, Any] | object
"""Anything with a `role` and a `content`."""

_NOT_SAID = ("system", "developer", "tool", "function")
# LangChain's messages have a type and no role. They are refused, and not silently passed over.
_NOT_STEPS = (None, "message", "human", "ai")
_TEXTS = ("text", "input_text", "output_text")
# A server reads the last six turns before a query.
_EARLIER, _LONGEST_QUERY = 6, 2000


def turns_of(messages: Iterable[Message]) -> Iterator[NewSource]:
    """Yield what the user and the assistant said, without instructions, tools or reasoning."""
    if isinstance(messages, str | Mapping):
        raise InvalidInput("messages: give a list, also for one message")
    for number, message in enumerate(messages):
        role = _field(message, "role")
        # The Responses API lists calls and reasoning among its messages.
        is_a_step = role is None and _field(message, "type") not in _NOT_STEPS
        if role in _NOT_SAID or is_a_step:
            continue
        if role not in ("user", "assistant"):
            raise InvalidInput(f"messages[{number}].role: must be a role such as user or assistant")
        if text := "\n\n".join(_texts(_field(message, "content"))).strip():
            turn: NewSource = {"kind": "turn", "role": role, "text": text}
            if isinstance(name := _field(message, "name"), str) and name.strip():
                turn["author"] = name
            yield turn


def as_query(asked: str | Iterable[Message]) -> dict[str, Any]:
    """Return the fields for a query, or for the user's last message and the turns before it."""
    if isinstance(asked, str) or not isinstance(asked, list | tuple):
        return {"query": asked}
    turns = [*turns_of(asked)]
    while turns and turns[-1]["role"] != "user":
        turns.pop()
    if not turns:
        raise InvalidInput("query: no message has words of the user's", code="empty_query")
    *before, last = (_ends(turn["text"]) for turn in turns[-_EARLIER - 1 :])
    return {"query": last, "conversation": before}


def _ends(text: str) -> str:
    half = _LONGEST_QUERY // 2
    return text if len(text) <= _LONGEST_QUERY else f"{text[:half]}\n{text[-half:]}"


def _texts(content: object) -> Iterator[str]:
    for block in content if isinstance(content, list | tuple) else [content]:
        text = _field(block, "text") if _field(block, "type") in _TEXTS else block
        if isinstance(text, str):
            yield text


def _field(value: object, name: str) -> Any:
    return value.get(name) if isinstance(value, Mapping) else getattr(value, name, None)
