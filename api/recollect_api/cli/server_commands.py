"""Commands that run, check and stop processes."""

import os
from typing import Annotated

import typer

from recollect.errors import RecollectError, SetupError
from recollect_api.cli import data_commands, output
from recollect_api.cli.options import AsJson, option
from recollect_api.local.background import local_endpoint
from recollect_api.local.home import Home

commands = typer.Typer()
commands.add_typer(data_commands.commands)
Host = Annotated[str, option("ADDRESS", "The address to listen on.", "--host")]


def _use_one_blas_thread() -> None:
    """OpenBLAS keeps other cores spinning after each small product. It reads this as it loads."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@commands.command()
def serve(
    host: Host = "127.0.0.1",
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="0 picks a free one.")
    ] = 7411,
    worker: Annotated[bool, typer.Option(help="Run a worker in this process.")] = True,
) -> None:
    """Run the API, the console, MCP and a worker in the foreground."""
    _use_one_blas_thread()
    from recollect_api.server import serving

    serving.serve(host, port, with_worker=worker)


@commands.command()
def worker(
    host: Host = "127.0.0.1",
    port: Annotated[
        int | None,
        typer.Option(min=1, max=65535, metavar="N", help="For health checks and metrics."),
    ] = None,
) -> None:
    """Run a worker alone in the foreground."""
    _use_one_blas_thread()
    from recollect_api.server import serving

    serving.work(host, port)


@commands.command()
def migrate(
    citus: Annotated[
        bool, typer.Option("--citus", help="Also shard it by Brain. This cannot be undone.")
    ] = False,
) -> None:
    """Bring the schema of your own Postgres up to date.

    It also sets up the role of RECOLLECT_DATABASE_URL.
    """
    from recollect.settings import load_settings
    from recollect.store.preparing import shard
    from recollect_api.local.servers import Servers

    settings = load_settings()
    if not settings.database_url:
        raise SetupError("set RECOLLECT_DATABASE_URL; the local database migrates when it starts")
    servers = Servers(Home.from_environment(), settings)
    if citus:
        shard(servers.admin_url)
    servers.open_database().close()
    output.line("The schema is up to date.")


@commands.command()
def download(
    postgres: Annotated[
        bool, typer.Option("--postgres", help="Also Postgres, whose programs a backup needs.")
    ] = False,
) -> None:
    """Fetch the default models now, for use offline."""
    from recollect.embedding.minilm import model_files
    from recollect_api.local.postgres import LocalPostgres
    from recollect_api.local.programs import tagger

    if postgres:
        LocalPostgres(Home.from_environment()).install()
    model_files(None)
    tagger()
    output.line("The models are in the cache.")


@commands.command()
def doctor(as_json: AsJson = False) -> None:
    """Check the settings, stores, jobs and connected agents, and say what to mend."""
    from recollect_api.agents.setup.checks import agent_checks
    from recollect_api.doctor import examine

    found = [*examine(os.environ.get("RECOLLECT_URL")), *agent_checks(Home.from_environment())]
    checks = [check.model_dump() for check in found]
    (output.show_json if as_json else output.show_checks)({"items": checks})
    if any(check["state"] == "failing" for check in checks):
        raise typer.Exit(1)


@commands.command()
def start(
    as_json: Annotated[bool, typer.Option("--json", help="Print the owner's key too.")] = False,
) -> None:
    """Start the local server if need be, and print its URL."""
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
