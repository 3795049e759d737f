"""One run of `recollect connect` or `recollect disconnect`."""

import sys
from collections import Counter
from collections.abc import Sequence

import typer

from recollect.client.endpoint import Endpoint, checked
from recollect.errors import Forbidden
from recollect.text.cleaning import printable
from recollect.text.secrets import redact
from recollect_api.agents.capture import is_behind, store_new_turns
from recollect_api.agents.carriers import Memory
from recollect_api.agents.connection import AgentFolder, Connection
from recollect_api.agents.conversations import Conversation
from recollect_api.agents.earlier import earlier_conversations
from recollect_api.agents.setup import changes
from recollect_api.agents.setup.changes import Change
from recollect_api.agents.setup.checks import grant_of
from recollect_api.agents.setup.profiles import Profile, profile
from recollect_api.cli import output
from recollect_api.cli.waiting import progress_bar
from recollect_api.local.background import local_endpoint
from recollect_api.local.home import Home
from recollect_api.mcp.workplace import personal_scope

_CAPTURED = """\
From now on, {what} are stored
in the Brain {brain} on {server}, in a scope for each repository. Credentials are redacted.
What is in the scope {personal} is recalled in every repository.

To keep out a passage:  <private>…</private>
  a conversation:       #no-memory in a prompt, or RECOLLECT_CAPTURE=off
  a repository:         git config recollect.capture false
"""


def connect(
    agent: str,
    *,
    brain: str | None,
    url: str | None,
    personal: str | None,
    tool_output: bool | None,
    earlier: bool | None,
    dry_run: bool,
) -> None:
    """Connect an agent. A choice that is None stays as it was, or takes its default."""
    folder, given = AgentFolder(Home.from_environment(), agent), Connection.from_environment()
    old, settings = folder.connection(), profile(folder)
    url = url or given.url or (old.url if old else None)
    kept = old if old and old.url == url else None
    key = given.key or (kept.key if kept else None)
    planned = changes.to_connect(folder, settings, has_key=key is not None)
    new = (kept or Connection())._replace(url=url, key=key)
    new = new._replace(tool_output=new.tool_output if tool_output is None else tool_output)
    if dry_run:
        _show(planned, dry_run=True)
        _tell_what_is_captured(new._replace(brain=brain or new.brain), settings)
        return
    endpoint = _endpoint(new)
    is_same_key = kept is not None and kept.key == key
    brain = brain or (new.brain if is_same_key else None)
    new = _tried(new, endpoint, brain, personal or (new.personal if is_same_key else None))
    if old and (old.url, old.brain) != (new.url, new.brain):
        changes.forget_progress(folder)
    folder.write("connection.json", new._asdict())
    changes.connect(folder, planned)
    _show(planned, dry_run=False)
    _tell_what_is_captured(new, settings)
    if earlier is not False:
        _offer_earlier(folder, settings, new, endpoint, is_wanted=bool(earlier))


def disconnect(agent: str, *, dry_run: bool) -> None:
    """Undo `connect`."""
    folder = AgentFolder(Home.from_environment(), agent)
    settings = profile(folder)
    planned = changes.to_disconnect(folder, settings)
    if not dry_run:
        changes.disconnect(folder, planned)
    _show(planned, dry_run=dry_run)
    if not planned:
        output.line(f"{settings.title} is not connected.")


def _endpoint(connection: Connection) -> Endpoint:
    if connection.url:
        return checked(connection.url, connection.key)
    local = local_endpoint()
    return checked(local.url, connection.key or local.key, local=True)


def _tried(
    connection: Connection, endpoint: Endpoint, brain: str | None, personal: str | None
) -> Connection:
    """Return a connection with its Brain and scopes, once the server has shown that it works."""
    identity = Memory(endpoint, "").identity()
    brains = [grant["brain"] for grant in identity["grants"] or ()]
    brain = brain or (brains[0] if len(brains) == 1 else "default")
    grant, personal = grant_of(identity, brain), personal or personal_scope(identity)
    connection = connection._replace(brain=brain, personal=personal, permitted=grant["scopes"])
    Memory(endpoint, brain).post("brief", max_tokens=1, scopes=connection.reading(personal))
    if grant["role"] == "reader":
        output.warn("the key can only read, so no conversation will be stored")
    elif grant["scopes"] is not None:
        output.warn(f"the key is limited to these scopes: {', '.join(grant['scopes'])}")
    return connection


def _show(planned: Sequence[Change], *, dry_run: bool) -> None:
    for change in planned:
        if change.before == change.after:
            output.line(printable(f"{change.path} is as it should be."))
        elif dry_run:
            output.line(printable(redact("\n".join(change.diff()))[0]))
        else:
            verb = "Removed" if change.after is None else "Changed" if change.before else "Wrote"
            output.line(printable(f"{verb} {change.path}"))
    if dry_run:
        output.line("Nothing was changed.")


def _tell_what_is_captured(connection: Connection, settings: Profile) -> None:
    tools = "and its tools' output" if connection.tool_output else "but not its tools' output,"
    fields = connection._asdict() | {
        "what": f"your prompts and {settings.title}'s replies, {tools}",
        "server": connection.url or "the local server",
    }
    output.line(printable(f"\n{_CAPTURED.format(**fields)}\nStill to do: {settings.approval}"))


def _offer_earlier(
    folder: AgentFolder,
    settings: Profile,
    connection: Connection,
    endpoint: Endpoint,
    *,
    is_wanted: bool,
) -> None:
    found = earlier_conversations(folder.agent, settings.home)
    known = {one: Conversation.with_id(folder, one.id) for one in found}
    due = [
        one
        for one, conversation in known.items()
        if one.scope and not conversation.is_private
        if conversation.position() is None or is_behind(conversation)
    ]
    offer = f"{len(due)} earlier conversations, in {len({one.scope for one in due})} repositories"
    if due and not is_wanted and not (sys.stdin.isatty() and typer.confirm(f"\nLoad {offer}?")):
        output.line(f"\nTo load {offer}: recollect connect {folder.agent} --earlier")
        return
    counts, memory = Counter[str](), Memory(endpoint, connection.brain)
    with progress_bar() as progress:
        for one in progress.track(due, description="Loading"):
            known[one].follow(str(one.log), one.folder, one.scope or "")
            try:
                counts += store_new_turns(known[one], memory, tool_output=connection.tool_output)
            except (Forbidden, OSError) as error:
                output.warn(f"{one.log}: {error}")
    if lost := sum(not one.scope for one in found) * (is_wanted or bool(due)):
        output.warn(f"{lost} conversations were left out, since their folders cannot be found")
    if due or is_wanted:
        turns = ", ".join(f"{count} {outcome}" for outcome, count in sorted(counts.items()))
        output.line(f"\nTurns of earlier conversations: {turns or 'none is new'}")
