"""An erasure changes no status, loses no key's identity, and leaves an export that imports."""

import json

import pytest

from tests.support import (
    erase,
    export,
    imported,
    load,
    notes,
    put,
    statuses,
    text_of,
    texts,
    whole_database,
)

MONDAY, FRIDAY = "The Orion cutover is on Monday.", "The Orion cutover is on Friday."


def standing(brain):
    sources = {one["id"]: one["status"] for one in brain.get("sources")["items"]}
    return sources, [one["id"] for one in brain.get("disputes")["items"]]


def assert_erasing_changes_no_status(server, brain, **target):
    before = standing(brain)
    receipt = erase(brain, **target)
    assert receipt["rewritten"]
    assert standing(brain) == before
    brain.post("maintenance")
    brain.settle()
    assert standing(brain) == before == standing(imported(server, export(brain)))
    assert brain.post(f"erasures/{receipt['id']}/verify")["clean"]


def claim_of(brain, source):
    (claim,) = brain.get("claims", source_id=source)["items"]
    return claim


def test_erasing_an_authors_name_changes_no_status(server, any_brain):
    brain, name = any_brain, f"Zelda Q{any_brain.name[-6:]}"
    rejected, old, new, lost, open_, corrected = notes(
        brain,
        *("I work at Norden.", "I live in Berlin.", "I moved to Lisbon.", MONDAY),
        *("The timeout is 30 seconds.", "The cache is hosted on Redis."),
        author=name,
    )
    won, rival = notes(brain, FRIDAY, "The timeout is 60 seconds.", author="Bo")
    brain.post(f"claims/{claim_of(brain, rejected)['id']}/reject", base_revision=1)
    brain.post(
        f"claims/{claim_of(brain, corrected)['id']}/correct", base_revision=1, value="Valkey"
    )
    dispute = brain.get("disputes")["items"][0]
    brain.post(f"disputes/{dispute['id']}/resolve", keep=claim_of(brain, won)["id"])
    brain.settle()
    assert statuses(brain, rejected, old, new, lost, won, open_, rival, corrected) == [
        *("retracted", "superseded", "current", "superseded", "current"),
        *("disputed", "disputed", "retracted"),
    ]
    claims = {one["id"]: one["status"] for one in brain.get("claims")["items"]}

    assert_erasing_changes_no_status(server, brain, text=name)
    assert {one["id"]: one["status"] for one in brain.get("claims")["items"]} == claims
    assert name.split()[1].lower().encode() not in export(brain).lower().replace(b"proof-", b"")
    assert b"zelda" not in export(brain).lower()
    notes(brain, "The timeout is now 90 seconds.", author="Cy")
    assert statuses(brain, open_, new) == ["superseded", "current"]


def test_erasing_an_address_leaves_its_note_superseded(server, any_brain):
    old, new = notes(any_brain, "I live at 12 Elm Street.", "I moved to 5 Oak Road.")
    claim = claim_of(any_brain, old)
    assert_erasing_changes_no_status(server, any_brain, text="12 Elm Street")
    assert texts(any_brain, "where do I live") == ["I moved to 5 Oak Road."]
    assert "I live at [erased]." in texts(any_brain, "where do I live", mode="history")
    assert any_brain.get(f"claims/{claim['id']}")["status"] == "erased"
    assert b"elm" not in export(any_brain).lower()

    (history,) = any_brain.post("history", fact="I live at")["items"]
    any_brain.post(f"decisions/{history['decisions'][0]['id']}/undo")
    assert statuses(any_brain, old, new) == ["current", "current"]
    receipt = erase(any_brain, source_id=old)
    assert any_brain.post(f"erasures/{receipt['id']}/verify")["clean"]


@pytest.mark.parametrize(
    ("value", "expected"),
    [("Berlin", "superseded"), ("Norden", "superseded"), ("Friday", "disputed")],
)
def test_erasing_one_value_of_a_note_changes_no_status(server, brain, value, expected):
    both, *_ = notes(
        brain, "I live in Berlin. I work at Norden.", "I moved to Lisbon.", "I now work at Sydvik."
    )
    notes(brain, MONDAY, author="Ana")
    (disputed,) = notes(brain, FRIDAY, author="Bo")
    assert_erasing_changes_no_status(server, brain, text=value)
    assert statuses(brain, disputed if value == "Friday" else both) == [expected]
    assert value not in json.dumps([brain.get(name) for name in ("claims", "disputes")])


def test_erasing_a_disputed_claim_itself_ends_the_dispute(brain):
    (monday,) = notes(brain, MONDAY, author="Ana")
    (friday,) = notes(brain, f"{FRIDAY} Bring snacks.", author="Bo")
    assert statuses(brain, monday) == ["disputed"]
    erase(brain, claim_id=claim_of(brain, friday)["id"])
    assert standing(brain) == ({monday: "current", friday: "current"}, [])


def test_erasing_a_correction_leaves_the_corrected_note_retracted(brain):
    (note,) = notes(brain, "I live in Berlin.")
    brain.post(f"claims/{claim_of(brain, note)['id']}/correct", base_revision=1, value="Bern")
    erase(brain, text="Bern")
    assert (statuses(brain, note), text_of(brain, note)) == (["retracted"], "I live in Berlin.")


@pytest.mark.parametrize("stored_before", [True, False])
def test_a_key_that_holds_the_value_still_names_one_source(server, brain, stored_before):
    name = f"Silva{brain.name[-6:]}"
    key, twin = f"clients/{name}/terms.md", f"clients/{name.upper()}/terms.md"
    first = put(brain, {"key": key, "text": "Net 10."}) if stored_before else []
    receipt = erase(brain, text=name)
    results = first + [put(brain, {"key": key, "text": f"Net {n}."})[0] for n in (20, 30, 40)]
    assert [one["version"] for one in results] == list(range(1, len(results) + 1))
    assert texts(brain, "net") == ["Net 40."]
    (source,) = brain.get("sources")["items"]
    assert source["key"].startswith("clients/[erased]/terms.md~")
    assert put(brain, {"key": twin, "text": "Gross."})[0]["outcome"] == "created"

    erase(brain, text="terms")
    copy = imported(server, export(brain))
    brain.http.delete(f"{brain.path}/fences/{receipt['id']}").raise_for_status()
    for one in (brain, copy):
        for number, spelling in enumerate((key, source["key"])):
            assert put(one, {"key": spelling, "text": f"Net {number}."})[0]["id"] == source["id"]
    assert name not in whole_database(server)


def test_what_a_cut_has_made_longer_can_be_imported_and_shared(server, brain):
    def of_length(size):
        return ("Al " * size)[: size - 1] + "x"

    fields = {"author": of_length(197), "title": of_length(2000), "thread": of_length(500)}
    fields |= {"key": of_length(2000), "metadata": {"to": of_length(16_000)}}
    (source,) = put(brain, {"text": "Kettle.", "kind": "note", **fields})
    erase(brain, text="Al")
    stored = brain.get(f"sources/{source['id']}")
    assert len(stored["author"]) > 200
    assert imported(server, export(brain)).get(f"sources/{source['id']}") == stored
    assert brain.post("shares", source_id=source["id"], to_brain=server.brain().name)["id"]
    too_long = brain.attempt("sources", sources=[{"text": "x", "author": "[erased]" * 201}])
    assert too_long.status_code == 422


def test_a_key_that_only_a_newer_release_takes_for_a_credential_imports(server, brain):
    put(brain, {"text": "Kettle.", "key": "PLACEHOLDER"})
    credential = "AKIA" + "Q7" * 8
    assert brain.attempt("sources", sources=[{"text": "x", "key": credential}]).status_code == 422
    result = load(server.brain(), export(brain).replace(b"PLACEHOLDER", credential.encode())).json()
    assert result["sources"] == 1
    assert "key: seems to hold a credential" in result["warnings"][0]
