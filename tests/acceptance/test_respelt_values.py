"""An erased value goes in its other spellings too, or its source is named as a leftover."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.visitor import Visitor
from tests.respellings import FRAMES, values
from tests.support import as_member, call_tool, erase, export, notes, put, text_of

CASES = {
    "555-867-5309": {"(555) 867-5309": "[erased]", "+1-555-867-5309": "[erased]"},
    "+44 20 7946 0958": {"+442079460958": "[erased]"},
    "4111 1111 1111 1111": {"4111111111111111": "[erased]"},
    "Ana Silva": {
        r"Regards,\nAna Silva": r"Regards,\n[erased]",
        "Ana Silva-led": "[erased]-led",
        "Ana_Silva_CV.pdf": "[erased]_CV.pdf",
    },
    "ida@x.example": {
        "?email=ida%40x.example": "?email=[erased]",
        "ida@x.example.Please check": "[erased].Please check",
        "ida@x.example.txt": "[erased].txt",
    },
    "José Núñez": {"Jose Nunez": "[erased]"},
}
NEIGHBOURS = "(555) 867-5308, +442079460959, 4111111111111112, Ana Silvano, aida@x.example, Josef"


@pytest.mark.parametrize("value", CASES)
def test_other_spellings_are_cut_and_fenced(brain, value):
    def written(opening):
        return put(brain, *(f"{opening} {one} ({NEIGHBOURS})" for one in CASES[value]))

    before = written("Before:")
    receipt = erase(brain, text=value)
    for opening, results in (("Before:", before), ("After:", written("After:"))):
        expected = [f"{opening} {cut} ({NEIGHBOURS})" for cut in CASES[value].values()]
        assert [text_of(brain, one["id"]) for one in results] == expected
    verdict = brain.post(f"erasures/{receipt['id']}/verify", text=value)
    assert (verdict["clean"], verdict["leftovers"], receipt["leftovers"]) == (True, [], [])

    (fence,) = brain.get("fences")["items"]
    brain.http.delete(f"{brain.path}/fences/{fence['id']}").raise_for_status()
    assert [one["warnings"] for one in written("Lifted:")] == [[]] * len(CASES[value])


def test_a_files_name_leaves_its_key_and_citation(server, brain, tmp_path):
    for name in ("ida@x.example.txt", "aida@x.example.txt"):
        (tmp_path / name).write_text(f"The kettle has {len(name)} dents.")
    add = ("add", str(tmp_path), "--brain", brain.name)
    server.command(*add, check=True)
    erase(brain, text="ida@x.example")
    server.command(*add, check=True)
    found = brain.recall("kettle")
    assert [item["version"] for item in found["items"]] == [1, 1]
    for everything in (json.dumps(found), export(brain).decode()):
        assert everything.count("ida@x.example") == everything.count("aida@x.example") > 0


def test_what_cannot_safely_be_cut_is_left_over_until_it_is_erased(server, brain):
    (source,) = notes(brain, "Write to ana.silva@x.example.")
    assert brain.post("erasures", text="Ana Silva", dry_run=True)["leftovers"] == [source]
    visitor = Visitor(brain)
    for shown in (
        server.command("forget", "Ana Silva", "--dry-run", "--brain", brain.name).stderr,
        call_tool(as_member(brain, "admin", "bo").http, "forget", text="Ana Silva"),
        visitor.post("erase/preview", text="Ana Silva").text,
    ):
        assert source in shown

    receipt = erase(brain, text="Ana Silva")
    verify = f"erasures/{receipt['id']}/verify"
    assert brain.get(f"erasures/{receipt['id']}")["leftovers"] == [source]
    assert (brain.post(verify)["clean"], brain.post(verify)["leftovers"]) == (False, [source])
    erase(brain, text="ana.silva@x.example")
    assert brain.post(verify)["clean"]
    assert source not in visitor.get(f"erase/{receipt['id']}?verify=true").text
    (later,) = notes(brain, "Filed under Silva, Ana.")
    assert (brain.post(verify)["clean"], brain.post(verify)["leftovers"]) == (False, [later])


def test_a_proposal_that_holds_another_spelling_is_not_clean(brain):
    claim = brain.post("claims", subject="Silva, Ana", predicate="is", value="in", state="proposed")
    verify = f"erasures/{erase(brain, text='Ana Silva')['id']}/verify"
    assert (brain.post(verify)["clean"], brain.post(verify)["remaining"]["proposals"]) == (False, 1)
    erase(brain, claim_id=claim["id"])
    assert brain.post(verify)["clean"]


def test_a_text_that_is_still_stored_is_not_clean(brain):
    gone, kept = notes(brain, "Quillfeather has the code.", "Quillfeather sings.")
    verify = f"erasures/{erase(brain, source_id=gone)['id']}/verify"
    found = brain.post(verify, text="Quillfeather")
    assert (found["clean"], found["traces"]["versions"], found["leftovers"]) == (False, 1, [kept])
    assert brain.post(verify, text="has the code")["clean"]


def test_a_member_or_scope_of_that_name_gets_a_warning(brain):
    notes(brain, "A kettle.", scope="user:ana_silva")
    as_member(brain, "reader", "jose.nunez")
    warnings = [erase(brain, text=name)["warnings"] for name in ("Ana Silva", "José Núñez", "Bo")]
    assert warnings == [
        ["the name of the Brain or of a scope holds this value, and stays"],
        ["the name of a member or key holds this value, and stays"],
        [],
    ]


@settings(max_examples=15)
@given(value=values, frame=st.sampled_from(FRAMES), field=st.sampled_from(["text", "title", "key"]))
def test_a_value_is_gone_or_left_over_and_never_clean_while_it_is_there(
    server, value, frame, field
):
    brain = server.brain()

    def write(spellings):
        fields = ({field: f"{frame.format(one)} #{n}"} for n, one in enumerate(spellings))
        results = brain.write([{"text": f"Card {n}."} | one for n, one in enumerate(fields)])
        return {one["id"]: brain.get(f"sources/{one['id']}")[field] for one in results}

    held = write([*value.cut, *value.doubtful, *value.neighbours])
    receipt = brain.post("erasures", text=value.erased)
    verdict = brain.post(f"erasures/{receipt['id']}/verify")
    uncut = [id_ for id_, text in held.items() if brain.get(f"sources/{id_}")[field] == text]
    same, neighbours = [*held][: -len(value.neighbours)], [*held][-len(value.neighbours) :]
    still_there = set(same) & set(uncut)

    assert not still_there & set(same[: len(value.cut)])
    assert still_there <= set(receipt["leftovers"]) == set(verdict["leftovers"])
    assert not (verdict["clean"] and still_there)
    assert set(neighbours) <= set(uncut)
    for id_ in verdict["leftovers"]:
        brain.post("erasures", source_id=id_)
    assert brain.post(f"erasures/{receipt['id']}/verify", text=value.erased)["clean"]
    brain.delete()
