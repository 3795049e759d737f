"""Commands that run and stop processes, and look after their data."""

import os
from pathlib import Path
from typing import Annotated

import typer

from recollect.errors import RecollectError, SetupError
from recollect.text.cleaning import one_line
from recollect_api.cli import output
from recollect_api.cli.options import AsJson, Brain, Yes, require_consent
from recollect_api.local.background import local_endpoint
from recollect_api.local.home import Home

commands = typer.Typer()
Host = Annotated[str, typer.Option(help="The address to listen on.")]


@commands.command()
def serve(
    host: Host = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 7411,
    worker: Annotated[bool, typer.Option(help="Run a worker in this process.")] = True,
) -> None:
    """Run the API and a worker in the foreground."""
    from recollect_api import serving

    serving.serve(host, port, with_worker=worker)


@commands.command()
def worker(
    host: Host = "127.0.0.1",
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="Answer health checks and metrics here.")
    ] = None,
) -> None:
    """Run a worker alone in the foreground."""
    from recollect_api import serving

    serving.work(host, port)


@commands.command()
def migrate() -> None:
    """Bring the schema of RECOLLECT_DATABASE_URL up to date, and set up its role."""
    from recollect.settings import load_settings
    from recollect_api.local.servers import Servers

    settings = load_settings()
    if not settings.database_url:
        raise SetupError("set RECOLLECT_DATABASE_URL; the local database migrates when it starts")
    Servers(Home.from_environment(), settings).open_database().close()
    output.line("The schema is up to date.")


@commands.command()
def download() -> None:
    """Fetch the default models into the cache now, as for an image that will run offline."""
    from recollect.embedding.minilm import model_files
    from recollect_api.local.programs import tagger

    model_files(None)
    tagger()
    output.line("The models are in the cache.")


@commands.command()
def doctor(as_json: AsJson = False) -> None:
    """Check the settings, the stores and the jobs, and say what to mend."""
    from recollect_api.doctor import examine

    checks = [check.model_dump() for check in examine(os.environ.get("RECOLLECT_URL"))]
    if as_json:
        output.show_json({"items": checks})
    for check in () if as_json else checks:
        colour = {"warning": "yellow", "failing": "red"}.get(check["state"])
        detail = one_line(check["detail"], 500)
        output.line(f"{check['state']:<9}{check['name']:<14}{detail}", fg=colour)
    if any(check["state"] == "failing" for check in checks):
        raise typer.Exit(1)


@commands.command()
def mcp(brain: Brain = "default") -> None:
    """Serve a Brain to an agent over MCP, on standard input and output."""
    from recollect_api.mcp.server import serve_stdio

    serve_stdio(brain)


@commands.command()
def start(
    as_json: Annotated[bool, typer.Option("--json", help="Print the owner's key too.")] = False,
) -> None:
    """Start the local server in the background if need be, and print its URL."""
    if not as_json:
        output.line(local_endpoint().url)
        return
    try:
        endpoint = local_endpoint()
    except RecollectError as error:
        output.show_json({"error": str(error)})
        raise typer.Exit(1) from None
    output.show_json({"url": endpoint.url, "key": endpoint.key})


@commands.command()
def stop() -> None:
    """Stop the local server and its databases. The data stays."""
    from recollect_api.local.servers import stop_everything

    output.line("Stopped." if stop_everything(Home.from_environment()) else "Nothing was running.")


@commands.command()
def backup(path: Annotated[Path, typer.Argument(help="The file to write.")]) -> None:
    """Write every Brain and key to one file, without stopping the server."""
    from recollect.settings import load_settings
    from recollect_api.local import backups

    backups.back_up(Home.from_environment(), load_settings(), path)
    output.line(f"Wrote {path}. Restoring it needs the erasure journal, which is not in it.")


@commands.command()
def restore(path: Annotated[Path, typer.Argument(help="A backup.")], yes: Yes = False) -> None:
    """Replace the database with a backup, and erase again what was erased since."""
    from recollect.settings import load_settings
    from recollect_api.local import backups

    require_consent("Stop the server and replace every Brain with the backup's?", yes)
    redone = backups.restore(Home.from_environment(), load_settings(), path)
    output.line(f"Restored. Erasures done again from the journal: {redone}")


@commands.command()
def compact() -> None:
    """Stop the server and rewrite the local data files, so that erased bytes leave them."""
    from recollect.settings import load_settings
    from recollect_api.local import backups

    backups.compact(Home.from_environment(), load_settings())
    output.line("Compacted. The next command starts the server again.")
