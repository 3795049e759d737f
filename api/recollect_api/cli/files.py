"""Finding text and Markdown files, and reading each as a source."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from recollect.errors import InvalidInput
from recollect.text.decoding import decode

_MARKDOWN = {".md", ".markdown", ".mdx"}
_TEXT = _MARKDOWN | {".txt", ".text", ".rst"}
_FIRST_HEADING = re.compile(
    r"(?:---\n.*?\n---\n)?\s*(?:#[ \t]+([^\n]{1,200})|([^\n]{1,200})\n=+[ \t]*)$", re.S | re.M
)


def walk(folder: Path, unreadable: Callable[[OSError], None]) -> Iterator[tuple[Path, bool]]:
    """Each file below a folder that is not hidden, and whether it is text or Markdown."""
    for parent, folders, names in os.walk(folder, onerror=unreadable):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(names):
            if not name.startswith("."):
                path = Path(parent, name)
                yield path, path.suffix.lower() in _TEXT and not path.is_fifo()


def read_file(path: Path) -> dict[str, Any]:
    """The file's absolute path is its key, so adding it again makes a new version."""
    try:
        text = decode(path.read_bytes())
    except OSError as error:
        raise InvalidInput(error.strerror or "cannot be read") from None
    heading = _FIRST_HEADING.match(text) if path.suffix.lower() in _MARKDOWN else None
    title = (heading[1] or heading[2]).strip().rstrip("#").strip() if heading else path.stem
    return {"text": text, "title": title, "key": str(path.resolve())}
