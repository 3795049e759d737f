"""Check the hooks and the MCP server with the real Codex CLI, against a stand-in for its model.

It runs in a scratch home, and in a network namespace that has only loopback. Recollect's downloads
must be in the cache already.
"""

import argparse
import json
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from uuid import uuid4

from benchmarks.agents.machine import Machine
from benchmarks.server import Server, scratch_server
from recollect.client.endpoint import Json

_RULE = "From now on, always run the quokka linter before you commit."
_NOTE = "The staging wombat cluster is reached through bastion seven."
_SETTINGS = """\
# The user's own settings.
model = "stand-in"
model_provider = "stand_in"
check_for_update_on_startup = false

[model_providers.stand_in]
name = "A stand-in"
base_url = "http://127.0.0.1:{port}/v1"
wire_api = "responses"
"""


class Model(ThreadingHTTPServer):
    """Keeps each request, and answers it with the next of `replies`, or else with a word."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.requests: list[Json] = []
        self.replies: list[Json] = []


class _Handler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        self.server.requests.append(
            json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        )
        word = [{"type": "output_text", "text": "Understood."}]
        item = {"type": "message", "role": "assistant", "id": f"msg_{uuid4().hex}", "content": word}
        reply = self.server.replies.pop(0) if self.server.replies else item
        events = [
            {"type": "response.output_item.done", "item": reply},
            {"type": "response.completed", "response": {"id": uuid4().hex}},
        ]
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write("".join(f"data: {json.dumps(one)}\n\n" for one in events).encode())

    def log_message(self, *_: object) -> None:
        """Print nothing."""


def steps(
    server: Server, machine: Machine, model: Model, codex: Path
) -> Iterator[tuple[str, bool]]:
    """Yield each step's name, and whether it went as it should."""
    brain, settings = server.brain(), machine.home / ".codex" / "config.toml"
    settings.parent.mkdir()
    settings.write_text(_SETTINGS.format(port=model.server_port))
    here = machine.repository("here", "https://example.invalid/team/here.git")
    there = machine.repository("there", "https://example.invalid/team/there.git")

    def say(folder: Path, *prompt: str, call: tuple[str, Json] | None = None) -> str:
        """Have one conversation, and return all that the model was given."""
        model.requests.clear()
        if call:
            tool = {
                "namespace": "mcp__recollect",
                "name": call[0],
                "arguments": json.dumps(call[1]),
            }
            model.replies.append({"type": "function_call", "call_id": uuid4().hex, **tool})
        # A user trusts the hooks, and allows each tool, in Codex's own screens.
        allowed = "--config=mcp_servers.recollect.default_tools_approval_mode='approve'"
        waited = "--config=mcp_servers.recollect.required=true"
        flags = ["--dangerously-bypass-hook-trust", allowed, waited] * (
            "recollect" in settings.read_text()
        )
        done = machine.run(str(codex), "exec", *flags, *prompt, cwd=folder, timeout=120)
        if done.returncode or not model.requests:
            sys.exit(f"error: Codex failed: {done.stderr}")
        brain.settle()
        return json.dumps(model.requests[-1]["input"])

    def turns(word: str) -> int:
        stored = brain.get("sources", kind="turn", limit=1000)["items"]
        return sum(word in brain.get(f"sources/{one['id']}")["text"] for one in stored)

    say(here, "We decided on numbat for the queue.")
    before = settings.read_bytes()
    machine.recollect("connect", "codex", "--brain", brain.name, "--earlier", check=True)
    yield "a conversation from before the connection is loaded", turns("numbat") == 1
    say(here, _RULE)
    yield "a rule reaches the next conversation", "quokka" in say(here, "Tidy the README.")
    yield "it reaches no other repository", "quokka" not in say(there, "Tidy the README.")
    yield "what was injected is not stored", turns("quokka") == 1
    say(here, "Save this.", call=("remember", {"text": _NOTE}))
    scopes = [one["scope"] for one in brain.get("sources", kind="note")["items"]]
    yield "MCP writes to the repository's scope", scopes == ["repo:example.invalid/team/here"]
    asked = "recall", {"query": "staging cluster"}
    yield "MCP recalls there", "bastion" in say(here, "Look.", call=asked).rpartition("_output")[2]
    yield "and not elsewhere", "bastion" not in say(there, "Look.", call=asked)
    say(there, "The ledger is kept in dunnart format.")
    (thread,) = {
        one["thread"] for one in brain.get("sources", kind="turn", limit=1000)["items"][-2:]
    }
    say(there, "resume", thread, "Go on.")
    say(there, "fork", thread, "Try another way.")
    machine.recollect("connect", "codex", "--earlier", check=True)
    yield "resuming, forking and loading again store no turn twice", turns("dunnart") == 1
    yield "and their new turns are stored", turns("Go on.") == turns("another way") == 1
    machine.recollect("forget", "quokka", "--brain", brain.name, "--yes", check=True)
    later = say(here, "Which linter do we run before a commit?")
    yield (
        "after `forget` the rule is gone, and the rest is not",
        "quokka" not in later and "numbat" in later,
    )

    grant = {"brain": brain.name, "role": "reader"}
    key = server.http.post("/v1/keys", json={"name": "agent", "grants": [grant]}).json()["key"]
    machine.environment["RECOLLECT_KEY"] = key
    refusal = say(here, "Save this.", call=("remember", {"text": "A second note."}))
    yield "a key in Codex's environment reaches the MCP server", "role_too_low" in refusal
    machine.recollect("disconnect", "codex", check=True)
    yield "`disconnect` leaves the settings as they were", settings.read_bytes() == before


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.agents.codex", description=__doc__)
    parser.add_argument("codex", type=Path, help="the `codex` command of the npm package")
    codex = parser.parse_args().codex.absolute()
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("error: run this in a network namespace, as under `unshare --net`")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    failed = False
    with (
        Model() as model,
        scratch_server("networkx") as server,
        tempfile.TemporaryDirectory() as folder,
    ):
        threading.Thread(target=model.serve_forever, daemon=True).start()
        machine = Machine(Path(folder), server.home.path)
        print(machine.run(str(codex), "--version", check=True).stdout.strip())
        for name, is_met in steps(server, machine, model, codex):
            print(f"{'ok' if is_met else 'FAILED':<8}{name}")
            failed |= not is_met
    sys.exit(failed)


if __name__ == "__main__":
    main()
