"""`recollect add --watch`: a run of `add --sync` after each change."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import watchfiles

from recollect.errors import InvalidInput, RateLimited, Unavailable
from recollect_api.cli.output import line, tell, warn
from recollect_api.cli.uploading import Upload, resolved

# A run starts once nothing has changed for a while, so a save in several steps is one change.
_QUIET_MS, _LONGEST_WAIT_MS, _IDLE_MS = 500, 10_000, 1000
_RETRY_S = 5
# Editors and browsers keep these while they work. Hidden files are skipped in any case.
_TEMPORARY = re.compile(
    r"#.*#|4913|.*(?:~|\.sw[a-p]|\.tmp[\d.]{0,40}|\.crdownload|\.part|___jb_(?:tmp|old)___)", re.I
)


def watch(folders: Sequence[Path], new_upload: Callable[[], Upload]) -> None:
    """Keep some folders in step until the command is interrupted.

    Events only say where to look. What is added, moved or retired is decided by what is on the
    disk, so their order and any that are repeated do not matter.
    """
    roots = [*map(resolved, folders)]
    if odd := [one for one in roots if not one.is_dir()]:
        raise InvalidInput(f"--watch takes folders, and {odd[0]} is none")
    due, is_first = {*roots}, True
    for changed in _changes(roots):
        due |= changed
        if not due:
            continue
        # A folder that has gone may only be unmounted, so nothing of it is retired.
        if gone := [one for one in roots if not one.is_dir()]:
            raise InvalidInput(f"{gone[0]} has been moved or removed")
        try:
            upload = new_upload()
            upload.run(roots, sync=True, wanted=partial(_is_due, due))
        except (Unavailable, RateLimited) as error:
            warn(f"{error}; trying again")
            time.sleep(_RETRY_S)
            continue
        if is_first or upload.has_changed or upload.failed:
            line(upload.summary or "nothing to do")
        if is_first:
            tell("Watching for changes. Press Ctrl+C to stop.")
        due, is_first = set(), False


def _changes(roots: Sequence[Path]) -> Iterator[set[Path]]:
    """Yield the paths that have changed, or none after a quiet while. The watch starts first."""
    for events in watchfiles.watch(
        *roots,
        watch_filter=lambda _, path: "/.git/" not in path,
        step=_QUIET_MS,
        debounce=_LONGEST_WAIT_MS,
        rust_timeout=_IDLE_MS,
        yield_on_timeout=True,
        ignore_permission_denied=True,
        raise_interrupt=False,
    ):
        paths = (Path(path) for _, path in events)
        yield {path.parent if path.name == ".gitignore" else path for path in paths}


def _is_due(changed: set[Path], path: Path) -> bool:
    has_changed = path in changed or not changed.isdisjoint(path.parents)
    return has_changed and not _TEMPORARY.fullmatch(path.name)
