"""Erasing all that one person wrote, and exporting one scope."""

import json
import re

import pytest

from benchmarks.visitor import Visitor
from recollect import Client
from tests.support import (
    as_member,
    call_tool,
    erase,
    export,
    imported,
    key_of,
    notes,
    put,
    refusal,
    statuses,
    text_of,
    texts,
    tool_request,
)

ALLERGY = "I am allergic to peanuts."


def test_an_author_goes_from_every_scope_and_copy_and_nobody_else_does(any_server, any_brain):
    brain, other = any_brain, any_server.brain()
    hers = [
        put(brain, {"text": f"Her {kind} on kettles.", "kind": kind, "author": name, "scope": kind})
        for kind, name in (("note", "Ana Núñez"), ("turn", "ANA  NUNEZ"), ("document", "ana núñez"))
    ]
    brain.post("shares", source_id=hers[0][0]["id"], to_brain=other.name)
    for state in ("accepted", "proposed"):
        fact = {"subject": "Cy", "predicate": "likes", "value": f"{state} tea", "state": state}
        brain.post("claims", **fact, author="Ana Núñez")
    put(brain, {"text": "Another Ana on kettles.", "author": "Ana"})
    put(brain, {"text": "Ana Núñez mends kettles.", "author": "Bo"})

    receipt = erase(brain, author="Ana Núñez")
    assert (receipt["target"], receipt["counts"]["sources"]) == ("author", 4)
    assert (receipt["counts"]["copies"], other.get("sources")["items"]) == (1, [])
    assert sorted(texts(brain, "kettles", mode="history")) == [
        "Ana Núñez mends kettles.",
        "Another Ana on kettles.",
    ]
    assert b" tea" not in export(brain)
    assert "the name stays in 1 of others' sources" in receipt["warnings"][0]
    assert brain.post(f"erasures/{receipt['id']}/verify")["clean"]
    assert erase(brain, author="Nobody")["warnings"] == ["nothing has this author"]


def test_a_member_wrote_their_unsigned_notes_but_not_the_files_that_they_loaded(brain):
    ana = as_member(brain, "writer", "ana")
    notes(ana, "My kettle leaks.")
    put(ana, "The kettle manual.")
    receipt = erase(brain, author="ana")
    assert texts(brain, "kettle") == ["The kettle manual."]
    assert receipt["warnings"] == ["the name of a member or key holds this value, and stays"]


def test_a_source_with_several_authors_loses_only_that_ones_versions(server, brain):
    for author, text in (("Ana", "I live in Berlin."), ("Bo", "The kettle is red.")):
        (page,) = put(brain, {"key": "page", "kind": "note", "author": author, "text": text})
    assert erase(brain, author="Ana")["rewritten"] == [page["id"]]
    for one in (brain, imported(server, export(brain))):
        versions = [text_of(one, page["id"], version=number) for number in (1, 2)]
        assert versions == ["[erased]", "The kettle is red."]
        assert not re.search(rb"\bana\b|berlin", export(one).lower())
    assert erase(brain, author="Bo")["erased"] == [page["id"]]


def test_another_spelling_of_the_author_is_left_over(brain):
    names = ("Ana Silva", "ana.silva", "Ana Silva <ana@x.example>", "Ana Silvano")
    _, dotted, mailed, _ = (put(brain, {"text": n, "author": n})[0]["id"] for n in names)
    receipt = erase(brain, author="Ana Silva")
    verify = f"erasures/{receipt['id']}/verify"
    assert receipt["leftovers"] == brain.post(verify)["leftovers"] == sorted([dotted, mailed])
    assert not brain.post(verify)["clean"]
    for name in names[1:3]:
        erase(brain, author=name)
    assert brain.post(verify)["clean"]


def test_a_key_for_one_scope_erases_an_author_there_alone(brain):
    inside, outside = (notes(brain, ALLERGY, author="Ana", scope=scope)[0] for scope in "ab")
    limited = as_member(brain, "admin", "bo", scopes=["a"])
    receipt = erase(limited, author="Ana")
    assert (receipt["erased"], receipt["leftovers"], receipt["warnings"]) == ([inside], [], [])
    assert limited.post(f"erasures/{receipt['id']}/verify")["clean"]
    assert statuses(brain, inside, outside) == ["erased", "current"]


def by_client(server, brain):
    with Client(str(server.http.base_url), key_of(brain), brain=brain.name) as client:
        client.forget(author="Ana", fence="none")


def by_command(server, brain):
    options = ("--author", "Ana", "--fence", "none", "--yes", "--brain", brain.name)
    server.command("forget", *options, check=True)


def by_tool(server, brain):
    admin, target = as_member(brain, "admin", "bo"), {"author": "Ana", "fence": "none"}
    code = re.search(r'"confirm": "(\w+)"', call_tool(admin.http, "forget", **target))[1]
    tool_request(admin.http, "forget", **target, confirm=code)


def by_console(server, brain):
    visitor = Visitor(brain)
    assert 'name="author" value="Ana"' in visitor.post("erase/preview", author="Ana").text
    visitor.post("erase", author="Ana", fence="none")


@pytest.mark.parametrize("door", [by_client, by_command, by_tool, by_console])
def test_every_door_erases_an_author_and_takes_a_fence(server, brain, door):
    hers, his = (notes(brain, f"{name}'s kettle leaks.", author=name)[0] for name in ("Ana", "Bo"))
    door(server, brain)
    assert statuses(brain, hers, his) == ["erased", "current"]
    assert brain.get("fences")["items"] == []


@pytest.fixture
def two_users(brain):
    for user, old, new in (("ana", "Berlin", "Lisbon"), ("bo", "Bergen", "Tromsø")):
        notes(brain, f"I live in {old}.", f"I moved to {new}.", scope=f"user:{user}", author=user)
        (gone,) = notes(brain, f"The locker of {user} is empty.", scope=f"user:{user}")
        erase(brain, source_id=gone)
    return brain


def test_a_scopes_export_holds_that_scope_and_nothing_of_the_rest(server, two_users):
    content, whole = export(two_users, scope="user:ana"), export(two_users)
    header = json.loads(whole.splitlines()[0])
    private = ["user:bo", "Bergen", header["secret"], *header["forebears"], '"type":"fence"']
    assert [word for word in private if word.encode() in content] == []
    assert all(word.encode() in whole for word in private)
    copy = imported(server, content)
    assert copy.get("sources") == two_users.get("sources", scope="user:ana")
    assert texts(copy, "where do I live") == ["I moved to Lisbon."]


def test_who_may_export_a_scope(server, two_users, tmp_path):
    ana, path = as_member(two_users, "admin", scopes=["user:ana"]), f"{two_users.path}/export"
    assert b"Lisbon" in export(ana, scope="user:ana")
    for params in ({}, {"scope": "user:bo"}):
        refusal(ana.http.get(path, params=params), 403, "scope_forbidden")
    refusal(two_users.http.get(path, params={"scope": "user:cy"}), 404, "scope_not_found")
    refusal(two_users.http.get(path, params={"scopes": "user:ana"}), 422)
    file = tmp_path / "bo.jsonl"
    server.command("export", str(file), "--scope", "user:bo", "--brain", two_users.name, check=True)
    assert (b"Bergen" in file.read_bytes(), b"Berlin" in file.read_bytes()) == (True, False)


def test_a_scopes_export_cannot_bring_back_what_was_erased_since(server, two_users):
    put(two_users, "Ring Quillfeather about the kettle.", scope="user:ana")
    content = export(two_users, scope="user:ana")
    erase(two_users, text="Quillfeather")
    erase(two_users, scope="user:bo")
    copy = imported(server, content)
    assert texts(copy, "kettle") == ["Ring [erased] about the kettle."]
    assert [one["target"] for one in copy.get("erasures")["items"]] == ["text"]

    two_users.delete()
    keyless = imported(server, content)
    assert texts(keyless, "kettle") == []
    assert texts(keyless, "Lisbon") == ["I moved to Lisbon."]
