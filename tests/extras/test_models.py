"""The `models` extra, with real models. `make test-extras` runs these."""

from tests.support import put, texts

ANSWER, QUESTION = "我们的狗每天早上七点吃饭。", "宠物何时进食"
OTHERS = ["数据库备份存放在法兰克福。", "会议改到下周三。", "The lease runs out in September."]


def by_meaning(brain, query):
    return texts(brain, query, routes=["semantic"])


def test_a_brain_follows_the_server_to_other_models_and_back(new_server):
    server = new_server()
    server.start()
    brain = server.brain()
    put(brain, ANSWER, "My vehicle is a Volvo.", *OTHERS)
    assert not {*QUESTION} & {*ANSWER}
    assert ANSWER not in by_meaning(brain, "when is the dog fed")

    def restart(embedder):
        server.stop()
        server.environment["RECOLLECT_EMBEDDER"] = embedder
        server.start()
        assert "My vehicle is a Volvo." in by_meaning(brain, "what car do I drive")
        put(brain, f"Written under {embedder}.")
        state = brain.get("embedder")
        assert (state["next"], state["active"]["embedded"]) == (None, state["passages"])
        return state["active"]["model"]

    assert "multilingual" in restart("multilingual")
    assert texts(brain, QUESTION, routes=["exact", "lexical", "graph"]) == []
    assert texts(brain, QUESTION)[0] == by_meaning(brain, "when is the dog fed")[0] == ANSWER

    # Its unrelated texts have cosines of about 0.7, and it was trained with prefixes.
    assert restart("intfloat/e5-small-v2") == "intfloat/e5-small-v2"
    found = by_meaning(brain, "what car do I drive")
    assert "My vehicle is a Volvo." in found and OTHERS[-1] not in found
    assert restart("default") == "Xenova/all-MiniLM-L6-v2"


def test_a_folder_is_a_model_and_other_prefixes_make_another_space(new_server, tmp_path):
    from sentence_transformers import SentenceTransformer

    from recollect.embedding.space import Recipe
    from recollect.embedding.transformer import Transformer

    SentenceTransformer("intfloat/e5-small-v2").save(str(tmp_path / "e5-copy"))
    usual, bare = (
        Transformer(str(tmp_path / "e5-copy"), Recipe(library="sentence-transformers", **given))
        for given in ({}, {"query_prefix": ""})
    )
    usual.load()
    bare.load()
    assert usual.fingerprint != bare.fingerprint
    (implied,), (spelt,) = (
        usual.embed_all(["tea"], "query"),
        bare.embed_all(["query: tea"], "query"),
    )
    assert (
        implied.vector @ spelt.vector
        > 0.9999
        > implied.vector @ usual.embed_all(["tea"], "passage")[0].vector
    )
    missing = new_server(RECOLLECT_EMBEDDER=str(tmp_path / "missing")).command("status")
    assert "RECOLLECT_EMBEDDER" in missing.stderr and "could not be loaded" in missing.stderr


def test_deep_reranks_a_bounded_pool(new_server):
    server = new_server(RECOLLECT_RERANK_SECONDS="60")
    server.start()
    brain = server.brain()
    right = "Around 3.7 million people live in Berlin."
    wrong = [f"Visitor {n} asked how many museums there are in Berlin." for n in range(20)]
    put(brain, right, *wrong)
    fast, deep = (
        brain.recall("population of Berlin", effort=effort, limit=15) for effort in ("fast", "deep")
    )
    assert fast["diagnosis"]["rerank"] is None
    assert (deep["diagnosis"]["rerank"]["state"], deep["diagnosis"]["rerank"]["hits"]) == ("ok", 12)
    assert (deep["items"][0]["text"], len(deep["items"])) == (right, 15)
    lead = [found["items"][0]["score"] / found["items"][1]["score"] for found in (fast, deep)]
    assert lead[1] > lead[0]


def test_past_the_deadline_deep_answers_with_what_it_has(new_server):
    server = new_server(RECOLLECT_RERANK_SECONDS="0.001")
    server.start()
    brain = server.brain()
    put(brain, *(f"Kettle {n} is red." for n in range(12)))
    found = brain.recall("red kettle", effort="deep")
    assert (found["diagnosis"]["rerank"]["state"], len(found["items"])) == ("partial", 10)
    assert "by the deadline" in found["diagnosis"]["warnings"][0]
