"""Working out the changes to an agent's settings files, and making them."""

import difflib
import json
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from recollect.client.endpoint import Json
from recollect.errors import Conflict, InvalidInput
from recollect_api.agents.connection import AgentFolder
from recollect_api.agents.setup.profiles import Profile, Settings

_RECORD = "settings.json"
_SIGNS_OF_A_KEY = ("recollect_key", "authorization", "bearer")


class Change(NamedTuple):
    """One file's text before and after. None stands for no file."""

    path: Path
    before: str | None
    after: str | None
    undo: Json | None = None
    """What a later disconnection needs."""

    def diff(self) -> Iterator[str]:
        """Yield the changed lines, with none of their neighbours, which may hold secrets."""
        old, new = ((text or "").splitlines() for text in (self.before, self.after))
        return difflib.unified_diff(old, new, str(self.path), str(self.path), n=0, lineterm="")


def to_connect(folder: AgentFolder, profile: Profile, *, has_key: bool) -> list[Change]:
    """Return the changes that connect an agent. No file is changed if any cannot be parsed."""
    changes, record = [], folder.read(_RECORD)
    for path, settings in profile.files.items():
        before, undo = text_of(path), record.get(str(path))
        with _naming(path):
            if undo is not None and settings.holds_all(before or ""):
                changes.append(Change(path, before, before, undo))
                continue
            base = before if undo is None else _without(settings, before, undo)
            if not has_key and _uses_a_key(settings.parse(base or "")):
                raise Conflict(
                    f"the server `recollect` in {path} uses a key, and would become the owner; "
                    "set RECOLLECT_KEY for this command, or remove that server"
                )
            after, made = settings.connect(base or "")
        is_new_folder = (undo or {}).get("is_new_folder") or not path.parent.exists()
        made |= {"is_new": base is None, "is_new_folder": is_new_folder}
        changes.append(Change(path, before, after, made))
    return changes


def to_disconnect(folder: AgentFolder, profile: Profile) -> list[Change]:
    """Return the changes that take out what was added, wherever the files were at the time."""
    changes, by_name = [], {path.name: one for path, one in profile.files.items()}
    for name, undo in folder.read(_RECORD).items():
        path = Path(name)
        with _naming(path):
            before = text_of(path)
            changes.append(Change(path, before, _without(by_name[path.name], before, undo), undo))
    return changes


def connect(folder: AgentFolder, changes: Sequence[Change]) -> None:
    """Change the files, having first noted how to undo that."""
    folder.write(_RECORD, folder.read(_RECORD) | {str(one.path): one.undo for one in changes})
    for change in changes:
        _make(change)


def disconnect(folder: AgentFolder, changes: Sequence[Change]) -> None:
    """Change the files, and drop the connection with its key."""
    for change in changes:
        _make(change)
    for change in changes:
        if (change.undo or {}).get("is_new_folder"):
            with suppress(OSError):
                change.path.parent.rmdir()
    forget_progress(folder)
    for name in ("connection.json", "last.json", _RECORD):
        (folder.path / name).unlink(missing_ok=True)


def forget_progress(folder: AgentFolder) -> None:
    """Drop what is known of the conversations, but for which of them are private."""
    for name in ("told", "positions"):
        shutil.rmtree(folder.path / name, ignore_errors=True)


def text_of(path: Path) -> str | None:
    """Return a settings file's text with its own line ends, or None if there is no such file."""
    with suppress(FileNotFoundError), _naming(path):
        return path.read_bytes().decode()
    return None


def _without(settings: Settings, text: str | None, undo: Json) -> str | None:
    left = text and settings.disconnect(text, undo)
    return None if undo.get("is_new") and not left else left


def _uses_a_key(value: Json) -> bool:
    servers = value.get("mcpServers") or value.get("mcp_servers")
    server = servers.get("recollect") if isinstance(servers, dict) else None
    if not isinstance(server, dict):
        return False
    # A variable that is merely passed on is still passed on afterwards.
    written = json.dumps(server | {"env_vars": None}, default=str).lower()
    return any(sign in written for sign in _SIGNS_OF_A_KEY)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, RecursionError) as error:
        cause = "it is not UTF-8" if isinstance(error, UnicodeError) else error
        raise InvalidInput(f"{path} cannot be read, so nothing was changed: {cause}") from None


def _make(change: Change) -> None:
    """Replace a file in one step. A link to it stays a link, and its mode and owner stay too."""
    if change.before == change.after:
        return
    if text_of(change.path) != change.before:
        raise Conflict(f"{change.path} changed meanwhile; run the command again")
    path = change.path.resolve()
    if change.after is None:
        path.unlink()
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.touch(0o600)
        draft.write_bytes(change.after.encode())
        if change.before is not None:
            shutil.copymode(path, draft)
            with suppress(PermissionError):
                os.chown(draft, path.stat().st_uid, path.stat().st_gid)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
