"""One run of `recollect import --from`."""

from collections import Counter
from pathlib import Path
from typing import Literal

from recollect.errors import InvalidInput, RecollectError, TooLarge
from recollect.text.decoding import decode
from recollect_api.cli.output import line, warn
from recollect_api.cli.remote import Remote
from recollect_api.cli.waiting import progress_bar, wait_until_recallable
from recollect_api.cli.writing import BATCH_SOURCES, write_each
from recollect_api.files.file import BULK_BYTES, Source, read_at_most
from recollect_api.files.memories import mcp_memory, mem0

_OUTCOMES = ("created", "updated", "unchanged", "fenced")


def move_in(
    path: Path, tool: Literal["mem0", "mcp-memory"], remote: Remote, scope: str, user_prefix: str
) -> None:
    """Store another tool's memories, and say what became of them."""
    left_out, counts, warnings = Counter[str](), Counter[str](), Counter[str]()
    sources = _read(path, tool, left_out, scope, user_prefix)
    with progress_bar() as progress:
        for at in progress.track(range(0, len(sources), BATCH_SOURCES), description="Writing"):
            for result in write_each(remote, sources[at : at + BATCH_SOURCES]):
                if isinstance(result, RecollectError):
                    left_out[f"refused ({str(result).removeprefix('sources[0].')})"] += 1
                else:
                    counts[result["outcome"]] += 1
                    warnings.update(result["warnings"])
    for warning, count in warnings.items():
        warn(f"{warning} ({count:,})")
    for kind, count in (+left_out).items():
        warn(f"left out: {kind}: {count:,}")
    wait_until_recallable(remote, None)
    told = [f"{counts[name]} {name}" for name in _OUTCOMES if counts[name]]
    scopes = len({one["scope"] for one in sources})
    line(", ".join([*told, f"{left_out.total()} left out", f"scopes: {scopes}"]))


def _read(path: Path, tool: str, left_out: Counter[str], scope: str, prefix: str) -> list[Source]:
    try:
        with path.open("rb") as file:
            text = decode(read_at_most(file, BULK_BYTES), records=True)
        if tool == "mem0":
            sources = mem0.sources(text, left_out, scope, prefix)
        else:
            sources = mcp_memory.sources(text, left_out, scope)
    except (InvalidInput, TooLarge) as error:
        raise type(error)(f"{path}: {error}") from None
    if not sources:
        found = "".join(f"; {kind}: {count:,}" for kind, count in (+left_out).items())
        raise InvalidInput(f"{path}: holds nothing that --from {tool} reads{found}")
    return sources
