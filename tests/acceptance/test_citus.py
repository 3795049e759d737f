"""Recollect sharded by Brain. `CITUS_URL` is a superuser's, on a coordinator with two workers."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from uuid import uuid4

import httpx
import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from benchmarks.server import Server
from tests.support import eventually, export, imported, notes, put, texts

pytestmark = pytest.mark.skipif(
    not os.environ.get("CITUS_URL"), reason="CITUS_URL names no coordinator of Citus"
)


@dataclass
class Cluster:
    database: str
    workers: list[tuple[str, int]]

    def url(self, node=None, **more):
        place = dict(zip(("host", "port"), node or (), strict=False))
        return make_conninfo(os.environ["CITUS_URL"], **{"dbname": self.database} | place | more)

    def sql(self, statement, *params, node=None, **more):
        with psycopg.connect(self.url(node, **more), autocommit=True) as connection:
            cursor = connection.execute(statement, params or None)
            return cursor.fetchall() if cursor.description else None

    def id_of(self, brain):
        return self.sql("SELECT id FROM brains WHERE name = %s", brain.name)[0][0]

    def place_of(self, brain):
        """Return the Brain's shard, and the worker that holds it."""
        ((shard, *node),) = self.sql(
            "SELECT shardid, nodename, nodeport FROM pg_dist_shard_placement"
            " WHERE shardid = get_shard_id_for_distribution_column('brains', %s::int)",
            self.id_of(brain),
        )
        return shard, tuple(node)

    @contextmanager
    def locked_apart_from(self, brain):
        """Lock every shard that is not this Brain's, so that a statement which reads one waits."""
        shards = self.sql(
            "SELECT shard_name, nodename, nodeport FROM citus_shards"
            " WHERE citus_table_type = 'distributed'"
            " AND shardid <> get_shard_id_for_distribution_column(table_name, %s::int)",
            self.id_of(brain),
        )

        def lock_all():
            """The job loops read every shard, and would deadlock with one who waited."""
            with suppress(psycopg.errors.LockNotAvailable), ExitStack() as stack:
                for node in self.workers:
                    held = stack.enter_context(psycopg.connect(self.url(node)))
                    held.execute("SET citus.enable_manual_changes_to_shards = on")
                    names = ", ".join(name for name, *at in shards if (*at,) == node)
                    held.execute(f"LOCK {names} NOWAIT")
                return stack.pop_all()

        with eventually(lock_all):
            yield


@pytest.fixture(scope="module")
def cluster():
    given = conninfo_to_dict(os.environ["CITUS_URL"])
    home = Cluster(given.get("dbname", "postgres"), [])
    made = Cluster(
        f"d{uuid4().hex[:12]}", home.sql("SELECT * FROM citus_get_active_worker_nodes()")
    )
    for node in (None, *made.workers):
        home.sql(f"CREATE DATABASE {made.database}", node=node)
        made.sql("CREATE EXTENSION citus", node=node)
    made.sql("SELECT citus_set_coordinator_host(%s, %s::int)", given["host"], given["port"])
    for node in made.workers:
        made.sql("SELECT citus_add_node(%s, %s::int)", *node)
    yield made
    for node in (None, *made.workers):
        home.sql(f"DROP DATABASE {made.database} WITH (FORCE)", node=node)
        home.sql(f"DROP ROLE IF EXISTS {made.database}", node=node)


@pytest.fixture(scope="module")
def sharded(cluster, tmp_path_factory):
    """A server whose database had a Brain in it before it was sharded."""
    settings = {"RECOLLECT_DATABASE_URL": cluster.url(user=cluster.database)}
    settings["RECOLLECT_MIGRATION_URL"] = cluster.url()
    server = Server(tmp_path_factory.mktemp("citus"), settings)
    try:
        server.start()
        notes(server.brain("earlier"), "The kettle is red.", "The kettle is blue now.")
        server.stop()
        for _ in range(2):
            migrated = server.command("migrate", "--citus")
            assert migrated.returncode == 0, migrated.stderr
        server.start()
        yield server
    finally:
        server.stop()


def test_what_was_stored_before_is_kept_on_the_workers_alone(cluster, sharded):
    answer = sharded.http.post("/v1/brains/earlier/recall", json={"query": "kettle"}).json()
    assert answer["items"][0]["text"] == "The kettle is blue now."
    assert cluster.sql("SELECT pg_relation_size('versions')") == [(0,)]
    assert sharded.http.post("/v1/brains", json={"name": "earlier"}).status_code == 409


def test_the_proof_and_the_matrix_pass(sharded, tmp_path):
    assert sharded.command("prove", "--out", str(tmp_path)).returncode == 0
    report = json.loads((tmp_path / "report.json").read_text())
    assert list(report["lifecycle"].values()) == ["pass"] * 15
    assert [[*row.values()] for row in report["contradictions"].values()] == [["pass"] * 6] * 12
    assert sharded.command("doctor").returncode == 0


def test_a_recall_reads_one_shard_of_one_worker(cluster, sharded):
    brain = sharded.brain()
    notes(brain, "Billing uses MySQL.", "Billing uses Postgres now, not MySQL.")
    put(brain, {"title": "Billing", "text": "Team Osprey runs it."})
    reader = brain.through_key("reader", "ana")
    asked = ["What does Billing use?", '"Team Osprey" last week']
    before = [texts(reader, query) for query in asked]
    with cluster.locked_apart_from(brain):
        reader.http.timeout = 30
        assert all(before)
        assert [texts(reader, query) for query in asked] == before
        with pytest.raises(httpx.ReadTimeout):
            sharded.http.get("/v1/brains", timeout=2)


def test_the_wall_holds_on_the_workers(cluster, sharded):
    mine, theirs = sharded.brain(), sharded.brain()
    put(mine, "Mine.")
    put(theirs, "Theirs.")
    with psycopg.connect(cluster.url(user=cluster.database)) as connection:
        assert connection.execute("SELECT text FROM versions").fetchall() == []
        connection.execute("SET LOCAL citus.propagate_set_commands = local")
        connection.execute(f"SET LOCAL recollect.brain = '{cluster.id_of(mine)}'")
        assert connection.execute("SELECT text FROM versions").fetchall() == [("Mine.",)]
        other = "SELECT text FROM versions WHERE brain_id = %s"
        assert connection.execute(other, [cluster.id_of(theirs)]).fetchall() == []


def test_a_brain_moves_between_workers_while_it_is_in_use(cluster, sharded):
    brain, written = sharded.brain(), []

    def write_and_recall():
        written.append(f"Crate CR-{len(written):04} was loaded.")
        put(brain, written[-1])
        assert texts(brain, written[-1].split()[1], routes=["exact"]) == written[-1:]

    write_and_recall()
    shard, source = cluster.place_of(brain)
    target = next(node for node in cluster.workers if node != source)
    move = "SELECT citus_move_shard_placement(%s::bigint, %s, %s::int, %s, %s::int)"
    with ThreadPoolExecutor(1) as pool:
        moving = pool.submit(cluster.sql, move, shard, *source, *target)
        while not moving.done():
            write_and_recall()
        moving.result()
    assert len(written) > 2
    write_and_recall()
    assert cluster.place_of(brain)[1] == target
    copy = imported(sharded, export(brain))
    for one in (brain, copy):
        assert sorted(texts(one, "crate loaded", limit=100, max_bytes=60_000)) == written[:100]

    brain.post("erasures", text="CR-0000")
    assert "CR-0000" not in str(texts(brain, "CR-0000", mode="history"))
    left_behind = f"SELECT to_regclass('brains_{shard}')"
    eventually(lambda: cluster.sql(left_behind, node=source) == [(None,)])


def test_a_backup_is_refused_with_the_way_to_make_one(sharded, tmp_path):
    refused = sharded.command("backup", str(tmp_path / "backup"))
    assert refused.returncode == 1
    assert "sharded" in refused.stderr
    assert "recollect export" in refused.stderr
