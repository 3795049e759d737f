"""Commands that copy, move and rewrite stored data."""

import re
from pathlib import Path
from typing import Annotated, Literal

import typer

from recollect.errors import InvalidInput, RecollectError
from recollect_api.cli.options import Brain, Yes, argument, option, require_consent
from recollect_api.cli.output import line, warn
from recollect_api.cli.remote import Remote
from recollect_api.local.drafts import drafting
from recollect_api.local.home import Home

commands = typer.Typer()
_OTHER_TOOLS = re.compile(rb'"(?:memory|entityType)": ?"')
Target = Annotated[Path, argument("PATH", "The file to write.")]


@commands.command()
def export(
    path: Target,
    scope: Annotated[str | None, option("NAME", "Export this scope alone.")] = None,
    brain: Brain = "default",
) -> None:
    """Write a whole Brain, or one scope, to a JSON Lines file."""
    _require_place_for(path)
    remote = Remote(brain)
    remote.get("status")
    home = Home.from_environment()
    with drafting(home, path) as file:
        remote.download("export", file, scope=remote.writing(scope))
        file.seek(max(file.tell() - 100, 0))
        if b'{"type":"end",' not in file.read():
            raise RecollectError("the export was cut short")
    line(f"Wrote {path}")


@commands.command("import")
def import_(
    path: Annotated[Path, argument("PATH", "A file from `recollect export`, or another tool's.")],
    brain: Brain = "default",
    tool: Annotated[
        Literal["mem0", "mcp-memory"] | None,
        typer.Option("--from", help="The tool that wrote it. The Brain need not be empty."),
    ] = None,
    scope: Annotated[str | None, option("NAME", "For memories that have no user.")] = None,
    user_prefix: Annotated[
        str, option("TEXT", "Put before a user's id to name a scope.")
    ] = "user:",
) -> None:
    """Load an export into a new, empty Brain, or add the memories of another tool."""
    from recollect_api.cli.waiting import wait_until_recallable

    if tool:
        from recollect_api.cli.moving_in import move_in

        remote = Remote(brain)
        move_in(path, tool, remote, remote.writing(scope) or "default", user_prefix)
        return
    if scope is not None:
        raise InvalidInput("--scope needs --from; an export keeps its own scopes")
    with path.open("rb") as file:
        if _OTHER_TOOLS.search(file.peek(1)[:500]):
            raise InvalidInput(f"{path} is no export; pass --from mem0 or --from mcp-memory")
        remote = Remote(brain)
        remote.get("status")
        result = remote.upload("import", file)
    for warning in result.pop("warnings"):
        warn(warning)
    wait_until_recallable(remote, None)
    line(", ".join(f"{name}: {count:,}" for name, count in result.items()))


@commands.command()
def backup(path: Target) -> None:
    """Write every Brain and key to one file.

    The server keeps running.
    """
    from recollect.settings import load_settings
    from recollect_api.local import backups

    _require_place_for(path)
    backups.back_up(Home.from_environment(), load_settings(), path)
    line(f"Wrote {path}. Restoring it needs the erasure journal, which is not in it.")


@commands.command()
def restore(
    path: Annotated[Path, argument("PATH", "A file from `recollect backup`.")], yes: Yes = False
) -> None:
    """Replace the database with a backup.

    It stops the server, and erases again what was erased since the backup.
    """
    from recollect.settings import load_settings
    from recollect_api.local import backups

    require_consent("Stop the server and replace every Brain with the backup's?", yes)
    redone = backups.restore(Home.from_environment(), load_settings(), path)
    line(f"Restored. Erasures done again from the journal: {redone}")


@commands.command()
def compact() -> None:
    """Remove erased bytes from the local data files.

    It stops the server, and needs room for a second copy of the data.
    """
    from recollect.settings import load_settings
    from recollect_api.local import backups

    backups.compact(Home.from_environment(), load_settings())
    line("Compacted. The next command starts the server again.")


def _require_place_for(path: Path) -> None:
    """The file is written under another name first, which an error would otherwise show."""
    if path.is_dir():
        raise InvalidInput(f"{path} is a folder; name the file to write")
    if not path.parent.is_dir():
        raise InvalidInput(f"there is no folder {path.parent}")
