"""Putting a process together: its servers and its runtime. What cannot work is refused here."""

import logging
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from recollect.errors import SetupError, Unavailable
from recollect.models.graph import Graph
from recollect.services.admin.embedder_choice import follow_the_server
from recollect.services.admin.extractor_choice import follow_installed_versions
from recollect.services.erasure.replay import replay
from recollect.services.process.runtime import Runtime
from recollect.settings import Settings, load_settings
from recollect.store import brains, operations
from recollect.store.wall import EVERY_BRAIN
from recollect_api.http.logs import start_logging
from recollect_api.local.home import Home
from recollect_api.local.registry import registered
from recollect_api.local.servers import Servers
from recollect_graph.networkx_graph import NetworkXGraph

log = logging.getLogger("recollect")


@contextmanager
def process(url: str | None) -> Iterator[Runtime]:
    """`url` is where it serves the API, if it does."""
    settings, home = load_settings(), Home.from_environment()
    owner_key = home.owner_key()
    start_logging(settings.log_level)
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
    database = stack.enter_context(closing(servers.open_database()))
    with database.connection(EVERY_BRAIN) as connection:
        installation = brains.installation_id(connection)
    journal = servers.journal(installation)
    if redone := replay(database, journal):
        log.warning(
            "%d erasures in the journal were missing from the database, and were redone", redone
        )
    journal.require_writable()
    graph: Graph = NetworkXGraph()
    if settings.graph == "neo4j":
        graph = _neo4j(servers, installation)
    stack.callback(graph.close)
    runtime = Runtime.assemble(settings, database, graph, servers.tagger, journal, owner_key)
    _agree_with_others(runtime)
    follow_the_server(runtime)
    follow_installed_versions(runtime)
    runtime.embedders.load_those_in_use()
    return runtime


def _neo4j(servers: Servers, installation: str) -> Graph:
    graph = servers.open_neo4j(installation)
    try:
        graph.prepare()
    except Unavailable as error:
        if error.code == "graph_auth":
            graph.close()
            raise SetupError(f"RECOLLECT_NEO4J_URL: {error}") from None
    return graph


def _agree_with_others(runtime: Runtime) -> None:
    database = runtime.database
    own = {
        "another RECOLLECT_GRAPH": runtime.settings.graph,
        "another erasure journal; share RECOLLECT_JOURNAL_DIR": runtime.journal.identity(),
        "another RECOLLECT_EMBEDDER": str(runtime.embedders.local_id),
    }
    database.set_application_name(operations.application_name(" ".join(own.values())))
    for setup in operations.setups(database):
        for (difference, ours), theirs in zip(own.items(), setup.split(), strict=False):
            if ours != theirs:
                raise SetupError(f"a process that runs on this database has {difference}")
