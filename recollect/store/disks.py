"""Telling that a disk is full."""

import errno
import os
from pathlib import Path

from recollect.errors import Unavailable

DISK_FULL = "disk_full"
_LEAST_BYTES = 2**20


def is_full(folder: Path, least_bytes: int = _LEAST_BYTES) -> bool:
    """Say whether a folder's disk lacks room or inodes. One that cannot be asked is not full."""
    try:
        disk = os.statvfs(folder)
    except OSError:
        return False
    # Some file systems count no blocks, or no inodes, at all.
    no_room = disk.f_blocks > 0 and disk.f_bavail * disk.f_frsize < least_bytes
    return no_room or (disk.f_files > 0 and disk.f_favail == 0)


def ran_out(error: BaseException | None) -> bool:
    """Say whether an error is a full disk's or a spent quota's, or was raised because of one."""
    while error is not None:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            return True
        error = error.__context__
    return False


def disk_full(whose: str) -> Unavailable:
    return Unavailable(f"{whose} disk is full; make room on it, and try again", code=DISK_FULL)
