"""Which server and Brain an agent uses, and with which key. It is kept in Recollect's home."""

import json
import os
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from recollect.client.endpoint import Endpoint, Json, checked
from recollect.errors import SetupError, Unavailable
from recollect_api.local import registry
from recollect_api.local.home import Home, write_private

AgentName = Literal["claude-code", "codex", "cursor"]
AGENTS: tuple[AgentName, ...] = get_args(AgentName)


class Connection(NamedTuple):
    """What `recollect connect` was told and found out."""

    brain: str = "default"
    url: str | None = None
    """None for the local server."""
    key: str | None = None
    """None for the key in the agent's environment, or else the local owner's."""
    personal: str = "default"
    """The scope that is read in every repository."""
    permitted: list[str] | None = None
    """The scopes that the key is limited to, if it is limited."""
    tool_output: bool = False

    def __repr__(self) -> str:
        return f"Connection({self.url!r}, {self.brain!r})"

    @classmethod
    def from_environment(cls) -> "Connection":
        """Return the connection that any other command would use."""
        url, key = os.environ.get("RECOLLECT_URL"), os.environ.get("RECOLLECT_KEY")
        return cls(url=url or None, key=key or os.environ.get("RECOLLECT_OWNER_KEY") or None)

    def reading(self, scope: str) -> list[str]:
        """Return the scopes that are read in a repository."""
        both = dict.fromkeys([scope, self.personal])
        return [one for one in both if self.permitted is None or one in self.permitted]

    def given_key(self) -> str | None:
        """Return the key to use, unless it is the local owner's."""
        ambient = Connection.from_environment()
        # A key for one server is not sent to another.
        return self.key or (ambient.key if ambient.url == self.url else None)

    def running_endpoint(self, home: Home) -> Endpoint:
        """Return the server, without starting the local one."""
        if self.url:
            return checked(self.url, self.given_key())
        url = next((entry.url for entry in registry.running(home) if entry.url), None)
        if url is None:
            raise Unavailable("the local server is not running")
        return checked(url, self.given_key() or home.owner_key(), local=True)


class AgentFolder(NamedTuple):
    """Where one agent's connection and progress are kept. No conversation's text is among them."""

    home: Home
    agent: str

    @property
    def path(self) -> Path:
        return self.home.path / "agents" / self.agent

    def read(self, name: str) -> Json:
        """Return what a file holds, or nothing if there is no such file."""
        try:
            stored: Json = json.loads((self.path / name).read_text("utf-8"))
        except FileNotFoundError:
            return {}
        except ValueError:
            raise SetupError(f"{self.path / name} is damaged; delete it") from None
        return stored

    def write(self, name: str, fields: Json, *, durable: bool = True) -> None:
        """Replace a file, which only its owner may read."""
        if not (self.path / name).parent.is_dir():
            # The home may lie in a repository of dotfiles, and a connection holds a key.
            write_private(self.home.folder("agents") / ".gitignore", "*\n")
            (self.path / name).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_private(self.path / name, json.dumps(fields), durable=durable)

    def connection(self) -> Connection | None:
        """Return the agent's connection, if it is connected."""
        stored = self.read("connection.json")
        return Connection(**stored) if stored else None
