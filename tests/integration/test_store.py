"""Migrations and leases, on a database that no worker touches."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psycopg
import pytest

from recollect.errors import SetupError
from recollect.models.erasure import ErasureRequest
from recollect.models.graph import Change, Mark, PassageNode, Size, View
from recollect.models.sources import SourceInput
from recollect.search.term_cache import COMMON, CommonTerms
from recollect.services.access import Access
from recollect.services.erasure.service import erase
from recollect.services.process.journal import Journal
from recollect.services.process.runtime import Runtime
from recollect.services.status import brain_status
from recollect.services.write.gate import write_sources
from recollect.settings import Settings
from recollect.store import brains, jobs, postings
from recollect.store.database import Database
from recollect.store.eligibility import Visible
from recollect.store.progress import progress
from recollect.store.schema import migrations
from recollect.store.wall import EVERY_BRAIN
from recollect.text.hashing import Hasher
from recollect_api.local.postgres import LocalPostgres
from recollect_api.local.programs import tagger
from recollect_graph.networkx_graph import NetworkXGraph
from recollect_workers.indexing import IndexTask
from recollect_workers.lane import Lane
from recollect_workers.projection import Projector
from tests.manual import ROOT
from tests.support import eventually, new_database


@pytest.fixture
def runtime(server, tmp_path):
    database = Database(new_database(server))
    settings, journal = Settings(job_attempts=2), Journal(tmp_path, "i")
    yield Runtime.assemble(settings, database, NetworkXGraph(), tagger, journal, "key")
    database.close()


@pytest.fixture
def access(runtime):
    with runtime.database.connection(EVERY_BRAIN) as connection:
        access = Access(
            "ana",
            brains.create(
                connection,
                "b",
                b"secret",
                runtime.embedders.local_id,
                runtime.extractors.default.id,
            ),
            None,
        )
    write_sources(runtime, access, [SourceInput(text="One."), SourceInput(text="Two.")])
    return access


def claim(runtime, lease_s):
    with runtime.database.connection(EVERY_BRAIN) as connection:
        return jobs.claim(connection, "index", 1000, lease_s, jobs.Rotation(bulk=False))


def test_processes_that_start_together_migrate_once(server):
    url = new_database(server)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: Database(url).close(), range(4)))
    with psycopg.connect(url) as connection:
        applied = connection.execute("SELECT number FROM migrations ORDER BY 1").fetchall()
    assert applied == [(number,) for number in sorted(migrations())]


def test_the_readable_schema_is_what_the_migrations_make(server):
    def made_by(*scripts):
        url = new_database(server)
        with psycopg.connect(url) as connection:
            for script in scripts:
                connection.execute(script)
        pg_dump = LocalPostgres(server.home).install()[1] / "pg_dump"
        dump = subprocess.check_output([pg_dump, "--schema-only", url], text=True)
        # These lines hold a random key.
        return [line for line in dump.splitlines() if not line.startswith("\\")]

    readable = made_by((ROOT / "docs/schema.sql").read_text("utf-8"))
    *earlier, newest = (script for _, script in sorted(migrations().items()))
    assert readable == made_by(*earlier, newest), "bring docs/schema.sql up to date"
    assert readable != made_by(*earlier)


def test_a_newer_database_is_refused(server):
    url = new_database(server)
    Database(url).close()
    with psycopg.connect(url) as connection:
        connection.execute("INSERT INTO migrations (number) VALUES (999)")
    with pytest.raises(SetupError, match="schema 999, newer than"):
        Database(url)


def test_a_leased_job_is_not_handed_out_twice(runtime, access):
    assert len(claim(runtime, 60)) == 2
    assert claim(runtime, 60) == []


def model_jobs(runtime):
    with runtime.database.connection(EVERY_BRAIN) as connection:
        return jobs.claim(connection, "model", 1, 60, jobs.Rotation(bulk=False))


def test_no_model_job_overtakes_an_earlier_job_of_its_scope(runtime, access):
    def queue(connection, *causes):
        made = [jobs.NewJob("model", one.version_id, one.scope_id, False, 4) for one in causes]
        jobs.enqueue(connection, access.brain.id, made)

    write_sources(runtime, access, [SourceInput(text="Three.", scope="theirs")])
    earlier, later, theirs = claim(runtime, 60)
    with runtime.database.transaction(access.brain.id) as connection:
        jobs.finish(connection, [later, theirs])
        queue(connection, later, theirs)
    (unrelated,) = model_jobs(runtime)
    assert unrelated.version_id == theirs.version_id
    with runtime.database.transaction(access.brain.id) as connection:
        jobs.finish(connection, [unrelated])
        jobs.finish(connection, [earlier])
        queue(connection, earlier)
    with runtime.database.transaction(EVERY_BRAIN) as connection:
        (first,) = jobs.claim(connection, "model", 1, 60, jobs.Rotation(bulk=False))
        # Another worker cannot see this lease yet, but only that the row is locked.
        assert (first.version_id, model_jobs(runtime)) == (earlier.version_id, [])
    with runtime.database.connection(access.brain.id) as connection:
        jobs.finish(connection, [first])
    assert [job.version_id for job in model_jobs(runtime)] == [later.version_id]


def test_the_passages_of_one_version_go_to_the_model_in_the_order_of_its_text(runtime, access):
    def queue(start):
        made = jobs.NewJob("model", indexing.version_id, indexing.scope_id, False, 4, start)
        jobs.enqueue(connection, access.brain.id, [made])

    indexing, _ = claim(runtime, 60)
    with runtime.database.transaction(access.brain.id) as connection:
        queue(900)
    assert model_jobs(runtime) == []
    with runtime.database.transaction(access.brain.id) as connection:
        jobs.finish(connection, [indexing])
        queue(0)
    with runtime.database.transaction(EVERY_BRAIN) as connection:
        (first,) = jobs.claim(connection, "model", 1, 60, jobs.Rotation(bulk=False))
        assert (first.part, model_jobs(runtime)) == (0, [])
    with runtime.database.connection(access.brain.id) as connection:
        jobs.fail(connection, first, "refused", retry_in_s=60)
    assert model_jobs(runtime) == []
    with runtime.database.connection(access.brain.id) as connection:
        jobs.retry(connection, Visible(access.brain.id, None))
    (again,) = model_jobs(runtime)
    with runtime.database.connection(access.brain.id) as connection:
        jobs.fail(connection, again, "refused", retry_in_s=None)
    assert [again.part, *(job.part for job in model_jobs(runtime))] == [0, 900]


def test_a_worker_that_lost_its_lease_publishes_nothing(runtime, access):
    stale = claim(runtime, 0)
    lane = Lane(runtime, IndexTask())
    assert [lane.step(), lane.step(), lane.step()] == [True, True, False]
    with runtime.database.connection(EVERY_BRAIN) as connection:
        assert jobs.finish(connection, stale) == set()
    assert brain_status(runtime, access).counts.passages == 2


def test_a_job_that_keeps_killing_its_worker_fails_alone(runtime, access):
    assert [len(claim(runtime, 0)) for _ in range(2)] == [2, 1]
    lane = Lane(runtime, IndexTask())
    while lane.step():
        pass
    status = brain_status(runtime, access)
    assert (status.jobs.failed, status.counts.passages) == (1, 1)
    assert status.jobs.errors == ["a worker stopped while it was running this job"]


def test_a_graph_from_another_history_is_rebuilt(runtime, access):
    Lane(runtime, IndexTask()).step()
    brain, graph = access.brain.id, runtime.graph
    foreign = [PassageNode(n, 1, True, [], []) for n in range(50, 55)]
    graph.apply(brain, Change(graph.mark(brain), Mark(1, "another"), foreign))
    Projector(runtime).catch_up(10)
    assert graph.size(View(brain)) == Size(2, 0)


def test_a_worker_in_mid_job_cannot_publish_what_was_erased(runtime, access):
    class Interrupted(IndexTask):
        def load(self, connection, brain, batch):
            work = super().load(connection, brain, batch)
            erase(runtime, access, ErasureRequest(text="one"))
            return work

    runtime.journal.begin()
    Lane(runtime, Interrupted()).step()
    with runtime.database.connection(EVERY_BRAIN) as connection:
        assert connection.execute("SELECT text FROM passages").fetchall() == [("Two.",)]


def test_common_terms_that_were_read_ahead_are_what_postgres_holds(runtime, access):
    visible, hasher = Visible(access.brain.id), Hasher(access.brain.secret)
    wanted = [hasher.term(term) for term in ("crate", "7", "absent")]

    def write(numbers):
        write_sources(runtime, access, [SourceInput(text=f"Crate {n}.") for n in numbers])
        while Lane(runtime, IndexTask()).step():
            pass
        with runtime.database.connection(EVERY_BRAIN) as connection:
            return progress(connection, visible)

    first = write(range(COMMON))
    common = CommonTerms(Mark(first.graph_seq, first.graph_stamp), 2**20)
    common.read_ahead(runtime.database, visible, 70_000)
    eventually(lambda: common.size)
    head = write([-7])
    with runtime.database.connection(visible.brain) as connection:
        kept = common.read(connection, visible, head, wanted)
        stored = postings.of_terms(connection, visible, wanted)
    assert [kept[term].live for term in wanted] == [COMMON + 1, 2, 0]
    assert all([*kept[term].packed] == [*stored[term].packed] for term in wanted)


def test_the_kept_titles_rule_out_only_what_is_no_title(runtime, access):
    brain, hasher = access.brain, Hasher(access.brain.secret)
    keys = np.array([hasher.entity(key) for key in ("kiln", "loom", "forge", "absent")])

    def write(title, others=0):
        filling = [SourceInput(text=f"crate {n} of the {title}") for n in range(others)]
        sources = [SourceInput(title=title, text="It is in the yard."), *filling]
        for at in range(0, len(sources), 500):
            write_sources(runtime, access, sources[at : at + 500])
        while Lane(runtime, IndexTask()).step():
            pass

    def kept(times=1):
        with runtime.database.connection(brain.id) as connection:
            head = progress(connection, Visible(brain.id))
            left = runtime.titles.among(connection, brain.id, brain.uid, head, keys.repeat(times))
        return np.isin(keys, left).tolist()

    write("Kiln", others=20)
    assert [kept(), kept()] == [[True] * 4, [True, False, False, False]]
    write("Loom")
    assert kept() == [True, True, False, False]
    # After this many changes they are dropped, and read again once that pays.
    write("Forge", others=2000)
    assert [kept(), kept(times=200)] == [[True] * 4, [True, True, True, False]]
    assert runtime.titles.entries(brain.uid)
    runtime.forget(brain.uid)
    assert not runtime.titles.entries(brain.uid)
