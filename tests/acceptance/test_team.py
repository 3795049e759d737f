"""compose.yaml, and its services as two API processes and two workers."""

import json
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from benchmarks import drill, team
from recollect_api.proof.client import Brain
from tests.support import as_member, eventually, key_of, put, refusal, unless_neo4j_fails

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def running():
    yield from unless_neo4j_fails(team.scratch_team())


def test_compose_publishes_only_the_api_and_has_no_default_secret():
    secrets = {name: f"{name}-value" for name in team.SECRETS}
    services = team.compose_config(secrets)["services"]
    assert [name for name, one in services.items() if one.get("ports")] == ["api"]
    for name, service in services.items():
        assert "build" in service or re.search(r":\d+\.\d+\.\d+", service["image"])
        assert name == "migrate" or (service["healthcheck"] and service["volumes"])
        assert ("POSTGRES_PASSWORD-value" in json.dumps(service)) == (
            name in ("postgres", "migrate")
        )
    for name in secrets:
        with pytest.raises(ValueError, match=name):
            team.compose_config(secrets | {name: ""})
    assert re.findall(r"^USER (.*)", (ROOT / "Dockerfile").read_text(), re.M) == ["10001"]


def test_compose_passes_a_provider_on_and_lets_the_worker_reach_it():
    values = dict.fromkeys(team.SECRETS, "value") | {"RECOLLECT_PROVIDER_MODEL": "small"}
    config = team.compose_config(values)
    closed = {name for name, network in config["networks"].items() if network.get("internal")}
    for name, service in config["services"].items():
        calls_out = name in ("api", "worker")
        assert bool(set(service["networks"]) - closed) == calls_out
        assert (service["environment"].get("RECOLLECT_PROVIDER_MODEL") == "small") == calls_out


def test_the_migration_service_takes_a_backup(running, tmp_path):
    service = running.service("migrate")
    for words in (["download", "--postgres"], ["backup", tmp_path / "backup"]):
        subprocess.run([*service.command[:-1], *words], env=service.environment, check=True)
    assert b"PGDMP" in (tmp_path / "backup").read_bytes()[:300]


def test_several_processes_answer_as_one_does(server, running):
    pages = [
        {"title": path.stem, "text": path.read_text(), "occurred_at": "2026-01-01"}
        for path in sorted((ROOT / "demo/handbook").glob("*.md"))
    ]
    moves = ["I live in Berlin.", "I moved to Lisbon.", "I moved to Porto."]
    pages += [
        {"kind": "note", "text": text, "occurred_at": f"202{year}-01-01"}
        for year, text in enumerate(moves)
    ]
    alone, first = server.brain(), Brain.create(running.http(0))
    second = Brain(running.http(1), first.name)
    put(alone, *pages)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: (first, second)[n % 2].write([pages[n]]), range(len(pages))))
    second.settle(120)
    for query in ("who is paged when invoices fail", "where do I live", "Tollgate", "backups"):
        answers = [
            [(item["text"], item["score"], item["status"]) for item in brain.recall(query)["items"]]
            for brain in (alone, first, second)
        ]
        assert answers[0] == answers[1] == answers[2] != []


def test_a_revocation_and_an_erasure_hold_on_the_other_process_at_once(running):
    first = Brain.create(running.http(0))
    put(first, "The canary sings.", "The finch sings.")
    member = as_member(first, "reader")
    elsewhere = Brain(running.http(1, key_of(member)), first.name)
    assert "canary" in elsewhere.recall("sings")["context"]
    first.post("erasures", text="canary")
    context = elsewhere.recall("sings")["context"]
    assert "finch" in context and "canary" not in context
    first.http.delete(f"/v1/keys/{member.key_id}")
    refusal(elsewhere.attempt("recall", query="sings"), 401)


@pytest.mark.parametrize(
    ("setting", "change", "reason"),
    [
        ("RECOLLECT_NEO4J_URL", lambda url: "", "has another RECOLLECT_GRAPH"),
        ("RECOLLECT_NEO4J_URL", lambda url: url.replace("@", "x@"), "user name or password"),
        ("RECOLLECT_JOURNAL_DIR", lambda folder: f"{folder}-apart", "RECOLLECT_JOURNAL_DIR"),
        ("RECOLLECT_DATABASE_URL", lambda url: url.replace("/recollect?", "/postgres?"), "migrate"),
    ],
)
def test_a_set_up_that_cannot_work_is_refused_with_the_reason(running, setting, change, reason):
    worker = running.service("worker")
    environment = worker.environment | {setting: change(worker.environment[setting])}
    done = subprocess.run(
        worker.command, env=environment, capture_output=True, text=True, timeout=90
    )
    assert done.returncode == 1
    assert reason in done.stderr.splitlines()[-1]


def test_the_log_has_request_ids_and_no_content(running):
    brain = Brain.create(running.http(0))
    put(brain, "The canary sings.")
    found = brain.attempt("recall", query="canary")
    brain.http.get(f"{brain.path}/sources", params={"key": "canary"})
    brain.http.get("/canary", headers={"X-Request-ID": "canary"})
    log = running.apis[0].log
    eventually(lambda: '"unrouted"' in log.read_text())
    entries = [json.loads(line) for line in log.read_text().splitlines()]
    (entry,) = [one for one in entries if one.get("request_id") == found.headers["x-request-id"]]
    assert (entry["route"], entry["status"]) == ("/v1/brains/{name}/recall", 200)
    assert "canary" in found.text and "canary" not in log.read_text()


def test_the_short_fault_drill(running):
    phases, faults = drill.drill(running, seconds=1.5)
    assert faults == []
    assert phases["Neo4j"]["without_graph"] > 0
