"""The home's own Postgres with pgvector, on a private Unix socket."""

import hashlib
import os
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import psutil

from recollect.errors import SetupError
from recollect_api.local import processes
from recollect_api.local.home import Home, locked, write_private
from recollect_api.local.postgres_account import Account, choose_account
from recollect_api.local.programs import from_conda_forge

_MAJOR = 18
_USER = "recollect"
_LONGEST_SOCKET_FOLDER = 80
_SETTINGS = {
    "listen_addresses": "",
    "port": "5432",
    "unix_socket_permissions": "0700",
    "shared_buffers": "256MB",
    "max_wal_size": "512MB",
    # Until a load has been analysed, some of recall's statements read the whole Brain.
    "autovacuum_naptime": "5s",
    # A failed statement and an error's details would put stored text in the log.
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
    "log_checkpoints": "off",
}


class LocalPostgres:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._child: subprocess.Popen[bytes] | None = None

    @property
    def folder(self) -> Path:
        return (self._home.path / "postgres").resolve()

    @property
    def _data(self) -> Path:
        return self.folder / "data"

    @property
    def _sockets(self) -> Path:
        """A socket's path holds about 100 bytes, and a list of folders is split at commas."""
        folder = self._data.parent
        if len(os.fsencode(folder)) <= _LONGEST_SOCKET_FOLDER and not {*str(folder)} & {*',"'}:
            return folder
        return Path("/tmp") / f"recollect-{hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]}"

    def url(self, database: str = "postgres") -> str:
        """The superuser's, for migrations and backups."""
        return self._url(_USER, "postgres.password", database)

    def service_url(self) -> str:
        """That of a role which row-level security holds for."""
        return self._url("recollect_service", "postgres-service.password", "postgres")

    def _url(self, user: str, secret: str, database: str) -> str:
        password = self._home.secret(secret)
        host = quote(os.fsencode(self._sockets), safe="")
        return f"postgresql://{user}:{password}@/{database}?host={host}&port=5432"

    def install(self) -> tuple[Account, Path]:
        with locked(self._home.lock("postgres-account")):
            account = choose_account(self._home)
        folder = account.cache / f"postgresql-{_MAJOR}"
        specs = [f"postgresql={_MAJOR}", "pgvector>=0.8"]
        return account, from_conda_forge(folder, "Postgres with pgvector", specs) / "bin"

    def process(self) -> psutil.Process | None:
        return processes.recognised(self._data / "postmaster.pid", str(self._data))

    def start(self) -> None:
        """Return once the server takes connections, whoever started it."""
        with locked(self._home.lock("postgres")):
            process = self.process() or self._spawn()
            processes.wait_for(lambda: self._ready() or not processes.is_alive(process), 120)
            if not self._ready():
                raise processes.failure("Postgres did not start", self._home.log("postgres"))

    def stop(self) -> bool:
        with locked(self._home.lock("postgres")):
            if process := self.process():
                processes.end(process, signal.SIGINT)
            if self._sockets != self._data.parent:
                with suppress(OSError):
                    self._sockets.rmdir()
            return process is not None

    def take_data_of(self, other: "LocalPostgres") -> None:
        """Both must be stopped. From the rename on, the next start can finish the job."""
        shutil.move(other._data, self._data.with_name("moving"))
        self._data.with_name("moving").rename(self._data.with_name("incoming"))
        self._finish_taking()

    def finish_taking(self) -> None:
        """Finish a `take_data_of` that was killed, or delete its half-made copy."""
        with locked(self._home.lock("postgres")):
            if self.process() is None:
                self._finish_taking()

    def discard(self) -> None:
        """Delete the server's whole home, and the data that it may only link to."""
        if self._home.path.exists():
            self.stop()
            shutil.rmtree(self._data.parent, ignore_errors=True)
            shutil.rmtree(self._home.path, ignore_errors=True)

    def _finish_taking(self) -> None:
        incoming = self._data.with_name("incoming")
        shutil.rmtree(self._data.with_name("moving"), ignore_errors=True)
        if incoming.exists():
            shutil.rmtree(self._data, ignore_errors=True)
            incoming.rename(self._data)

    def _ready(self) -> bool:
        with suppress(OSError):
            return (self._data / "postmaster.pid").read_text().split()[-1:] == ["ready"]
        return False

    def _spawn(self) -> psutil.Process:
        account, programs = self.install()
        self._finish_taking()
        if not self._data.exists():
            self._initialise(account, programs)
        self._clear_remains()
        self._make_socket_folder(account)
        settings = _SETTINGS | {"unix_socket_directories": f'"{self._sockets}"'}
        options = [f"--{name}={value}" for name, value in settings.items()]
        self._child = processes.spawn(
            [*account.prefix, programs / "postgres", "-D", self._data, *options],
            self._home.log("postgres"),
            cwd=self._data,
            env=_environment(),
            **account.options,
        )
        return psutil.Process(self._child.pid)

    def _initialise(self, account: Account, programs: Path) -> None:
        """Build beside the final place, so that an interruption leaves no half-made cluster."""
        draft, password = self._data.with_name("draft"), self._data.with_name("password")
        shutil.rmtree(draft, ignore_errors=True)
        write_private(password, self._home.secret("postgres.password"))
        account.give(password)
        options = [
            f"--pgdata={draft}",
            f"--username={_USER}",
            f"--pwfile={password}",
            "--auth=scram-sha-256",
            "--encoding=UTF8",
            "--locale=C",
        ]
        log = self._home.log("postgres")
        command = [*account.prefix, str(programs / "initdb"), *options]
        child = processes.spawn(
            command, log, cwd=self._data.parent, env=_environment(), **account.options
        )
        failed = child.wait()
        password.unlink()
        if failed:
            raise processes.failure("Postgres could not create its data", log)
        draft.rename(self._data)

    def _clear_remains(self) -> None:
        """After `kill -9`, backends linger and the lock files may name someone else's process."""
        for process in psutil.process_iter(["name", "cwd"]):
            if process.info["name"] == "postgres" and process.info["cwd"] == str(self._data):
                processes.end(process, signal.SIGQUIT)
        (self._data / "postmaster.pid").unlink(missing_ok=True)
        (self._sockets / ".s.PGSQL.5432.lock").unlink(missing_ok=True)

    def _make_socket_folder(self, account: Account) -> None:
        if self._sockets == self._data.parent:
            return
        with suppress(FileExistsError):
            self._sockets.mkdir(mode=0o700)
            account.give(self._sockets)
        found = self._sockets.lstat()
        if found.st_uid != self._data.stat().st_uid or found.st_mode & 0o077:
            raise SetupError(f"{self._sockets} is not private to this user; remove it")


def _environment() -> dict[str, str]:
    """Little of the caller's: PG* variables would change the server, and keys are not for it."""
    return {"PATH": os.environ.get("PATH", os.defpath), "LC_ALL": "C", "TZ": "UTC"}
