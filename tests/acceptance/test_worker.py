"""Jobs that fail, and work that is large."""

import psutil

from recollect_api.local import registry
from tests.support import eventually, failing_inserts, put, sql, texts, trigger


def test_failed_jobs_are_visible_and_a_retry_completes_them(server, brain):
    with failing_inserts(server, "passages", "true"):
        results = brain.write([{"text": "A confidential kettle."}, {"text": "A second kettle."}])
        state = brain.post("settle")
        assert (state["pending"], state["failed"]) == (0, 2)
    status, jobs = brain.get("status"), brain.get("jobs")["items"]
    assert status["jobs"]["failed"] == 2
    assert status["coverage"]["lexical"]["state"] == "partial"
    assert [(job["state"], job["attempts"]) for job in jobs] == [("failed", 2)] * 2
    assert "RaiseException" in jobs[0]["error"]
    assert "confidential" not in str([status, jobs]) + server.home.log("server").read_text()
    assert brain.get(f"sources/{results[0]['id']}")["text"] == "A confidential kettle."

    assert brain.post("jobs/retry") == {"retried": 2}
    brain.settle()
    assert len(texts(brain, "kettle")) == 2


def test_a_job_that_always_fails_does_not_hold_back_its_batch(server, brain):
    with failing_inserts(server, "passages", "NEW.text LIKE '%poison%'"):
        brain.write([{"text": f"Kettle {name}."} for name in ("one", "poison", "two")])
        assert brain.post("settle")["failed"] == 1
    assert sorted(texts(brain, "kettle")) == ["Kettle one.", "Kettle two."]


def test_a_huge_source_neither_delays_a_note_nor_swells_the_server(new_server):
    server = new_server()
    server.start()
    brain = server.brain()
    process = psutil.Process(registry.running(server.home)[0].pid)
    before = process.memory_info().rss
    lines = (
        f"Entry {n} records the shipment of crate {n * 7} to the depot.\n" for n in range(150_000)
    )
    text = "".join(lines) + "The last line names a quokka."
    assert len(text) > 9 * 2**20
    brain.write([{"text": text}])
    eventually(lambda: brain.get("status")["counts"]["passages"])

    (note,) = brain.write([{"text": "My vehicle is a Volvo.", "kind": "note"}])
    assert brain.post("settle", source_ids=[note["id"]])["pending"] == 0
    assert texts(brain, "what car do I drive", routes=["semantic"]) == ["My vehicle is a Volvo."]
    assert texts(brain, "quokka", routes=["lexical"]) == []

    # Embedding the rest would take every core for minutes, so those jobs are put off.
    later = "now() + interval '1 day'"
    with trigger(
        server, "INSERT ON jobs", f"NEW.run_at := {later}; RETURN NEW;", "NEW.kind = 'embed'"
    ):
        sql(server, f"UPDATE jobs SET run_at = {later} WHERE kind = 'embed'")
        waiting = "SELECT 1 FROM jobs WHERE kind = 'index' LIMIT 1"
        eventually(lambda: not sql(server, waiting), 300, pause_s=1)
    assert texts(brain, "quokka", routes=["lexical"])
    assert brain.recall("quokka")["diagnosis"]["routes"]["semantic"]["state"] == "partial"
    assert process.memory_info().rss - before < 400 * 2**20


def test_a_separate_worker_serves_an_api_that_has_none(new_server):
    server = new_server()
    with server.foreground("serve", "--port=0", "--no-worker"):
        server.start()
        brain = server.brain()
        brain.write([{"text": "Invoices come from Ledgerline."}])
        assert brain.post("settle", timeout_s=1)["pending"] == 1
        with server.foreground("worker"):
            put(brain, {"title": "Ledgerline", "text": "Priya has the pager."})
        assert brain.recall("invoices")["items"][1]["routes"] == ["graph"]
