"""Commands that choose a Brain's models, and the one that asks the chat model."""

import json
from typing import Annotated

import typer

from recollect.errors import from_problem
from recollect.text.cleaning import printable_piece
from recollect_api.cli import costs, output
from recollect_api.cli.options import (
    AsJson,
    Brain,
    Conversation,
    Filter,
    KnownAt,
    MinConfidence,
    Scopes,
    Timezone,
    ValidAt,
    Yes,
    argument,
    conditions,
    given,
    option,
)
from recollect_api.cli.remote import Remote

commands = typer.Typer()
TokenCeiling = Annotated[int | None, option("N", "The most tokens to send in a month.")]


@commands.command()
def ask(
    question: Annotated[str, argument("QUESTION", "A question, in quotes.")],
    brain: Brain = "default",
    scopes: Scopes = None,
    limit: Annotated[int | None, option("N", "At most this many items of evidence.")] = None,
    max_bytes: Annotated[int | None, option("N", "The most evidence to send.")] = None,
    filter_: Filter = None,
    valid_at: ValidAt = None,
    known_at: KnownAt = None,
    conversation: Conversation = None,
    timezone: Timezone = None,
    min_confidence: MinConfidence = None,
    as_json: AsJson = False,
) -> None:
    """Have the chat model answer from the evidence, with citations."""
    remote = Remote(brain)
    request = given(
        query=question,
        scopes=remote.reading(scopes),
        limit=limit,
        max_bytes=max_bytes,
        filter=conditions(filter_),
        valid_at=valid_at,
        known_at=known_at,
        conversation=conversation,
        timezone=timezone,
        min_confidence=min_confidence,
    )
    if as_json:
        output.show_json(remote.post("ask", request))
        return
    whole = remote.stream("ask", request | {"stream": True}, _show_piece)
    output.line()
    if "citations" not in whole:
        raise from_problem(503, whole.get("error") or {"detail": "the answer broke off"})
    output.show_citations(whole)


def _show_piece(line: bytes) -> None:
    print(printable_piece(json.loads(line).get("text", "")), end="", flush=True)


@commands.command()
def model(
    ask: Annotated[
        bool | None, typer.Option("--ask/--no-ask", help="Send questions and evidence to it.")
    ] = None,
    extract: Annotated[
        bool | None, typer.Option("--extract/--no-extract", help="Have it read text for claims.")
    ] = None,
    hide: Annotated[
        bool | None, typer.Option("--hide/--no-hide", help="Let its proposals hide older text.")
    ] = None,
    token_ceiling: TokenCeiling = None,
    yes: Yes = False,
    brain: Brain = "default",
    as_json: AsJson = False,
) -> None:
    """Show what a Brain uses the chat model for, or turn that on or off."""
    remote = Remote(brain)
    found = remote.get("model")
    if extract and found["model"] and not found["extract"]:
        costs.confirm_reading(found, yes=yes)
    if choice := given(ask=ask, extract=extract, hide=hide, token_ceiling=token_ceiling):
        found = remote.call("PUT", remote.route("model"), choice)
    (output.show_json if as_json else output.show_model)(found)


@commands.command()
def embedder(
    provider: Annotated[
        bool | None,
        typer.Option("--provider/--local", help="Send text to the provider, or stop doing so."),
    ] = None,
    token_ceiling: TokenCeiling = None,
    brain: Brain = "default",
    as_json: AsJson = False,
) -> None:
    """Show a Brain's model, or turn the provider on or off."""
    remote = Remote(brain)
    found = remote.get("embedder")
    if choice := given(provider=provider, token_ceiling=token_ceiling):
        found = remote.call("PUT", remote.route("embedder"), choice)
    (output.show_json if as_json else output.show_embedder)(found)


@commands.command()
def extractor(
    name: Annotated[str | None, argument("[NAME]", "The installed extractor to switch to.")] = None,
    brain: Brain = "default",
    as_json: AsJson = False,
) -> None:
    """Show what reads a Brain's claims, or switch it.

    After a switch, the text is read again in the background.
    """
    remote = Remote(brain)
    found = remote.get("extractor")
    if name is not None:
        found = remote.call("PUT", remote.route("extractor"), {"name": name})
    (output.show_json if as_json else output.show_extractor)(found)
