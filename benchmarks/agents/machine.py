"""A developer's machine in a scratch folder, with agents played by their documented payloads."""

import json
import os
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from uuid import uuid4

from recollect.client.endpoint import Json
from recollect_api.agents.events import EVENTS, Moment


class Machine:
    """Has a home and an environment of its own, so no real agent's files are in reach."""

    def __init__(self, folder: Path, recollect_home: Path, **variables: str) -> None:
        self.home = folder.resolve() / "home"
        self.home.mkdir(parents=True)
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.home),
            "GIT_CONFIG_NOSYSTEM": "1",
            "RECOLLECT_HOME": str(recollect_home),
            **variables,
        }

    def run(self, *command: str, **options: Any) -> "subprocess.CompletedProcess[str]":
        """Run a program, with nothing on its standard input unless `input` is given."""
        defaults: Json = {"env": self.environment, "cwd": self.home, "input": ""}
        return subprocess.run(command, **defaults | options, capture_output=True, text=True)

    def recollect(self, *arguments: str, **options: Any) -> "subprocess.CompletedProcess[str]":
        """Run a command of Recollect's."""
        return self.run(sys.executable, "-P", "-m", "recollect_api", *arguments, **options)

    def git(self, folder: Path, *arguments: str) -> None:
        """Run git in a folder."""
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        self.run("git", *identity, *arguments, cwd=folder, check=True)

    def repository(self, name: str, remote: str | None = None) -> Path:
        """Make a repository with one commit. Its remote is never contacted."""
        (folder := self.home / name).mkdir(parents=True)
        self.git(folder, "init", "--quiet")
        self.git(folder, "commit", "--quiet", "--allow-empty", "--message=Start")
        if remote:
            self.git(folder, "remote", "add", "origin", remote)
        return folder


class Chat:
    """One conversation of an agent: it writes the log and calls the hooks."""

    def __init__(self, machine: Machine, agent: str, folder: Path, id_: str | None = None) -> None:
        self.machine, self.agent, self.folder, self.id = machine, agent, folder, id_ or str(uuid4())
        project = "-".join(folder.parts[1:]).replace("_", "-").replace(".", "-")
        places = {
            "claude-code": f".claude/projects/-{project}/{self.id}.jsonl",
            "codex": f".codex/sessions/2026/03/01/rollout-2026-03-01T09-00-00-{self.id}.jsonl",
            "cursor": f".cursor/projects/{project}/agent-transcripts/{self.id}/{self.id}.jsonl",
        }
        self.log = machine.home / places[agent]
        self.log.parent.mkdir(parents=True, exist_ok=True)
        if agent == "codex":
            self.append({"type": "session_meta", "payload": {"id": self.id, "cwd": str(folder)}})

    def append(self, record: Json) -> None:
        """Add a record to the log."""
        with self.log.open("a", encoding="utf-8") as log:
            log.write(json.dumps(record) + "\n")

    def write(self, role: str, text: str, time: str | None = None) -> None:
        """Add a message of the user, the assistant or a tool to the log."""
        stamp = {"timestamp": time or datetime.now(UTC).isoformat()}
        if self.agent == "claude-code":
            self._write_for_claude(role, text, stamp)
        elif self.agent == "codex":
            self._write_for_codex(role, text, stamp)
        else:
            text = f"<user_query>\n{text}\n</user_query>" if role == "user" else text
            self.append({"role": role, "message": {"content": [{"type": "text", "text": text}]}})

    def _write_for_claude(self, role: str, text: str, stamp: Json) -> None:
        block = {"type": "text", "text": text}
        messages = [(role, block)]
        if role == "tool":
            call = {"type": "tool_use", "id": "call", "name": "Bash"}
            result = {"type": "tool_result", "tool_use_id": "call", "content": text}
            messages = [("assistant", call), ("user", result)]
        for kind, block in messages:
            ids = {"uuid": str(uuid4()), "sessionId": self.id, "cwd": str(self.folder)}
            self.append({"type": kind, "message": {"role": kind, "content": [block]}} | ids | stamp)

    def _write_for_codex(self, role: str, text: str, stamp: Json) -> None:
        block = {"type": "output_text" if role == "assistant" else "input_text", "text": text}
        items: list[Json] = [{"type": "message", "role": role, "content": [block]}]
        if role == "tool":
            call = {"type": "function_call", "call_id": "call", "name": "exec_command"}
            items = [call, {"type": "function_call_output", "call_id": "call", "output": text}]
        for item in items:
            self.append({"type": "response_item", "payload": item} | stamp)

    def payload(self, moment: Moment, **fields: object) -> str:
        """Return the input that the agent gives a hook."""
        name = next(name for name, one in EVENTS[self.agent].items() if one == moment)
        place: Json = {"session_id": self.id, "cwd": str(self.folder)}
        if self.agent == "cursor":
            place = {"conversation_id": self.id, "workspace_roots": [str(self.folder)]}
            place["cursor_version"] = "3.0.0"
        return json.dumps(
            {"hook_event_name": name, "transcript_path": str(self.log), **place, **fields}
        )

    def hook(self, moment: Moment, **fields: object) -> str:
        """Call a hook, and return the text that it adds for the model."""
        done = self.machine.recollect("hook", self.agent, input=self.payload(moment, **fields))
        if done.returncode or done.stderr:
            raise RuntimeError(f"the hook ended with {done.returncode}: {done.stderr}")
        if not done.stdout:
            return ""
        answer = json.loads(done.stdout)
        if self.agent == "cursor":
            return str(answer["additional_context"])
        return str(answer["hookSpecificOutput"]["additionalContext"])

    def start(self, source: str = "startup") -> str:
        """Start the conversation, and return its brief."""
        return self.hook("start", source=source)

    def ask(self, prompt: str, reply: str = "OK.") -> str:
        """Play one exchange, and return what was added to the prompt."""
        added = self.hook("prompt", prompt=prompt)
        self.write("user", prompt)
        self.write("assistant", reply)
        self.hook("stop")
        return added
