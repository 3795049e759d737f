"""Declaring and settling changes through the clients, the command line, MCP and the console."""

import asyncio
import re
from datetime import UTC, datetime
from functools import partial
from uuid import uuid4

import pytest

from benchmarks.visitor import Visitor
from recollect import AsyncClient, Client
from recollect.errors import Conflict
from tests.support import as_member, call_tool, key_of, notes, statuses

OLD, NEW = "Lint everything with flake8 before pushing.", "Ruff took over our style checks."


def test_the_clients(server, brain):
    address = {"url": str(server.http.base_url), "key": key_of(brain), "brain": brain.name}
    with Client(**address) as client:
        old = client.remember(OLD, expires_at=datetime(2999, 1, 1, tzinfo=UTC)).id
        new = client.remember(NEW, replaces=[old]).id
        assert [item.source_id for item in client.recall("flake8").items] == [new]
        declared, expiry = client.replacements(old)
        assert (declared.later, expiry.effective_at.year) == (new, 2999)
        with pytest.raises(Conflict, match="undo that first"):
            client.replace(new, old)
        assert client.undo_replacement(declared.id).undone_by == "owner"
        assert client.expire(old, None).expires_at is None

    async def settle():
        async with AsyncClient(**address) as client:
            await client.replace(old, new)
            replaced = await client.source(old)
            await client.keep_both(old, new)
            return replaced.status, (await client.source(old)).status

    assert asyncio.run(settle()) == ("superseded", "current")


def test_the_command_line(server, brain, tmp_path):
    def run(*words):
        return server.command(*words, "--brain", brain.name)

    (old,) = notes(brain, OLD)
    saved = run("remember", NEW, "--replaces", old, "--expires-at", "2999-01-01")
    assert saved.stderr == f"This replaces: {OLD}\n"
    new = saved.stdout.split()[1]
    expiry, declared = run("replacements").stdout.splitlines()
    assert f"{new} expires" in expiry
    assert f"{old} is replaced by {new}" in declared
    assert (
        f"It is replaced by {new} (decision {declared.split()[0]})"
        in run("history", "flake8").stdout
    )
    assert run("undo", declared.split()[0]).stdout == "Undone.\n"
    assert statuses(brain, old) == ["current"]
    assert run("replace", old, new).stdout.startswith("Replaced.")
    assert statuses(brain, old) == ["superseded"]
    assert run("keep-both", old, new).stdout.startswith("Both are kept.")
    assert (
        "superseded, active, until 2024-01-01" in run("sources", "expire", new, "2024-01-01").stdout
    )

    (file := tmp_path / "style.md").write_text("Biome checks the style.")
    assert run("add", str(file)).stdout == "1 created\n"
    unknown = run("add", str(file), "--replaces", str(uuid4()))
    assert unknown.stderr == "error: --replaces[0]: no such source in its scope\n"
    assert run("add", str(file), "--expires-at", "soon").stderr.startswith(
        "error: --expires-at: must"
    )
    assert statuses(brain, old) == ["current"]
    assert run("add", str(file), "--replaces", old).stdout == "1 updated\n"
    assert statuses(brain, old) == ["superseded"]


def test_the_tools(brain):
    tool = partial(call_tool, as_member(brain, "writer").http)
    (old,) = notes(brain, OLD)
    answer = tool("remember", text=NEW, replaces=[f"{old}:1:0"], expires_at="2999-01-01")
    assert f"It replaces source {old}." in answer
    pair = {"earlier": old, "later": answer.split()[2]}
    found = tool("recall", query="flake8")
    assert "true until 2999-01-01" in found
    assert OLD not in found
    assert re.search(
        f"replaced by source {pair['later']}.*\n> {OLD}", tool("history", fact="flake8")
    )
    for action, status in [
        ("undo", "current"),
        ("confirm", "superseded"),
        ("keep_both", "current"),
        ("undo", "current"),
    ]:
        assert "_" not in tool("replace", **pair, action=action)
        assert statuses(brain, old) == [status]
    assert tool("replace", **pair, action="undo").startswith("replacement_not_found")


def test_the_console(brain):
    visitor, reader = Visitor(brain), Visitor(as_member(brain, "reader"))
    (old,) = notes(brain, "<b>Lint</b> with flake8.", scope="ci")
    form = visitor.get(f"add?replaces={old}").text
    assert f'name="replaces" value="{old}" checked' in form
    assert 'value="ci" required' in form
    visitor.post("add/note", text=NEW, scope="ci", replaces=old, expires_at="2999-01-01")
    assert statuses(brain, old) == ["superseded"]
    for page in (visitor.get("replacements"), visitor.get(f"sources/{old}")):
        assert re.search(r"&lt;b&gt;Lint.*<b>is replaced by</b>.*Ruff", page.text, re.S)
    assert "is replaced by" in reader.get("replacements").text
    assert ">Undo<" not in reader.get("replacements").text
    (undo,) = re.findall(r'action="([^"]*/replacements/[^"]+)"', page.text)
    assert "Undone by" in visitor.post(undo, source_id=old).text
    assert statuses(brain, old) == ["current"]
    assert (
        "2024-01-01 00:00 UTC"
        in visitor.post(f"sources/{old}/expire", expires_at="2024-01-01").text
    )
    assert statuses(brain, old) == ["superseded"]
