"""Waiting until what was written can be recalled."""

from rich.console import Console
from rich.progress import Progress

from recollect.errors import RecollectError
from recollect_api.cli.output import warn
from recollect_api.cli.remote import Remote


def progress_bar() -> Progress:
    console = Console(stderr=True)
    return Progress(console=console, transient=True, disable=not console.is_terminal)


def wait_until_recallable(remote: Remote, ids: list[str] | None) -> None:
    """Wait for every route that is up. One that is down catches up by itself later."""
    request = {"source_ids": ids, "timeout_s": 0.3}
    with progress_bar() as progress:
        bar, most = progress.add_task("Indexing", total=None), 0
        while (state := remote.post("settle", request))["pending"] > state["stalled"]:
            most = max(most, state["pending"])
            progress.update(bar, total=most, completed=most - state["pending"])
    for name, reason in state["unavailable"].items():
        late = "the check for outdated facts" if name == "claims" else f"the {name} route"
        warn(f"{late} will catch up later: {reason}")
    if state["failed"]:
        raise RecollectError(
            f"the text is stored, but {state['failed']} indexing jobs failed; "
            "see `recollect status`, then run `recollect retry`"
        )
