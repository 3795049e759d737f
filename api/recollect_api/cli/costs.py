"""Telling what something would cost at a provider, before any of it is sent."""

import json
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

from recollect.client.endpoint import Json
from recollect.errors import Forbidden, NotFound
from recollect_api.cli.options import require_consent
from recollect_api.cli.output import tell, warn
from recollect_api.cli.remote import Remote

Batch = list[tuple[Path, Json]]
# From this many tokens on, someone at a terminal is asked first.
_WORTH_ASKING = 100_000


def is_paid(remote: Remote) -> bool:
    """Say whether what is written to a Brain goes to a provider."""
    # A server of release 0.1.0 has no such route, and a reader may have nothing to write.
    with suppress(NotFound, Forbidden):
        return bool(remote.post("estimate")["is_paid"])
    return False


class HeldBack:
    """A load that waits in a file with no name until its cost is known."""

    def __init__(self) -> None:
        self._file = TemporaryFile("w+", encoding="ascii")  # noqa: SIM115
        self._amounts: defaultdict[str, Counter[str]] = defaultdict(Counter)

    @property
    def has_any(self) -> bool:
        return bool(self._amounts)

    def add(self, batch: Batch) -> None:
        print(json.dumps([(str(path), source) for path, source in batch]), file=self._file)
        for _, source in batch:
            part = "statements" if source.get("role") in (None, "user") else "other_turns"
            part = "documents" if source.get("kind", "document") == "document" else part
            self._amounts[part].update(
                sources=1, bytes=len(source["text"].encode(errors="replace"))
            )

    def tell_cost(self, remote: Remote) -> int:
        """Print the estimate, and return the most tokens that it comes to."""
        found = remote.post("estimate", dict(self._amounts))
        least, most = (found["embedding"] + found[n] for n in ("extraction", "extraction_at_most"))
        count = sum(one["sources"] for one in self._amounts.values())
        tokens = f"{least:,}" if least == most else f"{least:,} to {most:,}"
        tell(f"{count:,} new or changed sources will cost about {tokens} tokens at a provider")
        if found["tokens_left"] is not None and least > found["tokens_left"]:
            left = f"{found['tokens_left']:,}"
            warn(f"this month's ceiling leaves {left}; all is stored, but the rest of that waits")
        return int(most)

    def batches(self) -> Iterator[Batch]:
        with self._file:
            self._file.seek(0)
            for line in self._file:
                yield [(Path(path), source) for path, source in json.loads(line)]


def confirm_reading(state: Json, *, yes: bool) -> None:
    """Tell what it costs to have a chat model read what a Brain holds already."""
    if state["to_read"]:
        tokens = state["tokens_to_read"]
        tell(f"Reading {state['to_read']:,} stored passages will cost about {tokens:,} tokens")
        confirm(tokens, yes=yes)


def confirm(tokens: int, *, yes: bool) -> None:
    """A script is not asked, since the ceiling bounds what it can spend."""
    require_consent("Go on?", yes or tokens < _WORTH_ASKING or not sys.stdin.isatty())
