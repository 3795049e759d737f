"""Where local data and downloaded programs live. Light to import: every command loads it."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

from recollect.client.endpoint import is_sendable
from recollect.errors import SetupError


def cache_folder() -> Path:
    """Shared between homes."""
    import platformdirs

    return platformdirs.user_cache_path("recollect")


@contextmanager
def locked(path: Path) -> Iterator[int]:
    """Wait for a lock that the system releases when its holder dies, so none is ever stale.

    A child that inherits the descriptor which this yields holds the lock too.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield file.fileno()


def try_lock(file: IO[Any]) -> bool:
    """Lock an open file until it is closed, unless another process has, and say whether it did."""
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def write_private(path: Path, text: str, *, durable: bool = True) -> None:
    """Write a file whole or not at all, readable by its owner alone."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
        file.write(text)
        file.flush()
        if durable:
            os.fsync(file.fileno())
    draft.replace(path)


class Home(NamedTuple):
    path: Path

    @classmethod
    def from_environment(cls) -> "Home":
        if given := os.environ.get("RECOLLECT_HOME"):
            return cls(Path(given).expanduser().resolve())
        import platformdirs

        return cls(platformdirs.user_data_path("recollect").resolve())

    def folder(self, name: str) -> Path:
        """A private folder in the home. The mode of a home that exists is left as it is."""
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            (self.path / name).mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise SetupError(f"RECOLLECT_HOME {self.path} is unusable: {error.strerror}") from None
        return self.path / name

    def lock(self, name: str) -> Path:
        return self.folder("run") / f"{name}.lock"

    def log(self, name: str) -> Path:
        return self.folder("logs") / f"{name}.log"

    def secret(self, name: str, prefix: str = "") -> str:
        return self.secret_file(name, prefix).read_text().strip()

    def secret_file(self, name: str, prefix: str = "") -> Path:
        """Holds a random value that is made on first use and kept."""
        path = self.path / name
        if not path.exists():
            with locked(self.lock("secrets")):
                if not path.exists():
                    write_private(path, prefix + os.urandom(24).hex() + "\n")
        return path

    def owner_key(self) -> str:
        key = os.environ.get("RECOLLECT_OWNER_KEY") or self.secret("owner.key", "rk_")
        if not key or not is_sendable(key):
            raise SetupError("RECOLLECT_OWNER_KEY must be ASCII with no spaces")
        return key
