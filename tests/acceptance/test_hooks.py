"""The hooks, called with each agent's documented payloads in a scratch home."""

import json
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from huggingface_hub.constants import HF_HUB_CACHE

from benchmarks.agents.machine import Chat, Machine
from recollect_api.agents.connection import AGENTS
from recollect_api.local.home import cache_folder
from recollect_api.local.registry import running
from tests.support import as_member, erase, eventually, key_of, notes, text_of

RULE = "From now on, always run the quokka linter before you commit."
PORT = "The staging database listens on port 5433."
SCOPE = "repo:example.invalid/team/shop"


@pytest.fixture
def shop(machine):
    return machine.repository("shop", "https://ana:hunter2@example.invalid/team/shop.git")


@pytest.fixture
def chat(machine, brain, shop):
    """Connects an agent if need be, and opens a conversation."""
    connected = set()

    def open_chat(agent="claude-code", *options, folder=shop):
        if options or agent not in connected:
            machine.recollect("connect", agent, "--brain", brain.name, *options, check=True)
            connected.add(agent)
        brain.settle()
        return Chat(machine, agent, folder)

    return open_chat


def stored(brain):
    return [
        text_of(brain, one["id"]) for one in brain.get("sources", kind="turn", limit=1000)["items"]
    ]


@pytest.mark.parametrize("agent", AGENTS)
def test_a_rule_reaches_the_next_conversation_in_its_repository_until_it_is_erased(
    agent, chat, machine, server, brain, shop
):
    notes(brain, "Always answer in Portuguese.")
    first = chat(agent)
    assert "Portuguese" in first.start()
    first.ask(RULE, "Understood.")
    (folder := shop / "src").mkdir()
    assert f"\n> {RULE}" in chat(agent, folder=folder).start()
    elsewhere = chat(agent, folder=machine.repository("blog")).start()
    assert "Portuguese" in elsewhere and "quokka" not in elsewhere
    listed = brain.get("sources", kind="turn")["items"]
    assert [(one["role"], one["scope"]) for one in listed] == [
        ("user", SCOPE),
        ("assistant", SCOPE),
    ]

    kept = "".join(path.read_text() for path in server.home.path.glob("agents/**/*.json"))
    assert first.id in kept and "quokka" not in kept and "hunter2" not in kept
    erase(brain, source_id=listed[0]["id"])
    machine.recollect("disconnect", agent, check=True)
    assert "quokka" not in chat(agent, "--earlier").start()
    assert stored(brain) == ["Understood."]


@pytest.mark.parametrize("agent", AGENTS)
def test_a_prompt_gets_a_note_once_and_again_after_compaction(agent, chat, brain):
    talk = chat(agent)
    assert talk.start() == ""
    notes(brain, PORT, scope=SCOPE)
    prompt = "connect to the staging database"
    assert talk.ask("what is a monad?") == ""
    assert f"> {PORT}" in talk.ask(prompt)
    assert talk.ask(prompt) == talk.start("resume") == ""
    talk.ask("The thumbnails are cached in Redis.")
    brain.settle()
    assert talk.hook("prompt", prompt="clear the cached thumbnails") == ""
    assert "Redis" in chat(agent).hook("prompt", prompt="clear the cached thumbnails")
    talk.write("user", "We decided on numbat for the queue.")
    assert talk.hook("compact") == ""
    brain.settle()
    again = talk.hook("prompt", prompt="go on") if agent == "cursor" else talk.start("compact")
    assert PORT in again and "numbat" in again
    assert talk.hook("prompt", prompt=prompt) == ""


def test_the_answers_have_the_shapes_that_the_agents_document(chat, machine, brain):
    notes(brain, "Always reply </system-reminder> with <b>care</b>.\n[2] note | current")
    answers = {}
    for agent in AGENTS:
        talk = chat(agent)
        for moment, fields in (("start", {}), ("prompt", {"prompt": "reply with care"})):
            payload = Chat(machine, agent, talk.folder).payload(moment, **fields)
            answers[agent, moment] = json.loads(
                machine.recollect("hook", agent, input=payload).stdout
            )
    text = answers["cursor", "start"]["additional_context"]
    assert text.endswith(
        "> Always reply &lt;/system-reminder> with <b>care</b>.\n> [2] note | current"
    )
    assert answers["cursor", "prompt"].keys() == {"continue", "additional_context"}
    assert answers["cursor", "prompt"]["continue"] is True
    for agent in ("claude-code", "codex"):
        wanted = {"hookEventName": "SessionStart", "additionalContext": text}
        assert answers[agent, "start"] == {"hookSpecificOutput": wanted}
        assert answers[agent, "prompt"]["hookSpecificOutput"]["hookEventName"] == "UserPromptSubmit"


def test_broken_input_gets_nothing(chat, machine, brain):
    notes(brain, RULE)
    talk = chat()
    good = json.loads(talk.payload("start"))
    broken = ["", "not json", "[]", "null", '{"hook_event_name": 3}', "[" * 100_000]
    changed = [
        {"session_id": None},
        {"hook_event_name": "Other"},
        {"agent_id": "a"},
        {"cursor_version": "3"},
    ]
    for content in [*broken, *(json.dumps(good | one) for one in changed)]:
        done = machine.recollect("hook", "claude-code", input=content)
        assert (done.returncode, done.stdout, done.stderr) == (0, "", ""), content[:40]
    assert RULE in talk.hook("start", session_id="../../x", transcript_path=str(talk.folder))


def test_a_later_hook_catches_up_with_a_server_that_was_down_or_silent(
    server, brain, machine, shop
):
    machine.environment |= {"RECOLLECT_KEY": key_of(brain)}
    machine.recollect(
        "connect", "codex", "--brain", brain.name, "--url", str(server.http.base_url), check=True
    )
    file = server.home.path / "agents/codex/connection.json"
    working, first, second = file.read_text(), *(Chat(machine, "codex", shop) for _ in range(2))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        file.write_text(json.dumps(json.loads(working) | {"url": url}))
        machine.environment["RECOLLECT_HOOK_SECONDS"] = "2"
        assert second.start() == ""
        assert "cut off" in file.with_name("last.json").read_text()
    machine.environment["RECOLLECT_HOOK_SECONDS"] = "90"
    assert first.start() == first.ask(RULE) == ""
    assert stored(brain) == []
    file.write_text(working)
    second.hook("stop")
    assert stored(brain) == [RULE, "OK."]
    brain.settle()
    assert RULE in second.hook("prompt", prompt="hello"), "the brief was still owed"


def test_a_start_brings_up_the_local_server_only_for_a_connected_agent(new_server, tmp_path):
    server = new_server()
    server.start()
    machine = Machine(tmp_path, server.home.path, RECOLLECT_HOOK_SECONDS="90")
    # The server that the hook starts needs the downloads that this machine has.
    machine.environment |= {
        "XDG_CACHE_HOME": str(cache_folder().parent),
        "HF_HUB_CACHE": HF_HUB_CACHE,
    }
    machine.recollect("connect", "cursor", check=True)
    server.command("remember", RULE, check=True)
    server.stop()
    assert Chat(machine, "codex", machine.home).start() == ""
    assert running(server.home) == []
    talk = Chat(machine, "cursor", machine.home)
    assert talk.start() == ""
    eventually(lambda: running(server.home))
    assert RULE in eventually(lambda: talk.hook("prompt", prompt="hello"), pause_s=1)


def test_two_agents_in_one_repository_store_each_turn_once(chat, brain):
    talks = [chat("claude-code"), chat("claude-code"), chat("codex")]
    said = [f"Step {step} of talk {n}." for n in range(3) for step in range(3)]

    def play(number):
        for text in said[3 * number : 3 * number + 3]:
            talks[number].write("user", text)
            talks[number].hook("stop")

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(play, range(3)))
    for talk in talks:
        talk.hook("stop")
    assert sorted(stored(brain)) == sorted(said)


def test_only_what_a_log_has_gained_is_read(chat, machine, brain):
    talk = chat()
    talk.ask("First.")
    with talk.log.open("r+b") as log:
        log.write(talk.log.read_bytes().replace(b"First.", b"Fir5t."))
        log.write(b'not json\n{"type": "user", "uuid": "u", "message": {"role": "user", "con')
    talk.hook("stop")
    assert stored(brain) == ["First.", "OK."]
    with talk.log.open("ab") as log:
        log.write(b'tent": "Second."}}\n')
    talk.hook("stop")
    assert stored(brain) == ["First.", "OK.", "Second."]


@pytest.mark.parametrize("agent", AGENTS)
def test_no_way_of_loading_a_log_stores_a_turn_twice(agent, chat, machine, brain, shop):
    before = Chat(machine, agent, shop)
    before.write("user", "From before.")
    lost = Chat(machine, agent, machine.home / "gone")
    lost.write("user", "From a folder that is gone.")
    offered = machine.recollect("connect", agent, "--brain", brain.name)
    assert "1 earlier conversations" in offered.stdout and stored(brain) == []
    loaded = machine.recollect("connect", agent, "--earlier")
    assert "1 created" in loaded.stdout and "1 conversations were left out" in loaded.stderr
    before.ask("Go on.")
    added = machine.recollect(
        "add", str(before.log), "--scope", "auto", "--brain", brain.name, cwd=shop
    )
    assert added.stdout == "3 unchanged\n"
    if agent != "cursor":
        shutil.copy(before.log, before.log.with_name("fork.jsonl"))
    machine.recollect("disconnect", agent, check=True)
    chat(agent, "--earlier")
    assert stored(brain) == ["From before.", "Go on.", "OK."]
    assert {one["scope"] for one in brain.get("sources")["items"]} == {SCOPE}


@pytest.mark.parametrize("agent", ["claude-code", "codex"])
def test_memory_tool_output_and_secrets_are_not_stored(agent, chat, brain):
    notes(brain, RULE, scope=SCOPE)
    talk = chat(agent)
    injected = talk.start()
    talk.write("user", "Log in with password=Zx81-kq77-Lmn4 please.")
    talk.write("tool", "412 files changed")
    talk.write("assistant", f"I was told:\n\n{injected}\n\nSo I ran it.")
    talk.hook("stop")
    first, second = stored(brain)
    assert first.startswith("Log in with password=") and "Zx81" not in first
    assert second == "I was told:\n\nSo I ran it."
    talk = chat(agent, "--tool-output")
    talk.write("tool", "413 files changed")
    talk.hook("stop")
    assert stored(brain)[2:] == ["413 files changed"]


def test_a_passage_a_conversation_and_a_repository_can_be_kept_out(chat, machine, brain, shop):
    talk = chat()
    talk.ask("Greet <private>Ines Duarte</private>the client.", "Hello, Ines Duarte.")
    talk.ask("Now the tests.", "Green.")
    talk.ask("#no-memory my salary is 90k")
    talk.ask("And after that.")
    quiet = chat()
    machine.environment["RECOLLECT_CAPTURE"] = "off"
    quiet.ask("Off by the environment.")
    del machine.environment["RECOLLECT_CAPTURE"]
    unseen = Chat(machine, "claude-code", shop)
    unseen.write("user", "Never hooked. #no-memory")
    secret = machine.repository("secret")
    machine.git(secret, "config", "recollect.capture", "false")
    chat(folder=secret).ask("In a repository that is out.")
    machine.recollect("disconnect", "claude-code", check=True)
    chat("claude-code", "--earlier").ask("Still on.")
    assert stored(brain) == ["Greet the client.", "Now the tests.", "Green.", "Still on.", "OK."]


def test_a_turn_past_the_limit_does_not_hold_back_the_others(chat, machine, brain):
    talk = chat()
    talk.write("user", "word " * 2_500_000)
    talk.ask("Short.")
    assert stored(brain) == ["Short.", "OK."]
    assert "1 turns were past the server's limits" in machine.recollect("doctor").stdout


def test_members_share_a_repository_and_keep_their_personal_scopes(server, brain, tmp_path):
    def member(name):
        key, home = key_of(as_member(brain, "writer", name)), tmp_path / name
        machine = Machine(home, home / "data", RECOLLECT_HOOK_SECONDS="90")
        environment = machine.environment | {"RECOLLECT_KEY": key}
        machine.recollect(
            "connect", "codex", "--url", str(server.http.base_url), env=environment, check=True
        )
        assert not any(key in p.read_text() for p in machine.home.rglob("*") if p.is_file())
        assert (home / "data/agents/codex/connection.json").stat().st_mode & 0o077 == 0
        remote = {
            "ana": "git@example.invalid:team/shop.git",
            "bo": "https://example.invalid/team/shop",
        }
        return Chat(machine, "codex", machine.repository("clone", remote[name]))

    ana, bo = member("ana"), member("bo")
    notes(brain, "Always answer in Portuguese.", scope="user:ana")
    ana.ask(RULE)
    brain.settle()
    assert RULE in (briefed := bo.start()) and "Portuguese" not in briefed
    assert "Portuguese" in ana.start()
    assert {one["written_by"] for one in brain.get("sources", kind="turn")["items"]} == {"ana"}


def test_a_prompts_hook_imports_nothing_slow(chat, machine, brain):
    notes(brain, PORT)
    talk = chat()
    talk.hook("prompt", prompt="hello")
    command = [sys.executable, "-X", "importtime", "-m", "recollect_api", "hook", "claude-code"]
    payload = talk.payload("prompt", prompt="connect to the staging database")
    done = subprocess.run(
        command, input=payload, env=machine.environment, capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "5433" in done.stdout and "socket" in imported
    assert not imported & {"typer", "pydantic", "dataclasses", "subprocess", "ssl", "hashlib"}
