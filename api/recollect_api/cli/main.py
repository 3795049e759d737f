"""The `recollect` command."""

import io
import os
import sys
from typing import Annotated

import typer

from recollect import __version__
from recollect.errors import RecollectError
from recollect_api.cli import (
    access_commands,
    agent_commands,
    claim_commands,
    console_commands,
    entity_commands,
    erasure_commands,
    memory_commands,
    model_commands,
    output,
    replacement_commands,
    server_commands,
)
from recollect_api.local.home import Home
from recollect_api.local.sweeping import sweep

app = typer.Typer(
    help="Self-hosted, graph-backed memory for AI agents and their teams.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.add_typer(memory_commands.commands)
app.add_typer(model_commands.commands)
app.add_typer(claim_commands.commands)
app.add_typer(entity_commands.commands)
app.add_typer(replacement_commands.commands)
app.add_typer(erasure_commands.commands)
app.add_typer(agent_commands.commands)
app.add_typer(console_commands.commands)
app.add_typer(server_commands.commands)
app.add_typer(access_commands.commands)


def _show_version(wanted: bool) -> None:
    if wanted:
        output.line(f"recollect {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def _sweep() -> None:
    try:
        sweep(Home.from_environment())
    except (OSError, RecollectError) as error:
        output.warn(f"what a killed command left behind could not be removed: {error}")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    _sweep()
    try:
        app(prog_name="recollect")
    except RecollectError as error:
        output.complain(str(error))
        sys.exit(1)
    except OSError as error:
        place = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        output.complain(f"{place}{error.strerror or error}")
        sys.exit(1)
