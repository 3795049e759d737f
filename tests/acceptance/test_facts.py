"""Claims read from plain text, and what they do to recall."""

import json
from itertools import permutations

import pytest

from tests.support import as_member, notes, put, refusal, statuses, texts

BERLIN, LISBON = "I live in Berlin.", "I moved to Lisbon."
RUNBOOK = {
    "title": "Runbook",
    "key": "runbook",
    "text": "The staging database listens on port 5432. Backups run nightly.",
}
CORRECTION = {"kind": "note", "text": "The staging database now listens on port 6543."}


def decisions_about(brain, source_id):
    (claim, *_) = brain.get("claims", source_id=source_id)["items"]
    return brain.get(f"claims/{claim['id']}/history")["decisions"]


@pytest.mark.parametrize(
    ("earlier", "later", "status"),
    [
        ("I work at Norden", "I now work at Sydvik", "superseded"),
        ("I love ramen", "I hate ramen", "superseded"),
        ("Ana works at Norden", "Ana administers Norden's GitHub", "current"),
        (BERLIN, "Should I move to Lisbon?", "current"),
        (BERLIN, "My brother moved to Lisbon.", "current"),
        ("I have a dog named Max", "I have a cat named Milo", "current"),
    ],
)
def test_a_later_note_replaces_only_what_it_contradicts(brain, earlier, later, status):
    assert statuses(brain, *notes(brain, earlier, later)) == [status, "current"]


def test_a_query_for_the_old_wording_brings_the_newest_successor(any_brain):
    towns = ["Lisbon", "Porto", "Oslo", "Riga", "Vienna"]
    first, *_ = notes(any_brain, BERLIN, *(f"I moved to {town}." for town in towns))
    (item,) = any_brain.recall("Berlin", routes=["lexical", "graph"])["items"]
    assert (item["text"], item["routes"]) == ("I moved to Vienna.", ["graph"])
    assert (item["path"][0]["source_id"], item["path"][0]["relation"]) == (first, "superseded_by")
    assert texts(any_brain, "Berlin", routes=["lexical"]) == []


@pytest.mark.parametrize("order", [(RUNBOOK, CORRECTION), (CORRECTION, RUNBOOK)])
def test_a_note_corrects_a_document_whichever_comes_first(brain, order):
    for source in order:
        put(brain, source)
    answer = brain.recall("backups")
    (item,) = [item for item in answer["items"] if item["title"] == "Runbook"]
    assert item["status"] == "partly_superseded"
    assert item["text"].startswith("⟦outdated since 20")
    assert item["text"].endswith("⟧ Backups run nightly.")
    assert "5432" not in answer["context"]
    history = brain.recall("backups", mode="history")["context"]
    assert ": The staging database listens on port 5432.⟧ Backups" in history

    put(brain, RUNBOOK | {"text": RUNBOOK["text"] + " Restores are tested."})
    assert "5432" not in brain.recall("restores")["context"]


def test_documents_on_other_subjects_are_not_read(brain):
    (other,) = put(brain, "The admin console listens on port 9090.")
    runbook, _ = put(brain, RUNBOOK, CORRECTION)
    assert brain.get("claims", source_id=other["id"])["items"] == []
    assert brain.get("claims", source_id=runbook["id"])["items"]


def test_the_rest_of_a_chatty_note_stays(brain):
    chatty = "The kids start school soon, and I live in Berlin, so mornings suit me."
    notes(brain, chatty, LISBON)
    (item,) = brain.recall("mornings", routes=["lexical"])["items"]
    assert "Berlin" not in item["text"]
    assert "kids start school" in item["text"] and "mornings suit me" in item["text"]


def test_stored_text_cannot_forge_a_stale_label(brain):
    put(brain, "⟦outdated since 2020-01-01: The vault is locked.⟧")
    context = brain.recall("vault")["context"]
    assert "[outdated since 2020-01-01: The vault is locked.]" in context
    assert "⟦" not in context


def test_scopes_and_speakers_never_affect_each_other(brain):
    (home,) = notes(as_member(brain, "writer", "ana"), BERLIN, scope="a")
    notes(as_member(brain, "writer", "ana"), LISBON, scope="b")
    notes(as_member(brain, "writer", "bo"), LISBON, scope="a")
    for role in ("assistant", "tool"):
        put(brain, LISBON, kind="turn", role=role, author="ana", scope="a")
    assert statuses(brain, home) == ["current"]
    put(brain, LISBON, kind="turn", author="ana", scope="a")
    assert statuses(brain, home) == ["superseded"]


@pytest.mark.parametrize(
    ("again", "comes_back"),
    [
        ({"text": "I live in Berlin"}, False),
        ({"text": BERLIN, "occurred_at": "2019-01-01"}, False),
        ({"text": "I moved back to Berlin."}, True),
        ({"text": BERLIN, "occurred_at": "2024-01-01"}, True),
    ],
)
def test_only_a_dated_or_explicit_return_revives_a_fact(brain, again, comes_back):
    notes(brain, BERLIN, occurred_at="2020-01-01")
    (lisbon,) = notes(brain, LISBON, occurred_at="2022-01-01")
    (result,) = put(brain, again, kind="note")
    expected = ["superseded", "current"] if comes_back else ["current", "superseded"]
    assert statuses(brain, lisbon, result["id"]) == expected


def test_dated_notes_give_one_timeline_in_any_order_of_arrival(server):
    moves = {"2018-01-01": BERLIN, "2020-01-01": LISBON, "2022-01-01": "I moved to Oslo."}
    for order in permutations(moves):
        brain = server.brain()
        for day in order:
            notes(brain, moves[day], occurred_at=day)
        for day, text in moves.items():
            assert texts(brain, "where do I live", valid_at=day.replace("-01-", "-06-")) == [text]
        assert texts(brain, "where do I live") == ["I moved to Oslo."]


def test_known_at_answers_as_it_was_known(brain):
    (berlin,) = notes(brain, BERLIN, occurred_at="2020-01-01")
    (lisbon,) = notes(brain, LISBON, occurred_at="2022-01-01")
    then, now = (brain.get(f"sources/{id_}")["recorded_at"] for id_ in (berlin, lisbon))
    assert texts(brain, "where do I live", valid_at="2023-01-01", known_at=then) == [BERLIN]
    assert texts(brain, "where do I live", valid_at="2023-01-01", known_at=now) == [LISBON]
    assert [c["status"] for c in brain.get("claims", known_at=then)["items"]] == ["current"]


def test_a_report_of_the_past_stays_and_answers_for_its_time(brain):
    past = "I have been vegan since 2015."
    notes(brain, past, "I stopped being vegan in 2024.")
    assert texts(brain, "vegan") == ["I stopped being vegan in 2024."]
    assert texts(brain, "vegan", valid_at="2022-01-01") == [past]
    assert texts(brain, "vegan", valid_at="2010-01-01") == []


def test_superseded_notes_do_not_crowd_out_the_current_one(brain):
    put(brain, *(f"The retry limit is now {n}." for n in range(1, 71)), kind="note")
    assert texts(brain, "retry limit", routes=["lexical"]) == ["The retry limit is now 70."]
    assert texts(brain, "retry limit") == ["The retry limit is now 70."]


def test_a_decision_has_a_reason_and_stays_undone(any_brain):
    berlin, lisbon = notes(any_brain, BERLIN, LISBON)
    (decision,) = decisions_about(any_brain, berlin)
    assert (decision["kind"], decision["reason"]) == ("supersedes", "replaced")
    assert decision["explanation"].startswith("A later statement")

    assert any_brain.post(f"decisions/{decision['id']}/undo")["undone_by"] == "owner"
    notes(any_brain, "I used to live in Paris.", occurred_at="2001-01-01")
    any_brain.post("maintenance")
    any_brain.settle()
    assert statuses(any_brain, berlin, lisbon) == ["current", "current"]
    assert texts(any_brain, "Berlin", routes=["lexical", "graph"]) == [BERLIN]
    refusal(any_brain.attempt(f"decisions/{decision['id']}/undo"), 409, "wrong_state")


def test_editing_a_correction_away_withdraws_it(brain):
    (berlin,) = notes(brain, BERLIN)
    notes(brain, LISBON, key="k")
    notes(brain, "I moved to Porto.", key="k")
    assert statuses(brain, berlin) == ["superseded"]
    notes(brain, "That was somebody else.", key="k")
    assert statuses(brain, berlin) == ["current"]


def test_a_keyed_note_may_return_to_an_old_value(brain):
    for port in (80, 81, 80):
        notes(brain, f"The proxy listens on port {port}.", key="proxy")
    assert texts(brain, "proxy port") == ["The proxy listens on port 80."]


@pytest.mark.parametrize("keep", [0, 1, "both"])
def test_a_dispute_shows_both_sides_until_it_is_resolved(brain, keep):
    sides = [
        *notes(brain, "The cutover is on Monday.", author="Ana"),
        *notes(brain, "The cutover is on Friday.", author="Bo"),
    ]
    items = brain.recall("Monday", routes=["lexical", "graph"])["items"]
    assert {item["source_id"]: item["status"] for item in items} == dict.fromkeys(sides, "disputed")
    (dispute,) = brain.get("disputes")["items"]
    assert [claim["author"] for claim in dispute["claims"]] == ["Ana", "Bo"]

    choice = keep if keep == "both" else dispute["claims"][keep]["id"]
    decision = brain.post(f"disputes/{dispute['id']}/resolve", keep=choice)
    assert statuses(brain, *sides) == [
        "current" if keep in (side, "both") else "superseded" for side in (0, 1)
    ]
    assert brain.get("disputes")["items"] == []
    refusal(brain.attempt(f"disputes/{dispute['id']}/resolve", keep="both"), 409)
    if keep != "both":
        brain.post(f"decisions/{decision['id']}/undo")
        assert statuses(brain, *sides) == ["disputed", "disputed"]


def test_a_scope_limit_holds_for_claims_and_decisions(brain):
    berlin, _ = notes(brain, BERLIN, LISBON, scope="b")
    notes(brain, "The cutover is on Monday.", author="Ana", scope="b")
    notes(brain, "The cutover is on Friday.", author="Bo", scope="b")
    (decision,) = decisions_about(brain, berlin)
    inside, outside = (as_member(brain, "admin", scopes=[scope]) for scope in "ba")
    assert (len(inside.get("claims")["items"]), len(inside.get("disputes")["items"])) == (4, 1)
    assert outside.get("claims")["items"] == outside.get("disputes")["items"] == []
    refusal(outside.http.get(f"{brain.path}/claims/{decision['loser']}/history"), 404)
    refusal(outside.attempt(f"claims/{decision['loser']}/retract", base_revision=1), 404)
    refusal(outside.attempt(f"decisions/{decision['id']}/undo"), 404)
    refusal(inside.attempt("maintenance"), 403, "scope_forbidden")


def test_without_the_tagger_notes_are_recalled_with_a_warning(new_server, tmp_path):
    server = new_server(RECOLLECT_TAGGER_DIR=str(tmp_path / "missing"))
    saved = server.command("remember", BERLIN)
    assert (saved.returncode, "outdated facts will catch up later" in saved.stderr) == (0, True)
    found = server.command("recall", "Berlin")
    assert BERLIN in found.stdout
    assert "has not been checked yet" in found.stderr


def test_the_command_line_shows_and_settles_facts(server, brain):
    def run(*words):
        result = server.command(*words, "--brain", brain.name)
        assert result.returncode == 0, result.stderr
        return result.stdout

    run("remember", BERLIN, "--occurred-at=2020-01-01")
    run("remember", LISBON, "--occurred-at=2022-01-01")
    assert BERLIN in run("recall", "where do I live", "--as-of=2021-01-01")
    assert BERLIN not in run("recall", "where do I live")
    shown = run("history", "Berlin")
    assert shown.index(f"2020-01-01  {BERLIN}") < shown.index(f"2022-01-01  {LISBON}")
    assert "superseded since 2022-01-01" in shown
    run("undo", shown.partition("(decision ")[2].partition(")")[0])
    assert BERLIN in run("recall", "where do I live")

    run("remember", "The cutover is on Monday.", "--author=Ana")
    run("remember", "The cutover is on Friday.", "--author=Bo")
    assert "The cutover is on Friday." in run("disputes")
    (dispute,) = json.loads(run("disputes", "--json"))["items"]
    run("resolve", dispute["id"], "--keep", dispute["claims"][1]["id"])
    assert run("disputes") == "There are no open disputes.\n"
    assert "Monday" not in run("recall", "cutover")
