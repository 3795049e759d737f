"""A real Recollect server in a home of its own."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx
import psycopg
from psycopg import sql

from recollect_api.local import registry
from recollect_api.local.home import Home
from recollect_api.local.postgres import LocalPostgres
from recollect_api.local.processes import wait_for
from recollect_api.proof.client import Brain

# On a fast machine, one client that never pauses gets past the default limit.
_UNTHROTTLED = {"RECOLLECT_MAX_REQUESTS_PER_SECOND": "100000"}


def clean_environment() -> dict[str, str]:
    """The caller's own settings must not point a run at their data."""
    return {name: v for name, v in os.environ.items() if not name.startswith("RECOLLECT_")}


class Server:
    """Started and stopped by the `recollect` command, as a user's would be."""

    def __init__(self, home: Path, settings: Mapping[str, str] | None = None) -> None:
        self.home = Home(home.resolve())
        own = {"RECOLLECT_HOME": str(home), **_UNTHROTTLED, **(settings or {})}
        self.environment = clean_environment() | own
        self.http = httpx.Client(timeout=3600, trust_env=False)

    def command(self, *arguments: str, **options: Any) -> "subprocess.CompletedProcess[str]":
        return subprocess.run(
            [sys.executable, "-m", "recollect_api", *arguments],
            **{"env": self.environment, "capture_output": True, "text": True, **options},
        )

    @contextmanager
    def foreground(self, *arguments: str) -> Iterator[None]:
        """Run `serve` or `worker` for the length of a block."""
        command = [sys.executable, "-m", "recollect_api", *arguments]
        with subprocess.Popen(command, env=self.environment) as child:
            try:
                wait_for(lambda: child.pid in [e.pid for e in registry.running(self.home)], 60)
                yield
            finally:
                child.terminate()

    def start(self) -> None:
        started = self.command("status")
        if started.returncode:
            raise RuntimeError(started.stderr.strip())
        self.http.base_url = next(entry.url for entry in registry.running(self.home) if entry.url)
        key = (self.home.path / "owner.key").read_text().strip()
        self.http.headers["Authorization"] = f"Bearer {key}"

    def stop(self) -> None:
        self.command("stop", check=True)

    def brain(self, name: str | None = None) -> Brain:
        return Brain.create(self.http, name)

    def snapshot(self) -> dict[str, object]:
        """A count and a checksum of the rows of every table."""
        with psycopg.connect(LocalPostgres(self.home).url()) as connection:
            tables = "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
            checksum = sql.SQL("SELECT count(*), sum(hashtextextended(t::text, 0)) FROM {} t")
            return {
                name: connection.execute(checksum.format(sql.Identifier(name))).fetchone()
                for (name,) in connection.execute(tables).fetchall()
            }

    def remove(self) -> None:
        LocalPostgres(self.home).discard()


@contextmanager
def scratch_home() -> Iterator[Home]:
    """A home that is removed after a success, and kept to look at after a failure."""
    home = Home(Path(tempfile.mkdtemp(prefix="recollect-")).resolve())
    try:
        yield home
    except BaseException:
        print(f"The data and logs are kept: RECOLLECT_HOME={home.path}", file=sys.stderr)
        raise
    LocalPostgres(home).discard()


@contextmanager
def scratch_server(graph: str, **settings: str) -> Iterator[Server]:
    with scratch_home() as home:
        server = Server(home.path, {"RECOLLECT_GRAPH": graph, **settings})
        try:
            server.start()
            yield server
        finally:
            server.stop()
