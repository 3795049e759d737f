"""Commands about entities and the paths between them."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import Annotated

import typer

from recollect.client.endpoint import Json
from recollect.errors import InvalidInput, NotFound
from recollect.text.cleaning import one_line
from recollect_api.cli import output
from recollect_api.cli.claim_commands import show_claim
from recollect_api.cli.options import (
    AsJson,
    Brain,
    KnownAt,
    Scopes,
    ValidAt,
    argument,
    given,
    option,
)
from recollect_api.cli.output import line
from recollect_api.cli.remote import Remote

commands = typer.Typer()
_NAME = "A name, an alias or an entity's id."
_CANDIDATES = 10


@commands.command()
def entities(
    words: Annotated[str, argument("[WORDS]", "A name, an alias or part of one.")] = "",
    brain: Brain = "default",
    scopes: Scopes = None,
    limit: Annotated[int, typer.Option(metavar="N", min=1, help="At most this many.")] = 30,
    valid_at: ValidAt = None,
    known_at: KnownAt = None,
    as_json: AsJson = False,
) -> None:
    """Find entities by name, or list those of the latest sources."""
    remote = Remote(brain)
    outlook = given(scopes=remote.reading(scopes), valid_at=valid_at, known_at=known_at)
    _show_entities(islice(remote.items("entities", q=words, **outlook), limit), as_json)


@commands.command()
def entity(
    name: Annotated[str, argument("NAME", _NAME)],
    brain: Brain = "default",
    scopes: Scopes = None,
    valid_at: ValidAt = None,
    known_at: KnownAt = None,
    as_json: AsJson = False,
) -> None:
    """Show what is true of an entity, how that changed, and what it is tied to."""
    remote = Remote(brain)
    outlook = given(scopes=remote.reading(scopes), valid_at=valid_at, known_at=known_at)
    found = remote.get(f"entities/{_id_of(remote, name, outlook)}", **outlook)
    (output.show_json if as_json else _show_entity)(found)


@commands.command()
def path(
    start: Annotated[str, argument("START", _NAME)],
    end: Annotated[str, argument("END", _NAME)],
    brain: Brain = "default",
    scopes: Scopes = None,
    limit: Annotated[int | None, option("N", "At most this many paths.")] = None,
    max_steps: Annotated[int | None, option("N", "The longest path, up to 4.")] = None,
    valid_at: ValidAt = None,
    known_at: KnownAt = None,
    as_json: AsJson = False,
) -> None:
    """Show how two entities are connected, with the source of each step."""
    remote = Remote(brain)
    outlook = given(scopes=remote.reading(scopes), valid_at=valid_at, known_at=known_at)
    found = remote.post(
        "paths", outlook | given(start=start, end=end, limit=limit, max_steps=max_steps)
    )
    (output.show_json if as_json else _show_paths)(found)
    if found["candidates"]:
        raise InvalidInput("a name is ambiguous; give a candidate's whole name or its id")


def _id_of(remote: Remote, name: str, outlook: Json) -> str:
    found = remote.get("entities", q=name, limit=_CANDIDATES, **outlook)["items"]
    if not found and re.fullmatch("[0-9a-f]{16}", name):
        return name
    if not found:
        raise NotFound("no current source names this", code="entity_not_found")
    whole = [one for one in found if one["name"].casefold() == name.casefold()]
    aliased = [one for one in found if name.casefold() in map(str.casefold, one["aliases"])]
    if len(meant := whole or aliased or found) > 1:
        _show_entities(meant, as_json=False)
        raise InvalidInput("the name is ambiguous; give a candidate's whole name or its id")
    return str(meant[0]["id"])


def _show_entities(found: Iterable[Json], as_json: bool) -> None:
    def row(one: Json) -> list[str]:
        return [one["id"], one["name"], f"in {one['sources']}", _aliases(one)]

    output.show_list(found, as_json, row)


def _aliases(one: Json) -> str:
    return f"also {', '.join(one['aliases'])}" if one["aliases"] else ""


def _show_entity(found: Json) -> None:
    line(one_line(f"{found['name']}  {_aliases(found)}", 300), bold=True)
    earlier = [one for one in found["timeline"] if one not in found["facts"]]
    for heading, claims in (("True now", found["facts"]), ("No longer true, or not yet", earlier)):
        if claims:
            line(f"\n{heading}", bold=True)
        for claim in claims:
            show_claim(claim)
    if found["passages"]:
        line("\nNamed in", bold=True)
    for one in found["passages"]:
        _show_quotation(one)
    if found["neighbours"]:
        line("\nTied to", bold=True)
        line("  " + ", ".join(one_line(one["name"]) for one in found["neighbours"]))
    for warning in found["warnings"]:
        output.warn(warning)


def _show_paths(found: Json) -> None:
    for end, candidates in found["candidates"].items():
        line(f"The {end} may be:", bold=True)
        _show_entities(candidates, as_json=False)
    for one in found["paths"]:
        names = [found["start"]["name"], *(step["entity"] for step in one["steps"])]
        line(" → ".join(map(one_line, names)), bold=True)
        for step in one["steps"]:
            _show_quotation(step)
        line()
    if not found["candidates"]:
        if not found["paths"]:
            line("No path was found.")
        for warning in found["warnings"]:
            output.warn(warning)


def _show_quotation(one: Json) -> None:
    status = [] if one["status"] == "current" else [one["status"].replace("_", " ")]
    parts = [
        one_line(one["title"] or ""),
        one["said_at"][:10],
        *status,
        f"source {one['source_id']}",
    ]
    line("  " + " · ".join(filter(None, parts)), dim=True)
    output.quote(one["text"])
