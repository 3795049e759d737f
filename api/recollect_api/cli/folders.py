"""Finding the files below a folder, as Git would."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from recollect.errors import InvalidInput
from recollect.text.decoding import decode

_LONGEST_BESIDE = 128 * 1024 * 1024
_GENERATED = re.compile(
    r".*\.(?:lock|min\.js|min\.css|js\.map|css\.map)|(?:package-lock\.json|pnpm-lock\.yaml|go\.sum)"
    r"|node_modules|__pycache__|__MACOSX|~\$.*|.*~"
)


class FoundFile(NamedTuple):
    path: Path
    skipped: str | None = None
    failed: str | None = None


class _Rule(NamedTuple):
    folder: str
    regex: re.Pattern[str]
    ignores: bool
    folders_only: bool


def walk(folder: Path) -> Iterator[FoundFile]:
    """Each file, and each file or folder that is passed over. `folder` must be resolved."""
    try:
        stack = [(folder, _inherited(folder))]
    except (OSError, InvalidInput) as error:
        yield FoundFile(folder, failed=_cause(error))
        return
    while stack:
        parent, rules = stack.pop()
        try:
            rules = _entering(parent, rules)
            with os.scandir(parent) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except (OSError, InvalidInput) as error:
            yield FoundFile(parent, failed=_cause(error))
            continue
        below = []
        for entry in entries:
            reason = _why_skipped(entry, rules)
            if reason or not entry.is_dir():
                yield FoundFile(Path(entry.path), skipped=reason)
            else:
                below.append((Path(entry.path), rules))
        stack += reversed(below)


def content_of(name: str) -> bytes | None:
    """Return the start of a regular file that another refers to, or None if there is none."""
    with suppress(OSError):
        if stat.S_ISREG(os.lstat(name).st_mode):
            with Path(name).open("rb") as stream:
                return stream.read(_LONGEST_BESIDE)
    return None


def _cause(error: OSError | InvalidInput) -> str:
    return (isinstance(error, OSError) and error.strerror) or str(error)


def _why_skipped(entry: os.DirEntry[str], rules: list[_Rule]) -> str | None:
    if entry.name.startswith("."):
        return "hidden"
    if _is_ignored(entry.path, entry.is_dir(follow_symlinks=False), rules):
        return "ignored by Git"
    if entry.is_symlink():
        # A link in a folder that came from someone else could lead to any file of the user's.
        return "a symbolic link"
    if _GENERATED.fullmatch(entry.name) or os.path.lexists(Path(entry.path, "pyvenv.cfg")):
        return "generated"
    return None if entry.is_dir() or entry.is_file() else "not a regular file"


def _inherited(folder: Path) -> list[_Rule]:
    """The rules of the folders above, up to the repository's root."""
    rules: list[_Rule] = []
    trail = [folder, *folder.parents]
    root = next((at for at, one in enumerate(trail) if os.path.lexists(one / ".git")), 0)
    for at in range(root, 0, -1):
        rules = _entering(trail[at], rules)
        # Whoever names an ignored folder wants what is in it.
        if _is_ignored(str(trail[at - 1]), True, rules):
            rules = []
    return rules


def _entering(folder: Path, rules: list[_Rule]) -> list[_Rule]:
    if os.path.lexists(folder / ".git"):
        rules = [*_rules(folder, ".git/info/exclude")]
    return [*rules, *_rules(folder, ".gitignore")]


def _rules(folder: Path, name: str) -> Iterator[_Rule]:
    """Going on without rules that cannot be read would add what they were meant to keep out."""
    try:
        text = decode((folder / name).read_bytes()) if (folder / name).is_file() else ""
    except (OSError, InvalidInput) as error:
        raise InvalidInput(f"cannot read {folder / name}: {_cause(error)}") from None
    prefix = f"{folder}/".replace("//", "/")
    for line in text.split("\n"):
        folders_only = line.rstrip().endswith("/")
        try:
            spec = GitIgnoreSpec.from_lines([line.rstrip()[:-1] if folders_only else line])
        except (ValueError, re.error):
            # Git, too, takes a malformed pattern to match nothing.
            continue
        for pattern in spec.patterns:
            if pattern.include is not None and isinstance(pattern.regex, re.Pattern):
                yield _Rule(prefix, pattern.regex, pattern.include, folders_only)


def _is_ignored(path: str, is_folder: bool, rules: list[_Rule]) -> bool:
    for rule in reversed(rules):
        if is_folder or not rule.folders_only:
            match = rule.regex.search(path.removeprefix(rule.folder))
            # pathspec also matches what is below a match, and marks that with a group. Git does
            # not: `!docs` lets a folder be entered, but brings back none of its ignored files.
            if match and not any(match.groups()):
                return rule.ignores
    return False
