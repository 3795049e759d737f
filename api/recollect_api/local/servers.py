"""The local servers that a process's settings call for, kept running while it needs them."""

import logging
import threading
from contextlib import suppress
from pathlib import Path

import psutil

from recollect.embedding.minilm import model_files
from recollect.errors import RecollectError, SetupError, Unavailable, safe_summary
from recollect.services.process.journal import Journal
from recollect.settings import Settings
from recollect.store.database import Database
from recollect_api.local import processes, programs, registry
from recollect_api.local.home import Home, locked
from recollect_api.local.neo4j import LocalNeo4j
from recollect_api.local.postgres import LocalPostgres
from recollect_graph.neo4j_graph import Neo4jGraph

log = logging.getLogger("recollect.servers")
_WATCH_S = 2.0


class Servers:
    def __init__(self, home: Home, settings: Settings) -> None:
        self._home, self._settings = home, settings
        self._postgres, self._neo4j = LocalPostgres(home), LocalNeo4j(home)
        self._own: list[LocalPostgres | LocalNeo4j] = []
        if not settings.database_url:
            self._own.append(self._postgres)
        if settings.graph == "neo4j" and not settings.neo4j_url:
            self._own.append(self._neo4j)
        self._leaving = threading.Event()
        self._watcher = threading.Thread(target=self._watch, name="servers", daemon=True)

    @property
    def admin_url(self) -> str:
        """The most privileged way into the database that the settings give."""
        given = self._settings.migration_url or self._settings.database_url
        return given.get_secret_value() if given else self._postgres.url()

    def open_database(self) -> Database:
        settings = self._settings
        folder = None if settings.database_url else self._postgres.folder
        if settings.database_url:
            url = settings.database_url.get_secret_value()
            migration_url = settings.migration_url and settings.migration_url.get_secret_value()
        else:
            url, migration_url = self._postgres.service_url(), self._postgres.url()
        return Database(
            url, migration_url or None, settings.database_connections, folder, settings.pool_mode
        )

    def open_neo4j(self, installation: str) -> Neo4jGraph:
        if given := self._settings.neo4j_url:
            return Neo4jGraph(given.get_secret_value(), installation)
        return Neo4jGraph(self._neo4j.url(), installation, self._neo4j.address)

    def install(self) -> None:
        """Download what is missing, with progress on standard error."""
        for server in self._own:
            server.install()
        # Without the models there is still recall by words, and the worker keeps trying.
        with suppress(Unavailable):
            model_files(self._settings.model_dir)
        with suppress(SetupError):
            self.tagger()

    def journal(self, installation: str) -> Journal:
        return Journal(self._settings.journal_dir or self._home.path / "journal", installation)

    def tagger(self) -> Path:
        return self._settings.tagger_dir or programs.tagger()

    def start(self) -> None:
        with locked(self._home.lock("servers")):
            for server in self._own:
                server.start()
        self._watcher.start()

    def leave(self) -> None:
        """Stop the servers, unless another process of this home still runs."""
        self._leaving.set()
        if self._watcher.is_alive():
            self._watcher.join()
        with locked(self._home.lock("servers")):
            if not registry.running(self._home):
                for server in self._own:
                    server.stop()

    def _watch(self) -> None:
        while not self._leaving.wait(_WATCH_S):
            for server in self._own:
                # A home that was deleted must not come back as an empty one.
                if server.process() is None and self._home.path.exists():
                    log.warning("a local server has stopped; starting it again")
                    try:
                        server.start()
                    except (RecollectError, OSError) as error:
                        log.error("%s", safe_summary(error))


def stop_everything(home: Home) -> bool:
    """Stop all that runs in a home. False if nothing did."""
    if not home.path.exists():
        return False
    with locked(home.lock("start")):
        return stop_processes(home)


def stop_processes(home: Home) -> bool:
    """For a caller that holds the home's `start` lock, so that no command starts them again."""
    entries = registry.running(home)
    for entry in entries:
        with suppress(psutil.NoSuchProcess):
            processes.end(psutil.Process(entry.pid))
    return any([LocalNeo4j(home).stop(), LocalPostgres(home).stop(), entries])
