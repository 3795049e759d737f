"""Embeddings, extraction and `ask` on real llama.cpp servers. This tests the wiring alone.

`LLAMA_EMBEDDING_URL` and `LLAMA_CHAT_URL` name the servers, as in `http://127.0.0.1:8080/v1`.
"""

import os

import pytest

from tests.support import erase, notes, put, serving, statuses, texts, whole_database

pytestmark = pytest.mark.skipif(
    not (os.environ.get("LLAMA_EMBEDDING_URL") and os.environ.get("LLAMA_CHAT_URL")),
    reason="LLAMA_EMBEDDING_URL and LLAMA_CHAT_URL name no servers of llama.cpp",
)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    settings = {
        "RECOLLECT_PROVIDER_URL": os.environ["LLAMA_EMBEDDING_URL"],
        "RECOLLECT_CHAT_URL": os.environ["LLAMA_CHAT_URL"],
        "RECOLLECT_PROVIDER_MODEL": "embedding",
        "RECOLLECT_CHAT_MODEL": "chat",
        "RECOLLECT_CHAT_MAX_TOKENS": "300",
    }
    with serving(tmp_path_factory.mktemp("llama"), **settings) as running:
        yield running


def test_it_embeds_even_a_query_that_is_past_its_batch_size(brain):
    brain.put("embedder", provider=True, token_ceiling=10**6)
    put(brain, "My vehicle is a Volvo.", "We had soup for lunch.")
    assert brain.get("embedder")["active"]["provider"]
    for query in ("what car do I drive", "I drive a Volvo, and my vehicle is old. " * 200):
        assert texts(brain, query, routes=["semantic"]) == ["My vehicle is a Volvo."]
    assert "refused" in {call["outcome"] for call in brain.get("embedder/calls")["items"]}


def test_it_reads_claims_that_hide_nothing_and_can_be_erased(server, brain):
    brain.put("model", extract=True, token_ceiling=10**6)
    said = ["Ottilie lives in Berlin.", "Ottilie moved to Lisbon.", "The gateway uses port 8443."]
    ids = notes(brain, *said)
    claims, state = brain.get("claims")["items"], brain.get("model")
    assert (state["answers"], state["unusable"]) == (3, 0)
    assert claims
    assert all(any(claim["text"] in text for text in said) for claim in claims)
    assert statuses(brain, *ids) == ["current"] * 3
    calls = brain.get("embedder/calls")["items"]
    assert all(call["outcome"] == "answered" and 0 < call["tokens"] < 1500 for call in calls)
    assert "Ottilie" in whole_database(server)
    erase(brain, text="Ottilie")
    assert "Ottilie" not in whole_database(server)


def test_it_answers(server, brain):
    brain.put("model", ask=True, token_ceiling=10**6)
    put(brain, {"title": "Billing", "text": "Team Osprey runs the billing service."})
    asked = server.command("ask", "Which team runs the billing service?", "--brain", brain.name)
    assert "Osprey" in asked.stdout
    assert [call["outcome"] for call in brain.get("embedder/calls")["items"]] == ["answered"] * 2
