"""Telling which agent wrote a log."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from recollect_api.files.agents import claude_code, codex, copilot, cursor, gemini, pi, qwen
from recollect_api.files.file import File
from recollect_api.files.turns import Record, Turn

Reader = Callable[[File, Iterable[Record]], Iterator[Turn]]

# Qwen's records have all the fields that mark Claude Code's, and Claude Code's have Cursor's.
_AGENTS = (qwen, claude_code, codex, copilot, gemini, pi, cursor)


def reader_of(sample: Sequence[Record]) -> Reader | None:
    """Return the reader for a log that starts with these records, or None if no agent wrote it."""
    return next((agent.turns for agent in _AGENTS if agent.is_log(sample)), None)
