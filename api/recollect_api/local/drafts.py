"""Writing a file whole or not at all, so that a killed command leaves no part of it behind."""

import fcntl
import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from recollect.errors import SetupError
from recollect_api.local.home import Home, try_lock

_NOTES = "drafts"
_SUFFIX = ".part"
_OPEN_FILES = Path("/proc/self/fd")
_OLD_BACKUP = re.compile(r"\.recollect-[a-z0-9_]{8}")


@contextmanager
def drafting(home: Home, path: Path) -> Iterator[BinaryIO]:
    """Yield a private file that takes the place of `path` if the block succeeds.

    Where the system allows, the file has no name until it is whole.
    """
    _remove_old_drafts(path)
    nameless = _open_nameless(path.parent)
    with _passing_name(home, path) as draft:
        descriptor = nameless or os.open(draft, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600)
        with os.fdopen(descriptor, "w+b") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
            if nameless:
                # A link cannot take the place of a file, so it is renamed afterwards.
                _link(nameless, draft)
        draft.replace(path)


def remove_abandoned(home: Home) -> None:
    """Delete the drafts whose writers have died."""
    folder = home.path / _NOTES
    for note in folder.iterdir() if folder.is_dir() else ():
        with suppress(FileNotFoundError), note.open("r+b") as file:
            # A writer locks its note before it fills it in.
            if (draft := os.fsdecode(file.read())).endswith(_SUFFIX) and try_lock(file):
                Path(draft).unlink(missing_ok=True)
                note.unlink()


def _open_nameless(folder: Path) -> int | None:
    if hasattr(os, "O_TMPFILE") and _OPEN_FILES.is_dir():
        with suppress(OSError):
            return os.open(folder, os.O_TMPFILE | os.O_RDWR, 0o600)
    return None


def _link(descriptor: int, name: Path) -> None:
    # Only when it is given a folder does Python follow the link to the open file.
    folder = os.open(_OPEN_FILES, os.O_RDONLY)
    try:
        os.link(str(descriptor), name, src_dir_fd=folder)
    finally:
        os.close(folder)


@contextmanager
def _passing_name(home: Home, path: Path) -> Iterator[Path]:
    """Yield a name beside `path`, and keep a locked note of it in the home meanwhile."""
    token = secrets.token_hex(8)
    draft = path.absolute().with_name(f".recollect-{token}{_SUFFIX}")
    with ExitStack() as stack:
        # A full or read-only home must not stop a backup, or an export from another machine.
        with suppress(OSError, SetupError):
            note = home.folder(_NOTES) / token
            file = stack.enter_context(note.open("xb", buffering=0))
            stack.callback(note.unlink, missing_ok=True)
            fcntl.flock(file, fcntl.LOCK_EX)
            file.write(os.fsencode(draft))
            os.fsync(file.fileno())
        stack.callback(draft.unlink, missing_ok=True)
        yield draft


def _remove_old_drafts(path: Path) -> None:
    """Delete what a killed export or backup of release 0.1.0, which kept no note, left here."""
    with suppress(OSError):
        path.with_name(f".{path.name}{_SUFFIX}").unlink()
    for folder in path.parent.glob(".recollect-*"):
        with suppress(OSError):
            held = {one.name for one in folder.iterdir()}
            if _OLD_BACKUP.fullmatch(folder.name) and held <= {"dump", "backup"}:
                shutil.rmtree(folder)
