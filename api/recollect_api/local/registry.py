"""The Recollect processes that run in a home.

Each holds a lock on a file that describes it. A file without a lock was left by a process that
died, so neither its id nor its port is trusted.
"""

import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from recollect import __version__
from recollect_api.local.home import Home, locked

# A command that sets one of these must not be answered by a server that was started otherwise.
_DECISIVE = (
    "RECOLLECT_GRAPH",
    "RECOLLECT_DATABASE_URL",
    "RECOLLECT_NEO4J_URL",
    "RECOLLECT_EMBEDDER",
)


class Registration(NamedTuple):
    pid: int
    url: str | None
    """None for a worker."""
    version: str
    setup: dict[str, str]

    def mismatch(self) -> str | None:
        """How this process differs from what the environment asks for."""
        if self.version != __version__:
            return "another version of Recollect"
        for name in _DECISIVE:
            if os.environ.get(name) and self.setup.get(name) != _digest(os.environ[name]):
                return f"another {name}"
        return None


def _digest(value: str) -> str:
    import hashlib

    return hashlib.sha256(value.encode(errors="replace")).hexdigest()


@contextmanager
def registered(home: Home, url: str | None, graph: str) -> Iterator[None]:
    values = {name: os.environ.get(name, "") for name in _DECISIVE}
    values |= {
        "RECOLLECT_GRAPH": graph,
        "RECOLLECT_EMBEDDER": values["RECOLLECT_EMBEDDER"] or "default",
    }
    entry = Registration(os.getpid(), url, __version__, {k: _digest(v) for k, v in values.items()})
    path = home.folder("run") / f"{entry.pid}.json"
    with locked(home.lock("registry")):
        file = path.open("w")
        fcntl.flock(file, fcntl.LOCK_EX)
        try:
            json.dump(entry._asdict(), file)
            file.flush()
        except OSError:
            # On a full disk, others would find it locked and empty.
            path.unlink()
            raise
    with file:
        try:
            yield
        finally:
            with locked(home.lock("registry")):
                path.unlink(missing_ok=True)


def running(home: Home) -> list[Registration]:
    entries = []
    with locked(home.lock("registry")):
        for path in sorted(home.folder("run").glob("*.json")):
            with path.open() as file:
                try:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    entries.append(Registration(**json.load(file)))
                else:
                    path.unlink()
    return entries
