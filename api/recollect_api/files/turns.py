"""Turns of a conversation, whichever program wrote them down, and the sources that they become."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from recollect.errors import InvalidInput
from recollect.text.cleaning import one_line
from recollect_api.files.dates import AmbiguousDate, parse_date
from recollect_api.files.file import File, Source, present

TOOL_CALLS, REASONING, MEDIA = "tool calls", "reasoning steps", "pictures and attachments"
INJECTED, OTHER = "system and injected messages", "records that are not messages"
_LEFT_OUT_BLOCKS = {"tool_use": TOOL_CALLS, "thinking": REASONING, "redacted_thinking": REASONING}
_LEFT_OUT_BLOCKS |= {"toolCall": TOOL_CALLS}
_LONGEST_LABEL = 1000


class Record(NamedTuple):
    value: Any
    line: int | None = None


@dataclass(frozen=True)
class Turn:
    id: str
    """Tells it from the others in its file, and stays the same as the file grows."""
    role: str
    text: str
    author: str | None = None
    time: str | None = None
    thread: str | None = None
    title: str | None = None
    line: int | None = None

    def by_user(self) -> "Turn":
        """Return the same turn as the user's, who is whoever adds the file."""
        return replace(self, role="user", author=None)

    def by_tool(self, name: str | None) -> "Turn":
        """Return the same turn as the result of a tool."""
        return replace(self, role="tool", author=name)


class Sources:
    def __init__(self, file: File) -> None:
        self._file = file
        self._seen: Counter[str] = Counter()
        self._undated = False

    def of(self, turns: Iterable[Turn]) -> Iterator[Source]:
        for turn in turns:
            if turn.text.strip():
                self._seen[turn.id] += 1
                try:
                    yield self._source(turn)
                except AmbiguousDate as error:
                    # The order of turns decides which fact is current.
                    self._file.report.problems.append(f"{_place(turn)}: {error}")

    def _source(self, turn: Turn) -> Source:
        file, options = self._file, self._file.options
        repeat = f"~{self._seen[turn.id]}" if self._seen[turn.id] > 1 else ""
        # A user who is not named is whoever adds the file.
        author = turn.author or (options.author if turn.role == "user" else None)
        return present(
            kind="turn",
            text=turn.text.replace("\r\n", "\n").strip(),
            key=file.key and f"{file.key}#{turn.id}{repeat}",
            role=turn.role,
            author=author and one_line(author),
            title=options.title or one_line(turn.title or "") or None,
            thread=one_line(turn.thread or file.key or "", 500) or None,
            occurred_at=self._time(turn),
            tags=[*dict.fromkeys(options.tags)],
            metadata=file.origin("transcript") | present(line=turn.line),
        )

    def _time(self, turn: Turn) -> str | None:
        try:
            return parse_date(turn.time, self._file.options.dates) if turn.time else None
        except AmbiguousDate:
            raise
        except InvalidInput as error:
            if not self._undated:
                warning = f"some turns go in without a time, first at {_place(turn)}: {error}"
                self._file.report.warnings.append(warning)
            self._undated = True
            return None


def _place(turn: Turn) -> str:
    return f"line {turn.line}" if turn.line else f"turn {turn.id}"


def string(record: Any, *names: str) -> str | None:
    """The first of these fields that holds text."""
    values = (record.get(name) for name in names) if isinstance(record, dict) else ()
    return next((one for one in values if isinstance(one, str) and one.strip()), None)


def label(record: Any, *names: str) -> str | None:
    """Return the start of a title, id or time. Every turn of a conversation may repeat it."""
    found = string(record, *names)
    return found and found[:_LONGEST_LABEL]


def mapping(record: Any, name: str) -> dict[str, Any]:
    value = record.get(name) if isinstance(record, dict) else None
    return value if isinstance(value, dict) else {}


def texts(content: Any, left_out: Counter[str]) -> Iterator[str]:
    """What is said in a message's content, which is a string or a list of typed blocks."""
    for block in content if isinstance(content, list) else [content]:
        kind = string(block, "type")
        if isinstance(block, str):
            yield block
        elif kind in _LEFT_OUT_BLOCKS:
            left_out[_LEFT_OUT_BLOCKS[kind]] += 1
        elif isinstance(block, dict) and kind != "tool_result":
            if text := string(block, "text", "transcript") or string(block.get("text"), "value"):
                yield text
            elif kind != "text":
                left_out[MEDIA] += 1


def tool_results(content: Any, left_out: Counter[str]) -> Iterator[tuple[str | None, str]]:
    """Each result's call id and text. They travel in the user's messages, but are not theirs."""
    for block in content if isinstance(content, list) else ():
        if string(block, "type") == "tool_result":
            yield string(block, "tool_use_id"), "\n\n".join(texts(block.get("content"), left_out))
