"""Finding the conversations that an agent had before it was connected, and their repositories."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from recollect_api.agents.repositories import allows_capture, scope_of, scope_of_remote
from recollect_api.files.turns import mapping, string

_OPENING_LINES = 200
_PATTERNS = {
    "claude-code": ["projects/*/*.jsonl"],
    "codex": ["sessions/**/*.jsonl", "archived_sessions/**/*.jsonl"],
    "cursor": ["projects/*/agent-transcripts/*.jsonl", "projects/*/agent-transcripts/*/*.jsonl"],
}


class Earlier(NamedTuple):
    """A conversation's log. It has no scope if its folder is gone and it names no remote."""

    id: str
    log: Path
    folder: Path
    """Where it ran, or the agent's own folder if that is gone."""
    scope: str | None


def earlier_conversations(agent: str, agents_home: Path) -> list[Earlier]:
    """Return the logs of an agent's own conversations, but for repositories that are kept out."""
    scope, allowed, unslugged = cache(scope_of), cache(allows_capture), cache(_folder_of_slug)
    found, kept_out = [], set()
    for log in sorted(log for one in _PATTERNS[agent] for log in agents_home.glob(one)):
        header = _header(log) if agent != "cursor" else {}
        if header.get("isSidechain") or "subagent" in mapping(header, "source"):
            continue
        folder = Path(cwd) if (cwd := string(header, "cwd")) else None
        if agent == "cursor":
            folder = unslugged(log.relative_to(agents_home).parts[1], Path("/"))
        id_ = (string(header, "id") if agent == "codex" else None) or log.stem
        if folder is None or not folder.is_dir():
            remote = string(mapping(header, "git"), "repository_url")
            found.append(Earlier(id_, log, agents_home, remote and scope_of_remote(remote)))
        else:
            found.append(Earlier(id_, log, folder, scope(folder)))
        if not allowed(found[-1].folder):
            kept_out.add(found[-1].scope)
    # A worktree that is gone, or a second clone, is kept out with its repository.
    return [one for one in found if one.scope not in kept_out]


def _header(log: Path) -> dict[str, Any]:
    """Return the first record that names the folder in which the agent ran."""
    with suppress(OSError), log.open("rb") as lines:
        for line in islice(lines, _OPENING_LINES):
            with suppress(ValueError, RecursionError):
                record = json.loads(line)
                if string(fields := mapping(record, "payload") or record, "cwd"):
                    return dict(fields)
    return {}


def _folder_of_slug(slug: str, root: Path) -> Path | None:
    """Return the one folder that Cursor's name for a project, its path with dashes, stands for."""
    found = [*islice(_matching(_slug(slug), root), 2)]
    return found[0] if len(found) == 1 else None


def _matching(slug: str, folder: Path) -> Iterator[Path]:
    with suppress(OSError):
        for child in folder.iterdir():
            name = _slug(child.name)
            if name and f"{slug}-".startswith(f"{name}-") and child.is_dir():
                yield from [child] if name == slug else _matching(slug[len(name) + 1 :], child)


def _slug(name: str) -> str:
    return re.sub("[^A-Za-z0-9]+", "-", name).strip("-")
