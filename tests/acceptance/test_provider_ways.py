"""Real providers' limits, errors and replies, each from a stand-in on loopback."""

from urllib.parse import urlsplit

import pytest

from recollect.embedding.space import Recipe
from tests import provider_ways as ways
from tests.provider import KEY, fake_provider, settings_for
from tests.support import eventually, put, refusal, serving, texts

CAR, SOUP = "My vehicle is a Volvo.", "We had soup for lunch."
LONG = "The lighthouse keeper climbed the stairs. " + "Then he polished each lens with care. " * 20


@pytest.fixture(scope="module")
def stand_in():
    with fake_provider() as provider:
        yield provider


@pytest.fixture
def provider(stand_in):
    stand_in.reset()
    return stand_in


@pytest.fixture(scope="module")
def hosted(stand_in, tmp_path_factory):
    settings = settings_for(stand_in, CHAT_MODEL="chat")
    with serving(tmp_path_factory.mktemp("ways"), **settings) as server:
        yield server


def embedding_brain(server):
    brain = server.brain()
    brain.put("embedder", provider=True, token_ceiling=10**6)
    brain.settle()
    return brain


def by_meaning(brain, query="what car do I drive"):
    return texts(brain, query, routes=["semantic"])


def answer_of(brain, provider):
    provider.say = lambda material: "A Volvo [1]."
    brain.put("model", ask=True, token_ceiling=10**6)
    put(brain, CAR)
    return brain.post("ask", query="What is my vehicle?")["answer"]


def test_gemini_embeds_a_hundred_at_a_time_and_leaves_out_the_first_index(hosted, provider):
    provider.ways = ways.Gemini()
    brain = embedding_brain(hosted)
    sections = "".join(f"# Row {n}\n\n{'Jam and bread for crate. ' * 9}\n\n" for n in range(130))
    put(brain, CAR, SOUP, {"text": sections, "metadata": {"format": "markdown"}})
    assert max(len(call["input"]) for call in provider.calls) == 100
    assert by_meaning(brain) == [CAR]
    assert {call["outcome"] for call in brain.get("embedder/calls")["items"]} == {"answered"}


def test_geminis_400_for_a_wrong_key_is_an_outage_and_fails_no_passage(hosted, provider):
    provider.ways = ways.Gemini()
    brain = embedding_brain(hosted)
    provider.ways.key, sent = "another", len(provider.calls)
    brain.write([{"text": f"Crate {n}."} for n in range(30)])
    state = eventually(lambda: (s := brain.post("settle", timeout_s=0.1))["stalled"] and s)
    assert (state["failed"], "key and model" in state["unavailable"]["semantic"]) == (0, True)
    assert len(provider.calls) - sent < 20
    provider.ways.key = KEY
    brain.settle()
    assert brain.get("embedder")["active"]["embedded"] == 30


@pytest.mark.parametrize("server_kind", [ways.LlamaCpp, ways.Vllm])
def test_an_input_that_is_too_long_is_shortened_and_holds_up_no_other(
    hosted, provider, server_kind
):
    provider.ways = server_kind()
    brain = embedding_brain(hosted)
    put(brain, CAR, LONG, SOUP)
    assert by_meaning(brain) == [CAR]
    assert by_meaning(brain, "who polished the lens") == [LONG.strip()]
    assert by_meaning(brain, LONG) == [LONG.strip()]


def test_a_passage_that_is_refused_fails_without_the_others_of_its_source(hosted, provider):
    brain = embedding_brain(hosted)
    provider.interfere = lambda body: "canary" in str(body["input"]) and (400, {})
    parts = [CAR * 12, "The canary sings. " * 15, SOUP * 12]
    text = "".join(f"# Part {n}\n\n{part}\n\n" for n, part in enumerate(parts))
    brain.write([{"text": text, "metadata": {"format": "markdown"}}])
    assert brain.post("settle")["failed"] == 1
    state = brain.get("embedder")
    assert (state["passages"], state["active"]["embedded"]) == (3, 2)
    provider.interfere, sent = lambda body: None, len(provider.calls)
    brain.post("jobs/retry")
    brain.settle()
    assert [len(call["input"]) for call in provider.calls[sent:]] == [1]


def test_ollama_is_left_to_load_its_model_while_recall_goes_on(hosted, provider):
    brain = embedding_brain(hosted)
    put(brain, CAR)
    ollama = provider.ways = ways.Ollama(seconds=6)
    found = brain.recall("Volvo")
    assert [item["text"] for item in found["items"]] == [CAR]
    assert "may be loading" in found["diagnosis"]["routes"]["semantic"]["reason"]
    eventually(lambda: by_meaning(brain) == [CAR])
    assert ollama.aborted == 0


@pytest.mark.parametrize("server_kind", [ways.Gemini, ways.Reasoning, ways.NotStreaming])
def test_a_chat_model_answers_and_is_always_given_a_limit(hosted, provider, server_kind):
    provider.ways = server_kind()
    assert answer_of(hosted.brain(), provider) == "A Volvo [1]."
    assert all({"max_tokens", "max_completion_tokens"} & {*chat} for chat in provider.chats)


def test_azure_with_prefixes_behind_a_socks_proxy(provider, new_server):
    port, provider.ways = urlsplit(provider.url).port, ways.Azure()
    deployment = provider.url.replace("/v1", "/openai/deployments/{}?api-version=2024-10-21")
    settings = settings_for(
        provider,
        PROVIDER_URL=deployment.format("wide/embeddings"),
        PROVIDER_KEY=f"{KEY}\n",
        CHAT_URL=deployment.format("chat"),
        CHAT_KEY=KEY,
        CHAT_MODEL="chat",
        QUERY_PREFIX="find: ",
        PASSAGE_PREFIX="text: ",
    )
    with ways.socks_proxy(port) as (proxy, asked):
        proxies = dict.fromkeys(["http_proxy", "all_proxy"], proxy)
        server = new_server(**settings | proxies | {"no_proxy": "", "NO_PROXY": ""})
        server.start()
        brain = embedding_brain(server)
        assert answer_of(brain, provider) == "A Volvo [1]."
        assert by_meaning(brain) == [CAR]
    assert {f"text: {CAR}", "find: what car do I drive"} <= {*provider.inputs()}
    assert set(asked) == {port}
    assert len(asked) == len(provider.calls) + len(provider.chats)


def test_a_model_that_is_still_loading_can_be_turned_on_and_a_key_stays_with_its_url(
    provider, new_server
):
    server = new_server(**settings_for(provider, CHAT_URL=provider.url, CHAT_MODEL="chat"))
    server.start()
    provider.ways = ways.Ollama(seconds=4)
    brain = embedding_brain(server)
    assert (brain.get("embedder")["active"]["model"], provider.ways.aborted) == ("wide", 0)
    provider.reset()
    on = brain.http.put(f"{brain.path}/model", json={"ask": True})
    assert "401; check its URL, key and model" in refusal(on, 503)
    assert not brain.get("model")["ask"]


@pytest.mark.parametrize(
    ("setting", "value", "message"),
    [
        ("PROVIDER_URL", "api.example.com/v1", "an http or https URL, like"),
        ("CHAT_URL", "http://127.0.0.1:1/v1", "needs RECOLLECT_CHAT_MODEL"),
        ("CHAT_KEY", "clé", "must be printable ASCII"),
    ],
)
def test_a_setting_that_cannot_work_is_named(new_server, setting, value, message):
    said = new_server(**{f"RECOLLECT_{setting}": value}).command("doctor").stdout
    assert f"RECOLLECT_{setting}" in said
    assert message in said


def test_e5s_instruct_models_get_a_task_and_a_stored_recipe_keeps_its_prefixes():
    stored = Recipe(library="sentence-transformers")

    def prefixes(recipe, model):
        return recipe.prefix(model, "query"), recipe.prefix(model, "passage")

    plain, instruct = "intfloat/e5-small-v2", "intfloat/multilingual-e5-large-instruct"
    query, passage = prefixes(stored.fitted_to(instruct), instruct)
    assert (query.startswith("Instruct: "), query.endswith("\nQuery: "), passage) == (1, 1, "")
    assert prefixes(stored.fitted_to(plain), plain) == ("query: ", "passage: ")
    assert prefixes(stored, instruct) == ("query: ", "passage: ")
    own = Recipe(library="openai", query_prefix="Q ").fitted_to(instruct)
    assert prefixes(own, instruct) == ("Q ", "")
