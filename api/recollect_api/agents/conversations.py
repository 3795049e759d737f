"""What is kept of a conversation between two hooks: ids and positions, and none of its text."""

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from recollect.client.endpoint import Json
from recollect.errors import SetupError
from recollect_api.agents.connection import AgentFolder

_KEPT_S = 60 * 24 * 3600


class Told(NamedTuple):
    """What a conversation's model has in its window. Only its own hooks change this."""

    scope: str
    seen: list[Json]
    is_owed_a_brief: bool = False
    was_briefed: bool = False
    compacted_at: str | None = None
    log: str | None = None


class Position(NamedTuple):
    """How much of a conversation's log has been stored. Any hook may move this on."""

    log: str
    folder: str
    scope: str
    offset: int = 0
    line: int = 0
    inode: int = 0
    time: str | None = None
    """Of the last turn, for a log that dates only its prompts."""
    is_muted: bool = False
    """Whether the last prompt had a private passage, which the replies may repeat."""


class Conversation(NamedTuple):
    """The files of one conversation. Two agents in one repository share none."""

    folder: AgentFolder
    name: str

    @classmethod
    def with_id(cls, folder: AgentFolder, id_: str) -> "Conversation":
        """Return the conversation that an agent knows by some id."""
        return cls(folder, quote(id_, safe="", errors="replace")[-200:] + ".json")

    def told(self) -> Told | None:
        """Return what the conversation has been told, unless this is its first hook."""
        stored = self._read("told")
        return Told(**stored) if stored else None

    def position(self) -> Position | None:
        """Return how far its log has been stored, if it has a log."""
        stored = self._read("positions")
        return Position(**stored) if stored else None

    def save(self, state: Told | Position) -> None:
        """Keep a state for the next hook. If a crash loses it, that only repeats some work."""
        kind = "told" if isinstance(state, Told) else "positions"
        self.folder.write(f"{kind}/{self.name}", state._asdict(), durable=False)

    def follow(self, log: str, folder: Path, scope: str) -> None:
        """Note where the log is, so that a later hook can catch up with it."""
        if (known := self.position()) is None or known.log != log:
            self.save(Position(log, str(folder), known.scope if known else scope))

    @property
    def is_private(self) -> bool:
        """Whether the user has kept it out. That outlasts a disconnection."""
        return (self.folder.path / "private" / self.name).exists()

    def keep_out(self) -> None:
        """Store nothing more of it, ever."""
        if not self.is_private:
            self.folder.write(f"private/{self.name}", {})

    def _read(self, kind: str) -> Json:
        with suppress(SetupError):
            return self.folder.read(f"{kind}/{self.name}")
        return {}


def followed(folder: AgentFolder) -> Iterator[Conversation]:
    """Yield the conversations whose logs are followed, and drop the files of long idle ones."""
    for path in [*folder.path.glob("told/*.json"), *folder.path.glob("positions/*.json")]:
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < time.time() - _KEPT_S:
                path.unlink()
            elif path.parent.name == "positions":
                yield Conversation(folder, path.name)
