"""A reference page, and the public names that stand on it."""

from collections.abc import Iterable, Sequence

_NOTICE = "<!-- Written from the code by `make docs`. Change the code, not this page. -->"


class Page:
    def __init__(self, title: str, introduction: str) -> None:
        self._blocks = [_NOTICE, f"# {title}", introduction]
        self.names: dict[str, set[str]] = {}
        """For each public thing, its parts: a command's flags, or a shape's fields."""

    def add(self, *blocks: str) -> None:
        self._blocks += filter(None, blocks)

    def table(self, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
        if lines := [_row(row) for row in rows]:
            self.add("\n".join([_row(header), "|---" * len(header) + "|", *lines]))

    def name(self, thing: str, parts: Iterable[str] = ()) -> None:
        self.names.setdefault(thing, set()).update(parts)

    @property
    def text(self) -> str:
        return "\n\n".join(self._blocks) + "\n"


def code(value: object) -> str:
    return f"`{value}`"


def _row(cells: Sequence[str]) -> str:
    return "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in cells) + " |"
