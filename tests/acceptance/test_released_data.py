"""What each release stored still opens whole, and still works with what is written today."""

import json
import shutil

import pytest

from recollect_api.proof.client import Brain
from tests.keep_release import ERASED, RELEASED
from tests.support import imported, notes, put, text_of, texts, titles, whole_database

releases = pytest.mark.parametrize("release", sorted(RELEASED.iterdir()), ids=lambda p: p.name)


def restored(server, folder):
    shutil.copytree(folder / "journal", server.home.path / "journal")
    result = server.command("restore", str(folder / "backup"), "--yes")
    assert result.returncode == 0, result.stderr
    server.start()
    return server


def check(brain, release):
    brain.settle()
    reading = brain.get("status")["reading"]
    assert (reading["read"] > 0, reading["to_reread"]) == (True, 0)
    assert {one["extractor"] for one in brain.get("claims")["items"]} == {reading["extractor"]}
    for name, items in json.loads((release / "held.json").read_text("utf-8")).items():
        now = {one["id"]: one for one in brain.get(name, limit=100)["items"]}
        assert len(now) == len(items) > 0
        for one in items:
            assert {field: now[one["id"]][field] for field in one} == one

    question = "who is on call for generated invoices"
    assert titles(brain, question, routes=["lexical", "graph"])[:2] == ["Invoicing", "Ledgerline"]
    (invoicing,) = brain.recall("Invoicing", routes=["exact"], limit=1)["items"]
    assert titles(brain, invoicing["source_id"], routes=["exact"]) == ["Invoicing"]
    assert texts(brain, "水壶", routes=["lexical"]) == ["Kettle two. 东京的水壶。"]
    assert "Is it raining?" in texts(brain, "wet weather", routes=["semantic"])
    assert put(brain, ERASED)[0]["outcome"] == "fenced"
    assert put(brain, "Locker ten is empty.")[0]["outcome"] == "created"
    assert "I moved to Lisbon." in texts(brain, "Lisbon")
    notes(brain, "I moved to Oslo.")
    assert "I moved to Lisbon." not in texts(brain, "Lisbon")
    assert "Cy lives in Bern." in texts(brain, "Bern")
    notes(brain, "Cy moved to Riga.")
    assert "Cy lives in Bern." not in texts(brain, "Bern")
    assert len(brain.get("disputes")["items"]) == 1
    notes(brain, "The cutover is now on Sunday.", author="Bo")
    assert (texts(brain, "Friday", routes=["lexical"]), bool(texts(brain, "Sunday"))) == ([], True)


@releases
def test_its_database(new_server, release):
    server = restored(new_server(), release)
    check(Brain(server.http, "kept"), release)


@releases
def test_its_journal(new_server, release):
    server = restored(new_server(), release / "erased-later")
    copy = imported(server, (release / "erased-later/export.jsonl").read_bytes())
    for brain in (Brain(server.http, "kept"), copy):
        brain.settle()
        left = [text_of(brain, one["id"]) for one in brain.get("sources")["items"]]
        assert left == ["[erased]. Bring snacks.", "Ring [erased] about the kettle."]
        again = put(brain, "Quillfeather", "The parcel is late.", scope="user:ana")
        assert [one["outcome"] for one in again] == ["fenced"] * 2
        assert put(brain, ERASED)[0]["outcome"] == "fenced"
        receipts = brain.get("erasures")["items"]
        verified = [brain.post(f"erasures/{one['id']}/verify")["clean"] for one in receipts]
        # The first release could not erase an author.
        assert verified == [True] * (4 if release.name == "0.1.0" else 5)
    assert Brain(server.http, "other").get("sources")["items"] == []
    assert "Quillfeather" not in whole_database(server)


def test_the_wide_fences_of_the_first_release_can_be_found_and_lifted(server):
    brain = imported(server, (RELEASED / "0.1.0/export.jsonl").read_bytes())
    brain.post("erasures", text="Quillfeather")
    inside = {"text": f"They say {ERASED}", "scope": "user:bo"}
    assert text_of(brain, put(brain, inside)[0]["id"]) == "They say [erased]."
    assert [one["wide"] for one in brain.get("fences")["items"]] == [True, False]

    (row,) = server.command("fences", "list", "--wide", "--brain", brain.name).stdout.splitlines()
    assert "the whole Brain (wide)" in row
    server.command("fences", "lift", row.split()[0], "--brain", brain.name, check=True)
    assert [one["outcome"] for one in put(brain, ERASED, "Quillfeather")] == ["created", "fenced"]


@pytest.mark.parametrize(
    ("later", "status"), [("I moved to Oslo.", "superseded"), ("I visited Oslo.", "current")]
)
def test_a_first_release_claim_that_cannot_be_read_again_is_still_replaced(server, later, status):
    content = (RELEASED / "0.1.0/export.jsonl").read_bytes()
    brain = imported(server, content.replace(b"I moved to Lisbon.", b"I moved to Lisbon. [erased]"))
    notes(brain, later)
    (claim,) = [one for one in brain.get("claims")["items"] if one["value"] == "Lisbon"]
    assert (claim["extractor"], claim["status"]) == ("english/1", status)


@releases
def test_its_export(brain, release):
    content = (release / "export.jsonl").read_bytes()
    brain.http.post(f"{brain.path}/import", content=content).raise_for_status()
    check(brain, release)
