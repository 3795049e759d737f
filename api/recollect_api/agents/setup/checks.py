"""What `recollect doctor` says of each agent that is connected."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from recollect.client.endpoint import Json
from recollect.errors import RecollectError, Unavailable
from recollect.models.health import Check, CheckState
from recollect_api.agents.carriers import Memory
from recollect_api.agents.connection import AGENTS, AgentFolder, Connection
from recollect_api.agents.repositories import allows_capture, scope_of
from recollect_api.agents.setup.changes import text_of
from recollect_api.agents.setup.profiles import Profile, profile
from recollect_api.local.home import Home

_Finding = tuple[CheckState, str]


def agent_checks(home: Home) -> Iterator[Check]:
    """Check each connection's settings, its server and key, and its last hook."""
    for agent in AGENTS:
        folder = AgentFolder(home, agent)
        try:
            if (folder.path / "connection.json").exists() and (connection := folder.connection()):
                for state, detail in _findings(folder, connection):
                    yield Check(name=agent, state=state, detail=detail)
        except (RecollectError, OSError) as error:
            yield Check(name=agent, state="failing", detail=str(error))


def _findings(folder: AgentFolder, connection: Connection) -> Iterator[_Finding]:
    agent = profile(folder)
    yield from _settings(agent, folder.agent)
    yield _last_hook(folder.read("last.json"), agent)
    if not shutil.which("git"):
        yield "warning", "git is not on the PATH, so each folder gets a scope of its own"
    try:
        memory = Memory(connection.running_endpoint(folder.home), connection.brain)
    except Unavailable as error:
        yield "ok", f"{error}; a new conversation starts it"
        return
    identity, scope = memory.identity(), scope_of(Path.cwd())
    server = connection.url or "the local server"
    yield "ok", f"{server}, Brain {connection.brain}, as {identity['member']}"
    grant = grant_of(identity, connection.brain)
    if grant["role"] == "reader" or scope not in (grant["scopes"] or [scope]):
        yield "warning", f"the key cannot write to {scope}, so conversations here are not stored"
    else:
        stored = "stored in" if allows_capture(Path.cwd()) else "kept out of"
        yield "ok", f"conversations here are {stored} {scope}"


def grant_of(identity: Json, brain: str) -> Json:
    """Return what a key may do in a Brain, and refuse a key that may do nothing there."""
    if identity["grants"] is None:
        return {"role": "admin", "scopes": None}
    for grant in identity["grants"]:
        if grant["brain"] == brain:
            return dict(grant)
    held = ", ".join(grant["brain"] for grant in identity["grants"])
    raise RecollectError(f"the key is not for the Brain {brain}; pass --brain with one of: {held}")


def _settings(agent: Profile, name: str) -> Iterator[_Finding]:
    for path, settings in agent.files.items():
        try:
            value = settings.parse(text := text_of(path) or "")
        except ValueError as error:
            yield "failing", f"{path} cannot be read: {error}"
            continue
        features = value.get("features")
        if value.get("disableAllHooks") or (
            isinstance(features, dict) and features.get("hooks") is False
        ):
            yield "failing", f"{path} turns all hooks off"
        elif settings.holds_all(text):
            yield "ok", str(path)
        else:
            yield "failing", f"{path} lacks Recollect's entries; run `recollect connect {name}`"


def _last_hook(last: Json, agent: Profile) -> _Finding:
    if not last:
        return "warning", f"no hook has run yet. {agent.approval}"
    if last["problem"]:
        return "warning", f"the last hook, at {last['at']}, failed: {last['problem']}"
    return "ok", f"the last hook ran at {last['at']}"
