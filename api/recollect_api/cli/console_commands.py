"""Opening the console."""

import os
import sys
import webbrowser

import typer

from recollect_api.cli import output
from recollect_api.cli.options import Brain
from recollect_api.cli.remote import Remote
from recollect_api.console import paths

commands = typer.Typer()


@commands.command("open")
def open_console(brain: Brain = "default") -> None:
    """Open the console in a browser, signed in by a one-time link, and print that link."""
    remote = Remote(brain)
    remote.get("jobs", limit=1)  # Creates a local Brain, and refuses one that the key cannot see.
    link = remote.call("POST", paths.LINK)
    # A browser does not send what follows the #, so the token reaches no proxy's log.
    url = f"{remote.endpoint.url}{paths.SIGN_IN}?next={paths.BRAINS}/{brain}#{link['token']}"
    output.line(url)
    print(f"This link signs in once, within {link['seconds'] // 60} minutes.", file=sys.stderr)
    if _has_browser():
        webbrowser.open(url)


def _has_browser() -> bool:
    """With no display, `webbrowser` would take over the terminal with a text browser."""
    settings = ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")
    return sys.platform != "linux" or any(map(os.environ.get, settings))
