"""Filters, budgets, time and refusals."""

import pytest

from recollect.models.recall import ROUTES
from tests.support import put, refusal, sql, texts, titles

LOW = {
    "title": "Norden printer",
    "text": "The printer at Norden jams. Low.",
    "kind": "note",
    "author": "ana",
    "tags": ["office"],
    "occurred_at": "2024-03-01T23:30:00-11:00",
    "metadata": {"priority": 1, "team": "it", "due": "2024-04-01", "site": {"floor": 1}},
}
HIGH = {
    "title": "Norden printer",
    "text": "The printer at Norden jams. High.",
    "author": "bo",
    "thread": "t1",
    "tags": ["office", "urgent"],
    "occurred_at": "2025-06-01",
    "metadata": {"priority": 5, "team": ["ops", "hr"], "due": "2025-07-01", "site": {"floor": 2}},
}
ODD = {"title": "Norden printer", "text": "The printer is odd.", "metadata": {"priority": "9"}}


@pytest.fixture(scope="module")
def printers(server):
    brain = server.brain()
    put(brain, LOW, HIGH, ODD)
    return brain


@pytest.mark.parametrize("route", ROUTES)
def test_a_filter_holds_on_every_route(printers, route):
    assert len(texts(printers, "Norden printer", routes=[route])) == 3
    where = {"metadata": {"priority": {"gte": 3}}}
    assert texts(printers, "Norden printer", routes=[route], filter=where) == [HIGH["text"]]


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ({"kind": "note"}, [LOW]),
        ({"kind": []}, []),
        ({"author": ["ana", "bo"]}, [LOW, HIGH]),
        ({"author": {"in": ["bo"]}}, [HIGH]),
        ({"thread": "t1"}, [HIGH]),
        ({"tags": ["office", "urgent"]}, [HIGH]),
        ({"tags": {"any": ["office", "urgent"]}}, [LOW, HIGH]),
        ({"occurred_at": {"gte": "2024-03-02", "lt": "2024-03-03"}}, [LOW]),
        ({"recorded_at": {"lt": "2020-01-01"}}, []),
        ({"metadata": {"priority": 1.0}}, [LOW]),
        ({"metadata": {"priority": {"eq": "9"}}}, [ODD]),
        ({"metadata": {"priority": {"gt": 1, "lte": 5}}}, [HIGH]),
        ({"metadata": {"team": "ops"}}, [HIGH]),
        ({"metadata": {"team": {"in": ["it", "hr"]}}}, [LOW, HIGH]),
        ({"metadata": {"due": {"lt": "2025"}}}, [LOW]),
        ({"metadata": {"site.floor": 2}, "author": "bo"}, [HIGH]),
        ({"metadata": {"x') OR true --%s": 1}}, []),
    ],
)
def test_filters(printers, where, expected):
    assert set(texts(printers, "printer", filter=where)) == {one["text"] for one in expected}


@pytest.mark.parametrize(
    ("body", "names"),
    [
        ({"scope": "a"}, "scope: unknown field"),
        ({"filter": {"tag": "a"}}, "filter.tag: unknown field"),
        ({"filter": {"metadata": {"priority": {"gteq": 3}}}}, "gteq: unknown field"),
        ({"filter": {"metadata": {"priority": {}}}}, "at least one condition"),
        ({"filter": {"kind": "memo"}}, "filter.kind"),
        ({"routes": ["vector"]}, "routes[0]"),
        ({"routes": []}, "routes"),
        ({"limit": 0}, "limit"),
        ({"limit": 101}, "RECOLLECT_MAX_RECALL_LIMIT"),
        ({"valid_at": "last week"}, "ISO 8601"),
        ({"known_at": 2024}, "ISO 8601"),
        ({"query": " \n"}, "query: is empty"),
        ({"query": "word " * 58_000}, "RECOLLECT_MAX_QUERY_CHARS"),
        ({"effort": "deep"}, "reranker"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(printers, body, names):
    assert names in refusal(printers.attempt("recall", **{"query": "printer", **body}), 422)


@pytest.mark.parametrize(
    "query", ["\x00", "((", "\\", '"', "*", "é" * 8000, "a " * 4000, "%s %(x)s"]
)
def test_odd_queries_are_answered(printers, query):
    assert printers.recall(query, routes=["exact", "lexical", "graph"])["items"] == []


def test_scopes_limit_a_search(brain):
    put(brain, {"text": "A kettle in a.", "scope": "a"}, {"text": "A kettle in b.", "scope": "b"})
    assert texts(brain, "kettle", scopes=["a"]) == ["A kettle in a."]
    assert texts(brain, "kettle", scopes=[]) == []
    misspelt = brain.recall("kettle", scopes=["aa"])
    assert misspelt["items"] == []
    assert misspelt["diagnosis"]["warnings"] == ["nothing has been written to the scope 'aa'"]


def test_other_scopes_do_not_move_scores(brain):
    put(brain, "A red kettle.", "A red door.", scope="a")
    before = brain.recall("red kettle", scopes=["a"])["items"]
    put(brain, *(f"Kettle number {n}." for n in range(20)), scope="b")
    assert len(before) == 2
    assert brain.recall("red kettle", scopes=["a"])["items"] == before


def test_a_filter_applies_before_the_cut(brain):
    put(brain, *(f"Kettle kettle {n}." for n in range(120)))
    put(brain, "An old kettle was left in the shed behind the house.", tags=["rare"])
    for route in ("lexical", "semantic"):
        assert len(texts(brain, "kettle", routes=[route], filter={"tags": "rare"})) == 1


def test_a_small_brain_among_large_ones_gets_its_ten(server, brain):
    put(brain, *(f"The dog chased ball number {n}." for n in range(12)))
    put(server.brain(), *(f"Puppy {n}" for n in range(1200)))
    found = texts(brain, "puppy playing fetch", routes=["semantic"])
    assert len(found) == 10
    assert all(text.startswith("The dog") for text in found)


def test_only_the_active_space_is_scored(server, brain):
    put(brain, "My vehicle is a blue Volvo estate.")
    assert len(texts(brain, "what car do I drive")) == 1
    sql(
        server,
        "WITH other AS (INSERT INTO spaces (fingerprint, width, model) VALUES (%s, 384, 'other')"
        " RETURNING id) UPDATE vectors SET space_id = (SELECT id FROM other)"
        " WHERE brain_id = (SELECT id FROM brains WHERE name = %s)",
        (brain.name, brain.name),
    )
    assert texts(brain, "what car do I drive") == []
    assert brain.get("status")["coverage"]["semantic"]["indexed"] == 0


def test_one_long_source_does_not_crowd_out_the_rest(brain):
    manual = "".join(f"## Kettle {n}\n\nKettle, kettle, kettle.\n\n" for n in range(90))
    put(
        brain,
        {"title": "Manual", "text": manual},
        {"title": "Aside", "text": "Someone left a kettle in the shed."},
    )
    found = titles(brain, "kettle")
    assert "Aside" in found[:4]
    assert found.count("Manual") == 9


def test_an_excerpt_keeps_the_evidence_and_its_offsets(brain):
    filler = "The committee met and adjourned without any remark. " * 9
    text = f"{filler}The vault code is kept by Ingrid. {filler}"
    (written,) = put(brain, {"title": "Minutes", "text": text})
    answer = brain.recall("vault code", max_bytes=300)
    (item,) = answer["items"]
    assert "The vault code is kept by Ingrid." in item["text"]
    assert text[item["start"] : item["end"]] == item["text"]
    assert len(answer["context"].encode()) <= 300
    assert answer["context"].startswith('[1] "Minutes" | document | ')
    assert written["id"] in answer["context"]


def test_min_score_drops_the_weaker_items(brain):
    put(brain, "The red kettle boils water.", "A red door.")
    strong, weak = brain.recall("red kettle")["items"]
    floor = (strong["score"] + weak["score"]) / 2
    assert texts(brain, "red kettle", min_score=floor) == [strong["text"]]


def test_versions_answer_for_their_own_time(brain):
    (first,) = put(brain, {"key": "k", "text": "Capacity is ten.", "occurred_at": "2020-01-01"})
    recorded = brain.get(f"sources/{first['id']}")["recorded_at"]
    put(brain, {"key": "k", "text": "Capacity is fifty.", "occurred_at": "2023-01-01"})
    assert texts(brain, "capacity") == ["Capacity is fifty."]
    assert texts(brain, "capacity", valid_at="2021-01-01") == ["Capacity is ten."]
    assert texts(brain, "capacity", valid_at="2019-01-01") == []
    assert texts(brain, "capacity", known_at=recorded) == ["Capacity is ten."]
    history = brain.recall("capacity", mode="history")["items"]
    assert {item["text"]: item["status"] for item in history} == {
        "Capacity is ten.": "superseded",
        "Capacity is fifty.": "current",
    }


def test_a_time_without_a_zone_is_utc_wherever_the_server_is(new_server):
    server = new_server(TZ="Pacific/Midway", PGTZ="Pacific/Midway")
    server.start()
    brain = server.brain()
    put(brain, {"text": "The ferry left.", "occurred_at": "2025-03-01T02:00:00"})
    day = {"occurred_at": {"gte": "2025-03-01T00:00:00Z", "lt": "2025-03-01T03:00:00"}}
    (item,) = brain.recall("ferry", filter=day)["items"]
    assert item["occurred_at"] == "2025-03-01T02:00:00Z"
