"""The context pager, through HTTP."""

import random
from datetime import UTC, datetime
from uuid import uuid4

import pytest

from benchmarks import pager
from recollect.text.tokens import count_tokens
from tests.support import as_member, notes, put, refusal

FILLER = "Nothing of note happened on that day. "


def window(brain, query=None, max_tokens=450, **options):
    found = brain.post("context", query=query, max_tokens=max_tokens, **options)
    assert found["tokens"] == count_tokens(found["context"])
    assert found["over_budget"] == (found["tokens"] > max_tokens)
    return found


def shown(found):
    return [(page["reason"], page["text"]) for page in found["pages"]]


def now():
    return datetime.now(UTC).isoformat()


def test_pinned_and_open_come_first_then_hits_then_the_newest(brain):
    _, opened, pinned, *_ = put(
        brain, "The kettle is red.", "Open ledger.", "House rules.", "Older tune.", "Newer tune."
    )
    assert brain.post(f"sources/{pinned['id']}/pin")["pinned"]
    assert shown(window(brain, "kettle", open=[opened["id"]])) == [
        ("pinned", "House rules."),
        ("open", "Open ledger."),
        ("hit", "The kettle is red."),
        ("recent", "Newer tune."),
        ("recent", "Older tune."),
    ]
    assert not brain.post(f"sources/{pinned['id']}/unpin")["pinned"]
    found = window(brain, recent=2)
    assert shown(found) == [("recent", "Newer tune."), ("recent", "Older tune.")]
    assert found["diagnosis"]["routes"]["lexical"]["reason"] == "there is no query"


def test_hybrid_orders_by_coverage_of_the_query(brain):
    titled, covering = (
        "It is a brand.",
        "In the hall, beside coats and boots, a kettle gathers rust.",
    )
    put(brain, {"title": "Kettle", "text": titled}, covering, "Rust never sleeps.", "A hall.")
    query = '"Kettle" hall rust'
    assert window(brain, query, policy="hybrid")["pages"][0]["text"] == covering
    hits = [item["text"] for item in brain.recall(query, limit=8)["items"]]
    assert [page["text"] for page in window(brain, query)["pages"]] == hits


def test_old_facts_reach_a_small_window(server):
    for (kind, policy), row in pager.by_meaning(server.brain()).items():
        assert row["found"] >= pager.FLOORS[kind], (kind, policy)
        assert row["over_budget"] == 0
    for row in pager.cued(server.brain(), seed=3, records=30, probes=30).values():
        assert (row["found"], row["over_budget"]) == (30, 0)


@pytest.mark.parametrize("how", ["hit", "pinned", "open"])
def test_a_fact_deep_in_a_huge_record_reaches_the_window(brain, how):
    fact = "The vault combination is 4417."
    (source,) = put(brain, FILLER * 300 + f"{fact} " + FILLER * 100, pinned=how == "pinned")
    opened = [source["id"]] * (how == "open")
    for size in (450, 110):
        found = window(brain, "vault combination", size, open=opened)
        assert (found["pages"][0]["reason"], found["over_budget"]) == (how, False)
        assert fact in found["context"]
    assert fact not in window(brain, open=opened)["context"]


def test_an_excerpt_is_chosen_by_meaning_when_no_word_is_shared(brain):
    fact = "Our beagle eats kibble at seven and the puppy gets biscuits."
    put(brain, f"The roof was mended in spring. The gutters are due next. {fact} We like it here.")
    assert shown(window(brain, "dog feeding time", page_tokens=20)) == [("hit", fact)]


def test_a_chinese_query_finds_its_fact_and_is_not_undercounted(brain):
    fact = "外币汇率由财务部每天上午更新。"
    put(
        brain,
        "今天天气很好，我们去公园散步。" * 60 + fact + "会议改到下周三。" * 60,
        "午饭吃面条。",
    )
    found = window(brain, "汇率是谁更新的", 200)
    assert fact in found["context"]
    assert sum(not char.isascii() for char in found["context"]) <= found["tokens"] <= 200


def test_superseded_records_do_not_crowd_out_the_current_one(brain):
    old = [f"The billing service runs on port {port}." for port in range(7001, 7013)]
    dated = [
        {"text": text, "occurred_at": f"2025-01-{day:02}"}
        for day, text in enumerate([*old, "The billing service now runs on port 9000."], 1)
    ]
    first, *_ = put(brain, *dated, kind="note", pinned=True)
    found = window(brain, "which port does the billing service run on", 2000, open=[first["id"]])
    assert [text for _, text in shown(found)] == ["The billing service now runs on port 9000."]
    assert "no longer current" in found["diagnosis"]["warnings"][0]
    assert "superseded" in brain.get(f"pages/{first['id']}")["context"]


def test_a_stale_sentence_in_a_neighbouring_passage_is_cut(brain):
    (source,) = notes(brain, FILLER * 35 + "I live in Berlin. " + FILLER * 5)
    assert "Berlin" in window(brain, max_tokens=900, page_tokens=800)["context"]
    notes(brain, "I moved to Lisbon.")
    found = window(brain, max_tokens=900, page_tokens=800, open=[source])
    assert "Berlin" not in found["context"]
    assert "outdated since" in found["context"]
    assert found["pages"][0]["status"] == "partly_superseded"


def test_only_a_forced_page_exceeds_the_budget(brain):
    chance = random.Random(5)
    pieces = [FILLER, "A kettle. ", "汉字很多。", "x" * 150, "\n# Head\n", "\n\n", "🙂", "9" * 40]
    sources = [
        {
            "text": "".join(chance.choices(pieces, k=chance.randint(1, 40))) + ".",
            "title": chance.choice([None, "T" * 100]),
            "metadata": chance.choice([{}, {"file": "/a/b.md", "format": "markdown"}]),
            "pinned": chance.random() < 0.2,
        }
        for _ in range(12)
    ]
    ids = [result["id"] for result in put(brain, *sources)]
    for size in (1, 9, 30, 70, 130, 200, 450, 1000, 3000):
        query = chance.choice(["kettle", "汉字", None])
        assert not window(brain, query, size, open=ids[:2], label_ids=True)["over_budget"]
        found = window(brain, query, size, open=ids[:2])
        assert not found["over_budget"]
        assert found["pages"] or size < 30
        for page in found["pages"]:
            text = sources[ids.index(page["source_id"])]["text"]
            assert page["text"] == text[page["start"] : page["end"]]
            assert count_tokens(page["text"]) <= 400
            assert page["line"] == (page["file"] and text.count("\n", 0, page["start"]) + 1)
    forced = window(brain, max_tokens=9, force=[ids[3]])
    assert forced["over_budget"]
    assert [(page["reason"], page["source_id"]) for page in forced["pages"]] == [("forced", ids[3])]


def test_scopes_bound_every_kind_of_page(brain):
    (mine,) = put(brain, "A red kettle.", scope="a", pinned=True)
    (hidden,) = put(brain, "A blue kettle.", scope="b", pinned=True)
    both = {"query": "kettle", "open": [hidden["id"]], "force": [hidden["id"]]}
    assert len(window(brain, **both)["pages"]) == 2
    assert window(brain, **both, scopes=[])["context"] == ""
    limited = as_member(brain, "reader", scopes=["a"])
    assert shown(window(limited, **both)) == [("pinned", "A red kettle.")]
    assert limited.get(f"pages/{mine['id']}")["text"] == "A red kettle."
    refusal(limited.http.get(f"{brain.path}/pages/{hidden['id']}"), 404, "page_not_found")


def test_known_at_replays_text_pins_and_deletions_also_after_an_import(server, brain):
    rules, lunch = put(brain, {"key": "r", "text": "Old rules.", "pinned": True}, "Soup for lunch.")
    then, before = now(), window(brain)
    brain.post(f"sources/{rules['id']}/unpin")
    brain.http.delete(f"{brain.path}/sources/{lunch['id']}")
    put(brain, {"key": "r", "text": "New rules."}, {"text": "A later pin.", "pinned": True})
    assert shown(window(brain)) == [("pinned", "A later pin."), ("recent", "New rules.")]
    assert shown(before) == [("pinned", "Old rules."), ("recent", "Soup for lunch.")]

    copy = server.brain()
    copy.http.post(f"{copy.path}/import", content=brain.http.get(f"{brain.path}/export").content)
    copy.settle()
    for one in (brain, copy):
        assert window(one, known_at=then)["context"] == before["context"]


def test_a_page_opens_the_rest_of_its_source_in_both_directions(brain):
    text = "".join(
        f"Entry {n} was checked. " + "表格已经核对。" * (n % 3) + "\n" for n in range(90)
    )
    put(brain, text, metadata={"file": "/log.txt", "format": "text"})
    start = window(brain, "entry 45", 100)["pages"][0]["id"]
    covered = set()
    for way in ("next", "previous"):
        at = start
        while at:
            page = brain.get(f"pages/{at}", max_tokens=200)
            assert page["text"] == text[page["start"] : page["end"]]
            assert page["line"] == text.count("\n", 0, page["start"]) + 1
            assert count_tokens(page["text"]) <= 200
            covered |= {*range(page["start"], page["end"])}
            at = page[way]
    assert all(char.isspace() for at, char in enumerate(text) if at not in covered)


def test_an_erased_source_leaves_pages_and_replays(brain):
    gone, kept = put(brain, "The canary sings.", "The finch sings.", pinned=True)
    then = now()
    brain.post("erasures", source_id=gone["id"])
    assert shown(window(brain, "sings", known_at=then)) == [("pinned", "The finch sings.")]
    refusal(brain.http.get(f"{brain.path}/pages/{gone['id']}:1:0"), 404)
    assert brain.get(f"pages/{kept['id']}:1:0")["text"] == "The finch sings."


def test_citations_name_the_line_or_page_of_the_excerpt(brain):
    put(brain, "One.\fTwo.\f\fThe kettle is red.", metadata={"file": "/a.pdf", "format": "pdf"})
    put(brain, "x = 1\n\ndef boil():\n    pass", metadata={"file": "/b.py", "format": "code"})
    assert '| "/a.pdf" page 4 |' in brain.recall("kettle")["context"]
    assert '"boil" | document | "/b.py" line 3 |' in window(brain, "def boil")["context"]


@pytest.mark.parametrize(
    ("request_", "names"),
    [
        ({}, "max_tokens"),
        ({"max_tokens": 0}, "max_tokens"),
        ({"max_tokens": 9, "policy": "best"}, "policy"),
        ({"max_tokens": 9, "open": ["x"]}, "open[0]: must be the id of a source or a page"),
        ({"max_tokens": 9, "open": [f"{uuid4()}:1:99999999999"]}, "open[0]"),
        ({"max_tokens": 9, "query": "x " * 5000}, "RECOLLECT_MAX_QUERY_CHARS"),
    ],
)
def test_bad_requests_name_their_field(brain, request_, names):
    assert names in refusal(brain.attempt("context", **request_), 422)
