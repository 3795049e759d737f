"""What has been decided holds through edits, deletions and long histories."""

from datetime import date, timedelta

import psycopg
import pytest

from recollect.store.reading import replaced_winners
from recollect_api.local.postgres import LocalPostgres
from tests.support import erase, notes, put, sql, statuses, texts, trigger

BERLIN, LISBON = "I live in Berlin.", "I moved to Lisbon."
MONDAY, FRIDAY = "The Orion cutover is on Monday.", "The Orion cutover is on Friday."
MINUTE, TWO_MINUTES = "The lease is 60 seconds.", "The lease is now 2 minutes."


def claims(brain, **filters):
    return brain.get("claims", limit=1000, **filters)["items"]


def status_of(brain, source, value):
    """Return the status of a value's claim in the newest version of a source."""
    found = [one for one in claims(brain, source_id=source) if value in one["value"]]
    return max(found, key=lambda one: one["support"][0]["version"])["status"]


def undo_loss(brain, source):
    (claim,) = claims(brain, source_id=source)
    (decision,) = brain.get(f"claims/{claim['id']}/history")["decisions"]
    brain.post(f"decisions/{decision['id']}/undo")


def change_lifecycle(brain, source, action):
    if action == "delete":
        brain.http.delete(f"{brain.path}/sources/{source}").raise_for_status()
    else:
        brain.post(f"sources/{source}/{action}")
    brain.settle()


def test_a_deleted_note_holds_nothing_down_until_it_is_restored(brain):
    _, later = notes(brain, MINUTE, TWO_MINUTES)

    def shown():
        facts = [one["text"] for one in claims(brain, status="current")]
        return texts(brain, "how long is the lease"), [fact.rstrip(".") + "." for fact in facts]

    assert shown() == ([TWO_MINUTES], [TWO_MINUTES])
    change_lifecycle(brain, later, "delete")
    assert shown() == ([MINUTE], [MINUTE])
    change_lifecycle(brain, later, "restore")
    assert shown() == ([TWO_MINUTES], [TWO_MINUTES])


def test_deleting_the_newest_of_three_notes_revives_only_the_second(brain):
    *_, newest = notes(brain, MINUTE, TWO_MINUTES, "The lease is now 5 minutes.")
    change_lifecycle(brain, newest, "delete")
    assert texts(brain, "how long is the lease") == [TWO_MINUTES]


@pytest.mark.parametrize("edited", [0, 1], ids=["earlier", "later"])
@pytest.mark.parametrize("undone", [True, False])
def test_an_undo_survives_edits_elsewhere_in_either_source(brain, edited, undone):
    said = [BERLIN, LISBON]
    berlin, lisbon = (notes(brain, text, key=f"k{n}")[0] for n, text in enumerate(said))
    if undone:
        undo_loss(brain, berlin)
    for text in (f"{said[edited]} Bring snacks.", f"Bring drinks. {said[edited]}"):
        notes(brain, text, key=f"k{edited}")
        assert status_of(brain, berlin, "Berlin") == ("current" if undone else "superseded")
        assert status_of(brain, lisbon, "Lisbon") == "current"
        assert ("Berlin" in brain.recall("Berlin")["context"]) == undone


def test_an_undo_does_not_cover_a_new_value_in_the_same_source(brain):
    (berlin,) = notes(brain, BERLIN)
    notes(brain, LISBON, key="k")
    undo_loss(brain, berlin)
    notes(brain, "I moved to Oslo.", key="k")
    assert statuses(brain, berlin) == ["superseded"]


@pytest.mark.parametrize("edited", [0, 1], ids=["earlier", "later"])
@pytest.mark.parametrize(
    ("keep", "expected"),
    [("both", ["current"] * 2), (0, ["current", "superseded"]), (None, ["disputed"] * 2)],
)
def test_a_resolution_survives_edits_elsewhere_in_either_source(brain, edited, keep, expected):
    sides = [
        {"text": MONDAY, "author": "Ana", "key": "ana"},
        {"text": FRIDAY, "author": "Bo", "key": "bo"},
    ]
    sources = [one["id"] for one in put(brain, *sides, kind="note")]
    (dispute,) = brain.get("disputes")["items"]
    if keep is not None:
        choice = keep if keep == "both" else dispute["claims"][keep]["id"]
        brain.post(f"disputes/{dispute['id']}/resolve", keep=choice)
    side = sides[edited]
    for text in (f"{side['text']} Bring snacks.", f"Bring drinks. {side['text']}"):
        put(brain, side | {"text": text}, kind="note")
        days = zip(sources, ("Monday", "Friday"), strict=True)
        assert [status_of(brain, *one) for one in days] == expected
        assert len(brain.get("disputes")["items"]) == (keep is None)


@pytest.mark.parametrize(
    ("order", "expected"),
    [((0, 1, 2), ["Lisbon"]), ((0, 2, 1), ["Lisbon"]), ((1, 0, 2), ["Berlin"])],
)
def test_an_edit_revives_nothing_however_late_the_worker_is(server, order, expected):
    writes = [{"text": BERLIN, "key": "k"}, {"text": LISBON}]
    writes += [{"text": f"Bring snacks. {BERLIN}", "key": "k"}]
    prompt, late = server.brain(), server.brain()
    for at in order:
        put(prompt, writes[at], kind="note")
    with trigger(server, "INSERT ON jobs", "NEW.run_at := 'infinity'; RETURN NEW;"):
        for at in order:
            late.write([writes[at] | {"kind": "note"}])
    sql(server, "UPDATE jobs SET run_at = now() WHERE run_at = 'infinity'")
    late.settle()

    def outcome(brain):
        context = brain.recall("Berlin Lisbon")["context"]
        return [town for town in ("Berlin", "Lisbon") if town in context]

    assert outcome(late) == outcome(prompt) == expected


def test_a_move_replaces_every_one_of_many_repeats(brain):
    days = [date(2020, 1, 1) + timedelta(days=n) for n in range(260)]
    put(brain, *({"text": BERLIN, "occurred_at": str(day)} for day in days), kind="note")
    assert len(claims(brain, status="current")) == 260
    notes(brain, LISBON)
    assert [one["value"] for one in claims(brain, status="current")] == ["Lisbon"]
    assert texts(brain, "I live in Berlin") == [LISBON]


@pytest.mark.parametrize("kind", ["document", "note"])
def test_prose_far_below_a_heading_still_answers_to_it(brain, kind):
    filler = "\n\n".join(["Nothing much happens here on most days. " * 12] * 6)
    sections = (
        f"# {name}\n\n{filler}\n\nThe database listens on port {port}.\n\n"
        for name, port in (("Staging", 5432), ("Production", 5433))
    )
    (runbook,) = put(brain, "".join(sections), kind=kind)
    assert brain.get("status")["counts"]["passages"] > 4
    notes(brain, "The staging database now listens on port 6543.")
    assert status_of(brain, runbook["id"], "5432") == "superseded"
    context = brain.recall("5432 5433 database port", routes=["lexical"])["context"]
    assert ("5432" in context, "5433" in context) == (False, True)


@pytest.mark.parametrize("erased", [True, False])
def test_an_edit_leaves_what_an_erased_claim_replaced_as_it_is(server, brain, erased):
    (berlin,) = notes(brain, BERLIN)
    (loser,) = claims(brain)
    notes(brain, f"{LISBON} Bring snacks.", key="k")
    if erased:
        erase(brain, text="Lisbon")
    (edited,) = notes(brain, "Bring drinks.", key="k")
    assert statuses(brain, berlin) == ["superseded" if erased else "current"]

    # No door shows which old claims an edit weighs again, so the store is asked.
    with psycopg.connect(LocalPostgres(server.home).url()) as connection:
        connection.execute("UPDATE decisions SET ended_at = NULL WHERE loser = %s", [loser["id"]])
        newest = "SELECT brain_id, id FROM versions WHERE source_id = %s AND version = 2"
        brain_id, version = connection.execute(newest, [edited]).fetchone()
        assert len(replaced_winners(connection, brain_id, [version])) == (not erased)
        connection.rollback()
