"""The commands and their options."""

import inspect
import re
from collections.abc import Iterator
from typing import Any

import typer

from recollect_api.cli.main import app
from reference.page import Page, code

_INTRODUCTION = """\
Without `RECOLLECT_URL`, a command uses the [local server](../local.md), and starts it if need be.
Results go to standard output and progress to standard error. Any failure exits non-zero.
`recollect --version` prints the version."""
_TYPE = re.compile(r" <[^|]*>$")


def commands(command: Any = None, path: str = "recollect") -> Iterator[tuple[str, Any]]:
    """Every command that can be run, with the words that run it."""
    command = command or typer.main.get_command(app)
    for name, child in getattr(command, "commands", {}).items():
        yield from commands(child, f"{path} {name}")
    if not hasattr(command, "commands"):
        yield path, command


def page() -> Page:
    made, found = Page("Commands", _INTRODUCTION), dict(commands())
    made.name("recollect", ["--version"])
    made.table(
        ["Command", "Does"],
        (
            [f"[`{path}`](#{path.replace(' ', '-')})", command.help.splitlines()[0]]
            for path, command in found.items()
        ),
    )
    for path, command in found.items():
        context = typer.Context(command)
        records = [one.get_help_record(context) for one in command.params]
        made.add(f"## {path}", inspect.cleandoc(command.help))
        made.table(
            ["Takes", "Meaning"], ([code(_TYPE.sub("", usage)), help_] for usage, help_ in records)
        )
        made.name(path)
        for place, (one, (usage, _)) in enumerate(zip(command.params, records, strict=True), 1):
            if one.param_type_name == "argument":
                made.name(path, [f"argument{place}"])
                continue
            values = re.findall(r"\w+(?=\|)|(?<=\|)\w+", usage)
            made.name(path, [*one.opts, *one.secondary_opts])
            made.name(path, (f"{one.opts[0]}={value}" for value in values))
    return made
