"""The home's own Neo4j Community server, with Bolt on loopback and nothing else."""

import socket
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil

from recollect.errors import Unavailable
from recollect_api.local import neo4j_install, processes
from recollect_api.local.home import Home, locked, write_private
from recollect_graph.neo4j_driver import change_password, ping

_FACTORY_PASSWORD = "neo4j"
_START_S = 180
_JVM = [
    "-Xmx1g",
    "-XX:+UseSerialGC",
    "-XX:+ExitOnOutOfMemoryError",
    *(
        f"--add-opens=java.base/{name}=ALL-UNNAMED"
        for name in ("java.nio", "java.io", "sun.nio.ch")
    ),
]
_CONFIG = """\
server.bolt.listen_address=127.0.0.1:{port}
server.bolt.advertised_address=127.0.0.1:{port}
server.http.enabled=false
server.https.enabled=false
dbms.security.auth_enabled=true
dbms.usage_report.enabled=false
client.allow_telemetry=false
server.bolt.telemetry.enabled=false
server.memory.pagecache.size=256m
db.tx_log.preallocate=false
db.tx_log.rotation.retention_policy=keep_none
"""


class LocalNeo4j:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._folder = home.path / "neo4j"
        self._child: subprocess.Popen[bytes] | None = None

    def url(self, password: str | None = None) -> str:
        password = password or self._home.secret("neo4j.password")
        return f"bolt://neo4j:{password}@127.0.0.1:{self._port()}/neo4j"

    def address(self) -> tuple[str, int]:
        """Return where the server listens now. A restart moves it if its port is taken."""
        return "127.0.0.1", self._port()

    def install(self) -> tuple[Path, Path]:
        return neo4j_install.java(), neo4j_install.jars()

    def process(self) -> psutil.Process | None:
        return processes.recognised(self._folder / "pid", f"--home-dir={self._folder}")

    def start(self) -> None:
        """Return once the server answers queries, whoever started it."""
        with locked(self._home.lock("neo4j")):
            process = self.process() or self._spawn()
            processes.wait_for(lambda: not processes.is_alive(process) or self._ready(), _START_S)
            if not (processes.is_alive(process) and self._ready()):
                raise processes.failure("Neo4j did not start", self._home.log("neo4j"))

    def stop(self) -> bool:
        with locked(self._home.lock("neo4j")):
            if process := self.process():
                processes.end(process)
            return process is not None

    def _port(self) -> int:
        return int((self._folder / "port").read_text())

    def _choose_port(self) -> int:
        """Return the last port if it is free, so that a URL that was given out still works."""
        with socket.socket() as probe:
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                probe.bind(("127.0.0.1", self._port()))
            except (OSError, ValueError):
                probe.bind(("127.0.0.1", 0))
            return int(probe.getsockname()[1])

    def _spawn(self) -> psutil.Process:
        java, jars = self.install()
        port = self._choose_port()
        config = self._home.folder("neo4j") / "conf"
        config.mkdir(exist_ok=True)
        write_private(self._folder / "port", str(port))
        write_private(config / "neo4j.conf", _CONFIG.format(port=port))
        entry_point = ["-cp", f"{jars}/*", "org.neo4j.server.CommunityEntryPoint"]
        options = [f"--home-dir={self._folder}", f"--config-dir={config}", "--console-mode"]
        self._child = processes.spawn(
            [java, *_JVM, *entry_point, *options], self._home.log("neo4j"), cwd=self._folder
        )
        write_private(self._folder / "pid", str(self._child.pid))
        return psutil.Process(self._child.pid)

    def _ready(self) -> bool:
        try:
            ping(self.url())
        except Unavailable as error:
            if error.code == "graph_auth":
                with suppress(Unavailable):
                    password = self._home.secret("neo4j.password")
                    change_password(self.url(_FACTORY_PASSWORD), _FACTORY_PASSWORD, password)
            return False
        return True
