"""Whether Postgres has room on its disk, which may be another machine's."""

import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psycopg

from recollect.store import disks

# Postgres stops when it cannot start another 16 MiB file of its write-ahead log.
_LEAST_BYTES = 17 * 2**20
# How long a refusal is believed before Postgres is asked again.
_BELIEVED_S = 5
# A function's rows go to a temporary file once they outgrow `work_mem`. That takes no privilege.
_SPILL = (
    f"SELECT count(*) FROM unnest(array_fill(repeat('x', 1024), ARRAY[{_LEAST_BYTES // 1024}]))"
)


class Room:
    """Goes by what Postgres last said, and by its `folder` if that is on this machine."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder
        self._refused_at: float | None = None

    def is_spent(self) -> bool:
        return self._refused_at is not None or self._is_folder_full()

    def explains(self, error: psycopg.OperationalError) -> bool:
        """Take note of an error, and say whether a full disk is its cause."""
        if isinstance(error, psycopg.errors.DiskFull) or "No space left on device" in str(error):
            self._refused_at = time.monotonic()
            return True
        # Without room for its log, Postgres goes down and stays down.
        lost = error.sqlstate is None or error.sqlstate.startswith("57P")
        if self.folder or self._refused_at is None:
            return lost and self._is_folder_full()
        return lost

    def is_in_doubt(self) -> bool:
        """Say whether the last refusal is old enough for room to have been made since."""
        refused_at = self._refused_at
        return refused_at is not None and time.monotonic() - refused_at > _BELIEVED_S

    def try_out(self, connection: psycopg.Connection[Any]) -> None:
        """Have Postgres write a temporary file, to learn whether it can."""
        try:
            with suppress(psycopg.errors.ConfigurationLimitExceeded), connection.transaction():
                connection.execute("SET LOCAL work_mem = '64kB'")
                connection.execute(_SPILL)
        except psycopg.errors.DiskFull:
            self._refused_at = time.monotonic()
        else:
            self._refused_at = None

    def _is_folder_full(self) -> bool:
        return self.folder is not None and disks.is_full(self.folder, _LEAST_BYTES)
