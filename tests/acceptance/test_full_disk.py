"""A full disk is named as such, and everything goes on once there is room."""

import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import psycopg
import pytest

from recollect.store import disks
from recollect.store.room import Room
from recollect_api.local.postgres import LocalPostgres
from tests.support import eventually, put, refusal, sql, texts, trigger


@pytest.fixture
def small_disk(tmp_path):
    """Mounts file systems of a given size. Ask for it before `new_server`, to outlast that."""
    mounted = []

    def mount(name, size):
        folder = tmp_path / name
        folder.mkdir()
        command = ["mount", "-t", "tmpfs", "-o", f"size={size}", "tmpfs", str(folder)]
        with suppress(FileNotFoundError):
            if subprocess.run(command, capture_output=True).returncode == 0:
                mounted.append(folder)
                return folder
        pytest.skip("this user cannot mount a file system")

    yield mount
    for folder in mounted:
        subprocess.run(["umount", "--lazy", str(folder)], check=True)


@contextmanager
def filled(folder):
    ballast = folder / "ballast"
    with suppress(OSError), ballast.open("wb", buffering=0) as file:
        while True:
            file.write(bytes(2**20))
    try:
        yield
    finally:
        ballast.unlink()


def readiness(server):
    found = server.http.get("/readyz").json()
    return found["status"], found["checks"]["disk"]


def doctor_on_disk(server):
    checks = json.loads(server.command("doctor", "--json").stdout)["items"]
    return next((one["state"], one["detail"]) for one in checks if one["name"] == "disk")


def large_write(brain):
    return brain.attempt("sources", sources=[{"text": os.urandom(100_000).hex()}])


def raising(server, state):
    return trigger(server, "INSERT ON versions", f"RAISE SQLSTATE '{state}';")


def test_a_refusal_by_postgres_names_the_disk_until_there_is_room(server, brain):
    put(brain, "The ferry leaves at noon.")
    with raising(server, "53200"):
        assert "disk" not in refusal(large_write(brain), 503, "database_down")
        assert readiness(server)[1] == "ok"
    with raising(server, "53100"):
        assert "disk is full" in refusal(large_write(brain), 503, "disk_full")
        assert readiness(server) == ("degraded", "failing")
        assert texts(brain, "ferry") == ["The ferry leaves at noon."]
    assert put(brain, "The bus leaves at one.")[0]["outcome"] == "created"
    eventually(lambda: readiness(server)[1] == "ok", 20)


def test_an_outage_is_put_down_to_a_remote_disk_only_after_a_refusal():
    room, lost = Room(), psycopg.OperationalError("the connection is lost")
    assert not room.explains(lost)
    assert room.explains(psycopg.errors.DiskFull())
    assert room.explains(lost)
    assert not room.explains(psycopg.errors.DeadlockDetected())


def test_a_failed_write_is_known_through_the_error_that_wraps_it():
    for number, full in ((28, True), (13, False)):
        wrapper = RuntimeError()
        wrapper.__context__ = OSError(number, os.strerror(number))
        assert disks.ran_out(wrapper) == full


def test_a_full_disk_under_postgres(small_disk, new_server):
    disk = small_disk("disk", "150m")
    server = new_server(disk / "home")
    server.start()
    postgres = LocalPostgres(server.home)
    if not postgres.folder.is_relative_to(disk):
        pytest.skip("Postgres keeps its data outside the home here")
    brain, remote = server.brain(), Room()
    put(brain, "The ferry leaves at noon.")
    assert readiness(server) == ("ready", "ok")
    with psycopg.connect(postgres.url(), autocommit=True) as connection:
        with filled(disk):
            remote.try_out(connection)
            assert remote.is_spent()
        remote.try_out(connection)
        assert not remote.is_spent()

    with filled(disk):
        assert readiness(server) == ("degraded", "failing")
        assert "disk is full" in refusal(large_write(brain), 503, "disk_full")
        with suppress(psycopg.OperationalError):
            for _ in range(10):
                sql(server, "SELECT pg_logical_emit_message(true, '', ''), pg_switch_wal()")
        # Each of these waits five seconds for Postgres, which is down now.
        with ThreadPoolExecutor() as pool:
            write, doctor = pool.submit(large_write, brain), pool.submit(doctor_on_disk, server)
            assert readiness(server) == ("unavailable", "failing")
        refusal(write.result(), 503, "disk_full")
        state, detail = doctor.result()
        assert (state, str(postgres.folder) in detail) == ("failing", True)
    eventually(lambda: readiness(server) == ("ready", "ok"))
    put(brain, "The ferry is blue.")
    assert len(texts(brain, "ferry")) == 2

    server.stop()
    with filled(disk):
        assert doctor_on_disk(server)[0] == "failing"
        assert "is full" in server.command("status").stderr


def test_a_full_disk_under_the_journal_and_temporary_files(small_disk, new_server):
    disk = small_disk("disk", "8m")
    server = new_server(RECOLLECT_JOURNAL_DIR=str(disk / "journal"), TMPDIR=str(disk))
    server.start()
    brain, copy = server.brain(), server.brain()
    (source,) = put(brain, "The ferry leaves at noon.")
    export = brain.http.get(f"{brain.path}/export").content
    assert readiness(server) == ("ready", "ok")
    with filled(disk):
        refusal(brain.attempt("erasures", source_id=source["id"]), 503, "disk_full")
        refusal(copy.http.post(f"{copy.path}/import", content=export), 503, "disk_full")
        assert readiness(server) == ("degraded", "failing")
        detail = doctor_on_disk(server)[1]
        assert ("journal" in detail, "temporary" in detail, "Postgres" in detail) == (1, 1, 0)
    assert (readiness(server), doctor_on_disk(server)[0]) == (("ready", "ok"), "ok")
    assert copy.http.post(f"{copy.path}/import", content=export).is_success
    assert brain.attempt("erasures", source_id=source["id"]).is_success
