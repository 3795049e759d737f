"""Recollect as a guest on the oldest Postgres that it runs on, and behind a pooler."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
import pytest

from recollect.errors import Unavailable
from recollect.store import brains
from recollect.store.database import Database
from recollect.store.notices import Notices
from recollect.store.schema import migrations
from recollect.store.wall import EVERY_BRAIN
from recollect_api.proof.client import Brain
from tests.hosts import PASSWORD, hosting
from tests.keep_release import RELEASED
from tests.support import export, imported, notes, put, texts

NEIGHBOUR = """
    CREATE TABLE orders (id serial, brain_id integer, item text);
    INSERT INTO orders (brain_id, item) VALUES (1, 'Quillwort');
    CREATE FUNCTION total() RETURNS bigint LANGUAGE sql AS 'SELECT count(*) FROM orders';
    CREATE SCHEMA billing; CREATE TABLE billing.invoices AS SELECT 7 AS amount
"""
# A row that looks like a dump's own statements must come back as it was.
AWKWARD = "SET transaction_timeout = 0;\n\\.\nCOPY public.brains FROM stdin; public.halfvec kettle"


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    with hosting(tmp_path_factory.mktemp("host"), 16) as running:
        yield running


def run(server, *words, status=0):
    result = server.command(*map(str, words))
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout + result.stderr


def test_a_backup_is_restored_by_an_ordinary_owner_beside_another_program(
    host, new_server, tmp_path
):
    database = host.database(vector_schema="extensions")
    database.sql(NEIGHBOUR, database.owner)
    database.sql("CREATE TABLE locked_away (text text)")
    server = new_server(**database.settings())
    server.start()
    brain = server.brain()
    notes(brain, "I live in Berlin.", "I moved to Lisbon.", "The safe is behind the atlas.")
    run(server, "backup", tmp_path / "backup")
    brain.post("erasures", text="atlas")
    put(brain, "I moved to Porto.", kind="note")
    database.sql("INSERT INTO orders (item) VALUES ('Later')")
    run(server, "restore", tmp_path / "backup", "--yes")

    server.start()
    brain.settle()
    assert texts(brain, "where do I live")[0] == "I moved to Lisbon."
    assert texts(brain, "safe", routes=["semantic"])[0] == "The safe is behind the [erased]."
    assert database.sql("SELECT total(), amount FROM billing.invoices") == [(2, 7)]
    assert database.sql("SELECT relrowsecurity FROM pg_class WHERE relname = 'orders'") == [
        (False,)
    ]
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        database.sql("DELETE FROM orders", database.service)
    assert "failing" not in run(server, "doctor")

    database.sql("CREATE VIEW report AS SELECT name FROM brains", database.owner)
    assert "depend" in run(server, "restore", tmp_path / "backup", "--yes", status=1)
    assert (brain.name,) in database.sql("SET recollect.brain = every; SELECT name FROM report")


def test_a_backup_moves_between_versions_and_schemas(host, new_server, tmp_path):
    local = new_server()
    local.start()
    name = local.brain().name
    put(Brain(local.http, name), AWKWARD)
    run(local, "backup", tmp_path / "out")
    run(local, "stop")

    database = host.database(vector_schema="extensions")
    database.sql(NEIGHBOUR + '; CREATE SCHEMA "Our Memory"', database.owner)
    # The URL's own options must not displace the one with which a dump sees every Brain.
    url = database.url(database.owner) + "&options=-csearch_path%3D%22Our%5C%20Memory%22"
    guest = new_server(RECOLLECT_DATABASE_URL=url)
    shutil.copytree(local.home.path / "journal", guest.home.path / "journal")
    run(guest, "restore", tmp_path / "out", "--yes")
    guest.start()
    put(Brain(guest.http, name), "A second kettle.")
    run(guest, "backup", tmp_path / "back")
    assert database.sql('SELECT count(*) FROM "Our Memory".versions') == [(2,)]

    run(local, "restore", tmp_path / "back", "--yes")
    local.start()
    stored = {item["id"] for item in Brain(local.http, name).get("sources")["items"]}
    assert {Brain(local.http, name).get(f"sources/{id_}")["text"] for id_ in stored} == {
        AWKWARD,
        "A second kettle.",
    }


def test_the_first_releases_backup_opens_on_a_hosted_database(host, new_server):
    database, release = host.database(vector_schema="extensions"), RELEASED / "0.1.0"
    server = new_server(**database.settings())
    shutil.copytree(release / "journal", server.home.path / "journal")
    run(server, "restore", release / "backup", "--yes")
    server.start()
    brain = Brain(server.http, "kept")
    brain.settle()
    assert "Is it raining?" in texts(brain, "wet weather", routes=["semantic"])


def test_a_backup_before_an_upgrade_leaves_the_schema_as_it_is(host, new_server, tmp_path):
    database = host.database()
    first = "".join(migrations()[number] for number in (1, 2, 3))
    database.sql(
        f"{first}; {NEIGHBOUR}; CREATE TABLE migrations (number integer, applied_at timestamptz);"
        "INSERT INTO migrations VALUES (1), (2), (3)",
        database.owner,
    )
    run(new_server(**database.settings()), "backup", tmp_path / "backup")
    assert database.sql("SELECT max(number) FROM migrations") == [(3,)]
    header, _, dump = (tmp_path / "backup").read_bytes().partition(b"\n")
    assert json.loads(header)["schema"] == 3
    # 0.1.0 makes the schema anew, and then runs the whole dump.
    assert b"CREATE EXTENSION" in dump and b"CREATE SCHEMA" not in dump
    assert b"CREATE TABLE public.brains" in dump and b"CREATE TABLE public.orders" not in dump


def test_a_restore_is_the_way_back_from_a_newer_schema(host, new_server, tmp_path):
    database = host.database()
    server = new_server(**database.settings())
    server.start()
    run(server, "backup", tmp_path / "backup")
    database.sql(
        "INSERT INTO migrations (number) VALUES (999);"
        "CREATE TABLE later (brain_id integer REFERENCES brains);"
        "COMMENT ON TABLE later IS 'Part of Recollect.'",
        database.owner,
    )
    assert "newer than" in run(server, "backup", tmp_path / "other", status=1)
    run(server, "restore", tmp_path / "backup", "--yes")
    query = "SELECT to_regclass('later'), obj_description('brains'::regclass, 'pg_class')"
    assert database.sql(query) == [(None, "Part of Recollect.")]


def test_default_privileges_give_other_roles_nothing(host, new_server, tmp_path):
    database = host.database()
    anon = f"{database.name}_anon"
    database.sql(f"CREATE ROLE {anon} LOGIN PASSWORD '{PASSWORD}'")
    database.sql(f"ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO {anon}", database.owner)
    database.sql(NEIGHBOUR, database.owner)
    server = new_server(**database.settings())
    readable = "SELECT DISTINCT table_name FROM information_schema.table_privileges"
    readable += f" WHERE grantee = '{anon}' AND table_schema = 'public'"
    server.start()
    assert database.sql(readable) == [("orders",)]
    run(server, "backup", tmp_path / "backup")
    run(server, "restore", tmp_path / "backup", "--yes")
    assert database.sql(readable) == [("orders",)]

    add_key = (
        "INSERT INTO keys (hash, name, member) VALUES (gen_random_uuid()::text::bytea, '', '')"
    )
    database.sql(f"{add_key}; GRANT ALL ON keys, sessions TO {anon}")
    assert database.sql("SELECT count(*) FROM keys") == [(1,)]
    assert database.sql("SELECT count(*) FROM keys", anon) == [(0,)]
    with pytest.raises(psycopg.errors.InsufficientPrivilege, match="row-level security"):
        database.sql(add_key, anon)


def test_an_owner_who_could_bypass_the_wall_stays_behind_it(host):
    database = host.database(owner_may="CREATEROLE BYPASSRLS")
    with closing(Database(database.url(database.owner))) as opened:
        with opened.connection(EVERY_BRAIN) as connection:
            first, _ = two_brains(connection)
        with opened.connection(first.id) as connection:
            assert connection.execute("SELECT name FROM brains").fetchall() == [("a",)]


@pytest.mark.parametrize("neon", [False, True])
def test_only_neon_is_sent_a_plain_password(host, new_server, neon):
    database = host.database()
    database.sql(f"ALTER DATABASE {database.name} SET log_statement = ddl")
    if neon:
        database.sql(f"ALTER DATABASE {database.name} SET neon.forward_ddl = on")
    run(new_server(**database.settings()), "migrate")
    sent = f'ALTER ROLE "{database.service}" LOGIN PASSWORD \''
    sent += PASSWORD if neon else "SCRAM-SHA-256$"
    assert sent in host._home.log("postgres").read_text()
    assert database.sql("SELECT count(*) > 0 FROM migrations", database.service) == [(True,)]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("ALTER DATABASE {name} SET default_transaction_read_only = on", "read-only"),
        ("ALTER DATABASE {name} SET search_path = nowhere", "search_path names no schema"),
        ("REVOKE USAGE ON SCHEMA extensions FROM {service}", "USAGE on that schema"),
        ("UPDATE pg_extension SET extversion = '0.5.1' WHERE extname = 'vector'", "too old"),
        (
            "CREATE SCHEMA app; GRANT ALL ON SCHEMA app TO {service};"
            "CREATE TABLE app.migrations (batch integer); CREATE TABLE app.jobs ();"
            "ALTER DATABASE {name} SET search_path = app",
            "another program uses the names jobs, migrations",
        ),
    ],
)
def test_doctor_and_a_start_name_what_cannot_work(host, new_server, change, cause):
    database = host.database(vector_schema="extensions")
    Database(*database.settings().values()).close()
    server = new_server(RECOLLECT_DATABASE_URL=database.url(database.service))
    assert "pgvector" in run(server, "doctor")
    database.sql(change.format(name=database.name, service=database.service))
    assert cause in run(server, "doctor", status=1)
    assert cause in run(server, "migrate", status=1)


def test_a_server_that_turns_read_only_is_an_outage_that_ends_by_itself(host):
    database = host.database()
    with closing(Database(database.url(database.owner))) as opened:
        with pytest.raises(Unavailable, match="read-only"), opened.connection(EVERY_BRAIN) as old:
            old.execute("SET default_transaction_read_only = on")
            two_brains(old)
        with opened.connection(EVERY_BRAIN) as connection:
            assert len(two_brains(connection)) == 2


def two_brains(connection):
    query = "INSERT INTO spaces VALUES (DEFAULT, 'f', 1, 'm') RETURNING id"
    ((space,),) = connection.execute(query)
    return [brains.create(connection, name, b"s", space, "any/1") for name in "ab"]


def test_the_proof_and_the_matrix_pass_behind_pgbouncer(host, new_server, tmp_path):
    database = host.database(vector_schema="extensions")
    database.sql(f"ALTER DATABASE {database.name} SET timezone = 'Asia/Tokyo'")
    with database.pooler() as url:
        server = new_server(
            **database.settings() | {"RECOLLECT_DATABASE_URL": url(database.service)}
        )
        server.start()
        run(server, "prove", "--out", tmp_path)
        report = json.loads((tmp_path / "report.json").read_text())
        assert list(report["lifecycle"].values()) == ["pass"] * 15
        assert [[*row.values()] for row in report["contradictions"].values()] == [["pass"] * 6] * 12

        brain = server.brain()
        put(brain, {"text": "The kettle is red.", "occurred_at": "2024-03-01T23:30:00Z"})
        (item,) = imported(server, export(brain)).recall("kettle")["items"]
        assert item["occurred_at"] == "2024-03-01T23:30:00Z"
        run(server, "backup", tmp_path / "backup")

        other = new_server(**server.environment | {"RECOLLECT_HOME": str(tmp_path / "other")})
        assert "another erasure journal" in run(other, "worker", status=1)
        run(server, "stop")


def test_a_pooler_never_shows_one_brain_to_another_or_to_the_next_client(host):
    database = host.database()
    with (
        database.pooler(default_pool_size=3) as url,
        closing(Database(url(database.owner))) as pool,
    ):
        with pool.connection(EVERY_BRAIN) as connection:
            made = two_brains(connection)

        def seen(turn):
            brain = made[turn % 2]
            opened = pool.transaction if turn % 3 else pool.connection
            with opened(brain.id) as connection:
                found = [connection.execute("SELECT name FROM brains").fetchall() for _ in range(3)]
            return found == [[(brain.name,)]] * 3

        with ThreadPoolExecutor(8) as threads:
            assert all(threads.map(seen, range(300)))
        with psycopg.connect(url(database.owner), autocommit=True, prepare_threshold=None) as next_:
            left = "SELECT count(*), current_setting('enable_seqscan') FROM brains"
            assert {next_.execute(left).fetchone() for _ in range(6)} == {(0, "on")}


def test_behind_a_pooler_a_process_still_learns_of_changes_and_deletions(host):
    database = host.database()
    with database.pooler() as url, closing(Database(url(database.owner))) as pool:
        with pool.connection(EVERY_BRAIN) as connection:
            changed, deleted = two_brains(connection)
        notices = Notices(pool).follow(0.1)
        assert set(iter(notices.__next__, None)) == {changed.id, deleted.id}
        assert next(notices) is None
        database.sql("UPDATE brains SET graph_seq = 1 WHERE name = 'a'")
        database.sql("DELETE FROM brains WHERE name = 'b'")
        assert set(iter(notices.__next__, None)) == {changed.id, deleted.uid}


@pytest.mark.parametrize(
    ("pooler", "setting", "command", "cause"),
    [
        ({}, "session", "doctor", "the pooler shares sessions"),
        ({"mode": "statement"}, "auto", "doctor", "statement pooling"),
        ({}, "auto", "backup", "direct address"),
        ({"mode": "session", "ignore_startup_parameters": "options"}, "auto", "backup", "direct"),
    ],
)
def test_what_a_pooler_cannot_do_is_named(
    host, new_server, tmp_path, pooler, setting, command, cause
):
    database = host.database()
    Database(database.url(database.owner)).close()
    with database.pooler(**pooler) as url:
        server = new_server(RECOLLECT_DATABASE_URL=url(database.owner), RECOLLECT_POOL_MODE=setting)
        words = [command, tmp_path / "backup"] if command == "backup" else [command]
        assert cause in run(server, *words, status=1)
    assert not (tmp_path / "backup").exists()


def test_a_pooler_that_keeps_sessions_may_be_used_with_them(host):
    database = host.database()
    with database.pooler("session") as url:
        for mode, pooled in (("auto", True), ("session", False)):
            with closing(Database(url(database.owner), pool_mode=mode)) as opened:
                assert opened.pooled == pooled


def test_sharding_without_citus_is_refused_and_changes_nothing(host, new_server):
    database = host.database()
    server = new_server(**database.settings())
    assert "CREATE EXTENSION citus" in run(server, "migrate", "--citus", status=1)
    assert database.sql("SELECT to_regclass('brains')") == [(None,)]
    assert "up to date" in run(server, "migrate")
