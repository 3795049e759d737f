"""The write gate."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import as_member, put, refusal, sql, texts

AWS_KEY = "AKIA" + "Q7" * 8


def outcomes(results):
    return [(result["outcome"], result["version"]) for result in results]


def send_raw(brain, content, **headers):
    headers = {"Content-Type": "application/json"} | headers
    return brain.http.post(f"{brain.path}/sources", content=content, headers=headers)


def test_a_source_comes_back_as_it_was_written(brain):
    source = {
        "text": "Grüße\u2028from\r\n東京 <b>",
        "title": "A 'title'",
        "key": "k" * 2000,
        "kind": "turn",
        "scope": "project:atlas",
        "author": "ana",
        "role": "assistant",
        "thread": "t",
        "occurred_at": "2025-01-02T03:04:05Z",
        "tags": ["x", "y z"],
        "metadata": {"a": [1, 2.5, None, {"b": True}]},
        "pinned": True,
    }
    (result,) = put(brain, source)
    stored = brain.get(f"sources/{result['id']}")
    assert {name: stored[name] for name in source} == source
    assert (stored["status"], stored["lifecycle"]) == ("current", "active")


def test_a_key_makes_versions_within_its_scope(brain):
    one, two = {"key": "k", "text": "one"}, {"key": "k", "text": "two"}
    results = put(brain, one, one, two, two | {"tags": ["t"]}, one | {"scope": "other"})
    assert outcomes(results) == [
        ("created", 1),
        ("unchanged", 1),
        ("updated", 2),
        ("updated", 3),
        ("created", 1),
    ]
    assert len({result["id"] for result in results}) == 2
    assert outcomes(put(brain, one)) == [("updated", 4)]
    old = brain.get(f"sources/{results[0]['id']}", version=2)
    assert (old["text"], old["status"]) == ("two", "superseded")
    assert brain.get("status")["counts"] | {"entities": 0} == {
        "sources": 2,
        "versions": 5,
        "passages": 2,
        "entities": 0,
        "claims": 0,
        "scopes": 2,
    }


def test_without_a_key_a_repeat_is_unchanged_but_a_turn_is_appended(brain):
    note, turn = {"text": "Yes.", "kind": "note"}, {"text": "Yes.", "kind": "turn"}
    put(brain, note, turn)
    others = [note | {"author": "bo"}, note | {"occurred_at": "2020-01-01"}, note | {"title": "T"}]
    results = put(brain, note, turn, *others)
    assert [result["outcome"] for result in results] == ["unchanged", *["created"] * 4]
    (retagged,) = put(brain, note | {"tags": ["new"]})
    assert retagged["outcome"] == "unchanged"
    assert "give a key" in retagged["warnings"][0]


def test_two_members_equal_notes_are_two_facts(brain):
    note = {"text": "I live in Berlin.", "kind": "note"}
    for member in ("ana", "bo"):
        assert put(as_member(brain, "writer", member), note)[0]["outcome"] == "created"


def test_pinning_makes_no_new_version(brain):
    source = {"key": "k", "text": "Rules."}
    results = put(brain, source, source | {"pinned": True}, source)
    assert outcomes(results) == [("created", 1), ("updated", 1), ("unchanged", 1)]
    assert brain.get(f"sources/{results[0]['id']}")["pinned"] is True


@pytest.mark.parametrize("source", [{"text": "Once."}, {"text": "Once.", "key": "k"}])
def test_the_same_write_in_parallel_makes_one_source(brain, source):
    with ThreadPoolExecutor(8) as pool:
        results = [one for batch in pool.map(brain.write, [[source]] * 8) for one in batch]
    assert sorted(result["outcome"] for result in results) == ["created", *["unchanged"] * 7]
    assert len({result["id"] for result in results}) == 1


def test_interleaved_writes_stay_in_their_own_brains(server):
    brains = [server.brain(), server.brain()]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: brains[n % 2].write([{"text": f"Parcel {n}"}]), range(40)))
    for side, brain in enumerate(brains):
        brain.settle()
        assert set(texts(brain, "parcel", limit=100)) == {f"Parcel {n}" for n in range(side, 40, 2)}


def test_removed_sections_leave_recall_and_kept_ones_are_not_embedded_again(brain):
    def document(count):
        return {"key": "k", "text": "".join(f"# S{n}\n\nTopic tok{n}x.\n\n" for n in range(count))}

    put(brain, document(10))
    put(brain, document(6))
    found = [n for n in range(10) if texts(brain, f"tok{n}x", routes=["exact", "lexical"])]
    assert found == [0, 1, 2, 3, 4, 5]
    assert not any("tok8x" in text for text in texts(brain, "Topic tok8x", limit=20))
    status = brain.get("status")
    assert status["usage"][0]["passages"] == 10
    assert status["coverage"]["semantic"] == {
        "state": "ok",
        "reason": None,
        "indexed": 6,
        "total": 6,
    }


def test_all_of_a_long_source_is_recalled(brain):
    half = "The committee met and adjourned without remark. " * 865
    text = f"Marker aardvark. {half} Marker bandicoot. {half} Marker capybara."
    assert len(text) > 83_000
    put(brain, text)
    for marker in ("aardvark", "bandicoot", "capybara"):
        best = brain.recall(marker)["items"][0]
        assert marker in best["text"]
        assert text[best["start"] : best["end"]] == best["text"]


def test_unstorable_characters_are_cleaned_with_a_warning(brain):
    sources = [
        {"text": "nul\x00here", "title": "lone\ud800", "metadata": {"k\x00": ["v\udfff"]}},
        {"text": "A clean one."},
    ]
    dirty, clean = send_raw(brain, json.dumps({"sources": sources})).json()["results"]
    assert [warning.partition(":")[0] for warning in dirty["warnings"]] == [
        "text",
        "title",
        "metadata",
    ]
    assert (clean["outcome"], clean["warnings"]) == ("created", [])
    stored = brain.get(f"sources/{dirty['id']}")
    assert (stored["text"], stored["title"]) == ("nul�here", "lone�")
    assert stored["metadata"] == {"k�": ["v�"]}


def test_credentials_are_redacted_before_anything_is_stored(server, brain):
    source = {
        "text": f"Deploy with {AWS_KEY} from the bastion.",
        "title": AWS_KEY,
        "metadata": {"url": "postgres://app:s3cr3tpw@db/x", "db_password": "hunter2000"},
    }
    (result,) = put(brain, source)
    assert "text: a credential (aws_key) was redacted" in result["warnings"]
    assert texts(brain, "bastion") == ["Deploy with [REDACTED:aws_key] from the bastion."]
    stored = str(
        sql(server, "SELECT v::text FROM versions v WHERE source_id = %s", (result["id"],))
    )
    assert "bastion" in stored
    assert not any(secret in stored for secret in (AWS_KEY, "s3cr3tpw", "hunter2000"))


def nested(depth):
    return {"a": nested(depth - 1)} if depth else 1


@pytest.mark.parametrize(
    ("bad", "status", "names"),
    [
        ({"text": " "}, 422, "sources[1].text: is empty"),
        ({"text": 5}, 422, "sources[1].text"),
        ({"titel": "x"}, 422, "sources[1].titel: unknown field"),
        ({"kind": "memo"}, 422, "sources[1].kind"),
        ({"role": "user"}, 422, "only a source of kind `turn`"),
        ({"scope": ""}, 422, "sources[1].scope"),
        ({"tags": ["a\nb"]}, 422, "sources[1].tags"),
        ({"key": AWS_KEY}, 422, "sources[1].key: holds a credential"),
        ({"occurred_at": "01/02/2024"}, 422, "ISO 8601"),
        ({"occurred_at": "0001-01-01T00:00:00+14:00"}, 422, "ISO 8601"),
        ({"title": "t" * 2001}, 422, "sources[1].title"),
        ({"metadata": nested(9)}, 422, "RECOLLECT_MAX_METADATA_DEPTH"),
        ({"metadata": {"a": float("nan")}}, 422, "NaN"),
        ({"metadata": {"a": "x" * 16384}}, 413, "RECOLLECT_MAX_METADATA_BYTES"),
        ({"text": "é" * (5 * 2**20 + 1)}, 413, "RECOLLECT_MAX_SOURCE_BYTES"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_one_bad_item_refuses_the_batch_and_is_named(brain, bad, status, names):
    good = {"text": "Fine.", "metadata": nested(8)}
    response = send_raw(brain, json.dumps({"sources": [good, {"text": "x"} | bad]}))
    assert names in refusal(response, status)
    assert AWS_KEY not in response.text
    assert brain.get("sources")["items"] == []
    assert brain.write([good])[0]["outcome"] == "created"


@pytest.mark.parametrize("content", [b"{", b"\xff\xfe\x00", b"[" * 100_000, b"", b"[]"])
def test_a_body_that_is_not_a_request_is_refused(brain, content):
    assert refusal(send_raw(brain, content), 422)


def test_a_request_past_its_limits_is_refused(brain):
    many = brain.attempt("sources", sources=[{"text": "x"}] * 1001)
    assert "RECOLLECT_MAX_REQUEST_SOURCES" in refusal(many, 413)
    megabytes = [b" " * 2**20] * 33
    for content in (b"".join(megabytes), iter(megabytes)):
        assert "RECOLLECT_MAX_REQUEST_BYTES" in refusal(send_raw(brain, content), 413)


def test_lists_are_paged_by_cursor(brain):
    ids = [result["id"] for result in put(brain, *(f"Item {n}" for n in range(5)))]
    put(brain, {"text": "A note.", "kind": "note", "scope": "s", "key": "k"})
    first = brain.get("sources", limit=3, kind="document")
    second = brain.get("sources", limit=3, kind="document", cursor=first["next_cursor"])
    assert [item["id"] for item in first["items"] + second["items"]] == ids
    assert second["next_cursor"] is None
    assert [item["key"] for item in brain.get("sources", scope="s")["items"]] == ["k"]
    for params in ({"cursor": "nonsense"}, {"scopes": "s"}):
        assert refusal(brain.http.get(f"{brain.path}/sources", params=params), 422)


def test_a_brain_that_the_planner_has_never_seen_is_loaded_by_the_right_indexes(new_server):
    server = new_server()
    server.start()
    for _ in range(20):
        server.brain().write([{"text": f"Crate {n}"} for n in range(4)])
    sql(server, "ANALYZE")
    count = 600
    put(server.brain(), *(f"Parcel {n}" for n in range(count)))
    # A backend reports its counters when it ends.
    server.stop()
    server.start()
    ((read,),) = sql(
        server,
        "SELECT sum(idx_tup_read) FROM pg_stat_user_indexes"
        " WHERE relname IN ('sources', 'versions')",
    )
    assert count < read < 50 * count
