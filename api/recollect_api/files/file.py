"""What every reader is given, and how it reports what did not go in."""

import io
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import IO, Any, Literal

from recollect.errors import InvalidInput, TooLarge
from recollect.text.cleaning import one_line
from recollect.text.decoding import decode

Source = dict[str, Any]
DateOrder = Literal["dmy", "mdy"]
Format = Literal[
    "text", "markdown", "code", "html", "pdf", "docx", "table", "json", "jsonl", "zip",
    "xlsx", "ods", "pptx", "notebook", "mail", "mbox", "msg", "whatsapp", "captions",
]  # fmt: skip

PICTURES = "pictures"
OLE = b"\xd0\xcf\x11\xe0"
"""How Office's old formats, its encrypted files and Outlook's messages start."""
_NOTION_ID = re.compile(r" [0-9a-f]{32}(?:_all)?\Z")
MIB = 1024 * 1024
# A document becomes one source. A log becomes many, and most of a PDF is not text.
DOCUMENT_BYTES, BULK_BYTES = 32 * MIB, 512 * MIB
# Of a JSON document or a table. More would take minutes to write out, and hardly fit in a source.
MOST_VALUES = 2_000_000


class NothingToRead(InvalidInput):
    """The file is sound, but not of a kind that holds text. A folder's walk passes over it."""


class Empty(NothingToRead):
    """The file was read to its end, and holds no text."""


@dataclass(frozen=True)
class Options:
    """What the caller knows better than the file does."""

    format: Format | None = None
    dates: DateOrder | None = None
    key: str | None = None
    title: str | None = None
    author: str | None = None
    tags: tuple[str, ...] = ()


@dataclass
class Report:
    """It is complete once the file's sources have all been taken."""

    warnings: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """The parts of a transcript that could not be read, though the rest was."""
    left_out: Counter[str] = field(default_factory=Counter)
    """What most files of a kind have beside their text, by kind. A whole run's is told at once."""
    is_dated_by_creation: bool = False
    """Whether a document's date says only when it was begun, and nothing of later edits."""

    def omit(self, count: int, what: str) -> None:
        """Warn of content that is left out, if there is any."""
        if count:
            self.warnings.append(f"left out: {what} ({count:,})")

    def count(self, count: int, what: str) -> None:
        """Add to `left_out`, if there is anything to add."""
        if count:
            self.left_out[what] += count


@dataclass(frozen=True)
class File:
    name: str | None
    stream: IO[bytes]
    options: Options
    report: Report
    beside: Callable[[str], bytes | None] = lambda path: None
    """Reads another file of the same export, by its path from this one's folder."""
    depth: int = 0
    """How many archives and messages it lies in."""

    @property
    def path(self) -> PurePath:
        return PurePath(self.name or "")

    @property
    def key(self) -> str | None:
        return self.name if self.options.key is None else self.options.key

    def content(self, limit: int = DOCUMENT_BYTES) -> bytes:
        size = self.stream.seek(0, io.SEEK_END)
        check_size(size, limit)
        self.stream.seek(0)
        return self.stream.read(size)

    def text(self, limit: int = DOCUMENT_BYTES) -> str:
        return decode(self.content(limit))

    def origin(self, format_: str) -> dict[str, Any]:
        return {"format": format_} | ({"file": self.name} if self.name else {})

    def document(self, format_: str, text: str, title: str | None = None, **fields: Any) -> Source:
        if not text.strip():
            raise Empty("holds no text")
        check_size(len(text), what="its text is")
        stem = _NOTION_ID.sub("", self.path.stem)
        return present(
            text=text,
            key=self.key,
            title=self.options.title or one_line(title or "") or one_line(stem) or None,
            author=self.options.author or fields.get("author"),
            occurred_at=fields.get("occurred_at"),
            tags=[*dict.fromkeys([*self.options.tags, *fields.get("tags", ())])],
            metadata=fields.get("metadata", {}) | self.origin(format_),
        )


def present(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def check_size(size: int, limit: int = DOCUMENT_BYTES, what: str = "is") -> None:
    if size > limit:
        raise TooLarge(f"{what} more than {limit // MIB} MiB; split it")


def check_values(count: int) -> None:
    if count > MOST_VALUES:
        raise TooLarge(f"holds more than {MOST_VALUES:,} values; split it")


def read_at_most(stream: IO[bytes], limit: int, what: str = "is") -> bytes:
    """For a stream whose size is unknown, or not to be trusted."""
    content = io.BytesIO()
    while chunk := stream.read(MIB):
        content.write(chunk)
        check_size(content.tell(), limit, what)
    return content.getvalue()
