"""What recall gathers for each question of a set, kept so that it can be ranked many times."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from uuid import UUID

from benchmarks.corpus import Corpus
from benchmarks.server import Server
from recollect.models.recall import ROUTES, Route
from recollect.search.fetching import fetch
from recollect.search.linking import link
from recollect.search.ranking import Pool
from recollect.services.process.journal import Journal
from recollect.services.process.runtime import Runtime
from recollect.services.recall.preparing import prepare
from recollect.settings import Settings
from recollect.store import brains
from recollect.store.database import Database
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
class Gathered:
    gold: frozenset[str]
    names: dict[bytes, str]
    """By source id."""
    direct: Pool
    """Without the graph."""
    whole: Pool


@contextmanager
def runtime_beside(server: Server) -> Iterator[Runtime]:
    """A second process's view of a server's data."""
    with closing(Database(LocalPostgres(server.home).url())) as database:
        journal = Journal(server.home.path, "unused")
        yield Runtime.assemble(
            Settings.model_construct(), database, NetworkXGraph(), tagger, journal, ""
        )


def gather(runtime: Runtime, brain: Brain, corpus: Corpus) -> list[Gathered]:
    """Writes the corpus first."""
    names = {UUID(id_).bytes: name for id_, name in corpus.write(brain).items()}
    Projector(runtime).catch_up(3600)
    with runtime.database.connection(EVERY_BRAIN) as connection:
        stored = brains.by_name(connection, brain.name)
        assert stored is not None
        search = Search(connection, Eligibility(Visible(stored.id)))

        def pool(text: str, routes: Sequence[Route]) -> Pool:
            indexes, query = prepare(runtime, stored, search, text, routes)
            return link(indexes, fetch(indexes, query, LIMIT), LIMIT).pool

        direct = [route for route in ROUTES if route != "graph"]
        return [
            Gathered(one.gold, names, pool(one.text, direct), pool(one.text, ROUTES))
            for one in corpus.questions
        ]
