"""Commands that write to and read from a Brain."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from recollect.errors import InvalidInput, NotFound, TooLarge
from recollect.text.cleaning import one_line
from recollect_api.cli import output
from recollect_api.cli.claim_commands import tell_effects
from recollect_api.cli.options import (
    AsJson,
    Author,
    Brain,
    Conversation,
    ExpiresAt,
    Filter,
    Key,
    KnownAt,
    MinConfidence,
    Replaces,
    Scope,
    Scopes,
    Tags,
    Timezone,
    Title,
    ValidAt,
    Yes,
    argument,
    conditions,
    given,
    option,
)
from recollect_api.cli.remote import Remote
from recollect_api.cli.replacement_commands import tell_replaced
from recollect_api.cli.source_commands import sources
from recollect_api.files.file import DateOrder, Format, Options

commands = typer.Typer()
commands.add_typer(sources, name="sources")


@commands.command()
def add(
    paths: Annotated[list[Path], argument("PATH", "Files, folders, or - for standard input.")],
    brain: Brain = "default",
    scope: Scope = None,
    tags: Tags = None,
    author: Author = None,
    title: Title = None,
    key: Key = None,
    replaces: Replaces = None,
    expires_at: ExpiresAt = None,
    sync: Annotated[
        bool, typer.Option("--sync", help="Retire deleted files, and turns that left a transcript.")
    ] = False,
    watch: Annotated[
        bool, typer.Option("--watch", help="Go on, and sync the folders after each change.")
    ] = False,
    format_: Annotated[
        Format | None, typer.Option("--format", help="Read as this, whatever the extension.")
    ] = None,
    dates: Annotated[DateOrder | None, typer.Option(help="How to read 01/02/2024.")] = None,
    verbose: Annotated[bool, typer.Option("--verbose", help="Name all that is skipped.")] = False,
    estimate: Annotated[
        bool, typer.Option("--estimate", help="Only tell what it would cost at a provider.")
    ] = False,
    yes: Yes = False,
) -> None:
    """Add documents, code, tables, mail, chats and transcripts.

    It returns once they can be recalled. Adding a file again sends only what has changed.
    """
    from recollect_api.cli.uploading import Upload

    several = len(paths) > 1 or paths[0].is_dir()
    if (title or key) and several:
        raise InvalidInput("--title and --key are for one file or standard input")
    if replaces and several:
        raise InvalidInput("--replaces is for one file or standard input")
    options = Options(format_, dates, key, title, author, tuple(tags or ()))
    declared = given(replaces=replaces, expires_at=expires_at)
    scope = Remote(brain).writing(scope) if scope == "auto" else scope

    def new_upload() -> Upload:
        # The local server may have been started again, on another port.
        place = Remote(brain), "default" if scope is None else scope
        return Upload(*place, options, declared, verbose=verbose, yes=yes or watch)

    if estimate:
        new_upload().estimate(paths)
        return
    if watch:
        from recollect_api.cli import watching

        watching.watch(paths, new_upload)
        return
    upload = new_upload()
    upload.run(paths, sync=sync)
    output.line(upload.summary or "nothing to do")
    if upload.failed:
        raise typer.Exit(1)


@commands.command()
def remember(
    text: Annotated[str, argument("TEXT", "The note, in quotes.")],
    brain: Brain = "default",
    scope: Scope = None,
    tags: Tags = None,
    author: Author = None,
    title: Title = None,
    key: Key = None,
    occurred_at: Annotated[str | None, option("TIME", "When it was said, if not now.")] = None,
    replaces: Replaces = None,
    expires_at: ExpiresAt = None,
    pinned: Annotated[bool, typer.Option("--pinned", help="Show it in every context.")] = False,
    as_json: AsJson = False,
) -> None:
    """Save one note.

    It returns once the note can be recalled, and says what it replaces, disputes or may replace.
    """
    from recollect_api.cli.waiting import wait_until_recallable

    remote = Remote(brain)
    note = given(
        kind="note",
        text=text,
        scope=remote.writing(scope),
        tags=tags,
        author=author,
        title=title,
        key=key,
        occurred_at=occurred_at,
        replaces=replaces,
        expires_at=expires_at,
        pinned=pinned or None,
    )
    try:
        (result,) = remote.post("sources", {"sources": [note]})["results"]
    except (InvalidInput, NotFound, TooLarge) as error:
        raise type(error)(str(error).replace("sources[0].", ""), code=error.code) from None
    if result["outcome"] == "fenced":
        raise InvalidInput("nothing was saved: all of this text was erased; see `recollect fences`")
    for warning in result["warnings"]:
        output.warn(warning)
    wait_until_recallable(remote, [result["id"]])
    earlier = remote.get(f"sources/{result['id']}/may_replace")["items"]
    if as_json:
        output.show_json(result | {"may_replace": earlier})
        return
    output.line(f"{result['outcome']} {result['id']}")
    if replaces:
        tell_replaced(remote, result["id"])
    tell_effects(remote, result["id"])
    for one in earlier:
        output.tell(f"This may replace: {one_line(one['text'])}")
        output.tell(f"  If it does: recollect replace {one['source_id']} {result['id']}")


@commands.command()
def recall(
    query: Annotated[str, argument("QUERY", "A question or some words, in quotes.")],
    brain: Brain = "default",
    scopes: Scopes = None,
    limit: Annotated[int | None, option("N", "At most this many items; 10 by default.")] = None,
    max_bytes: Annotated[int | None, option("N", "The most text to return.")] = None,
    routes: Annotated[
        list[str] | None,
        option("NAME", "Only exact, lexical, semantic or graph; repeatable.", "--route"),
    ] = None,
    filter_: Filter = None,
    mode: Annotated[
        Literal["current", "history"], typer.Option(help="With history, also what is outdated.")
    ] = "current",
    valid_at: ValidAt = None,
    known_at: KnownAt = None,
    conversation: Conversation = None,
    timezone: Timezone = None,
    min_confidence: MinConfidence = None,
    min_score: Annotated[float | None, option("SCORE", "Drop weaker items.")] = None,
    effort: Annotated[
        Literal["fast", "deep"], typer.Option(help="With deep, a cross-encoder reranks.")
    ] = "fast",
    as_json: AsJson = False,
) -> None:
    """Print the evidence for a query, with citations."""
    remote = Remote(brain)
    request = given(
        query=query,
        scopes=remote.reading(scopes),
        limit=limit,
        max_bytes=max_bytes,
        routes=routes,
        filter=conditions(filter_),
        mode=mode,
        valid_at=valid_at,
        known_at=known_at,
        conversation=conversation,
        timezone=timezone,
        min_confidence=min_confidence,
        min_score=min_score,
        effort=effort,
    )
    (output.show_json if as_json else output.show_recall)(remote.post("recall", request))


@commands.command()
def context(
    query: Annotated[str | None, argument("QUERY", "What the task is about.")] = None,
    brain: Brain = "default",
    scopes: Scopes = None,
    max_tokens: Annotated[int, option("N", "The size of the window.")] = 2000,
    filter_: Filter = None,
    known_at: KnownAt = None,
    conversation: Conversation = None,
    timezone: Timezone = None,
    min_confidence: MinConfidence = None,
    as_json: AsJson = False,
) -> None:
    """Print a prompt window: pinned, relevant and recent text."""
    remote = Remote(brain)
    request = given(
        query=query,
        max_tokens=max_tokens,
        scopes=remote.reading(scopes),
        filter=conditions(filter_),
        known_at=known_at,
        conversation=conversation,
        timezone=timezone,
        min_confidence=min_confidence,
    )
    (output.show_json if as_json else output.show_context)(remote.post("context", request))


@commands.command()
def brief(
    brain: Brain = "default",
    scopes: Scopes = None,
    max_tokens: Annotated[int, option("N", "The size of the brief.")] = 2000,
    as_json: AsJson = False,
) -> None:
    """Print the rules, decisions, open work and latest events."""
    remote = Remote(brain)
    request = given(max_tokens=max_tokens, scopes=remote.reading(scopes))
    (output.show_json if as_json else output.show_context)(remote.post("brief", request))


@commands.command()
def status(brain: Brain = "default", as_json: AsJson = False) -> None:
    """Show what a Brain holds, and how far indexing has got."""
    (output.show_json if as_json else output.show_status)(Remote(brain).get("status"))


@commands.command()
def retry(brain: Brain = "default") -> None:
    """Run a Brain's failed jobs again."""
    output.line(f"{Remote(brain).post('jobs/retry')['retried']} jobs will run again")
