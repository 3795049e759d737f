"""Who runs Postgres, and from which folders. It refuses to run as root."""

import os
import pwd
import secrets
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from recollect_api.local.home import Home, cache_folder

# Root's files, seen through a user namespace, belong to an ordinary user. initdb needs that user
# to exist, and `nobody` is the one that every system has.
_AS_ORDINARY_USER = ("unshare", "--user", "--map-user=nobody", "--map-group=65534")
_SYSTEM_DATA, _SYSTEM_CACHE = Path("/var/lib/recollect"), Path("/var/cache/recollect")


@dataclass(frozen=True)
class Account:
    cache: Path
    prefix: tuple[str, ...] = ()
    """Goes before a command."""
    options: dict[str, Any] = field(default_factory=dict)
    """For `subprocess`."""

    def give(self, path: Path) -> None:
        if self.options:
            os.chown(path, self.options["user"], self.options["group"], follow_symlinks=False)


def choose_account(home: Home) -> Account:
    """Prepare the home's `postgres` folder for whoever will run the server."""
    folder = home.path / "postgres"
    if os.geteuid() != 0:
        account = Account(cache_folder())
    elif not _is_moved_out(folder) and _namespaces_work():
        account = Account(cache_folder(), _AS_ORDINARY_USER)
    else:
        return _unprivileged_account(home)
    home.folder("postgres")
    return account


def _is_moved_out(folder: Path) -> bool:
    return folder.is_symlink() and folder.resolve().parent == _SYSTEM_DATA.resolve()


def _namespaces_work() -> bool:
    try:
        return subprocess.run([*_AS_ORDINARY_USER, "true"], capture_output=True).returncode == 0
    except OSError:
        return False


def _unprivileged_account(home: Home) -> Account:
    """Run as `nobody`, who cannot enter root's folders: the data moves out and leaves a link."""
    nobody = pwd.getpwnam("nobody")
    options = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
    account = Account(_SYSTEM_CACHE, options=options)
    for shared in (_SYSTEM_DATA, _SYSTEM_CACHE):
        if not shared.exists():
            shared.mkdir(parents=True, exist_ok=True)
            shared.chmod(0o755)
    folder = home.path / "postgres"
    if not _is_moved_out(folder):
        outside = _SYSTEM_DATA / secrets.token_hex(8)
        shutil.move(home.folder("postgres").resolve(), outside)
        folder.unlink(missing_ok=True)
        folder.symlink_to(outside)
    if folder.stat().st_uid != nobody.pw_uid:
        for path in (*folder.resolve().rglob("*"), folder.resolve()):
            account.give(path)
    return account
