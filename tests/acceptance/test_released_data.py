"""What each release stored still opens whole, and still works with what is written today."""

import json
import shutil

import pytest

from recollect_api.proof.client import Brain
from tests.keep_release import ERASED, RELEASED
from tests.support import notes, put, texts, titles

releases = pytest.mark.parametrize("release", sorted(RELEASED.iterdir()), ids=lambda p: p.name)


def check(brain, release):
    brain.settle()
    for name, items in json.loads((release / "held.json").read_text("utf-8")).items():
        now = {one["id"]: one for one in brain.get(name, limit=100)["items"]}
        assert len(now) == len(items) > 0
        for one in items:
            assert {field: now[one["id"]][field] for field in one} == one

    question = "who is on call for generated invoices"
    assert titles(brain, question, routes=["lexical", "graph"])[:2] == ["Invoicing", "Ledgerline"]
    assert texts(brain, "水壶", routes=["lexical"]) == ["Kettle two. 东京的水壶。"]
    assert "Is it raining?" in texts(brain, "wet weather", routes=["semantic"])
    assert put(brain, ERASED)[0]["outcome"] == "fenced"
    assert put(brain, "Locker ten is empty.")[0]["outcome"] == "created"
    assert "I moved to Lisbon." in texts(brain, "Lisbon")
    notes(brain, "I moved to Oslo.")
    assert "I moved to Lisbon." not in texts(brain, "Lisbon")


@releases
def test_its_database(new_server, release):
    server = new_server()
    shutil.copytree(release / "journal", server.home.path / "journal")
    restored = server.command("restore", str(release / "backup"), "--yes")
    assert restored.returncode == 0, restored.stderr
    server.start()
    check(Brain(server.http, "kept"), release)


@releases
def test_its_export(brain, release):
    content = (release / "export.jsonl").read_bytes()
    brain.http.post(f"{brain.path}/import", content=content).raise_for_status()
    check(brain, release)
