"""Commands that connect a coding agent, and those that the agent then runs."""

import os
from pathlib import Path
from typing import Annotated

import typer

from recollect.errors import SetupError
from recollect_api.agents.connection import AgentFolder, AgentName, Connection
from recollect_api.cli.options import argument, option
from recollect_api.local.home import Home

commands = typer.Typer()
Agent = Annotated[AgentName, argument("AGENT", "claude-code, codex or cursor.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the changes, and make none.")]


@commands.command()
def connect(
    agent: Agent,
    brain: Annotated[
        str | None, option("NAME", "By default the key's only Brain, or `default`.")
    ] = None,
    url: Annotated[
        str | None, option("URL", "A team's server. Put its key in RECOLLECT_KEY.")
    ] = None,
    personal_scope: Annotated[
        str | None, option("NAME", "Read everywhere: `default`, or with a key `user:MEMBER`.")
    ] = None,
    tool_output: Annotated[
        bool | None, typer.Option(help="Store what tools print, too.", show_default=False)
    ] = None,
    earlier: Annotated[
        bool | None,
        typer.Option(help="Load earlier conversations. By default it asks.", show_default=False),
    ] = None,
    dry_run: DryRun = False,
) -> None:
    """Give a coding agent a memory of each repository.

    It adds hooks and an MCP server to the agent's own settings. When it is run again, whatever is
    not given stays as it was.
    """
    from recollect_api.cli import connecting

    connecting.connect(
        agent,
        brain=brain,
        url=url,
        personal=personal_scope,
        tool_output=tool_output,
        earlier=earlier,
        dry_run=dry_run,
    )


@commands.command()
def disconnect(agent: Agent, dry_run: DryRun = False) -> None:
    """Take out of an agent's settings what `connect` added. The memory stays."""
    from recollect_api.cli import connecting

    connecting.disconnect(agent, dry_run=dry_run)


@commands.command()
def hook(
    agent: Agent,
    connected: Annotated[
        bool, typer.Option("--connected", help="Do nothing once the agent is disconnected.")
    ] = False,
) -> None:
    """Answer an agent's event, which is read from standard input."""
    from recollect_api.agents.hook import run_hook

    run_hook(agent, only_if_connected=connected)


@commands.command()
def mcp(
    brain: Annotated[
        str | None, option("NAME", "The Brain to use; created on first local use.")
    ] = None,
    scope: Annotated[
        str | None,
        option(
            "NAME",
            "Write here, and read here and in the personal scope. `auto` is the repository's.",
        ),
    ] = None,
    agent: Annotated[AgentName | None, option("AGENT", "Use this agent's connection.")] = None,
    folder: Annotated[Path | None, option("PATH", "Where `auto` looks, if not here.")] = None,
) -> None:
    """Serve a Brain to an agent, by MCP over stdio."""
    from recollect_api.agents.repositories import AUTO, scope_of
    from recollect_api.mcp.server import serve_stdio
    from recollect_api.mcp.workplace import Workplace

    connection = Connection.from_environment()
    if agent:
        if (stored := AgentFolder(Home.from_environment(), agent).connection()) is None:
            raise SetupError(f"{agent} is not connected; run `recollect connect {agent}`")
        connection = stored._replace(key=stored.given_key())
        # The connection says which server it is, whatever the agent's environment does.
        for name in ("RECOLLECT_URL", "RECOLLECT_KEY"):
            os.environ.pop(name, None)
    if scope == AUTO:
        place = Path(os.path.expanduser(folder or "."))  # noqa: PTH111
        scope = scope_of(place if place.is_dir() else Path.cwd())
    personal = connection.personal if agent else None
    workplace = None if scope is None else Workplace(scope, personal)
    serve_stdio(connection.url, connection.key, brain or connection.brain, workplace)
