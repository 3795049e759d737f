"""Commands that run and stop processes."""

from typing import Annotated

import typer

from recollect_api.cli import output
from recollect_api.local.home import Home

commands = typer.Typer()


@commands.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 7411,
    worker: Annotated[bool, typer.Option(help="Run a worker in this process.")] = True,
) -> None:
    """Run the API and a worker in the foreground."""
    from recollect_api import serving

    serving.serve(host, port, with_worker=worker)


@commands.command()
def worker() -> None:
    """Run a worker alone in the foreground."""
    from recollect_api import serving

    serving.work()


@commands.command()
def stop() -> None:
    """Stop the local server and its databases. The data stays."""
    from recollect_api.local.servers import stop_everything

    output.line("Stopped." if stop_everything(Home.from_environment()) else "Nothing was running.")
