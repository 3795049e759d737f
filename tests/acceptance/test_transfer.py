"""Export and import."""

import json

import pytest

from tests.support import as_member, export, imported, load, notes, put, refusal, texts

SECRET = "The vault code is held by Quillfeather."


@pytest.fixture
def rich(brain):
    odd = "Line\u2028separators\u2029stay\x85inside."
    fields = {"key": "k", "tags": ["t"], "metadata": {"n": 1.5}, "pinned": True, "scope": "s"}
    put(brain, {"text": "Kettle one.", **fields}, {"text": f"Kettle two. {odd}", **fields})
    put(brain, "Hello there.", kind="turn", role="assistant", thread="t", occurred_at="2020-01-01")
    berlin, _, archived = notes(brain, "I live in Berlin.", "I moved to Lisbon.", "An old kettle.")
    brain.post(f"sources/{archived}/archive")
    notes(brain, "The cutover is on Monday.", author="Ana")
    notes(brain, "The cutover is on Friday.", author="Bo")
    claim = brain.post(
        "claims", subject="Bo", predicate="lives_in", value="Bern", support=[{"source_id": berlin}]
    )
    brain.post(f"claims/{claim['id']}/correct", base_revision=1, value="Basel")
    brain.post("claims", subject="Cy", predicate="likes", value="tea", state="proposed")
    brain.post("erasures", source_id=notes(brain, "Locker nine holds the spare key.")[0])
    notes(brain, SECRET)
    return brain


def comparable(content):
    """Without what differs by design: arrival numbers, the header, and the moves' own events."""
    records = [json.loads(line) for line in content.split(b"\n")[1:-2]]
    kept = [one for one in records if not one.get("action", "").startswith("brain.")]
    return [{k: v for k, v in one.items() if k not in ("arrival", "said_in")} for one in kept]


def test_a_round_trip_loses_nothing(rich, any_brain):
    content = export(rich)
    assert load(any_brain, content).json()["warnings"] == []
    any_brain.settle()
    assert comparable(export(any_brain)) == comparable(content)
    kinds = {one["type"] for one in comparable(content)}
    assert kinds == {"fence", "version", "claim", "decision", "tombstone", "audit"}
    for query in ("kettle", "Berlin", "cutover", "where does Bo live"):
        for mode in ("current", "history"):
            assert (
                any_brain.recall(query, mode=mode)["items"]
                == rich.recall(query, mode=mode)["items"]
                != []
            )
    assert put(any_brain, "Locker nine holds the spare key.")[0]["outcome"] == "fenced"


def test_an_old_export_cannot_bring_back_what_was_erased_since(server, rich):
    content = export(rich)
    rich.post("erasures", text="Quillfeather")
    copy = server.brain()
    assert load(copy, content).json()["warnings"] == [
        "1 erasures made since the export were applied to it"
    ]
    copy.settle()
    assert texts(copy, "vault") == ["The vault code is held by [erased]."]


def test_an_import_says_how_many_warnings_it_leaves_out(server, brain):
    put(brain, *(f"Drawer {n} holds PLACEHOLDER." for n in range(23)))
    content = export(brain).replace(b"PLACEHOLDER", b"AKIA" + b"Q7" * 8)
    first, *others = load(server.brain(), content).json()["warnings"]
    assert (first, len(others)) == ("3 earlier warnings are not shown", 20)


def test_an_import_passes_the_write_gate(server, rich):
    smuggled = b"Locker nine holds the spare key. AKIA" + b"Q7" * 8
    copy = server.brain()
    assert len(load(copy, export(rich).replace(b"Hello there.", smuggled)).json()["warnings"]) == 2
    copy.settle()
    assert texts(copy, "aws", filter={"kind": "turn"}) == ["[erased]. [REDACTED:aws_key]"]


def test_a_damaged_export_is_refused_whole(server, rich):
    content, copy = export(rich), server.brain()
    lines = content.split(b"\n")
    for damaged, cause in (
        (b"", "cut short"),
        (b"\n".join(lines[:-2]), "cut short"),
        (b"\n".join(lines[1:]), "line 1: an export has one header"),
        (b"\n".join(lines[:2] + lines[1:]), "line 3: it repeats a record"),
        (b"\n".join([*lines[:3], b"{", *lines[3:]]), "line 4: "),
        (content.replace(b'"version":2,"forebears"', b'"version":3,"forebears"'), "format 3"),
    ):
        assert cause in refusal(load(copy, damaged), 422)
    assert copy.get("sources")["items"] == []
    assert load(copy, b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n\r\n")).status_code == 200
    refusal(load(copy, content), 409, "brain_not_empty")
    refusal(as_member(rich, "admin", scopes=["s"]).http.get(f"{rich.path}/export"), 403)


def test_the_commands_move_a_brain(server, brain, tmp_path):
    notes(brain, SECRET)
    path, name = str(tmp_path / "brain.jsonl"), f"{brain.name}-copy"
    assert server.command("export", path, "--brain", brain.name).returncode == 0
    assert server.command("import", path, "--brain", name).stdout.startswith("sources: 1, ")
    assert SECRET in server.command("recall", "vault", "--brain", name).stdout


@pytest.mark.parametrize("scope", [None, "default"])
def test_importing_a_file_again_does_not_undo_an_erasure_in_its_copy(server, brain, scope):
    notes(brain, SECRET)
    chosen = {"scope": scope} if scope else {}
    content = export(brain, **chosen)
    copy = imported(server, content)
    copy.post("erasures", text="Quillfeather")
    copy.delete()
    again = imported(server, content)
    assert texts(again, "vault") == ["The vault code is held by [erased]."]
    assert put(again, "Quillfeather")[0]["outcome"] == "fenced"
    assert (
        texts(brain, "vault")
        == texts(imported(server, export(brain, **chosen)), "vault")
        == [SECRET]
    )
