"""`connect`, `disconnect`, `doctor` and the MCP server that they set up, in a scratch home."""

import asyncio
import json
import tomllib

import pytest
from mcp import Client, StdioServerParameters

from benchmarks.agents.machine import Chat
from recollect_api.agents.connection import AGENTS
from recollect_api.agents.setup import json_text
from tests.support import as_member, key_of, notes

SETTINGS = {
    ".claude.json": '{\n  "numStartups": 3,\n  "mcpServers": {}\n}',
    ".claude/settings.json": (
        '{\r\n\t// Mine.\r\n\t"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say"}]}'
        ']},\r\n\t"env": {"TOKEN": "hunter2"} // Last.\r\n}\r\n'
    ),
    ".codex/config.toml": (
        '# Mine.\nmodel = "x"\n\n[mcp_servers.recollect]\ncommand = "recollect"\nargs = ["mcp"]\n\n'
        '# About trust.\n[projects."/x"]\ntrust_level = "trusted"'
    ),
    ".codex/hooks.json": "",
    ".cursor/mcp.json": '{"mcpServers": {"recollect": {"command": "recollect", "args": ["mcp"]}}}',
    ".cursor/hooks.json": '{\n  "version": 1,\n  "hooks": {\n    "stop": [\n    ],\n  },\n}\n',
}


def files(machine):
    found = sorted(machine.home.rglob("*"))
    return {path: (path.is_file() and path.read_bytes(), path.lstat().st_mode) for path in found}


def lay_out(machine, settings):
    for name, text in settings.items():
        (machine.home / name).parent.mkdir(exist_ok=True)
        (machine.home / name).write_bytes(text.encode())


def server_of(machine, agent):
    if agent == "codex":
        settings = tomllib.loads((machine.home / ".codex/config.toml").read_text())
        return settings["mcp_servers"]["recollect"]
    name = ".cursor/mcp.json" if agent == "cursor" else ".claude.json"
    return json.loads((machine.home / name).read_text())["mcpServers"]["recollect"]


@pytest.mark.parametrize("settings", [{}, SETTINGS], ids=["none", "the user's own"])
@pytest.mark.parametrize("agent", AGENTS)
def test_connecting_and_disconnecting_leave_every_file_as_it_was(agent, settings, machine, brain):
    lay_out(machine, settings)
    before = files(machine)
    shown = machine.recollect("connect", agent, "--dry-run", check=True).stdout
    assert f"hook {agent} --connected" in shown and "Nothing was changed" in shown
    assert "hunter2" not in shown and files(machine) == before

    said = machine.recollect("connect", agent, "--brain", brain.name, check=True).stdout
    assert "but not its tools' output" in said and "Still to do:" in said
    connected = files(machine)
    assert sum(connected[path] != before.get(path) for path in connected if path.is_file()) == 2
    assert server_of(machine, agent)["args"][3:6] == ["mcp", "--agent", agent]
    assert brain.name in machine.recollect("connect", agent, check=True).stdout
    machine.recollect("disconnect", agent, "--dry-run", check=True)
    assert files(machine) == connected

    machine.recollect("disconnect", agent, check=True)
    assert files(machine) == before
    assert "is not connected" in machine.recollect("disconnect", agent, check=True).stdout


def test_a_linked_file_stays_linked_and_later_changes_stay(machine):
    lay_out(machine, {"dotfiles/settings.json": "{}\n", ".claude/other": ""})
    link, real = machine.home / ".claude/settings.json", machine.home / "dotfiles/settings.json"
    link.symlink_to(real)
    machine.recollect("connect", "claude-code", check=True)
    value, theirs = json.loads(real.read_text()), {"type": "command", "command": "say"}
    value["hooks"]["Stop"][0]["hooks"].append(theirs)
    real.write_text(json.dumps({"model": "x"} | value))
    machine.recollect("disconnect", "claude-code", check=True)
    assert link.is_symlink()
    assert json.loads(real.read_text()) == {"model": "x", "hooks": {"Stop": [{"hooks": [theirs]}]}}


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        (".codex/hooks.json", '{"hooks": ', "line 1"),
        (".codex/hooks.json", '{"hooks": {"Stop": {}}}', "hooks.Stop is not a list"),
        (".codex/config.toml", "model = \n", "line 1"),
        (
            ".codex/config.toml",
            '[mcp_servers.recollect.env]\nRECOLLECT_KEY = "k"',
            "become the owner",
        ),
    ],
)
def test_a_file_that_cannot_be_merged_is_refused_and_none_is_changed(machine, name, text, cause):
    lay_out(machine, {name: text})
    before, done = files(machine), machine.recollect("connect", "codex")
    assert done.returncode == 1 and name in done.stderr and cause in done.stderr
    assert files(machine) == before


def test_a_key_that_does_not_work_changes_nothing(machine, brain):
    other = key_of(as_member(brain, "writer"))
    for key, cause in (("rk_unknown", "key is unknown"), (other, f"one of: {brain.name}")):
        environment = machine.environment | {"RECOLLECT_KEY": key}
        done = machine.recollect("connect", "cursor", "--brain", "elsewhere", env=environment)
        assert done.returncode == 1 and cause in done.stderr and files(machine) == {}


def test_doctor_follows_a_connection(machine, brain):
    def checks():
        done = machine.recollect("doctor", "--json", cwd=folder)
        found = [one for one in json.loads(done.stdout)["items"] if one["name"] == "claude-code"]
        return {one["detail"]: one["state"] for one in found}

    def states(words):
        return [state for detail, state in checks().items() if words in detail]

    folder = machine.repository("shop", "git@example.invalid:team/shop.git")
    machine.recollect("connect", "claude-code", "--brain", brain.name, check=True)
    assert states("no hook has run yet") == ["warning"]
    path = machine.home / ".claude/settings.json"
    command = json_text.parse(path.read_text())["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    notes(brain, "Always answer in Portuguese.")
    bare = {name: machine.environment[name] for name in ("PATH", "HOME", "RECOLLECT_HOOK_SECONDS")}

    def start():
        payload = Chat(machine, "claude-code", folder).payload("start")
        return machine.run("sh", "-c", command, input=payload, env=bare).stdout

    assert "Portuguese" in start()
    found = checks()
    assert {*found.values()} == {"ok"}
    assert "conversations here are stored in repo:example.invalid/team/shop" in found
    path.write_text("{}")
    assert states("run `recollect connect claude-code`") == ["failing"]
    machine.recollect("disconnect", "claude-code", check=True)
    assert start() == ""


@pytest.mark.parametrize("agent", ["codex", "cursor"])
def test_the_mcp_server_uses_the_repositorys_scope_and_the_connections_key(agent, machine, brain):
    shop = machine.repository("shop", "git@example.invalid:team/shop.git")
    notes(brain, "The blog is built with Hugo.", scope="repo:example.invalid/team/blog")
    environment = machine.environment | {"RECOLLECT_KEY": key_of(as_member(brain, "writer"))}
    machine.recollect("connect", agent, env=environment, check=True)
    entry = server_of(machine, agent)
    way = StdioServerParameters(
        command=entry["command"],
        args=[one.replace("${workspaceFolder}", str(shop)) for one in entry["args"]],
        env={"HOME": str(machine.home)} | entry["env"],
        cwd=shop if agent == "codex" else machine.home,
    )

    async def drive():
        async with Client(way) as client:

            async def call(tool, **arguments):
                return (await client.call_tool(tool, arguments)).content[0].text

            await call("remember", text="The shop is built with Django.")
            await call("remember", text="I like sites built with care.", everywhere=True)
            found = await call("recall", query="what is it built with")
            assert "Django" in found and "care" in found and "Hugo" not in found
            assert "Hugo" not in await call("brief")
            assert (await call("forget", text="Django")).startswith("role_too_low")

    asyncio.run(drive())
    scopes = [one["scope"] for one in brain.get("sources")["items"]]
    assert scopes[1:] == ["repo:example.invalid/team/shop", "user:ana"]


def test_an_mcp_server_without_its_connection_does_not_become_the_owner(machine):
    done = machine.recollect("mcp", "--agent", "codex")
    assert done.returncode == 1 and "codex is not connected" in done.stderr


def test_auto_on_the_command_line(machine, brain):
    shop, blog = machine.repository("shop"), machine.repository("blog")

    def run(folder, *arguments):
        return machine.recollect(*arguments, "--brain", brain.name, cwd=folder, check=True).stdout

    run(shop, "remember", "The shop is built with Django.", "--scope", "auto")
    notes(brain, "I like sites built with care.")
    found = run(shop, "recall", "built with", "--scope", "auto")
    assert "Django" in found and "care" in found
    assert "Django" not in run(blog, "brief", "--scope", "auto")
    notes(brain, "The car is built in Turin.", scope="auto")
    found = run(shop, "recall", "built with", "--scope", "auto")
    assert "Turin" in found and "Django" not in found
