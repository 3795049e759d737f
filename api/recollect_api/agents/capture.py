"""Storing the turns that a log has gained since it was last read."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import IO

from recollect.errors import InvalidInput, TooLarge
from recollect_api.agents import privacy
from recollect_api.agents.carriers import Memory
from recollect_api.agents.conversations import Conversation, Position
from recollect_api.agents.repositories import allows_capture
from recollect_api.files.agents import claude_code, codex, cursor
from recollect_api.files.agents.logs import Reader
from recollect_api.files.file import DOCUMENT_BYTES, MIB, File, Options, Report, Source
from recollect_api.files.turns import Record, Sources, Turn
from recollect_api.local.home import try_lock

_READERS: dict[str, Reader] = {
    "claude-code": claude_code.turns,
    "codex": codex.turns,
    "cursor": cursor.turns,
}
# The position is saved after each step, so a hook that runs out of time has still got on.
_STEP_LINES, _STEP_BYTES = 400, 4 * MIB


def is_behind(conversation: Conversation) -> bool:
    """Say whether a conversation's log has changed since it was last stored."""
    with suppress(OSError, ValueError):
        if (position := conversation.position()) and not conversation.is_private:
            return Path(position.log).stat().st_size != position.offset
    return False


def store_new_turns(
    conversation: Conversation, memory: Memory, *, tool_output: bool
) -> Counter[str]:
    """Store a log's new turns, and count them by outcome. Another hook may be at it already."""
    counts, position = Counter[str](), conversation.position()
    if position is None or not Path(position.log).is_file():
        return counts
    if not allows_capture(Path(position.folder)):
        conversation.keep_out()
    path = Path(position.log).resolve()
    lock = conversation.folder.path / "positions" / f"{conversation.name}.lock"
    with path.open("rb") as log, lock.open("a") as held:
        if not try_lock(held):
            return counts
        position = _resumed(conversation.position() or position, log)
        header = _header(log) if conversation.folder.agent == "codex" else []
        file, read = File(str(path), log, Options(), Report()), _READERS[conversation.folder.agent]
        while not conversation.is_private:
            records, after = _next_records(log, position)
            if after.offset == position.offset:
                break
            turns = [*read(file, [*header, *records])]
            if any(one.role == "user" and privacy.is_off_the_record(one.text) for one in turns):
                conversation.keep_out()
                break
            kept, position = _kept(turns, after, tool_output=tool_output)
            counts += _send(
                memory, [one | {"scope": position.scope} for one in Sources(file).of(kept)]
            )
            conversation.save(position)
        lock.unlink(missing_ok=True)
    return counts


def _resumed(position: Position, log: IO[bytes]) -> Position:
    """Return where to read on from. A log that has been rewritten is read from its start."""
    inode = os.fstat(log.fileno()).st_ino
    log.seek(max(position.offset - 1, 0))
    if inode == position.inode and log.read(1) in (b"\n", b"}"):
        return position
    return Position(position.log, position.folder, position.scope, inode=inode)


def _header(log: IO[bytes]) -> list[Record]:
    """Return a rollout's first record, which names its thread."""
    log.seek(0)
    first = _parsed(log.readline(DOCUMENT_BYTES))
    return [Record(first, 1)] if first and first.get("type") == "session_meta" else []


def _next_records(log: IO[bytes], position: Position) -> tuple[list[Record], Position]:
    """Read one step. A last line that is still being written is left for the next hook."""
    records, offset, number = [], log.seek(position.offset), position.line
    while number < position.line + _STEP_LINES and offset < position.offset + _STEP_BYTES:
        line = log.readline(DOCUMENT_BYTES)
        value, is_ended = _parsed(line), line.endswith(b"\n")
        if value is None and not is_ended and len(line) < DOCUMENT_BYTES:
            break
        records += [Record(value, number + 1)] if value else []
        offset, number = offset + len(line), number + is_ended
    return records, position._replace(offset=offset, line=number)


def _parsed(line: bytes) -> dict[str, object] | None:
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(line.decode("utf-8-sig", "replace")), dict):
            return value
    return None


def _kept(
    turns: Iterable[Turn], position: Position, *, tool_output: bool
) -> tuple[list[Turn], Position]:
    """Return what may be stored of some turns, and the position with what they leave in force."""
    kept, time, is_muted = [], position.time, position.is_muted
    for turn in turns:
        time, text = turn.time or time, privacy.without_private(turn.text)
        if turn.role == "user" and turn.text.strip():
            is_muted = text != turn.text
        elif is_muted or (turn.role == "tool" and not (tool_output and _is_foreign(turn))):
            continue
        kept.append(replace(turn, text=privacy.without_recalled(text), time=time))
    return kept, position._replace(time=time, is_muted=is_muted)


def _is_foreign(result: Turn) -> bool:
    """Say whether a result is known to come from another tool than Recollect's own."""
    name = (result.author or "recollect").lower()
    return "recollect" not in name


def _send(memory: Memory, sources: Sequence[Source]) -> Counter[str]:
    """Write turns. A refused batch is halved, so that one turn cannot hold back the rest."""
    if not sources:
        return Counter()
    try:
        results = memory.post("sources", sources=sources, once=True)["results"]
    except (InvalidInput, TooLarge) as error:
        if "sources[" not in str(error) and not isinstance(error, TooLarge):
            raise
        if len(sources) == 1:
            return Counter(refused=1)
        half = len(sources) // 2
        return _send(memory, sources[:half]) + _send(memory, sources[half:])
    return Counter(one["outcome"] for one in results)
