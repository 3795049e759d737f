"""A command that is killed leaves no text behind once the next command has run."""

import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress

import psutil
import psycopg
import pytest

from benchmarks.server import Server
from recollect_api.local.home import Home
from recollect_api.local.postgres import LocalPostgres
from recollect_api.local.processes import is_alive
from tests.support import eventually, put, sql

CANARY = "Xylocanary7731"
# As on a system, or a file system, that has no files without names.
NAMED_FILES_ONLY = "import os; vars(os).pop('O_TMPFILE', None); "
MAIN = "from recollect_api.cli.main import main; main()"


@pytest.fixture(scope="module")
def stocked(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("killed"))
    try:
        server.start()
        put(server.brain("kept"), *(f"Ring {CANARY} about kettle {n}." for n in range(5)))
        yield server
    finally:
        server.stop()
        server.remove()


def run(server, *words):
    result = server.command(*map(str, words))
    assert (result.returncode, "left behind" in result.stderr) == (0, False), result.stderr


@contextmanager
def running(server, *words, prelude=""):
    """Start a command, and kill it at the end of the block. Its children are left to themselves."""
    command = [sys.executable, "-c", prelude + MAIN, *map(str, words)]
    with subprocess.Popen(command, env=server.environment, stdout=subprocess.DEVNULL) as child:
        try:
            yield child
        finally:
            child.kill()


@contextmanager
def table_locked(server, table):
    """Keep a command waiting in the middle of its work. Yields a test for that."""
    with psycopg.connect(LocalPostgres(server.home).url()) as connection:
        connection.execute(f"LOCK {table}")
        yield lambda: sql(server, "SELECT pid FROM pg_locks WHERE NOT granted")


def children(command, name):
    with suppress(psutil.NoSuchProcess):
        return [one for one in psutil.Process(command.pid).children() if one.name() == name]
    return []


def holding_text(folder):
    """Return the files that hold the text or a dump, other than the database's own."""
    files = (path for path in folder.rglob("*") if path.is_file())
    outside = [path for path in files if path.relative_to(folder).parts[0] != "postgres"]
    marks = (CANARY.encode(), b"PGDMP")
    return [path for path in outside if any(mark in path.read_bytes() for mark in marks)]


def count(server):
    return sql(server, "SELECT count(*) FROM versions")[0][0]


@pytest.mark.parametrize("prelude", ["", NAMED_FILES_ONLY], ids=["nameless", "named"])
def test_a_killed_export(stocked, tmp_path, prelude):
    target = tmp_path / "kept.jsonl"
    target.write_text("An earlier export.")
    # Stands still once the whole export has been copied, before it is given its name.
    prelude += (
        "import shutil, signal; copy = shutil.copyfileobj; shutil.copyfileobj = lambda a, b: "
        f"(copy(a, b), b.flush(), open({str(tmp_path / 'copied')!r}, 'w'), signal.pause()); "
    )
    with running(stocked, "export", target, "--brain", "kept", prelude=prelude):
        eventually((tmp_path / "copied").exists)
    named = NAMED_FILES_ONLY in prelude or not hasattr(os, "O_TMPFILE")
    assert len(holding_text(tmp_path)) == named
    run(stocked, "--version")
    assert (holding_text(tmp_path), target.read_text()) == ([], "An earlier export.")
    run(stocked, "export", target, "--brain", "kept")
    assert (holding_text(tmp_path), target.stat().st_mode & 0o777) == ([target], 0o600)


def test_a_killed_backup_is_swept_and_a_running_one_is_not(stocked, tmp_path):
    killed, spared = tmp_path / "killed", tmp_path / "spared"
    with ExitStack() as stack:
        with table_locked(stocked, "kept_apart"):
            victim, survivor = (
                stack.enter_context(running(stocked, "backup", path, prelude=NAMED_FILES_ONLY))
                for path in (killed, spared)
            )
            (orphan,) = eventually(lambda: children(victim, "pg_dump"))
            eventually(lambda: children(survivor, "pg_dump"))
            victim.kill()
            victim.wait()
            assert len([*tmp_path.iterdir()]) == 2
            run(stocked, "--version")
            assert len([*tmp_path.iterdir()]) == 1
        assert survivor.wait(60) == 0
    eventually(lambda: not is_alive(orphan))
    assert [*tmp_path.iterdir()] == holding_text(tmp_path) == [spared]


def test_what_the_last_release_left_is_removed(stocked, tmp_path):
    left = [
        stocked.home.path / "scratch" / "tmpk2x9_a1b" / "restore.sql",
        tmp_path / ".recollect-k2x9_a1b" / "dump",
        tmp_path / ".kept.jsonl.part",
    ]
    mine = [tmp_path / ".recollect-settings" / "notes", tmp_path / ".other.part"]
    for path in left + mine:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(CANARY)
    run(stocked, "export", tmp_path / "kept.jsonl", "--brain", "kept")
    assert [path for path in left + mine if path.exists()] == mine


def test_a_killed_restore_changes_nothing(stocked, tmp_path):
    backup = tmp_path / "backup"
    run(stocked, "backup", backup)
    sql(stocked, "ALTER TABLE lanes ADD since_the_backup integer")
    changed = "SELECT count(*) FROM pg_attribute WHERE attname = 'since_the_backup'"
    stocked.stop()
    LocalPostgres(stocked.home).start()
    # With the address of a database, the restore leaves Postgres running, and so the lock held.
    elsewhere = Server(tmp_path / "home", {
        "RECOLLECT_DATABASE_URL": LocalPostgres(stocked.home).url(),
        "RECOLLECT_JOURNAL_DIR": str(stocked.home.path / "journal"),
    })  # fmt: skip
    with (
        table_locked(stocked, "kept_apart") as is_waiting,
        running(elsewhere, "restore", backup, "--yes") as command,
    ):
        eventually(is_waiting)
        orphans = children(command, "psql") + children(command, "pg_restore")
    assert orphans
    eventually(lambda: not any(map(is_alive, orphans)))
    assert holding_text(elsewhere.home.path) == []
    assert (count(stocked), sql(stocked, changed)) == (5, [(1,)])
    run(elsewhere, "restore", backup, "--yes")
    assert (count(stocked), sql(stocked, changed)) == (5, [(0,)])


def test_a_killed_compaction(stocked):
    second = LocalPostgres(Home(stocked.home.path / "compacting"))
    # Stands still once the second Postgres holds every row, before that is stopped.
    marker = stocked.home.path / "loaded"
    prelude = (
        "import signal; from recollect_api.local.postgres import LocalPostgres as P; "
        "stop = P.stop; "
        "P.stop = lambda p: stop(p) if 'compacting' not in str(p._home.path) or not p.process() "
        f"else (open({str(marker)!r}, 'w'), signal.pause()); "
    )
    with running(stocked, "compact", prelude=prelude):
        eventually(marker.exists)
        run(stocked, "--version")
        process, folder = second.process(), second.folder
        with psycopg.connect(second.url()) as connection:
            assert CANARY in connection.execute("SELECT text FROM versions").fetchone()[0]
    run(stocked, "--version")
    assert (is_alive(process), folder.exists()) == (False, False)
    assert holding_text(stocked.home.path) == []
    LocalPostgres(stocked.home).start()
    assert count(stocked) == 5
