"""The scope of the repository that a folder is in."""

import hashlib
import os
import re
import subprocess
from pathlib import Path
from urllib.parse import unquote

from recollect.text.cleaning import one_line

AUTO = "auto"
_LONGEST_SCOPE, _MOST_HOPS, _GIT_S = 200, 8, 10
_URL = re.compile(r"^[a-z][a-z0-9+.-]{0,30}://", re.IGNORECASE)
_HELPER = re.compile(r"^\w+::")
_LIKE_SCP = re.compile(r"[^/]*:")
# These hosts serve one repository under two names.
_SAME_HOST = {"ssh.github.com": "github.com", "altssh.gitlab.com": "gitlab.com"}
_AZURE_SSH = "ssh.dev.azure.com/v3/"


def scope_of(folder: Path) -> str:
    """Return a name that a repository's clones, worktrees and subfolders all share.

    That is its `recollect.scope` setting, or else its remote's host and path. A repository with no
    remote, and a folder that is in none, are named for their own path.
    """
    root = _root(folder)
    if root is None:
        return _named_for_path("folder", folder.resolve())
    for _ in range(_MOST_HOPS):
        if chosen := _git(root, "config", "--get", "recollect.scope"):
            return _label(chosen)
        remote = _remote(root)
        if not remote:
            break
        if name := scope_of_remote(remote):
            return name
        # A clone of a folder belongs with that folder.
        origin = (root / os.path.expanduser(unquote(_URL.sub("", remote)))).resolve()  # noqa: PTH111
        if (parent := _root(origin)) is None:
            return _named_for_path("repo", origin.parent if origin.name == ".git" else origin)
        root = parent
    return _named_for_path("repo", root)


def scope_of_remote(remote: str) -> str | None:
    """Return the scope for a remote's URL, without its user, password, port or query.

    Returns None if the remote is a path on this machine.
    """
    remote = _HELPER.sub("", remote)
    scheme = _URL.match(remote)
    if remote.startswith("file:") or not (scheme or _LIKE_SCP.match(remote)):
        return None
    # A password may hold any character, so all that stands before the last "@" goes.
    place = re.split("[?#]", remote[scheme.end() if scheme else 0 :].rpartition("@")[2])[0]
    host, _, path = place.partition("/" if scheme else ":")
    host = re.sub(r":\d*$", "", host).lower().removeprefix("www.")
    name = f"{_SAME_HOST.get(host, host)}/{unquote(path).strip('/').removesuffix('.git')}".lower()
    return _label("repo:" + name.replace(_AZURE_SSH, "dev.azure.com/").replace("/_git/", "/"))


def allows_capture(folder: Path) -> bool:
    """Say whether conversations in a folder may be stored. A value that is not `true` says no."""
    setting = ("config", "--get", "recollect.capture")
    return (
        _git(folder, *setting) is None
        or _git(folder, *setting[:1], "--bool", *setting[1:]) == "true"
    )


def _root(folder: Path) -> Path | None:
    """Return the main work tree of the repository that holds a folder, or the bare repository."""
    if not (common := _git(folder, "rev-parse", "--git-common-dir")):
        return None
    path = (folder / common).resolve()
    return path.parent if path.name == ".git" else path


def _remote(root: Path) -> str | None:
    names = (_git(root, "remote") or "").splitlines()
    name = "origin" if "origin" in names else next(iter(names), None)
    return name and _git(root, "remote", "get-url", "--", name)


def _named_for_path(kind: str, path: Path) -> str:
    return _label(f"{kind}:{path.name}-{_digest(str(path))}")


def _label(name: str) -> str:
    shown = "".join(filter(str.isprintable, one_line(name, len(name) + 1)))
    return shown if len(shown) <= _LONGEST_SCOPE else f"{shown[:180]}-{_digest(name)}"


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:10]


def _git(folder: Path, *arguments: str) -> str | None:
    """Return what git prints in a folder, or None if it fails or is not installed."""
    # Inside one of git's own hooks, these would name another repository.
    environment = {k: v for k, v in os.environ.items() if k not in ("GIT_DIR", "GIT_WORK_TREE")}
    try:
        done = subprocess.run(
            ["git", *arguments],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_GIT_S,
            check=True,
        )
    except (OSError, ValueError, subprocess.CalledProcessError):
        return None
    return os.fsdecode(done.stdout).rstrip("\n")
