"""Commands that declare and settle changes between whole sources."""

from itertools import islice
from typing import Annotated
from uuid import UUID

import typer

from recollect.client.endpoint import Json
from recollect.errors import Conflict
from recollect.text.cleaning import one_line
from recollect_api.cli.options import AsJson, Brain, argument, given, option
from recollect_api.cli.output import line, show_list, tell
from recollect_api.cli.remote import Remote

commands = typer.Typer()
_MOST_TOLD = 10
_BEST = 3
Earlier = Annotated[UUID, argument("EARLIER", "The id of the source that may be out of date.")]
Later = Annotated[UUID, argument("LATER", "The id of the source that may take its place.")]


@commands.command()
def replace(
    earlier: Earlier,
    later: Later,
    brain: Brain = "default",
    whole: Annotated[bool, typer.Option("--whole", help="Needed for a long source.")] = False,
) -> None:
    """Declare that one source supersedes another.

    All of the earlier source leaves current recall, and stays in history.
    """
    try:
        made = Remote(brain).post(
            "replacements", {"earlier": earlier, "later": later, "whole": whole}
        )
    except Conflict as error:
        raise Conflict(str(error).replace("`whole`", "--whole"), code=error.code) from None
    line(f"Replaced. To take that back: recollect undo {made['id']}")


@commands.command()
def keep_both(earlier: Earlier, later: Later, brain: Brain = "default") -> None:
    """Say that a later source does not outdate an earlier one."""
    made = Remote(brain).post("replacements", {"earlier": earlier, "later": later, "keep": "both"})
    line(f"Both are kept. To take that back: recollect undo {made['id']}")


@commands.command()
def replacements(
    brain: Brain = "default",
    source_id: Annotated[UUID | None, option("SOURCE_ID", "Only those of this source.")] = None,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="At most this many.")] = 100,
    as_json: AsJson = False,
) -> None:
    """List replacements, expiries and kept pairs, newest first."""
    found = Remote(brain).items("replacements", source_id=source_id)
    show_list(islice(found, limit), as_json, _row)
    if next(found, None):
        tell("There are more; raise --limit to see them.")


def tell_replaced(remote: Remote, source_id: str) -> None:
    """Show the start of what a source replaces, so that a wrong id is noticed."""
    for id_ in remote.get(f"sources/{source_id}")["replaces"][-_MOST_TOLD:]:
        if text := remote.get(f"sources/{id_}").get("text"):
            tell(f"This replaces: {one_line(text)}")


def show_replaced(remote: Remote, words: str, scopes: list[str] | None) -> bool:
    """Show the best matches that were replaced or have expired, and return whether any was."""
    asked = given(query=words, scopes=scopes, mode="history", limit=_BEST)
    items = remote.post("recall", asked)["items"]
    ended = {item["source_id"]: item for item in reversed(items) if item.get("ended_at")}
    for id_, item in ended.items():
        line(f"  {(item['occurred_at'] or item['recorded_at'])[:10]}  {one_line(item['text'])}")
        line(f"      superseded since {item['ended_at'][:10]} · source {id_}", dim=True)
        for one in remote.get("replacements", source_id=id_)["items"]:
            if one["earlier"] == id_ and one["kind"] != "kept" and not one["ended_at"]:
                line(f"      It {_verb(one)} (decision {one['id']})", fg="cyan")
        line()
    return bool(ended)


def _verb(one: Json) -> str:
    verbs = {"expiry": "expires", "kept": f"is kept beside {one['later']}"}
    replaced = f"is replaced by {one['later']}" if one["later"] else "is out of date"
    return verbs.get(one["kind"], replaced)


def _row(one: Json) -> list[str]:
    ended = "undone" if one["undone_by"] else "withdrawn" if one["ended_at"] else "rewritten since"
    what = f"{one['earlier']} {_verb(one)}"
    return [one["id"], one["effective_at"][:10], one["kind"], what, "" if one["stands"] else ended]
