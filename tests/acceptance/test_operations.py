"""Readiness, metrics, the doctor, limits, fairness and draining."""

import signal
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import psycopg
import pytest
from prometheus_client.parser import text_string_to_metric_families

from benchmarks import refusals
from recollect import Client, Unavailable
from recollect_api.local import registry
from recollect_api.local.postgres import LocalPostgres
from tests.support import as_member, call_tool, eventually, key_of, put, refusal, sql, texts


def samples(http, **headers):
    families = text_string_to_metric_families(http.get("/metrics", headers=headers).text)
    return {
        (one.name, *sorted(one.labels.values())): one.value
        for family in families
        for one in family.samples
    }


def test_jobs_that_no_worker_takes_show_everywhere_and_sigterm_drains(new_server, monkeypatch):
    server = new_server(
        RECOLLECT_STUCK_SECONDS="1",
        RECOLLECT_METRICS_KEY="watcher",
        RECOLLECT_MAX_REQUESTS_PER_SECOND="20",
    )
    with server.foreground("serve", "--port=0", "--no-worker"):
        server.start()
        brain, stranger = (
            server.brain(),
            httpx.Client(base_url=server.http.base_url, trust_env=False),
        )
        assert stranger.get("/readyz?strict=true").json()["status"] == "ready"
        assert server.command("doctor").returncode == 0
        monkeypatch.setattr("recollect.client.indexing.PATIENCE_S", 0)
        client = Client(str(server.http.base_url), key_of(brain), brain=brain.name)
        with pytest.raises(Unavailable, match="is a worker running"):
            client.add(["The kettle is red."])
        brain.recall("kettle")
        eventually(lambda: stranger.get("/readyz?strict=true").status_code == 503)
        assert stranger.get("/readyz").json()["status"] == "degraded"
        doctor = server.command("doctor")
        assert doctor.returncode == 1
        assert "index jobs are due and no worker takes them" in doctor.stdout

        seen = samples(stranger, Authorization="Bearer watcher")
        assert seen["recollect_jobs", "index", "pending"] == 1
        assert seen["recollect_oldest_job_seconds", "index"] > 1
        assert (seen["recollect_check_ok", "jobs"], seen["recollect_graph_lag",]) == (0, 0)
        assert (
            seen["recollect_request_seconds_count", "/v1/brains/{name}/recall", "200", "POST"] == 1
        )
        assert seen["recollect_recall_route_seconds_count", "lexical", "partial"] == 1
        refusal(stranger.get("/v1/brains", headers={"Authorization": "Bearer watcher"}), 401)

        greedy, modest = as_member(brain, "reader"), as_member(brain, "reader")
        with ThreadPoolExecutor(8) as pool:
            answers = list(pool.map(lambda _: greedy.http.get("/v1/me"), range(200)))
        refused = next(answer for answer in answers if answer.is_error)
        assert "MAX_REQUESTS_PER_SECOND" in refusal(refused, 429, "rate_limited")
        assert refused.headers["Retry-After"] == "1"
        assert modest.http.get("/v1/me").is_success

        process = psutil.Process(registry.running(server.home)[0].pid)
        waiting = "SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock'"
        with (
            ThreadPoolExecutor() as pool,
            psycopg.connect(LocalPostgres(server.home).url()) as lock,
        ):
            settling = pool.submit(modest.post, "settle", timeout_s=120)
            lock.execute("SELECT FROM brains FOR UPDATE")
            writing = pool.submit(brain.write, [{"text": "In flight."}])
            eventually(lambda: sql(server, waiting))
            process.send_signal(signal.SIGTERM)
            assert settling.result()["pending"] == 1
            lock.rollback()
            lock.close()
            assert writing.result()[0]["outcome"] == "created"
        assert process.wait(60) == 0


def test_one_brains_queue_does_not_keep_another_waiting(server):
    busy, flooding, quiet = server.brain(), server.brain(), server.brain()
    page = "The night crew measured two pallets of gaskets before the audit. " * 12
    busy.write([{"text": f"{number}. {page}"} for number in range(400)])
    for number in range(20):
        flooding.write([{"text": f"{number}.{n}. {page}"} for n in range(18)])
    put(quiet, "The kettle is red.", kind="note")
    assert flooding.get("status")["jobs"]["pending"] > 0
    flooding.delete()
    put(quiet, *(f"{number}. {page}" for number in range(21)))
    assert texts(quiet, "teapot colour", routes=["semantic"])[0] == "The kettle is red."
    assert busy.get("status")["jobs"]["pending"] > 0
    busy.delete()


def test_writers_that_wait_for_one_brain_leave_threads_for_the_others(server, brain):
    other = server.brain()
    with ThreadPoolExecutor(60) as pool, psycopg.connect(LocalPostgres(server.home).url()) as lock:
        lock.execute("SELECT FROM brains WHERE name = %s FOR UPDATE", [brain.name])
        writes = [pool.submit(brain.write, [{"text": f"Row {n}"}]) for n in range(60)]
        eventually(
            lambda: sql(server, "SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock'")
        )
        put(other, "The kettle is red.")
        assert texts(other, "kettle") == ["The kettle is red."]
        assert not any(write.done() for write in writes)
        lock.rollback()
    assert [write.result()[0]["outcome"] for write in writes] == ["created"] * 60


def test_the_doctor_names_what_is_wrong_without_starting_anything(server, new_server):
    fresh = new_server()
    assert fresh.command("doctor").returncode == 0
    assert not fresh.home.path.exists()
    assert "RECOLLECT_GRAPH" in new_server(RECOLLECT_GRAPH="x").command("doctor").stdout
    empty = LocalPostgres(server.home).url("template1")
    assert "recollect migrate" in new_server(RECOLLECT_DATABASE_URL=empty).command("doctor").stdout


def test_the_doctor_points_out_a_misspelt_setting(new_server):
    result = new_server(RECOLLECT_DATABASE_URI="postgresql://a:hunter2@/b").command("doctor")
    hint = "RECOLLECT_DATABASE_URI is not a setting; did you mean RECOLLECT_DATABASE_URL?"
    assert (result.returncode, result.stdout.count("is not a setting")) == (0, 1)
    assert hint in result.stdout and "hunter2" not in result.stdout


def test_a_wrong_route_or_method_says_where_to_look(brain):
    assert "/openapi.json" in refusal(brain.attempt("search"), 404, "not_found")
    wrong = brain.http.get(f"{brain.path}/recall")
    assert refusal(wrong, 405, "method_not_allowed").startswith("this route does not take GET")
    assert wrong.headers["Allow"] == "POST"


def test_input_far_past_each_limit_is_refused_under_a_memory_cap(server):
    rows = refusals.past_limits(server)
    assert {name: row for name, row in rows.items() if not row["refused"]} == {}


def test_commas_in_text_are_not_counted_as_values(brain):
    text = '\\",[{' * 100_000
    (result,) = brain.write([{"text": text}])
    assert brain.get(f"sources/{result['id']}")["text"] == text
    brain.delete()


def test_a_limit_is_the_same_through_mcp(brain):
    answer = call_tool(as_member(brain, "writer").http, "remember", text="x" * 11 * 2**20)
    assert answer.startswith("too_large") and "RECOLLECT_MAX_SOURCE_BYTES" in answer


def test_seeded_fuzzing_finds_no_server_error(server):
    done = refusals.fuzz(server, seed=1, examples=6, phases="fuzzing")
    assert done.returncode == 0, done.stdout
    paths = server.http.get("/openapi.json").json()["paths"]
    assert f"Tested: {sum(map(len, paths.values()))}\n" in done.stdout
