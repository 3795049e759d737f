"""Other people's Postgres: an older version, roles that own little, and a PgBouncer before it."""

import os
import shutil
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import quote
from uuid import uuid4

import psutil
import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict

from benchmarks.team import free_port
from recollect_api.local import processes
from recollect_api.local.home import Home
from recollect_api.local.postgres import LocalPostgres
from recollect_api.local.programs import from_conda_forge
from tests.support import eventually

PASSWORD = "password"


class Host(LocalPostgres):
    def __init__(self, folder, major):
        super().__init__(Home(folder))
        self.major = major

    def install(self):
        account, programs = super().install()
        folder = account.cache / f"postgresql-{self.major}"
        if folder != programs.parent:
            from_conda_forge(folder, "Postgres", [f"postgresql={self.major}", "pgvector"])
        return account, folder / "bin"

    def database(self, *, vector_schema="public", owner_may="CREATEROLE"):
        """A new database with pgvector, whose owner is no superuser."""
        made = Hosted(self, f"d{uuid4().hex[:12]}")
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE ROLE {made.owner} LOGIN {owner_may} PASSWORD '{PASSWORD}'")
            connection.execute(f"CREATE DATABASE {made.name} OWNER {made.owner}")
        made.sql(
            f"CREATE SCHEMA IF NOT EXISTS {vector_schema} AUTHORIZATION {made.owner};"
            f"CREATE EXTENSION vector SCHEMA {vector_schema}"
        )
        return made


@dataclass
class Hosted:
    host: Host
    name: str

    @property
    def owner(self):
        return f"{self.name}_owner"

    @property
    def service(self):
        return f"{self.name}_service"

    def url(self, role):
        return f"{self.host.url(self.name)}&user={role}&password={PASSWORD}"

    def settings(self):
        return {
            "RECOLLECT_DATABASE_URL": self.url(self.service),
            "RECOLLECT_MIGRATION_URL": self.url(self.owner),
        }

    def sql(self, statement, role=None):
        url = self.url(role) if role else self.host.url(self.name)
        with psycopg.connect(url, autocommit=True) as connection:
            cursor = connection.execute(statement).set_result(-1)
            return cursor.fetchall() if cursor.description else None

    @contextmanager
    def pooler(self, mode="transaction", **settings):
        """Run a PgBouncer with few sessions, and yield a function from a role to its URL there."""
        program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
        if not program and not os.environ.get("CI"):
            pytest.skip("pgbouncer is not installed")
        port = free_port()
        users, config = (self.host.folder / f"pgbouncer-{port}.{end}" for end in ("txt", "ini"))
        users.write_text("".join(f'"{one}" "{PASSWORD}"\n' for one in (self.owner, self.service)))
        settings = {
            "listen_addr": "127.0.0.1",
            "listen_port": port,
            "unix_socket_dir": "",
            "auth_type": "scram-sha-256",
            "auth_file": users,
            "pool_mode": mode,
            "default_pool_size": 8,
            # Each transaction gets another session than the last, as on a busy pooler.
            "server_round_robin": 1,
            "server_login_retry": 0,
            **settings,
        }
        config.write_text(
            f"[databases]\n* = host={conninfo_to_dict(self.host.url())['host']}\n[pgbouncer]\n"
            + "".join(f"{name} = {value}\n" for name, value in settings.items())
        )
        account, log = self.host.install()[0], config.with_suffix(".log")
        for path in (users, config):
            account.give(path)
        child = processes.spawn([*account.prefix, program, config], log, **account.options)
        try:
            eventually(lambda: "process up" in log.read_text() or child.poll() is not None)
            assert child.poll() is None, log.read_text()
            yield lambda role: f"postgresql://{quote(role)}:{PASSWORD}@127.0.0.1:{port}/{self.name}"
        finally:
            if child.poll() is None:
                processes.end(psutil.Process(child.pid))


@contextmanager
def hosting(folder, major):
    host = Host(folder, major)
    try:
        host.start()
        yield host
    finally:
        host.discard()
