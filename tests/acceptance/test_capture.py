"""Capture suggestions, and saving a draft."""

import json

from benchmarks import capture
from tests.support import as_member, notes, put, refusal, statuses, texts

NOTE = "The staging database listens on port 5432."
CHANGED = "The staging database listens on port 6543."


def suggest(brain, text, **more):
    return brain.post("capture/suggest", text=text, **more)


def test_the_labelled_cases(new_server):
    server = new_server()
    server.start()
    report = capture.run(server, json.loads(capture.CASES.read_text("utf-8")), [0, 200])
    assert [row["wrong"] for row in report.values()] == [[], []]
    assert report["0"]["safety"] == "64/64"


def test_a_snapshot_notices_a_write(server, brain):
    before = server.snapshot()
    brain.write([{"text": "Anything."}])
    assert server.snapshot()["audit_events"] != before["audit_events"]


def test_a_candidate_has_its_terms_and_a_reason(brain):
    (note,) = notes(brain, NOTE)
    answer = suggest(brain, CHANGED)
    assert (answer["relationship"], answer["primary_id"]) == ("update_candidate", note)
    (candidate,) = answer["candidates"]
    assert candidate["matched_terms"] == ["staging", "database", "listens", "port"]
    assert candidate["reason"] == "says otherwise about the same thing"
    assert (answer["evaluated"], answer["exhaustive"], answer["truncated"]) == (1, True, False)


def test_a_duplicate_is_found_before_it_is_indexed_but_only_among_notes(new_server):
    server = new_server()
    with server.foreground("serve", "--port=0", "--no-worker"):
        server.start()
        brain = server.brain()
        (note, _) = brain.write([{"text": NOTE, "kind": "note"}, {"text": "A document."}])
        assert suggest(brain, f"  {NOTE.upper()} ", tags=["x"])["primary_id"] == note["id"]
        unsure = suggest(brain, "A document.")
        assert (unsure["relationship"], unsure["exhaustive"]) == ("uncertain", False)


def test_a_search_that_was_cut_short_is_never_independent(brain):
    draft = "Ingrid keeps the violin in a blue attic cupboard."
    put(
        brain,
        *(f"Survey marker {n} along the ridge was painted blue." for n in range(5)),
        kind="note",
    )
    assert suggest(brain, draft)["relationship"] == "independent"
    put(
        brain,
        *(f"Survey marker {n} along the ridge was painted blue." for n in range(40)),
        kind="note",
    )
    answer = suggest(brain, draft)
    assert (answer["relationship"], answer["evaluated"], answer["truncated"]) == (
        "uncertain",
        20,
        True,
    )


def test_update_needs_the_expected_version(brain):
    (note,) = notes(brain, NOTE, tags=["db"], title="Staging")
    update = {"action": "update", "source_id": note, "text": CHANGED}
    refusal(brain.attempt("capture/confirm", **update), 422)
    result = brain.post("capture/confirm", **update, expected_version=1)
    assert (result["id"], result["outcome"], result["version"]) == (note, "updated", 2)
    refusal(brain.attempt("capture/confirm", **update, expected_version=1), 409, "stale_version")
    brain.settle()
    (item,) = brain.recall("staging port")["items"]
    assert (item["text"], item["tags"], item["title"]) == (CHANGED, ["db"], "Staging")


def test_keep_both_stops_the_new_note_from_replacing_the_old(brain):
    kept, replaced = (notes(brain, NOTE, scope=scope)[0] for scope in "ab")
    brain.post("capture/confirm", action="keep_both", source_id=kept, text=CHANGED, scope="a")
    brain.post("capture/confirm", action="create", text=CHANGED, scope="b")
    brain.settle()
    assert statuses(brain, kept, replaced) == ["current", "superseded"]
    wrong_scope = {"action": "keep_both", "source_id": kept, "text": "x", "scope": "b"}
    refusal(brain.attempt("capture/confirm", **wrong_scope), 404)


def test_a_reader_may_ask_but_not_save(brain):
    reader = as_member(brain, "reader")
    assert suggest(reader, NOTE)["relationship"] == "independent"
    refusal(reader.attempt("capture/confirm", action="create", text=NOTE), 403)


def test_an_archived_note_is_out_of_sight_until_it_is_restored(brain):
    (note,) = notes(brain, NOTE)
    assert brain.post(f"sources/{note}/archive")["lifecycle"] == "archived"
    assert (texts(brain, "staging"), suggest(brain, NOTE)["candidates"]) == ([], [])
    assert "| archived |" in brain.recall("staging", mode="history")["context"]
    brain.post(f"sources/{note}/restore")
    assert (texts(brain, "staging"), suggest(brain, NOTE)["primary_id"]) == ([NOTE], note)


def test_a_long_draft_is_matched_whole_but_compared_by_its_start(brain):
    long = "Minutes follow. " * 600
    (note,) = notes(brain, long)
    assert suggest(brain, long.upper())["primary_id"] == note
    assert suggest(brain, "Violins tune slowly. " * 600)["relationship"] == "uncertain"
