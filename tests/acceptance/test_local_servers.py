"""Installing, starting, reusing and stopping the local servers."""

import os
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from recollect.errors import SetupError
from recollect_api.local import registry
from recollect_api.local.neo4j import LocalNeo4j
from recollect_api.local.postgres import LocalPostgres
from recollect_api.local.processes import is_alive
from recollect_api.local.programs import installed
from tests.support import eventually, new_database, put, titles

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")


def remember_and_recall(server, **options):
    saved = server.command("remember", "The ferry leaves at noon.", **options)
    assert saved.returncode == 0, saved.stderr
    assert "The ferry leaves at noon." in server.command("recall", "ferry", **options).stdout


def test_stop_ends_every_process_and_the_data_stays(new_server):
    server = new_server()
    remember_and_recall(server)
    postgres = LocalPostgres(server.home).process()
    api = psutil.Process(registry.running(server.home)[0].pid)
    assert postgres.net_connections("inet") == []
    assert {c.laddr.ip for c in api.net_connections("inet")} == {"127.0.0.1"}
    assert stat.S_IMODE((server.home.path / "owner.key").stat().st_mode) == 0o600

    assert server.command("stop").stdout == "Stopped.\n"
    assert not is_alive(postgres) and not is_alive(api)
    assert server.command("stop").stdout == "Nothing was running.\n"
    assert "The ferry leaves at noon." in server.command("recall", "ferry").stdout


def test_commands_started_at_once_share_one_server(new_server):
    server = new_server()
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda n: server.command("remember", f"Note {n}"), range(3)))
    assert [result.returncode for result in results] == [0, 0, 0]
    assert len(registry.running(server.home)) == 1
    assert "sources: 3," in server.command("status").stdout


def test_a_start_after_kill_9_ignores_stale_files(new_server):
    server = new_server()
    remember_and_recall(server)
    killed = [
        psutil.Process(registry.running(server.home)[0].pid),
        LocalPostgres(server.home).process(),
    ]
    for process in killed:
        process.kill()
    eventually(lambda: not any(map(is_alive, killed)))

    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander:
        pid_file = server.home.path / "postgres/data/postmaster.pid"
        pid_file.write_text(pid_file.read_text().replace(str(killed[1].pid), str(bystander.pid), 1))
        assert "The ferry leaves at noon." in server.command("recall", "ferry").stdout
        server.stop()
        assert bystander.poll() is None
        bystander.communicate(b"\n")


def test_a_killed_postgres_comes_back_by_itself(new_server):
    server = new_server()
    remember_and_recall(server)
    old = LocalPostgres(server.home).process()
    old.kill()
    eventually(lambda: LocalPostgres(server.home).process() not in (None, old))
    eventually(lambda: "The ferry leaves" in server.command("recall", "ferry").stdout)
    assert server.command("remember", "Another note.").returncode == 0


def test_a_long_and_odd_home_path_works_and_keeps_its_mode(new_server, tmp_path):
    home = tmp_path / ("a long, 'odd' nämé " * 6)
    home.mkdir(mode=0o750)
    remember_and_recall(new_server(home))
    assert stat.S_IMODE(home.stat().st_mode) == 0o750


@as_root
def test_root_without_user_namespaces_falls_back_to_nobody(new_server, tmp_path):
    (tmp_path / "unshare").write_text("#!/bin/sh\nexit 1\n")
    (tmp_path / "unshare").chmod(0o755)
    server = new_server(PATH=f"{tmp_path}:{os.environ['PATH']}")
    remember_and_recall(server)
    assert LocalPostgres(server.home).process().username() == "nobody"
    assert stat.S_IMODE(server.home.path.stat().st_mode) == 0o700
    server.stop()
    assert (
        "The ferry leaves at noon."
        in new_server(server.home.path).command("recall", "ferry").stdout
    )


@as_root
def test_an_ordinary_user_runs_postgres_directly(new_server):
    as_user = ["unshare", "--user", "--map-user=daemon", "--map-group=1"]
    if subprocess.run([*as_user, "true"]).returncode:
        pytest.skip("user namespaces are forbidden here")
    server = new_server()
    command = [*as_user, sys.executable, "-m", "recollect_api", "remember", "A note."]
    result = subprocess.run(command, env=server.environment, capture_output=True, text=True)
    assert result.stdout.startswith("created "), result.stderr


def test_the_two_urls_use_someone_elses_servers(neo4j_server, new_server):
    server = new_server(
        RECOLLECT_DATABASE_URL=new_database(neo4j_server),
        RECOLLECT_NEO4J_URL=LocalNeo4j(neo4j_server.home).url(),
    )
    server.start()
    brain = server.brain()
    put(brain, "Invoices come from Ledgerline.", {"title": "Ledgerline", "text": "Priya runs it."})
    assert brain.get("status")["graph"] == "neo4j"
    assert titles(brain, "invoices") == [None, "Ledgerline"]
    assert not {"postgres", "neo4j"} & {path.name for path in server.home.path.iterdir()}
    server.stop()
    assert neo4j_server.http.get("/healthz").status_code == 200


def test_neo4j_listens_only_for_bolt_on_loopback(neo4j_server):
    sockets = LocalNeo4j(neo4j_server.home).process().net_connections("inet")
    (listening,) = [one.laddr.ip for one in sockets if one.status == psutil.CONN_LISTEN]
    assert listening.removeprefix("::ffff:") == "127.0.0.1"


@pytest.mark.parametrize(
    ("settings", "names"),
    [
        ({"RECOLLECT_GRAPH": "dgraph"}, "RECOLLECT_GRAPH: "),
        ({"RECOLLECT_OWNER_KEY": "two words"}, "RECOLLECT_OWNER_KEY"),
        ({"RECOLLECT_DATABASE_URL": "nonsense"}, "not a Postgres connection URL"),
        ({"RECOLLECT_DATABASE_URL": "postgresql://u:hunter2@/x?host=/nowhere"}, "cannot be used"),
    ],
)
def test_a_bad_setting_is_named(new_server, settings, names):
    result = new_server(**settings).command("status")
    assert result.returncode == 1
    assert names in result.stderr.splitlines()[-1]
    assert "Traceback" not in result.stderr and "hunter2" not in result.stderr


def test_a_server_with_other_settings_is_not_used_silently(server):
    asking = server.environment | {"RECOLLECT_GRAPH": "neo4j"}
    assert "another RECOLLECT_GRAPH" in server.command("status", env=asking).stderr
    assert server.command("status", env=asking | {"RECOLLECT_GRAPH": "networkx"}).returncode == 0


def test_an_interrupted_install_starts_again(tmp_path):
    def interrupted(folder):
        (folder / "half").touch()
        raise SetupError("the network went away")

    with pytest.raises(SetupError):
        installed(tmp_path / "program", "it", interrupted)
    folder = installed(tmp_path / "program", "it", lambda folder: (folder / "whole").touch())
    assert [path.name for path in folder.glob("[!.]*")] == ["whole"]
    assert installed(folder, "it", interrupted) == folder
