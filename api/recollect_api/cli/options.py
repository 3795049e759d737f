"""Options that several commands share."""

from typing import Annotated, Any

import typer

from recollect.errors import InvalidInput

Brain = Annotated[str, typer.Option(help="The Brain to use; created on first local use.")]
Scope = Annotated[str | None, typer.Option(help="The scope to write to.")]
Scopes = Annotated[list[str] | None, typer.Option("--scope", help="Only this scope; repeatable.")]
Tags = Annotated[list[str] | None, typer.Option("--tag", help="A tag; repeatable.")]
Author = Annotated[str | None, typer.Option(help="Who said or wrote it.")]
Title = Annotated[str | None, typer.Option(help="A title to cite it by.")]
Key = Annotated[str | None, typer.Option(help="Writing to a known key makes a new version.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the server's response.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]


def given(**fields: Any) -> dict[str, Any]:
    """The fields that were set, so that the server's defaults apply to the rest."""
    return {name: value for name, value in fields.items() if value is not None}


def require_consent(question: str, yes: bool) -> None:
    if not yes and not typer.confirm(question, err=True):
        raise InvalidInput("nothing was changed; answer y, or pass --yes")
