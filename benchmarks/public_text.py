"""Every distinct string of the public sets, for benchmarks that need other people's text."""

import gzip
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any


def texts_by_set(data: Path) -> dict[str, list[str]]:
    """Return the strings of each JSON file in the folder `data`, or of that one file."""
    found = {}
    for path in sorted(data.glob("*.json*")) if data.is_dir() else [data]:
        content = path.read_bytes()
        value = json.loads(gzip.decompress(content) if path.suffix == ".gz" else content)
        found[path.name.partition(".")[0]] = list(dict.fromkeys(_strings(value)))
    return found


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)
