"""The services of compose.yaml as plain processes on loopback, with its commands and settings."""

import json
import secrets
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, Protocol, TypeVar
from urllib.parse import urlsplit

import httpx
import psutil
import psycopg
from psycopg import sql

from benchmarks.server import clean_environment, scratch_home
from recollect.client.endpoint import Json
from recollect_api.local import processes
from recollect_api.local.home import Home, cache_folder
from recollect_api.local.neo4j import LocalNeo4j
from recollect_api.local.postgres import LocalPostgres
from recollect_api.local.programs import from_conda_forge
from recollect_api.proof.client import connect

SECRETS = ("POSTGRES_PASSWORD", "SERVICE_PASSWORD", "NEO4J_PASSWORD", "RECOLLECT_OWNER_KEY")
_FILE = Path(__file__).parents[1] / "compose.yaml"
_PORT = "7411"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def compose_config(values: Mapping[str, str]) -> Json:
    """compose.yaml as Compose itself reads it."""
    folder = from_conda_forge(cache_folder() / "docker-compose", "Compose", ["docker-compose"])
    program = next(path for path in folder.rglob("docker-compose") if path.is_file())
    command = [str(program), "--env-file=/dev/null", "-f", str(_FILE), "config", "--format=json"]
    done = subprocess.run(command, env=values, capture_output=True, text=True)
    if done.returncode:
        raise ValueError(done.stderr.strip())
    config: Json = json.loads(done.stdout)
    return config


@dataclass
class Service:
    command: list[str]
    environment: dict[str, str]
    health_check: list[str]
    log: Path
    url: str
    child: "subprocess.Popen[bytes] | None" = None

    def spawn(self) -> None:
        self.child = processes.spawn(self.command, self.log, env=self.environment)

    def wait_until_healthy(self) -> None:
        def settled() -> bool:
            return self.process() is None or self._answers()

        processes.wait_for(settled, 180)
        check = subprocess.run(self.health_check, env={"no_proxy": "*"}, capture_output=True)
        if check.returncode:
            raise processes.failure("a service did not start", self.log)

    def start(self) -> None:
        self.spawn()
        self.wait_until_healthy()

    def process(self) -> psutil.Process | None:
        return psutil.Process(self.child.pid) if self.child and self.child.poll() is None else None

    def stop(self) -> None:
        if process := self.process():
            processes.end(process)

    def _answers(self) -> bool:
        try:
            return httpx.get(f"{self.url}/readyz", trust_env=False, verify=False).is_success
        except httpx.TransportError:
            return False


class Postgres(Protocol):
    def start(self) -> None: ...
    def stop(self) -> object: ...
    def url(self) -> str: ...


P = TypeVar("P", bound=Postgres)


class Team(Generic[P]):
    """Recollect's own Postgres and Neo4j stand in for the images. Nothing restarts by itself."""

    def __init__(
        self, folder: Path, apis: int, workers: int, postgres: Callable[[Home], P]
    ) -> None:
        self._home, self._counts = Home(folder), {"api": apis, "worker": workers}
        self._secrets = {name: secrets.token_hex(24) for name in SECRETS}
        self._secrets["NEO4J_PASSWORD"] = self._home.secret("neo4j.password")
        self._config = compose_config(self._secrets)["services"]
        self.postgres, self.neo4j = postgres(self._home), LocalNeo4j(self._home)
        self.apis: list[Service] = []
        self.workers: list[Service] = []

    def start(self) -> None:
        self.postgres.start()
        self.neo4j.start()
        given = self._config["postgres"]["environment"]
        with psycopg.connect(self.postgres.url(), autocommit=True) as connection:
            role = sql.SQL("CREATE ROLE postgres LOGIN SUPERUSER PASSWORD {}")
            connection.execute(role.format(given["POSTGRES_PASSWORD"]))
            database = sql.Identifier(given["POSTGRES_DB"])
            connection.execute(sql.SQL("CREATE DATABASE {}").format(database))
        migration = self.service("migrate")
        subprocess.run(
            migration.command, env=migration.environment, check=True, capture_output=True
        )
        self.apis = [self.service("api") for _ in range(self._counts["api"])]
        self.workers = [self.service("worker") for _ in range(self._counts["worker"])]
        for service in (*self.apis, *self.workers):
            service.spawn()
        for service in (*self.apis, *self.workers):
            service.wait_until_healthy()

    def stop(self) -> None:
        for service in (*self.apis, *self.workers):
            service.stop()
        self.neo4j.stop()
        self.postgres.stop()

    def http(self, api: int = 0, key: str | None = None) -> httpx.Client:
        return connect(self.apis[api].url, key or self._secrets["RECOLLECT_OWNER_KEY"])

    def service(self, name: str) -> Service:
        """One more container's worth, with a home of its own. It is not started."""
        spec = self._config[name]
        port = str(free_port())
        here = {"0.0.0.0": "127.0.0.1", _PORT: port}
        home = Home(self._home.path / f"{name}-{port}")
        given = {key: self._located(value) for key, value in spec["environment"].items()}
        check = spec.get("healthcheck", {}).get("test", [])[2:]
        return Service(
            [sys.executable, "-m", "recollect_api", *(here.get(w, w) for w in spec["command"])],
            clean_environment() | given | {"RECOLLECT_HOME": str(home.path)},
            [sys.executable, *(word.replace(_PORT, port) for word in check)],
            home.log(name),
            f"http://127.0.0.1:{port}",
        )

    def _located(self, value: str) -> str:
        """A setting with the containers' hosts and volume replaced by what stands in for them."""
        given = urlsplit(value)
        login = given.netloc.rpartition("@")[0]
        if given.hostname == "postgres":
            return f"{given.scheme}://{login}@{given.path}?{urlsplit(self.postgres.url()).query}"
        if given.hostname == "neo4j":
            return f"{given.scheme}://{login}@127.0.0.1:{urlsplit(self.neo4j.url()).port}"
        return str(self._home.path / "journal") if value == "/journal" else value


def scratch_team(apis: int = 2, workers: int = 2) -> AbstractContextManager[Team[LocalPostgres]]:
    return scratch_team_on(LocalPostgres, apis, workers)


@contextmanager
def scratch_team_on(
    postgres: Callable[[Home], P], apis: int = 2, workers: int = 2
) -> Iterator[Team[P]]:
    with scratch_home() as home:
        team = Team(home.path, apis, workers, postgres)
        try:
            team.start()
            yield team
        finally:
            team.stop()
