"""The generated files, and the promise that a public name stays."""

from pathlib import Path

from reference import cli, http, mcp, python, settings
from reference.page import Page

ROOT = Path(__file__).parents[1]
NAMES = ROOT / "reference/names.txt"
Names = dict[str, set[str]]
_HEADER = "# Every public name. `make docs` adds new ones, and a test fails if one goes.\n"


def pages() -> dict[str, Page]:
    doors = (cli, http, mcp, python, settings)
    return {door.__name__.rpartition(".")[2]: door.page() for door in doors}


def names_of(built: dict[str, Page]) -> Names:
    return {
        f"{door} {thing}": parts
        for door, page in built.items()
        for thing, parts in page.names.items()
    }


def promised() -> Names:
    lines = [line.partition(":") for line in NAMES.read_text().splitlines() if line[:1] != "#"]
    return {thing: set(parts.split()) for thing, _, parts in lines}


def gone(before: Names, now: Names) -> list[str]:
    things = [thing for thing in before if thing not in now]
    parts = [f"{thing}: {part}" for thing in now for part in before.get(thing, set()) - now[thing]]
    return sorted(things + parts)


def files(built: dict[str, Page]) -> dict[Path, str]:
    """The list of names only grows, so that writing it again cannot hide a removal."""
    names = promised()
    for thing, parts in names_of(built).items():
        names.setdefault(thing, set()).update(parts)
    listed = "".join(" ".join([f"{one}:", *sorted(names[one])]) + "\n" for one in sorted(names))
    texts = {ROOT / f"docs/reference/{door}.md": page.text for door, page in built.items()}
    return texts | {NAMES: _HEADER + listed}
