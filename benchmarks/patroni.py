"""Three Postgres servers on loopback, of which Patroni keeps one the primary by way of etcd."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx
import psutil

from benchmarks.team import free_port
from recollect.client.endpoint import Json
from recollect_api.local import processes
from recollect_api.local.home import Home
from recollect_api.local.postgres import LocalPostgres
from recollect_api.local.programs import from_conda_forge, installed

_PATRONI = "patroni[etcd3,psycopg3]==4.1.6"
_NODES = ("a", "b", "c")


def _install_patroni(folder: Path) -> None:
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin/pip", "install", "-q", _PATRONI, "psycopg[binary]"], check=True)


class Cluster:
    def __init__(self, home: Home, *, synchronous: bool) -> None:
        self._home, self._synchronous = home, synchronous
        self._account, self._programs = LocalPostgres(home).install()
        self._folder = LocalPostgres(home).folder
        self._ports = {name: (free_port(), free_port()) for name in _NODES}
        self._etcd = f"127.0.0.1:{free_port()}"
        self._children: dict[str, subprocess.Popen[bytes]] = {}

    def url(self) -> str:
        hosts = ",".join("127.0.0.1" for _ in _NODES)
        ports = ",".join(str(port) for port, _ in self._ports.values())
        return (
            f"postgresql://recollect:{self._home.secret('postgres.password')}@/postgres"
            f"?host={hosts}&port={ports}&target_session_attrs=read-write"
        )

    def start(self) -> None:
        etcd = from_conda_forge(self._account.cache / "etcd", "etcd", ["etcd"]) / "bin/etcd"
        peer = f"http://127.0.0.1:{free_port()}"
        options = {
            "data-dir": self._folder / "etcd",
            "listen-client-urls": f"http://{self._etcd}",
            "advertise-client-urls": f"http://{self._etcd}",
            "listen-peer-urls": peer,
            "initial-advertise-peer-urls": peer,
            "initial-cluster": f"default={peer}",
        }
        self._spawn("etcd", [etcd, *(f"--{name}={value}" for name, value in options.items())])
        for name in _NODES:
            self.start_node(name)
        self.wait_until_whole()

    def start_node(self, name: str) -> None:
        folder = installed(self._account.cache / "patroni", "Patroni", _install_patroni)
        file = self._folder / f"{name}.yml"
        file.write_text(json.dumps(self._configuration(name)))
        self._account.give(file)
        self._spawn(name, [folder / "bin/patroni", file])

    def wait_until_whole(self) -> None:
        def is_whole() -> bool:
            members = self._members()
            streaming = [one["role"] for one in members if one["state"] == "streaming"]
            return len(streaming) == len(_NODES) - 1 and self._synchronous == (
                "sync_standby" in streaming
            )

        processes.wait_for(is_whole, 180)
        if not is_whole():
            raise processes.failure("the cluster did not form", self._home.log("a"))

    def primary(self) -> str:
        return str(next(one["name"] for one in self._members() if one["role"] == "leader"))

    def stall_replication(self, name: str) -> None:
        """Stop a server from sending its log, as a network fault before a crash would."""
        for process in self._postgres_of(name):
            with suppress(psutil.NoSuchProcess):
                if "walsender" in " ".join(process.cmdline()):
                    process.suspend()

    def kill(self, name: str) -> None:
        """Kill a node's Patroni and Postgres at once, as the loss of its machine does."""
        victims, child = self._postgres_of(name), self._children.pop(name)
        child.kill()
        child.wait()
        for process in victims:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        processes.wait_for(lambda: not any(map(processes.is_alive, victims)), 10)
        (self._folder / name / "postmaster.pid").unlink(missing_ok=True)

    def stop(self) -> None:
        for name in list(self._children):
            self.kill(name)

    def _postgres_of(self, name: str) -> list[psutil.Process]:
        data = self._folder / name
        server = processes.recognised(data / "postmaster.pid", str(data))
        return [server, *server.children()] if server else []

    def _members(self) -> list[Json]:
        for _, port in self._ports.values():
            with suppress(httpx.HTTPError, KeyError):
                answer = httpx.get(f"http://127.0.0.1:{port}/cluster", trust_env=False)
                return list(answer.raise_for_status().json()["members"])
        return []

    def _spawn(self, name: str, command: list[str | Path]) -> None:
        self._children[name] = processes.spawn(
            [*self._account.prefix, *command],
            self._home.log(name),
            cwd=self._folder,
            env={"PATH": os.defpath, "LC_ALL": "C", "HOME": str(self._folder)},
            **self._account.options,
        )

    def _configuration(self, name: str) -> Json:
        postgres, rest = (f"127.0.0.1:{port}" for port in self._ports[name])
        password = self._home.secret("postgres.password")
        return {
            "scope": "recollect",
            "name": name,
            "restapi": {"listen": rest, "connect_address": rest},
            "etcd3": {"host": self._etcd},
            "watchdog": {"mode": "off"},
            "bootstrap": {
                "initdb": [{"encoding": "UTF8"}, {"locale": "C"}],
                "dcs": {
                    "ttl": 20,
                    "loop_wait": 2,
                    "retry_timeout": 5,
                    "synchronous_mode": self._synchronous,
                    "synchronous_mode_strict": self._synchronous,
                    "maximum_lag_on_failover": 2**30,
                    "postgresql": {"use_pg_rewind": True, "parameters": {"max_connections": 200}},
                },
            },
            "postgresql": {
                "listen": postgres,
                "connect_address": postgres,
                "data_dir": str(self._folder / name),
                "bin_dir": str(self._programs),
                "pgpass": str(self._folder / f"{name}.pgpass"),
                "parameters": {"unix_socket_directories": ""},
                "pg_hba": [
                    f"host {one} all 127.0.0.1/32 scram-sha-256" for one in ("all", "replication")
                ],
                "authentication": {
                    "superuser": {"username": "recollect", "password": password},
                    "replication": {"username": "replicator", "password": password},
                },
            },
        }
