"""A Qwen Code session log. Notices and other agents' messages are of the type `user` too."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from recollect_api.files.agents import parts
from recollect_api.files.file import File
from recollect_api.files.turns import INJECTED, OTHER, Record, Turn, label, mapping, string


def is_log(records: Sequence[Record]) -> bool:
    """Say whether these records open a session."""
    return any(
        isinstance(mapping(value, "message").get("parts"), list)
        and string(value, "uuid")
        and string(value, "sessionId")
        for value, _ in records
    )


def turns(file: File, records: Iterable[Record]) -> Iterator[Turn]:
    """Yield the messages and tool results."""
    left_out = file.report.left_out
    for place, (value, line) in enumerate(records, 1):
        kind, content = string(value, "type"), mapping(value, "message").get("parts")
        time, thread = label(value, "timestamp"), label(value, "sessionId")
        id_ = (string(value, "uuid") or str(line or place))[:100]
        turn = Turn(id_, "assistant", "", "Qwen", time, thread, line=line)
        if kind == "assistant":
            yield replace(turn, text=parts.said(content, left_out))
        elif kind == "tool_result":
            yield from parts.results(turn, content)
        elif kind != "user":
            left_out[OTHER] += 1
        elif _is_typed(value):
            shown = string(mapping(value, "systemPayload"), "displayText")
            text = parts.typed(shown or content, left_out)
            yield replace(turn if value.get("isSidechain") else turn.by_user(), text=text)
        else:
            left_out[INJECTED] += 1


def _is_typed(record: object) -> bool:
    is_a_prompt = string(record, "subtype") in (None, "mid_turn_user_message")
    return is_a_prompt and string(record, "provenance") in (None, "real_user")
