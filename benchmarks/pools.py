"""Asking a server's Brains from this process, to see what each stage of a recall works with."""

import hashlib
import json
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import UUID

from benchmarks.corpus import Corpus, Question
from benchmarks.server import Server, scratch_server
from recollect.errors import NotFound
from recollect.models.recall import ROUTES, Asking, Route
from recollect.search.weights import FITTED, Weights
from recollect.services.process.journal import Journal
from recollect.services.process.runtime import Runtime
from recollect.services.recall.preparing import Prepared, prepare_asked
from recollect.settings import Settings
from recollect.store import brains
from recollect.store.database import Connection, Database
from recollect.store.eligibility import Eligibility, Visible
from recollect.store.search import Search
from recollect.store.wall import EVERY_BRAIN
from recollect_api.local.postgres import LocalPostgres
from recollect_api.local.programs import tagger
from recollect_api.proof.client import Brain
from recollect_graph.networkx_graph import NetworkXGraph
from recollect_workers.projection import Projector

LIMIT = 10


@dataclass(frozen=True)
class Loaded:
    """A corpus in a Brain of its own."""

    corpus: Corpus
    brain: Brain
    names: dict[bytes, str]
    """By source id."""


@dataclass(frozen=True)
class Asker:
    """Prepares questions as a recall would."""

    runtime: Runtime
    connection: Connection

    def __call__(
        self, loaded: Loaded, question: Question, routes: Collection[Route] = ROUTES
    ) -> Prepared:
        stored = brains.by_name(self.connection, loaded.brain.name)
        assert stored is not None
        scope = question.scope
        ids = [*brains.scope_ids(self.connection, stored.id, [scope]).values()] if scope else None
        search = Search(self.connection, Eligibility(Visible(stored.id, ids)))
        asking = Asking(conversation=[*question.before])
        return prepare_asked(self.runtime, stored, search, question.text, routes, asking)


@contextmanager
def kept_or_scratch(home: Path | None) -> Iterator[Server]:
    """Run a server in a home that is kept, so that a later run need not index again, or in none."""
    if home is None:
        with scratch_server("networkx") as server:
            yield server
        return
    server = Server(home, {"RECOLLECT_GRAPH": "networkx"})
    try:
        server.start()
        yield server
    finally:
        server.stop()


def load(server: Server, corpus: Corpus) -> Loaded:
    """Write a corpus into the Brain that is named after its content, unless that has been done."""
    name = hashlib.sha256(json.dumps(corpus.sources).encode()).hexdigest()[:16]
    brain, written = Brain(server.http, name), server.home.path / f"{name}.json"
    if not written.exists():
        # An earlier run may have been cut short, and a turn that is written again is a new one.
        with suppress(NotFound):
            brain.delete()
        server.brain(name)
        ids = [result["id"] for result in brain.write(corpus.sources)]
        brain.settle()
        written.write_text(json.dumps(ids))
    ids = json.loads(written.read_text())
    return Loaded(corpus, brain, {UUID(k).bytes: v for k, v in zip(ids, corpus.names, strict=True)})


@contextmanager
def runtime_beside(server: Server) -> Iterator[Runtime]:
    """A second process's view of a server's data."""
    with closing(Database(LocalPostgres(server.home).url())) as database:
        journal = Journal(server.home.path, "unused")
        yield Runtime.assemble(
            Settings.model_construct(), database, NetworkXGraph(), tagger, journal, ""
        )


@contextmanager
def asking(server: Server) -> Iterator[Asker]:
    """Give the means to ask the Brains that a server holds by now."""
    with runtime_beside(server) as runtime:
        Projector(runtime).catch_up(3600)
        with runtime.database.connection(EVERY_BRAIN) as connection:
            yield Asker(runtime, connection)


def put_in_force(weights: Weights) -> None:
    """Have this process rank by other weights."""
    for held, new in zip(FITTED, [dict(part) for part in weights], strict=True):
        assert isinstance(held, dict)
        held.update(new)
