"""Removing the text that a killed command left on disk. Every command does this first."""

import shutil

from recollect_api.local import drafts
from recollect_api.local.home import Home, try_lock

COMPACTING = "compacting"
"""The home of a compaction's second Postgres, and the lock that the compaction holds."""


def sweep(home: Home) -> None:
    """Leave alone what a running command uses. With nothing to do, this looks at three paths."""
    drafts.remove_abandoned(home)
    # Release 0.1.0 unpacked a backup here to restore it.
    shutil.rmtree(home.path / "scratch", ignore_errors=True)
    if (home.path / COMPACTING).exists():
        with home.lock(COMPACTING).open("ab") as lock:
            if try_lock(lock):
                clear_compaction(home)


def clear_compaction(home: Home) -> None:
    """Stop and delete the second Postgres, whose data is kept only if it was being handed over."""
    from recollect_api.local.postgres import LocalPostgres

    LocalPostgres(home).finish_taking()
    LocalPostgres(Home(home.path / COMPACTING)).discard()
