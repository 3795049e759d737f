"""Waiting until what was written can be recalled."""

from functools import cache, partial

from rich.console import Console
from rich.progress import Progress

from recollect.client.carrier import run_blocking
from recollect.client.indexing import IDLE, wait_until_indexed
from recollect_api.cli.output import warn
from recollect_api.cli.remote import Remote


def progress_bar() -> Progress:
    console = Console(stderr=True)
    return Progress(console=console, transient=True, disable=not console.is_terminal)


def wait_until_recallable(remote: Remote, ids: list[str] | None) -> None:
    """Wait for every route that is up. One that is down catches up by itself later."""
    most = 0
    with progress_bar() as progress:
        bar = progress.add_task("Indexing", total=None)

        def advance(pending: int) -> None:
            nonlocal most
            most = max(most, pending)
            progress.update(bar, total=most, completed=most - pending)

        # It waits on, since a worker that loads a large model looks idle too.
        warn_once = cache(partial(warn, IDLE))
        down = run_blocking(
            wait_until_indexed(
                remote.session, remote.brain, ids, on_idle=warn_once, on_pending=advance
            )
        )
    for name, reason in down.items():
        late = "the check for outdated facts" if name == "claims" else f"the {name} route"
        warn(f"{late} will catch up later: {reason}")
