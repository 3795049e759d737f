"""Where each agent keeps its settings, and what Recollect needs in them."""

import os
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

from recollect.client.endpoint import Json
from recollect_api.agents.connection import AgentFolder
from recollect_api.agents.events import EVENTS
from recollect_api.agents.setup.json_settings import Entry, JsonSettings
from recollect_api.agents.setup.toml_settings import TomlSettings

Settings = JsonSettings | TomlSettings
# The agent's own limit lies past the hook's deadline, except where Codex allows no more.
_TIMEOUT_S, _CODEX_END_S = 10, 3


class Profile(NamedTuple):
    """One agent on this machine."""

    title: str
    home: Path
    """The folder of its settings and logs."""
    files: dict[Path, Settings]
    approval: str
    """What the user must still do in the agent."""


def profile(folder: AgentFolder) -> Profile:
    """Return an agent's settings files, each with what it is to hold."""
    agent, home = folder.agent, folder.home.path
    # -P keeps a folder named `recollect` in the agent's working directory from being imported.
    python = [sys.executable, "-P", "-m", "recollect_api"]
    # An agent that is started from a desktop has neither the shell's PATH nor its variables.
    hook = shlex.join(["env", f"RECOLLECT_HOME={home}", *python, "hook", agent, "--connected"])
    server: Json = {
        "command": python[0],
        "args": [*python[1:], "mcp", "--agent", agent, "--scope", "auto"],
        "env": {"RECOLLECT_HOME": str(home)},
    }
    profiles = {"claude-code": _claude_code, "codex": _codex, "cursor": _cursor}
    return profiles[agent](hook, server)


def _claude_code(hook: str, server: Json) -> Profile:
    moved = _folder_in("CLAUDE_CONFIG_DIR")
    home = moved or Path.home() / ".claude"
    handler = {"hooks": [{"type": "command", "command": hook, "timeout": _TIMEOUT_S}]}
    files: dict[Path, Settings] = {
        (moved or Path.home()) / ".claude.json": _servers({"type": "stdio"} | server),
        home / "settings.json": _hooks(
            "claude-code", dict.fromkeys(EVENTS["claude-code"], handler)
        ),
    }
    approval = "Start Claude Code again. It asks before it first uses each memory tool."
    return Profile("Claude Code", home, files, approval)


def _codex(hook: str, server: Json) -> Profile:
    home = _folder_in("CODEX_HOME") or Path.home() / ".codex"
    limits = dict.fromkeys(EVENTS["codex"], _TIMEOUT_S) | {"SessionEnd": _CODEX_END_S}
    handlers = {
        event: {"hooks": [{"type": "command", "command": hook, "timeout": seconds}]}
        for event, seconds in limits.items()
    }
    # Codex gives an MCP server only the variables that are listed.
    passed_on = {"env_vars": ["RECOLLECT_KEY", "RECOLLECT_OWNER_KEY", "RECOLLECT_URL"]}
    files: dict[Path, Settings] = {
        home / "config.toml": TomlSettings(server | passed_on),
        home / "hooks.json": _hooks("codex", handlers),
    }
    approval = (
        "Start Codex, type /hooks, and trust Recollect's hooks. Until then none of them runs."
    )
    return Profile("Codex", home, files, approval)


def _cursor(hook: str, server: Json) -> Profile:
    home, handler = Path.home() / ".cursor", {"command": hook, "timeout": _TIMEOUT_S}
    # Cursor does not start a user's MCP server in the open folder.
    server = server | {"args": [*server["args"], "--folder", "${workspaceFolder}"]}
    hooks = _hooks("cursor", dict.fromkeys(EVENTS["cursor"], handler))
    files: dict[Path, Settings] = {
        home / "mcp.json": _servers({"type": "stdio"} | server),
        home / "hooks.json": hooks._replace(defaults={"version": 1}),
    }
    approval = "Open a new chat in Cursor, and allow the MCP server `recollect` when it asks."
    return Profile("Cursor", home, files, approval)


def _servers(server: Json) -> JsonSettings:
    return JsonSettings([Entry(("mcpServers",), "recollect", server)], lambda _: False, {})


def _hooks(agent: str, handlers: Json) -> JsonSettings:
    def is_ours(handler: object) -> bool:
        command = handler.get("command") if isinstance(handler, dict) else None
        return str(command).endswith(f" recollect_api hook {agent} --connected")

    entries = [Entry(("hooks", event), None, handler) for event, handler in handlers.items()]
    return JsonSettings(entries, is_ours, {})


def _folder_in(variable: str) -> Path | None:
    return Path(given).expanduser().absolute() if (given := os.environ.get(variable)) else None
