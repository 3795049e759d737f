"""Commands that write to and read from a Brain."""

import json
from pathlib import Path
from typing import Annotated

import typer

from recollect.errors import InvalidInput
from recollect_api.cli import output
from recollect_api.cli.options import AsJson, Author, Brain, Key, Scope, Scopes, Tags, Title, given
from recollect_api.cli.remote import Remote
from recollect_api.files.file import DateOrder, Format, Options

commands = typer.Typer()


@commands.command()
def add(
    paths: Annotated[list[Path], typer.Argument(help="Files, folders, or - for standard input.")],
    brain: Brain = "default",
    scope: Scope = None,
    tags: Tags = None,
    author: Author = None,
    title: Title = None,
    key: Key = None,
    sync: Annotated[
        bool, typer.Option("--sync", help="Retire deleted files, and turns that left a transcript.")
    ] = False,
    format_: Annotated[
        Format | None, typer.Option("--format", help="Read as this, whatever the extension.")
    ] = None,
    dates: Annotated[DateOrder | None, typer.Option(help="How to read 01/02/2024.")] = None,
    verbose: Annotated[bool, typer.Option("--verbose", help="Name all that is skipped.")] = False,
) -> None:
    """Add documents, code, tables and chat transcripts, and wait until they can be recalled."""
    from recollect_api.cli.uploading import Upload

    if (title or key) and (len(paths) > 1 or paths[0].is_dir()):
        raise InvalidInput("--title and --key are for one file or standard input")
    options = Options(format_, dates, key, title, author, tuple(tags or ()))
    upload = Upload(Remote(brain), "default" if scope is None else scope, options, verbose=verbose)
    upload.run(paths, sync=sync)
    output.line(upload.summary or "nothing to do")
    if upload.failed:
        raise typer.Exit(1)


@commands.command()
def remember(
    text: str,
    brain: Brain = "default",
    scope: Scope = None,
    tags: Tags = None,
    author: Author = None,
    title: Title = None,
    key: Key = None,
    at: Annotated[str | None, typer.Option(help="When it was said, in ISO 8601.")] = None,
) -> None:
    """Save one note, and wait until it can be recalled."""
    from recollect_api.cli.waiting import wait_until_recallable

    remote = Remote(brain)
    fields = given(scope=scope, tags=tags, author=author, title=title, key=key, occurred_at=at)
    note = {"kind": "note", "text": text, **fields}
    (result,) = remote.post("sources", {"sources": [note]})["results"]
    for warning in result["warnings"]:
        output.warn(warning)
    if result["outcome"] == "fenced":
        raise InvalidInput("nothing was saved: all of this text has been erased before")
    wait_until_recallable(remote, [result["id"]])
    output.line(f"{result['outcome']} {result['id']}")


@commands.command()
def recall(
    query: str,
    brain: Brain = "default",
    scopes: Scopes = None,
    limit: Annotated[int | None, typer.Option(help="At most this many items.")] = None,
    max_bytes: Annotated[int | None, typer.Option(help="The size of the context.")] = None,
    routes: Annotated[
        list[str] | None, typer.Option("--route", help="Only this route; repeatable.")
    ] = None,
    where: Annotated[str | None, typer.Option("--filter", help="A filter, as JSON.")] = None,
    history: Annotated[bool, typer.Option("--history", help="Include what is outdated.")] = False,
    as_of: Annotated[str | None, typer.Option(help="What was true at this time.")] = None,
    known_at: Annotated[str | None, typer.Option(help="What was recorded by this time.")] = None,
    deep: Annotated[bool, typer.Option("--deep", help="Rerank with a cross-encoder.")] = False,
    as_json: AsJson = False,
) -> None:
    """Print the evidence for a query, with citations."""
    try:
        conditions = json.loads(where) if where else None
    except ValueError as error:
        raise InvalidInput(f"--filter is not JSON: {error}") from None
    request = given(
        query=query,
        scopes=scopes,
        limit=limit,
        max_bytes=max_bytes,
        routes=routes,
        filter=conditions,
        mode="history" if history else None,
        valid_at=as_of,
        known_at=known_at,
        effort="deep" if deep else None,
    )
    (output.show_json if as_json else output.show_recall)(Remote(brain).post("recall", request))


@commands.command()
def status(brain: Brain = "default", as_json: AsJson = False) -> None:
    """Show what a Brain holds, and how far indexing has got."""
    (output.show_json if as_json else output.show_status)(Remote(brain).get("status"))


@commands.command()
def retry(brain: Brain = "default") -> None:
    """Run a Brain's failed jobs again."""
    output.line(f"{Remote(brain).post('jobs/retry')['retried']} jobs will run again")


@commands.command()
def embedder(
    provider: Annotated[
        bool | None,
        typer.Option("--provider/--local", help="Send text to the provider, or stop doing so."),
    ] = None,
    token_ceiling: Annotated[int | None, typer.Option(help="For each month.")] = None,
    brain: Brain = "default",
    as_json: AsJson = False,
) -> None:
    """Show which model makes a Brain's vectors, or turn the provider on or off."""
    remote = Remote(brain)
    found = remote.get("embedder")
    if choice := given(provider=provider, token_ceiling=token_ceiling):
        found = remote.call("PUT", remote.route("embedder"), choice)
    (output.show_json if as_json else output.show_embedder)(found)
