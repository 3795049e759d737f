"""A real Recollect server in a home of its own, and a small client for it."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

import httpx
import psycopg
from psycopg import sql

from recollect_api.local import registry
from recollect_api.local.home import Home
from recollect_api.local.postgres import LocalPostgres
from recollect_api.local.processes import wait_for

Json = dict[str, Any]
_BATCH = 500


class Brain:
    """One Brain, through HTTP."""

    def __init__(self, http: httpx.Client, name: str, key_id: str | None = None) -> None:
        self.http, self.name, self.key_id = http, name, key_id
        self.path = f"/v1/brains/{name}"

    def post(self, route: str, **body: Any) -> Json:
        return _answer(self.attempt(route, **body))

    def get(self, route: str, **params: Any) -> Json:
        return _answer(self.http.get(f"{self.path}/{route}", params=params))

    def write(self, sources: Sequence[Json]) -> list[Json]:
        batches = (sources[at : at + _BATCH] for at in range(0, len(sources), _BATCH))
        return [one for batch in batches for one in self.post("sources", sources=batch)["results"]]

    def settle(self, timeout_s: float = 3000) -> None:
        state = self.post("settle", timeout_s=timeout_s)
        if state["pending"] or state["failed"]:
            raise RuntimeError(f"indexing did not finish: {state}")

    def attempt(self, route: str, **body: Any) -> httpx.Response:
        """For a request that may be refused."""
        return self.http.post(f"{self.path}/{route}", json=body)

    def through_key(self, role: str, member: str, scopes: list[str] | None = None) -> "Brain":
        """The same Brain through a new key."""
        grants = [{"brain": self.name, "role": role, "scopes": scopes}]
        made = _answer(self.http.post("/v1/keys", json={"name": member, "grants": grants}))
        headers = {"Authorization": f"Bearer {made['key']}"}
        http = httpx.Client(
            base_url=self.http.base_url, headers=headers, trust_env=False, timeout=3600
        )
        return Brain(http, self.name, made["id"])

    def recall(self, query: str, **options: Any) -> Json:
        return self.post("recall", query=query, **options)


class Server:
    """Started and stopped by the `recollect` command, as a user's would be."""

    def __init__(self, home: Path, settings: Mapping[str, str] | None = None) -> None:
        self.home = Home(home.resolve())
        # The caller's own settings must not point a run at their data.
        kept = {k: v for k, v in os.environ.items() if not k.startswith("RECOLLECT_")}
        self.environment = {**kept, "RECOLLECT_HOME": str(home), **(settings or {})}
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
        name = name or f"b-{uuid4().hex[:12]}"
        _answer(self.http.post("/v1/brains", json={"name": name}))
        return Brain(self.http, name)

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
        """Delete the home, and the Postgres data that it may only link to."""
        shutil.rmtree((self.home.path / "postgres").resolve(), ignore_errors=True)
        shutil.rmtree(self.home.path, ignore_errors=True)


@contextmanager
def scratch_server(graph: str) -> Iterator[Server]:
    """A server whose data is removed after a success, and kept to look at after a failure."""
    server = Server(Path(tempfile.mkdtemp(prefix="recollect-")), {"RECOLLECT_GRAPH": graph})
    try:
        server.start()
        yield server
    except BaseException:
        print(f"The data is kept: RECOLLECT_HOME={server.home.path}", file=sys.stderr)
        raise
    finally:
        server.stop()
    server.remove()


def _answer(response: httpx.Response) -> Json:
    if response.is_error:
        raise RuntimeError(f"{response.request.url.path}: {response.status_code} {response.text}")
    answer: Json = response.json()
    return answer
