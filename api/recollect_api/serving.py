"""Putting a process together: its servers, its runtime, a worker and the API."""

import logging
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress

import uvicorn

from recollect.claims.loader import Language
from recollect.embedding.minilm import MiniLM
from recollect.erasure.replay import replay
from recollect.errors import SetupError, Unavailable
from recollect.graph import Graph
from recollect.runtime import Runtime
from recollect.settings import Settings, load_settings
from recollect.store import brains
from recollect.store.database import Database
from recollect_api.http.app import create_app
from recollect_api.local.home import Home
from recollect_api.local.registry import registered
from recollect_api.local.servers import Servers
from recollect_graph.neo4j_graph import Neo4jGraph
from recollect_graph.networkx_graph import NetworkXGraph
from recollect_workers.worker import Worker

log = logging.getLogger("recollect")


def serve(host: str, port: int, *, with_worker: bool) -> None:
    """Run the API until the process is told to stop."""
    with _listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
        url = f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
        with _process(url) as runtime, Worker(runtime, jobs=with_worker, serving=True):
            log.info("serving at %s with the %s graph", url, runtime.graph.name)
            config = uvicorn.Config(
                create_app(runtime),
                log_level="warning",
                # Paths and query strings hold users' words.
                access_log=False,
                server_header=False,
                timeout_keep_alive=75,
                timeout_graceful_shutdown=10,
            )
            uvicorn.Server(config).run([listener])


def work() -> None:
    """Run a worker alone until the process is told to stop."""
    with _process(None) as runtime, Worker(runtime, jobs=True, serving=False):
        log.info("working")
        while True:
            signal.pause()


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        raise SetupError(f"cannot listen on {host} port {port}: {error.strerror}") from None
    # Inherited by each connection. Without it a small answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def _process(url: str | None) -> Iterator[Runtime]:
    settings, home = load_settings(), Home.from_environment()
    owner_key = home.owner_key()
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, lambda *_: sys.exit(0))

    servers = Servers(home, settings)
    servers.install()
    with ExitStack() as stack:
        stack.callback(servers.leave)
        stack.enter_context(registered(home, url, settings.graph))
        servers.start()
        yield _open(stack, settings, servers, owner_key)


def _open(stack: ExitStack, settings: Settings, servers: Servers, owner_key: str) -> Runtime:
    """A graph or model that is down does not stop a start: the worker keeps trying both."""
    database = stack.enter_context(closing(Database(servers.database_url)))
    embedder = MiniLM(settings.model_dir)
    with database.connection() as connection:
        installation = brains.installation_id(connection)
        space_id = brains.register_space(connection, embedder.space)
    journal = servers.journal(installation)
    if redone := replay(database, journal):
        log.warning(
            "%d erasures in the journal were missing from the database, and were redone", redone
        )
    with suppress(Unavailable):
        embedder.load()

    graph: Graph = NetworkXGraph()
    if settings.graph == "neo4j":
        graph = Neo4jGraph(servers.neo4j_url, installation)
        with suppress(Unavailable):
            graph.prepare()
    stack.callback(graph.close)
    language = Language(servers.tagger, embedder)
    return Runtime(settings, database, graph, embedder, language, journal, space_id, owner_key)
