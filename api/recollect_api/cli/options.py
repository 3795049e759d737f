"""Options that several commands share."""

import json
from typing import Annotated, Any
from uuid import UUID

import typer

from recollect.errors import InvalidInput


def option(metavar: str, help_: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help_)


def argument(metavar: str, help_: str) -> Any:
    return typer.Argument(metavar=metavar, help=help_)


Brain = Annotated[str, option("NAME", "The Brain to use; created on first local use.", "--brain")]
Scope = Annotated[str | None, option("NAME", "The scope to write to, or `auto`.", "--scope")]
Scopes = Annotated[
    list[str] | None, option("NAME", "Only this scope, or `auto`; repeatable.", "--scope")
]
Tags = Annotated[list[str] | None, option("TAG", "A tag; repeatable.", "--tag")]
Author = Annotated[str | None, option("NAME", "Who said or wrote it.", "--author")]
Title = Annotated[str | None, option("TEXT", "A title to cite it by.", "--title")]
Key = Annotated[str | None, option("KEY", "Writing to a known key makes a new version.", "--key")]
Replaces = Annotated[
    list[UUID] | None,
    option("SOURCE_ID", "A source that this supersedes; repeatable.", "--replaces"),
]
ExpiresAt = Annotated[str | None, option("TIME", "When it stops being true.", "--expires-at")]
Filter = Annotated[str | None, option("JSON", 'Conditions, such as {"kind": "note"}.', "--filter")]
ValidAt = Annotated[
    str | None, option("TIME", "What was true at this time.", "--valid-at", "--as-of")
]
KnownAt = Annotated[str | None, option("TIME", "What was recorded by this time.", "--known-at")]
Conversation = Annotated[
    list[str] | None,
    option("TURN", "A turn before the query; repeatable, oldest first.", "--conversation"),
]
Timezone = Annotated[str | None, option("ZONE", "For dates, such as Asia/Tokyo.", "--timezone")]
MinConfidence = Annotated[
    float | None,
    option("CHANCE", "Drop what is less likely to matter; try 0.5.", "--min-confidence"),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the server's response.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]


def given(**fields: Any) -> dict[str, Any]:
    """The fields that were set, so that the server's defaults apply to the rest."""
    return {name: value for name, value in fields.items() if value is not None}


def conditions(text: str | None) -> Any:
    try:
        return json.loads(text) if text else None
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"--filter is not JSON: {error}") from None


def require_consent(question: str, yes: bool) -> None:
    try:
        if yes or typer.confirm(question, err=True):
            return
    except typer.Abort:
        # As from a script, which has nothing on its standard input. This ends the question's line.
        typer.echo(err=True)
    raise InvalidInput("nothing was changed; answer y, or pass --yes")
