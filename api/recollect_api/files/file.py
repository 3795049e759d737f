"""What every reader is given, and how it reports what did not go in."""

import io
from collections import Counter
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import IO, Any, Literal

from recollect.errors import InvalidInput, TooLarge
from recollect.text.cleaning import one_line
from recollect.text.decoding import decode

Source = dict[str, Any]
DateOrder = Literal["dmy", "mdy"]
Format = Literal["text", "markdown", "code", "html", "pdf", "docx", "table", "json", "jsonl", "zip"]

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
    """The parts of a transcript that are not conversation, by kind."""


@dataclass(frozen=True)
class File:
    name: str | None
    stream: IO[bytes]
    options: Options
    report: Report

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

    def text(self) -> str:
        return decode(self.content())

    def origin(self, format_: str) -> dict[str, Any]:
        return {"format": format_} | ({"file": self.name} if self.name else {})

    def document(self, format_: str, text: str, title: str | None = None, **fields: Any) -> Source:
        if not text.strip():
            raise Empty("holds no text")
        check_size(len(text), what="its text is")
        return present(
            text=text,
            key=self.key,
            title=self.options.title or one_line(title or "") or one_line(self.path.stem) or None,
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
