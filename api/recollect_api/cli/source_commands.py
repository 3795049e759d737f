"""Commands that list, show and tidy a Brain's sources."""

from itertools import islice
from typing import Annotated, Literal
from uuid import UUID

import typer

from recollect.client.endpoint import Json
from recollect.text.cleaning import one_line, printable
from recollect_api.cli.options import AsJson, Brain, argument, option
from recollect_api.cli.output import line, show_json, show_list, tell
from recollect_api.cli.remote import Remote

sources = typer.Typer(help="List, show, pin, archive and delete sources.", no_args_is_help=True)
_LONGEST_PAGE = 1000
SourceId = Annotated[UUID, argument("SOURCE_ID", "From `sources list` or `recall`.")]


@sources.command("list")
def list_sources(
    brain: Brain = "default",
    scope: Annotated[str | None, option("NAME", "Only this scope.")] = None,
    kind: Annotated[
        Literal["document", "note", "turn"] | None, typer.Option(help="Only this kind.")
    ] = None,
    key_prefix: Annotated[
        str | None, option("TEXT", "Only keys that start so. A file's key is its full path.")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="At most this many.")] = 100,
    as_json: AsJson = False,
) -> None:
    """List sources, oldest first."""
    remote = Remote(brain)
    wanted = {"scope": remote.writing(scope), "kind": kind, "key_prefix": key_prefix}
    found = remote.items("sources", **wanted, limit=min(limit + 1, _LONGEST_PAGE))

    def row(source: Json) -> list[str]:
        # A list holds no text, and a source without a title is known by nothing else.
        return _row(source if source["title"] else source | remote.get(f"sources/{source['id']}"))

    show_list(islice(found, limit), as_json, row)
    if next(found, None):
        tell("There are more; raise --limit to see them.")


@sources.command()
def show(
    source_id: SourceId,
    brain: Brain = "default",
    version: Annotated[int | None, option("N", "An older version.")] = None,
    as_json: AsJson = False,
) -> None:
    """Print a source's text."""
    source = Remote(brain).get(f"sources/{source_id}", version=version)
    if as_json:
        show_json(source)
    elif source["status"] == "erased":
        line(f"Erased on {source['erased_at'][:10]}, with receipt {source['erasure_id']}")
    else:
        tell(" · ".join([f"Version {source['version']}", *_row(source)[1:]]))
        for name in ("replaces", "replaced_by"):
            if ids := source.get(name):
                tell(f"{name.replace('_', ' ').capitalize()} {', '.join(ids)}")
        line(printable(source["text"]))


@sources.command()
def pin(source_id: SourceId, brain: Brain = "default") -> None:
    """Put a source at the top of every context."""
    _changed(Remote(brain).post(f"sources/{source_id}/pin"))


@sources.command()
def unpin(source_id: SourceId, brain: Brain = "default") -> None:
    """Take a source's pin away."""
    _changed(Remote(brain).post(f"sources/{source_id}/unpin"))


@sources.command()
def expire(
    source_id: SourceId,
    time: Annotated[str, argument("TIME", "When it stops being true, or `never`.")],
    brain: Brain = "default",
) -> None:
    """Set, move or remove a source's expiry."""
    body = {"expires_at": None if time == "never" else time}
    _changed(Remote(brain).post(f"sources/{source_id}/expire", body))


@sources.command()
def archive(source_id: SourceId, brain: Brain = "default") -> None:
    """Take a source out of current recall."""
    _changed(Remote(brain).post(f"sources/{source_id}/archive"))


@sources.command()
def delete(source_id: SourceId, brain: Brain = "default") -> None:
    """Delete a source, but keep it in history.

    To remove its text for good, use `recollect forget --source-id`.
    """
    remote = Remote(brain)
    _changed(remote.call("DELETE", remote.route(f"sources/{source_id}")))


@sources.command()
def restore(source_id: SourceId, brain: Brain = "default") -> None:
    """Bring back a source that was archived or deleted."""
    _changed(Remote(brain).post(f"sources/{source_id}/restore"))


def _changed(source: Json) -> None:
    show_list([source], False, _row)


def _row(source: Json) -> list[str]:
    day = (source["occurred_at"] or source["recorded_at"])[:10]
    state = [source["status"], source["lifecycle"], *["pinned"] * source["pinned"]]
    state += [f"until {source['expires_at'][:10]}"] if source.get("expires_at") else []
    name = one_line(source["title"] or source["text"] or "", 60)
    return [source["id"], day, source["kind"], source["scope"], ", ".join(state), name]
