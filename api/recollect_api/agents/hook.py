"""`recollect hook AGENT`: one event in, and memory or nothing out, within a deadline."""

import os
import sys
import threading
import time
from contextlib import suppress
from functools import cached_property
from typing import NoReturn

from recollect.client.endpoint import Json
from recollect.errors import RecollectError, Unavailable, safe_summary
from recollect_api.agents import privacy
from recollect_api.agents.carriers import Memory
from recollect_api.agents.connection import AGENTS, AgentFolder, Connection
from recollect_api.agents.conversations import Conversation, Told, followed
from recollect_api.agents.events import Event, answer, read_event
from recollect_api.local.home import Home

BRIEF_TOKENS, REMINDER_TOKENS = 1500, 400
_DEADLINE_S = 3.0
# At a start, this share of the time may go to catching up, and as much again to its indexing.
_CATCHING_UP = 0.2
_MOST_SEEN, _PROMPT_END_CHARS = 500, 4000
_OF_A_PAGE = ("source_id", "version", "start", "end")


def run_hook(agent: str, *, only_if_connected: bool) -> NoReturn:
    """Answer the event on standard input, and end the process.

    Whatever goes wrong, the status is 0 and nothing is printed: an agent takes other statuses for
    a veto, and shows errors in the conversation. `recollect doctor` tells of the last problem.
    """
    if agent not in AGENTS:
        sys.exit(f"error: the agent must be one of {', '.join(AGENTS)}")
    seconds = _DEADLINE_S
    with suppress(KeyError, ValueError):
        seconds = float(os.environ["RECOLLECT_HOOK_SECONDS"])
    with suppress(Exception):
        folder = AgentFolder(Home.from_environment(), agent)
        arguments = folder, only_if_connected, seconds
        work = threading.Thread(target=_work, args=arguments, daemon=True)
        work.start()
        work.join(seconds)
        if work.is_alive():
            _note(folder, f"it was cut off after {seconds:g} s")
    os._exit(0)


def _work(folder: AgentFolder, only_if_connected: bool, seconds: float) -> None:
    try:
        content, connection = sys.stdin.buffer.read(), folder.connection()
        if connection is None and only_if_connected:
            return
        if event := read_event(folder.agent, content):
            _note(folder, _Hook(folder, connection, event, seconds).run())
    except Exception as error:
        _note(folder, safe_summary(error))


def _note(folder: AgentFolder, problem: str | None) -> None:
    with suppress(Exception):
        folder.write("last.json", {"at": _now(), "problem": problem}, durable=False)


def _now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


class _Hook:
    def __init__(
        self, folder: AgentFolder, connection: Connection | None, event: Event, seconds: float
    ) -> None:
        self._folder, self._event, self._seconds = folder, event, seconds
        self._may_start_server = connection is not None and connection.url is None
        self._connection = connection or Connection.from_environment()
        self._conversation = Conversation.with_id(folder, event.conversation)
        self._problem: str | None = None

    def run(self) -> str | None:
        """Do what the event calls for, and return any problem that did not stop it."""
        event, told = self._event, self._register()
        if event.moment == "prompt":
            self._tell(told)
        elif event.moment == "start" and told.is_owed_a_brief:
            self._catch_up_briefly()
            self._tell(told)
        elif event.moment != "start":
            self._catch_up()
        return self._problem

    def _register(self) -> Told:
        """Note what the event changes, before anything can fail for want of a server."""
        event, conversation = self._event, self._conversation
        is_off = os.environ.get("RECOLLECT_CAPTURE", "").lower() in ("off", "0", "false", "no")
        if is_off or privacy.is_off_the_record(event.prompt):
            conversation.keep_out()
        told = before = conversation.told()
        if told is None or event.moment != "prompt":
            from recollect_api.agents.repositories import allows_capture, scope_of

            # The scope stays what it is at first, wherever the agent goes from there.
            told = told or Told(scope_of(event.folder), [])
            if not allows_capture(event.folder):
                conversation.keep_out()
        if event.log and (event.log != told.log or event.moment != "prompt"):
            conversation.follow(event.log, event.folder, told.scope)
            told = told._replace(log=event.log)
        # Cursor sends no start after it has compacted, so its next prompt brings the brief.
        if event.is_afresh or (event.moment, self._folder.agent) == ("compact", "cursor"):
            told = told._replace(seen=[], is_owed_a_brief=True, compacted_at=_now())
        elif event.moment == "start" and not told.was_briefed:
            told = told._replace(is_owed_a_brief=True)
        if told != before:
            conversation.save(told)
        return told

    def _tell(self, told: Told) -> None:
        """Print the brief if it is owed, and what bears on the prompt if there is one."""
        scopes, seen, texts = self._connection.reading(told.scope), [*told.seen], []

        def take(window: Json) -> None:
            seen.extend({name: page[name] for name in _OF_A_PAGE} for page in window["pages"])
            texts.append(window["context"])

        if told.is_owed_a_brief:
            take(self._brief(told, scopes))
        if prompt := privacy.without_private(self._event.prompt).strip():
            if len(prompt) > 2 * _PROMPT_END_CHARS:
                prompt = f"{prompt[:_PROMPT_END_CHARS]}\n{prompt[-_PROMPT_END_CHARS:]}"
            own = {"thread": self._thread(told), "compacted_at": told.compacted_at}
            asked = {"prompt": prompt, "scopes": scopes, "seen": seen[-_MOST_SEEN:], **own}
            take(self._memory.post("reminders", **asked, max_tokens=REMINDER_TOKENS))
        if context := "\n\n".join(filter(None, texts)):
            sys.stdout.buffer.write(answer(self._folder.agent, self._event, context))
            sys.stdout.buffer.flush()
        if context or told.is_owed_a_brief:
            briefed = told.was_briefed or told.is_owed_a_brief
            told = told._replace(seen=seen[-_MOST_SEEN:], was_briefed=briefed)
            self._conversation.save(told._replace(is_owed_a_brief=False))

    def _brief(self, told: Told, scopes: list[str]) -> Json:
        """Ask for the brief. If a prompt's hook is cut off at that, no later one waits for it."""
        if self._event.moment == "prompt":
            self._conversation.save(told._replace(is_owed_a_brief=False))
        try:
            return self._memory.post("brief", scopes=scopes, max_tokens=BRIEF_TOKENS)
        except Unavailable:
            self._conversation.save(told)
            raise

    def _thread(self, told: Told) -> str:
        """Return the `thread` of this conversation's turns. Cursor's log holds no id to use."""
        is_cursors = self._folder.agent == "cursor"
        return os.path.realpath(told.log) if is_cursors and told.log else self._event.conversation

    def _catch_up(self) -> None:
        """Store this conversation's new turns, and then those that other hooks had to leave."""
        from recollect_api.agents.capture import is_behind, store_new_turns

        own, tool_output = self._conversation, self._connection.tool_output
        others = (one for one in followed(self._folder) if one != own)
        for group in ([own], others):
            for conversation in filter(is_behind, group):
                try:
                    counts = store_new_turns(conversation, self._memory, tool_output=tool_output)
                except Unavailable:
                    raise
                except (RecollectError, OSError) as error:
                    self._problem = f"turns could not be stored: {safe_summary(error)}"
                    continue
                if counts["refused"]:
                    self._problem = f"{counts['refused']} turns were past the server's limits"

    def _catch_up_briefly(self) -> None:
        """Give what earlier conversations said a chance to be in the brief."""

        def catch_up() -> None:
            with suppress(Exception):
                self._catch_up()

        memory, share = self._memory, self._seconds * _CATCHING_UP
        work = threading.Thread(target=catch_up, daemon=True)
        work.start()
        work.join(share)
        memory.post("settle", timeout_s=min(share, 10))

    @cached_property
    def _memory(self) -> Memory:
        try:
            endpoint = self._connection.running_endpoint(self._folder.home)
        except Unavailable:
            if self._may_start_server and self._event.moment == "start":
                _start_local_server(self._folder.home)
            raise
        return Memory(endpoint, self._connection.brain)


def _start_local_server(home: Home) -> None:
    """Start the server for the hooks that follow, as after a reboot, and do not wait for it."""
    from recollect_api.local.processes import spawn

    command = [sys.executable, "-P", "-m", "recollect_api", "start"]
    spawn(command, home.log("server"), cwd=home.path)
