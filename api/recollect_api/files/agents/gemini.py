"""A Gemini CLI session: one JSON object, or lines that add, rewrite and take back messages."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from recollect_api.files.agents import parts
from recollect_api.files.file import File
from recollect_api.files.turns import (
    OTHER,
    REASONING,
    TOOL_CALLS,
    Record,
    Turn,
    label,
    mapping,
    string,
)

_TAKEN_BACK = "messages that were taken back"


def is_log(records: Sequence[Record]) -> bool:
    """Say whether the first record is a session, or the header of one."""
    session = records[0].value if records else None
    return bool(string(session, "sessionId")) and (
        bool(string(session, "projectHash"))
        or any(string(one, "type") == "gemini" for one in _listed(session, "messages"))
    )


def turns(file: File, records: Iterable[Record]) -> Iterator[Turn]:
    """Yield the messages as they stand at the end of the log, and the results of their tools."""
    left_out, records = file.report.left_out, iter(records)
    session = next(records).value
    for id_, (message, line) in _standing(session, records, left_out).items():
        kind, time = string(message, "type"), label(message, "timestamp")
        turn = Turn(id_, "assistant", "", "Gemini", time, label(session, "sessionId"), line=line)
        if kind == "user":
            text = parts.typed(message.get("displayContent") or message.get("content"), left_out)
            yield replace(turn if session.get("kind") == "subagent" else turn.by_user(), text=text)
        elif kind == "gemini":
            yield replace(turn, text=parts.said(message.get("content"), left_out))
            calls = _listed(message, "toolCalls")
            left_out += {TOOL_CALLS: len(calls), REASONING: len(_listed(message, "thoughts"))}
            yield from parts.results(turn, [one for c in calls for one in _listed(c, "result")])
        else:
            left_out[OTHER] += 1


def _standing(session: Any, records: Iterable[Record], left_out: Counter[str]) -> dict[str, Record]:
    """Return the latest form of each message, by its id."""
    listed = enumerate(_listed(session, "messages"), 1)
    held = {(string(one, "id") or str(number))[:100]: Record(one) for number, one in listed}
    for value, line in records:
        if id_ := string(value, "id"):
            held[id_[:100]] = Record(value, line)
        elif (first := (string(value, "$rewindTo") or "")[:100]) in held:
            while first in held:
                held.popitem()
                left_out[_TAKEN_BACK] += 1
        else:
            # A checkpoint is what the model sees from there on. What it drops was still said.
            left_out[OTHER] += 1
            for one in _listed(mapping(value, "$set"), "messages"):
                held.setdefault((string(one, "id") or str(line))[:100], Record(one, line))
    return held


def _listed(record: Any, name: str) -> list[Any]:
    value = record.get(name) if isinstance(record, dict) else None
    return value if isinstance(value, list) else []
