"""The embedding provider, and changing a Brain's embedder, through the real HTTP adapter."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from recollect_api.proof.client import answer
from tests.provider import fake_provider, settings_for
from tests.support import eventually, put, refusal, serving, sql, texts

CAR, SOUP = "My vehicle is a Volvo.", "We had soup for lunch."


@pytest.fixture(scope="module")
def hosted(tmp_path_factory):
    with fake_provider() as provider:
        settings = settings_for(provider, PROVIDER_CONCURRENCY="3", JOB_ATTEMPTS="2")
        with serving(tmp_path_factory.mktemp("provider"), **settings) as server:
            yield server, provider


@pytest.fixture
def provider(hosted):
    _, provider = hosted
    provider.calls.clear()
    yield provider
    provider.interfere = lambda body: None


@pytest.fixture
def brain(hosted, provider):
    return hosted[0].brain()


def choose(brain, ceiling):
    choice = {"provider": ceiling is not None, "token_ceiling": ceiling}
    return answer(brain.http.put(f"{brain.path}/embedder", json=choice))


def by_meaning(brain, query="what car do I drive"):
    return texts(brain, query, routes=["semantic"])


def semantic(brain):
    return brain.recall("Volvo")["diagnosis"]["routes"]["semantic"]


def test_nothing_is_sent_until_an_admin_turns_it_on_or_after_they_turn_it_off(
    hosted, brain, provider
):
    other = hosted[0].brain()
    put(brain, CAR, SOUP)
    assert (by_meaning(brain), provider.calls) == ([CAR], [])
    choose(brain, 100_000)
    brain.settle()
    put(other, "Another Brain's text.")
    # Every cosine of this model is above 0.7, so only calibration keeps the soup out.
    assert by_meaning(brain) == [CAR]
    assert {CAR, SOUP, "what car do I drive"} <= {*provider.inputs()}
    assert "Another Brain's text." not in provider.inputs()
    assert brain.get("embedder")["active"] == {
        "model": "wide",
        "provider": True,
        "width": 400,
        "embedded": 2,
    }

    sent = len(provider.calls)
    brain.post("maintenance")
    erasure = brain.post("erasures", text="soup")["id"]
    brain.settle()
    brain.post(f"erasures/{erasure}/verify", text="soup")
    assert [call["input"] for call in provider.calls[sent:]] == [["We had [erased] for lunch."]]
    assert not choose(brain, None)["active"]["provider"]
    put(brain, "A later note.")
    assert (by_meaning(brain), len(provider.calls)) == ([CAR], sent + 1)


def test_the_old_space_is_searched_until_the_new_one_is_complete(hosted, brain, provider):
    server, opened = hosted[0], threading.Event()
    put(brain, CAR)
    provider.interfere = lambda body: CAR in body["input"] and not opened.wait(60)
    choose(brain, 100_000)
    brain.write([{"text": SOUP}])
    eventually(lambda: by_meaning(brain, "midday meal") == [SOUP])
    state = brain.get("embedder")
    assert (state["active"]["provider"], state["next"]["model"]) == (False, "wide")
    assert (by_meaning(brain), semantic(brain)["state"]) == ([CAR], "ok")
    assert brain.post("settle", timeout_s=0)["pending"]

    opened.set()
    brain.settle()
    assert brain.get("embedder")["active"]["model"] == "wide"
    assert (by_meaning(brain), by_meaning(brain, "midday meal")) == ([CAR], [SOUP])
    own = "brain_id = (SELECT id FROM brains WHERE name = %s)"
    widths = f"SELECT DISTINCT vector_dims(embedding) FROM vectors WHERE {own} ORDER BY 1"
    assert sql(server, widths, [brain.name]) == [(384,), (400,)]
    sql(server, "UPDATE brains SET tidy_at = now() WHERE name = %s", [brain.name])
    eventually(lambda: sql(server, widths, [brain.name]) == [(400,)])


def test_each_call_is_in_the_ledger_before_it_is_made(brain, provider):
    choose(brain, 100_000)
    seen = []
    provider.interfere = lambda body: seen.append(brain.get("embedder/calls")["items"][-1])
    put(brain, CAR)
    calls = brain.get("embedder/calls")["items"]
    assert [(one["outcome"], one["tokens"]) for one in seen] == [("sent", len(CAR) + 2)]
    assert (calls[-1]["outcome"], calls[-1]["tokens"]) == (
        "answered",
        provider.model.embed(CAR).tokens,
    )
    assert brain.get("embedder")["tokens_this_month"] == sum(call["tokens"] for call in calls)


def test_the_ceiling_holds_and_work_goes_on_when_it_is_raised(brain, provider):
    choose(brain, 100_000)
    ceiling = brain.get("embedder")["tokens_this_month"] + 150
    choose(brain, ceiling)
    brain.write(
        [{"text": f"Crate {n} holds forty jars of plum jam from the orchard."} for n in range(30)]
    )
    state = eventually(lambda: (s := brain.post("settle", timeout_s=0.2))["stalled"] and s)
    assert (state["failed"], "ceiling" in state["unavailable"]["semantic"]) == (0, True)
    spent = brain.get("embedder")
    assert 0 < spent["active"]["embedded"] < 30
    assert spent["tokens_this_month"] <= ceiling
    found = brain.recall("plum jam " * 30)
    assert len(found["items"]) == 10
    assert "ceiling" in found["diagnosis"]["routes"]["semantic"]["reason"]
    choose(brain, 100_000)
    brain.settle()
    assert brain.get("embedder")["active"]["embedded"] == 30


def test_retry_after_is_obeyed_and_uses_up_no_attempt(brain, provider):
    choose(brain, 100_000)
    times = []
    provider.interfere = lambda body: (
        times.append(time.monotonic()) or (len(times) <= 3 and (429, {"Retry-After": "1"}))
    )
    put(brain, CAR)
    assert len(times) == 4
    assert times[-1] - times[0] >= 3
    outcomes = [call["outcome"] for call in brain.get("embedder/calls")["items"]]
    assert outcomes[-4:] == ["refused"] * 3 + ["answered"]


def test_recall_goes_on_while_it_is_down_and_one_bad_input_fails_alone(hosted, brain, provider):
    choose(brain, 100_000)
    provider.interfere = lambda body: any("canary" in text for text in body["input"]) and (400, {})
    brain.write([{"text": CAR}, {"text": "The canary sings."}])
    assert brain.post("settle")["failed"] == 1
    assert by_meaning(brain) == [CAR]
    assert "canary" not in str(brain.get("jobs")) + hosted[0].home.log("server").read_text()

    provider.interfere = lambda body: (503, {"Retry-After": "1"})
    assert texts(brain, "Volvo") == [CAR]
    assert semantic(brain)["state"] == "unavailable"
    provider.interfere = lambda body: None
    brain.post("jobs/retry")
    brain.settle()
    eventually(lambda: semantic(brain)["state"] == "ok")


def test_calls_keep_within_the_cap_and_the_limits_of_the_api(brain, provider):
    choose(brain, 10_000_000)
    provider.most_at_once = 0
    provider.interfere = lambda body: time.sleep(0.2)
    brain.write([{"text": f"Row {number}"} for number in range(150)])
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: brain.recall("表格" * 3000 + str(n)), range(6)))
    brain.settle()
    assert provider.most_at_once == 3
    assert max(len(call["input"]) for call in provider.calls) > 8
    assert 7000 < max(len(text.encode()) for text in provider.inputs()) < 8192


def test_another_model_of_the_same_width_is_another_space(hosted, brain, provider):
    server = hosted[0]
    put(brain, CAR, SOUP)
    server.stop()
    server.environment["RECOLLECT_PROVIDER_MODEL"] = "mirrored"
    server.start()
    provider.interfere = lambda body: (401, {"Retry-After": "0"})
    refused = server.command(
        "embedder", "--provider", "--token-ceiling=9000", "--brain", brain.name
    )
    assert "401; check its URL, key and model" in refused.stderr
    assert brain.get("embedder")["token_ceiling"] is None
    provider.interfere = lambda body: None
    time.sleep(0.2)  # A provider that has refused is left alone for at least 0.1 s.
    assert choose(brain, 100_000)["next"]["width"] == brain.get("embedder")["active"]["width"]
    brain.settle()
    assert by_meaning(brain) == [CAR]
    assert "active: mirrored" in server.command("embedder", "--brain", brain.name).stdout


def test_without_a_provider_or_the_extra_the_answer_says_what_to_do(server, new_server):
    brain = server.brain()
    on = {"provider": True, "token_ceiling": 9}
    assert "RECOLLECT_PROVIDER_URL" in refusal(
        brain.http.put(f"{brain.path}/embedder", json=on), 422
    )
    assert "pip install '.[models]'" in refusal(
        brain.attempt("recall", query="x", effort="deep"), 422
    )
    started = new_server(RECOLLECT_EMBEDDER="multilingual").command("status")
    assert "pip install '.[models]'" in started.stderr
