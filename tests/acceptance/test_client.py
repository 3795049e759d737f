"""The Python client, against a real server and through a proxy that misbehaves."""

import asyncio
import inspect
import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import recollect
from recollect import AsyncClient, Client
from tests.support import as_member, key_of


@pytest.fixture
def flaky(brain):
    """A client whose next requests meet the faults in a list, and the paths that it has sent."""
    faults, paths, released = [], [], threading.Event()

    class Proxy(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            paths.append(self.path.rpartition("/")[2])
            fault = faults.pop(0) if faults else None
            status, content = fault, b"<html>busy</html>"
            if fault == "hang":
                released.wait(30)
            elif not isinstance(fault, int):
                headers = {"Content-Type": "application/json"}
                answer = brain.http.post(self.path, content=body, headers=headers)
                status, content = answer.status_code, answer.content
            if fault not in ("hang", "lose the answer"):
                self.send_response(status)
                self.end_headers()
                self.wfile.write(content)

        def log_message(self, *words):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{proxy.server_port}"
        yield lambda **options: Client(url, "k", brain=brain.name, **options), faults, paths
        released.set()
        proxy.shutdown()


def test_a_fact_from_note_to_erasure(client):
    old = client.remember("I live in Berlin.", occurred_at=datetime(2020, 1, 1, tzinfo=UTC))
    assert client.suggest("i live in berlin.").primary_id == old.id
    client.remember("I moved to Lisbon.", tags=("home",))
    assert [item.text for item in client.recall("where do I live").items] == ["I moved to Lisbon."]
    (history,) = client.history("where I live")
    assert [claim.value for claim in history.timeline] == ["Berlin", "Lisbon"]
    client.undo(history.decisions[0].id)
    assert len(client.claims(status="current")) == 2

    assert client.pin(old.id).pinned
    page = client.context(max_tokens=200).pages[0]
    assert client.open(page.id).text == "I live in Berlin."
    assert not client.unpin(old.id).pinned
    changes = (client.archive, client.delete, client.restore)
    assert [change(old.id).lifecycle for change in changes] == ["archived", "deleted", "active"]

    assert client.forget(source_id=old.id, dry_run=True).erased == [old.id]
    assert client.source(old.id).text == "I live in Berlin."
    assert client.forget(source_id=old.id).complete
    assert client.source(old.id).status == "erased"
    assert client.status().counts.sources == 1
    assert client.request("GET", "audit")["items"][-1]["action"] == "source.erased"


def test_disputes_and_conflicts(client):
    first = client.state_claim("Atlas", "owner", "Ana", single=True)
    with pytest.raises(recollect.ClaimConflict) as refused:
        client.state_claim("Atlas", "owner", "Bo", single=True)
    assert refused.value.claims == [str(first.id)]
    client.state_claim("Atlas", "owner", "Bo", single=True, on_conflict="dispute")
    (dispute,) = client.disputes()
    assert client.resolve(dispute.id, keep=first.id).winner == first.id


def test_any_number_of_sources_go_in_order_and_an_error_counts_from_the_first(client):
    texts = [f"Row {number}" for number in range(1100)]
    with pytest.raises(recollect.InvalidInput) as refused:
        client.add(iter([*texts[:260], " "]), wait=False)
    assert str(refused.value) == "sources[260].text: is empty (the first 250 sources were stored)"
    results = client.add(texts, wait=False)
    assert [one.outcome for one in results] == ["unchanged"] * 250 + ["created"] * 850
    assert [one.id for one in client.sources()] == [one.id for one in results]
    client.request("DELETE", "")


def test_errors_form_one_tree(brain, client):
    url, reader = str(brain.http.base_url), key_of(as_member(brain, "reader"))
    failures = [
        (recollect.Unauthorized, Client(url, "wrong").status),
        (recollect.Forbidden, lambda: Client(url, reader, brain=brain.name).remember("x")),
        (recollect.NotFound, Client(url, reader, brain="..").status),
        (recollect.InvalidInput, lambda: client.recall("x", scope="misspelt")),
        (recollect.InvalidInput, lambda: client.remember("x", metadata={"a": object()})),
        (recollect.InvalidInput, lambda: client.add("one text")),
        (recollect.InvalidInput, lambda: client.source("not an id")),
        (recollect.TooLarge, lambda: client.remember("x" * 11 * 2**20)),
        (recollect.SetupError, Client("localhost:1", "k").status),
    ]
    for kind, call in failures:
        with pytest.raises(kind):
            call()
    assert "U+FFFD" in client.remember("a \ud800 b").warnings[0]


def test_a_retry_never_doubles_a_turn(brain, flaky):
    make, faults, paths = flaky
    faults += ["lose the answer", 503, 429]
    make().add([{"kind": "turn", "text": "Yes."}] * 2, wait=False)
    assert paths == ["sources"] * 4
    assert len(brain.get("sources")["items"]) == 2


def test_what_is_not_safe_to_repeat_is_sent_once(flaky):
    make, faults, paths = flaky
    faults += [429, "lose the answer"]
    with pytest.raises(recollect.Unavailable, match="may or may not have been carried out"):
        make().forget(text="canary")
    assert paths == ["erasures"] * 2


def test_timeouts_and_spent_retries_are_errors_of_the_tree(flaky):
    make, faults, _ = flaky
    faults += ["hang", 502, 429]
    for kind, code in [
        (recollect.Unavailable, "timeout"),
        (recollect.Unavailable, "unavailable"),
        (recollect.RateLimited, "rate_limited"),
    ]:
        with pytest.raises(kind) as raised:
            make(timeout=0.2 if code == "timeout" else 30, retries=0).recall("x")
        assert raised.value.code == code


def test_with_no_arguments_it_starts_the_local_server_and_follows_a_restart(
    new_server, monkeypatch
):
    server = new_server()
    monkeypatch.setenv("RECOLLECT_HOME", str(server.home.path))
    monkeypatch.setenv("RECOLLECT_JOB_ATTEMPTS", "many")
    with Client() as client:
        with pytest.raises(recollect.SetupError, match="RECOLLECT_JOB_ATTEMPTS"):
            client.status()
        monkeypatch.delenv("RECOLLECT_JOB_ATTEMPTS")
        client.remember("The ferry leaves at noon.")
        server.stop()
        assert "noon" in client.recall("ferry").context


def test_the_async_client_has_every_method(brain):
    def methods(kind):
        return {name for name in vars(kind) if not name.startswith("_")}

    assert methods(AsyncClient) == methods(Client)
    requests = methods(Client) - {"scope", "scoped"}
    assert all(inspect.iscoroutinefunction(getattr(AsyncClient, m)) for m in requests)

    async def use():
        async with AsyncClient(str(brain.http.base_url), key_of(brain), brain=brain.name) as client:
            await asyncio.gather(
                client.remember("A red kettle."), client.remember("A blue kettle.")
            )
            return await client.recall("kettle")

    assert len(asyncio.run(use()).items) == 2
