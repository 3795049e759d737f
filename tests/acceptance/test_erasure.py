"""Erasing, fences and sharing."""

import json
from contextlib import closing

import psycopg
import pytest

from recollect.models.graph import View
from recollect_api.local.neo4j import LocalNeo4j
from recollect_graph.neo4j_graph import Neo4jGraph
from tests.support import (
    as_member,
    erase,
    eventually,
    notes,
    put,
    refusal,
    sql,
    statuses,
    text_of,
    texts,
    whole_database,
)

SECRET = "The vault code is held by Quillfeather."
BERLIN, LISBON = "I live in Berlin.", "I moved to Lisbon."


def test_a_marker_leaves_every_store_and_a_shared_entity_survives(any_server, any_brain):
    marker = f"Zq{any_brain.name[-8:]}x"
    marked = {"key": marker, "title": marker, "kind": "note", "metadata": {"a": marker}}
    gone, _, _ = put(
        any_brain,
        marked | {"text": f"Norden pays {marker}."},
        marked | {"text": f"Norden pays {marker} monthly."},
        "We visit Norden soon.",
    )
    assert marker in whole_database(any_server)
    receipt = any_brain.post("erasures", source_id=gone["id"])
    assert texts(any_brain, marker, mode="history") == []
    assert marker not in whole_database(any_server)
    assert (receipt["status"], receipt["counts"]["versions"], receipt["counts"]["vectors"]) == (
        "complete",
        2,
        2,
    )
    assert texts(any_brain, "Norden", routes=["graph"]) == ["We visit Norden soon."]
    tombstone = any_brain.get(f"sources/{gone['id']}")
    assert [tombstone[name] for name in ("status", "text", "title", "key")] == [
        "erased",
        None,
        None,
        None,
    ]
    assert any_brain.post(f"erasures/{receipt['id']}/verify")["clean"]
    assert erase(any_brain, source_id=gone["id"])["counts"]["sources"] == 0


def test_the_only_source_of_an_entity_leaves_nothing(any_brain):
    (source,) = notes(any_brain, SECRET)
    assert any_brain.get("status")["counts"]["entities"] == 1
    receipt = erase(any_brain, source_id=source)
    assert receipt["counts"]["entities"] == 1
    assert set(any_brain.get("status")["counts"].values()) == {0}
    traces = any_brain.post(f"erasures/{receipt['id']}/verify", text=SECRET)["traces"]
    assert set(traces.values()) == {0}


def test_a_dry_run_counts_exactly_and_changes_nothing(server, brain):
    (source,) = notes(brain, SECRET)
    before = server.snapshot()
    preview = brain.post("erasures", source_id=source, dry_run=True)
    assert server.snapshot() == before
    assert (preview["id"], preview["status"], preview["erased"]) == (None, "preview", [source])
    assert erase(brain, source_id=source)["counts"] == preview["counts"]


def test_a_value_is_cut_by_whole_tokens_from_every_field_and_version(brain):
    source = {
        "key": "k",
        "title": "For AL@x.example",
        "author": "al@x.example",
        "tags": ["al@x.example", "mail"],
        "metadata": {"to": ["mailto:al@x.example", "val@x.example"], "al@x.example": 1},
    }
    results = put(
        brain,
        source | {"text": "Ask al@x.example."},
        source | {"text": "Ask al@x.example, val@x.example or al@x.example.org about kettles."},
        "al@x.example",
    )
    receipt = erase(brain, text="al@x.example")
    assert (receipt["rewritten"], receipt["erased"]) == ([results[0]["id"]], [results[2]["id"]])
    kept = brain.get(f"sources/{results[0]['id']}")
    assert kept["text"] == "Ask [erased], val@x.example or al@x.example.org about kettles."
    assert (kept["title"], kept["author"], kept["tags"]) == ("For [erased]", "[erased]", ["mail"])
    assert kept["metadata"] == {"to": ["mailto:[erased]", "val@x.example"]}
    assert text_of(brain, kept["id"], version=1) == "Ask [erased]."
    assert texts(brain, "kettles") == [kept["text"]]
    assert (
        put(brain, source | {"text": kept["text"].replace("[erased]", "al@x.example")})[0][
            "outcome"
        ]
        == "unchanged"
    )


def test_a_value_is_found_before_it_is_indexed_and_its_job_cannot_publish(new_server):
    server = new_server()
    with server.foreground("serve", "--port=0", "--no-worker"):
        server.start()
        brain = server.brain()
        brain.write([{"text": f"{SECRET} 我的密码本在柜子里。"}])
        assert brain.post("erasures", text="quillfeather")["counts"]["jobs"] == 1
        brain.post("erasures", text="密码本")
        with server.foreground("worker"):
            brain.settle()
        assert texts(brain, "vault") == [
            "The vault code is held by [erased]. 我的[erased]在柜子里。"
        ]


def test_cutting_a_value_keeps_the_other_claims_and_their_decisions(brain):
    both, _ = notes(brain, f"My phone number is 555-0134. {BERLIN} Bring snacks.", LISBON)
    erase(brain, text="555-0134")
    assert "0134" not in json.dumps(brain.get("claims"))
    (item,) = brain.recall("snacks", routes=["lexical"])["items"]
    assert item["text"].startswith("My phone number is [erased]. ⟦outdated since ")
    assert item["text"].endswith("⟧ Bring snacks.")
    assert [c["text"] for c in brain.get("claims", source_id=both)["items"]].count(BERLIN) == 1


@pytest.mark.parametrize("by", ["source", "claim", "text"])
def test_erasing_a_correction_does_not_revive_the_old_value(any_brain, by):
    berlin, lisbon = notes(any_brain, BERLIN, LISBON)
    (claim,) = any_brain.get("claims", source_id=lisbon)["items"]
    targets = {
        "source": {"source_id": lisbon},
        "claim": {"claim_id": claim["id"]},
        "text": {"text": "Lisbon"},
    }
    receipt = erase(any_brain, **targets[by])
    notes(any_brain, "I used to live in Paris.", occurred_at="2001-01-01")
    any_brain.post("maintenance")
    any_brain.settle()
    assert statuses(any_brain, berlin) == ["superseded"]
    assert any_brain.get(f"claims/{claim['id']}")["status"] == "erased"
    assert "Lisbon" not in json.dumps(
        [any_brain.get("claims"), any_brain.recall("Lisbon", mode="history")]
    )
    assert any_brain.post(f"erasures/{receipt['id']}/verify")["clean"]


def test_a_claim_goes_with_its_own_words_and_no_others(brain):
    (source,) = notes(brain, "I'm an analyst at Norden. Bring snacks.")
    (other,) = notes(brain, "We hired an analyst.")
    job = next(c for c in brain.get("claims", source_id=source)["items"] if "analyst" in c["value"])
    erase(brain, claim_id=job["id"])
    assert text_of(brain, source) == "I'm [erased] at Norden. Bring snacks."
    assert text_of(brain, other) == "We hired an analyst."
    assert "Norden" in [c["value"] for c in brain.get("claims", source_id=source)["items"]]


def test_an_erased_stated_claim_cannot_be_stated_again(brain):
    fact = {"subject": "Ana", "predicate": "banks_with", "value": "Quillfeather"}
    claim = brain.post("claims", **fact)
    brain.post(f"claims/{claim['id']}/correct", base_revision=1, value="Inkwell Trust")
    assert erase(brain, claim_id=claim["id"])["counts"]["sources"] == 2
    assert brain.get("claims")["items"] == brain.get("sources")["items"] == []
    refusal(brain.attempt("claims", **fact), 422, "fenced")
    brain.post("claims", **fact | {"value": "Sydvik", "state": "proposed"})
    assert erase(brain, text="sydvik")["counts"]["claims"] == 1


def test_a_scope_goes_whole(server, brain):
    scope = f"user:{brain.name[-8:]}"
    put(brain, *(f"Parcel {n} is late." for n in range(150)), scope=scope)
    put(brain, "Parcel post is dear.")
    assert erase(brain, scope=scope)["counts"]["sources"] == 150
    assert texts(brain, "parcel", mode="history") == ["Parcel post is dear."]
    assert scope not in whole_database(server)
    refusal(brain.attempt("erasures", scope=scope), 404, "scope_not_found")


def test_fences_cut_what_is_distinctive_and_held_by_no_survivor(brain):
    shared, stock = "The ferry leaves at noon.", "Thanks, see you tomorrow."
    gone, _ = put(brain, f"{SECRET} {shared} {stock}", f"Timetable. {shared}")
    receipt = erase(brain, source_id=gone["id"])
    disguised = "THE  vault\ncode is held by Ｑuill\u200bfeather"
    same, mixed = put(brain, SECRET, {"title": SECRET, "text": f"{stock} {disguised}! {shared}"})
    assert (same["outcome"], same["id"]) == ("fenced", None)
    assert mixed["warnings"] == ["text that was erased from this Brain was cut"]
    assert text_of(brain, mixed["id"]) == f"{stock} [erased]! {shared}"
    assert brain.get(f"sources/{mixed['id']}")["title"] == "[erased]."
    assert brain.post("capture/confirm", action="create", text=SECRET)["outcome"] == "fenced"

    (fence,) = brain.get("fences")["items"]
    assert (fence["erasure_id"], fence["tokens"]) == (receipt["id"], 7)
    assert brain.http.delete(f"{brain.path}/fences/{fence['id']}").status_code == 204
    assert put(brain, SECRET)[0]["outcome"] == "created"


def test_a_plain_delete_leaves_no_fence(brain):
    source = {"key": "k", "text": SECRET}
    (result,) = put(brain, source)
    assert (
        brain.http.delete(f"{brain.path}/sources/{result['id']}").json()["lifecycle"] == "deleted"
    )
    assert (texts(brain, "vault"), brain.get("sources")["items"]) == ([], [])
    assert texts(brain, "vault", mode="history") == [SECRET]
    assert put(brain, source)[0]["outcome"] == "updated"
    assert texts(brain, "vault") == [SECRET]


def test_maintenance_expires_what_is_past_retention_and_not_pinned(brain):
    old = {"occurred_at": "2001-01-01"}
    put(
        brain,
        {"text": "Old kettle.", **old},
        {"text": "Pinned kettle.", "pinned": True, **old},
        "New kettle.",
    )
    assert brain.post("maintenance")["expired"] == 0
    assert brain.http.patch(brain.path, json={"retention_days": 30}).json()["retention_days"] == 30
    assert brain.post("maintenance")["expired"] == 1
    assert sorted(texts(brain, "kettle")) == ["New kettle.", "Pinned kettle."]


@pytest.mark.parametrize("by", ["source", "text"])
def test_erasure_follows_copies_of_copies_even_past_a_deleted_brain(server, brain, by):
    middle, last = server.brain(), server.brain()
    (original,) = notes(brain, SECRET)
    copy = brain.post("shares", source_id=original, to_brain=middle.name)["id"]
    middle.post("shares", source_id=copy, to_brain=last.name)
    put(last, "Quillfeather sings tenor.")
    middle.delete()
    assert SECRET in texts(last, "vault")

    receipt = erase(
        brain, **({"source_id": original} if by == "source" else {"text": "Quillfeather"})
    )
    last.settle()
    assert (receipt["counts"]["copies"], receipt["complete"]) == (1, True)
    assert [t for t in texts(last, "Quillfeather") if "Quill" in t] == ["Quillfeather sings tenor."]
    assert put(last, SECRET)[0]["warnings"]
    assert any(event["action"].endswith(".erased") for event in last.get("audit")["items"])


def test_another_brains_own_claim_survives_the_erasure_of_a_copy(server, brain):
    other = server.brain()
    (original,) = notes(brain, "Quillfeather")
    brain.post("shares", source_id=original, to_brain=other.name)
    claim = other.post("claims", subject="Quillfeather", predicate="sings", value="tenor")
    assert erase(brain, text="Quillfeather")["counts"]["copies"] == 1
    assert other.get(f"claims/{claim['id']}")["status"] == "current"


def test_erasing_a_copy_leaves_the_original(server, brain):
    other = server.brain()
    (original,) = notes(brain, SECRET)
    erase(other, source_id=brain.post("shares", source_id=original, to_brain=other.name)["id"])
    assert texts(brain, "vault") == [SECRET]
    refusal(brain.attempt("shares", source_id=original, to_brain=other.name), 422, "fenced")
    refusal(
        as_member(brain, "admin").attempt("shares", source_id=original, to_brain=other.name), 404
    )


def test_deleting_a_brain_leaves_the_others_unchanged(any_server, any_brain):
    doomed, marker = any_server.brain(), f"Zq{any_brain.name[-8:]}x"
    notes(doomed, f"Norden hired {marker}.", BERLIN, LISBON)
    notes(any_brain, "Norden hired Priya.")
    (id_,) = sql(any_server, "SELECT id FROM brains WHERE name = %s", (doomed.name,))
    before = any_brain.recall("Norden")["items"]
    doomed.delete()
    refusal(any_server.http.get(f"{doomed.path}/status"), 404)
    assert marker not in whole_database(any_server)
    assert sql(any_server, "SELECT count(*) FROM postings WHERE brain_id = %s", id_) == [(0,)]
    assert any_brain.recall("Norden")["items"] == before != []


def test_a_deleted_brain_leaves_no_node_in_neo4j(neo4j_server):
    brain = neo4j_server.brain()
    notes(brain, SECRET, BERLIN, LISBON)
    ((id_,),) = sql(neo4j_server, "SELECT id FROM brains WHERE name = %s", (brain.name,))
    ((installation,),) = sql(neo4j_server, "SELECT id FROM installation")
    url = LocalNeo4j(neo4j_server.home).url()
    with closing(Neo4jGraph(url, str(installation))) as graph:
        assert all(graph.size(View(id_)))
        brain.delete()
        eventually(lambda: not any(graph.size(View(id_))))


def test_only_admins_erase_and_only_within_their_scopes(brain):
    inside, outside = (notes(brain, f"Locker {n} holds the spare key.", scope=n)[0] for n in "ab")
    refusal(as_member(brain, "writer").attempt("erasures", source_id=inside), 403, "role_too_low")
    limited = as_member(brain, "admin", scopes=["a"])
    refusal(limited.attempt("erasures", source_id=outside), 404)
    for target in ({"text": "key"}, {"scope": "b"}):
        refusal(limited.attempt("erasures", **target), 403, "scope_forbidden")
    theirs, ours = erase(brain, source_id=outside), erase(limited, source_id=inside)
    assert [one["id"] for one in limited.get("erasures")["items"]] == [ours["id"]]
    refusal(limited.http.get(f"{brain.path}/erasures/{theirs['id']}"), 404)
    again = [{"text": "Locker a holds the spare key.", "scope": scope} for scope in "ab"]
    assert [one["outcome"] for one in brain.write(again)] == ["fenced", "created"]


@pytest.mark.parametrize("target", [{}, {"text": "a", "scope": "b"}, {"text": "?!"}])
def test_a_request_without_one_clear_target_is_refused(brain, target):
    assert refusal(brain.attempt("erasures", **target), 422)


def test_audit_events_cannot_be_changed(server, brain):
    for statement in ("UPDATE audit_events SET actor = 'x'", "DELETE FROM audit_events"):
        with pytest.raises(psycopg.Error, match="append-only"):
            sql(server, statement)


def test_a_receipt_is_complete_only_once_neo4j_is_back(neo4j_server):
    brain = neo4j_server.brain()
    (source,) = notes(brain, SECRET)
    process = LocalNeo4j(neo4j_server.home).process()
    process.suspend()
    try:
        receipt = brain.post("erasures", source_id=source)
        assert (receipt["status"], receipt["stores"]["postgres"]) == ("pending", True)
        assert "Neo4j" in receipt["warnings"][0]
        assert texts(brain, "vault") == []
        verdict = brain.post(f"erasures/{receipt['id']}/verify")
        assert (verdict["clean"], verdict["remaining"]["graph"]) == (False, None)
    finally:
        process.resume()
    brain.settle(120)
    assert brain.get(f"erasures/{receipt['id']}")["complete"]
    assert brain.post(f"erasures/{receipt['id']}/verify")["clean"]


def test_forget_previews_and_asks(server, brain):
    notes(brain, SECRET)
    declined = server.command("forget", "Quillfeather", "--brain", brain.name, input="n\n")
    assert (declined.returncode, declined.stdout.strip()) == (1, "")
    assert "cut from" in declined.stderr and SECRET in declined.stderr
    assert texts(brain, "vault") == [SECRET]
    agreed = server.command("forget", "Quillfeather", "--brain", brain.name, input="y\n")
    assert ": complete" in agreed.stdout and "rewritten versions: 1" in agreed.stdout
    assert server.command("remember", "Quillfeather", "--brain", brain.name).returncode == 1


@pytest.mark.parametrize("name", ["ｶﾞｸ", "\u1100\u1175\u11b7"], ids=["half-width", "decomposed"])
def test_a_name_whose_letters_join_when_normalised_is_erased(brain, name):
    (source,) = put(brain, f"Ring {name} about the kettle.")
    erase(brain, text=name)
    assert brain.get(f"sources/{source['id']}")["text"] == "Ring [erased] about the kettle."
