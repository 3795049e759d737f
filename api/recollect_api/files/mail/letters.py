"""A message in the form that every mail format is read into, and the sources that it becomes."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from email.utils import getaddresses

from recollect.text.cleaning import one_line
from recollect_api.files import members
from recollect_api.files.file import PICTURES, File, Source, present
from recollect_api.files.mail import quotations

_LONGEST_LIST = 2000


@dataclass
class Letter:
    subject: str = ""
    sender: str = ""
    to: str = ""
    cc: str = ""
    sent_at: datetime | None = None
    """In UTC."""
    id: str = ""
    root_id: str = ""
    """The id of the first message of its thread, if it is a reply."""
    body: str = ""
    attachments: list[tuple[str, bytes | None]] = field(default_factory=list)
    """Each one's name and content, which is None if it cannot be had."""
    pictures: int = 0

    @property
    def author(self) -> str | None:
        """The sender's name, or else their address."""
        name, address = next(iter(getaddresses([self.sender[:_LONGEST_LIST]])), ("", ""))
        has_address = "@" in address
        return one_line((name or address) if has_address else self.sender.strip('" ')) or None


def tag(text: str) -> str:
    """Return what stands for an id in a key. An id often holds its sender's name."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def sources(file: File, letter: Letter, place: str = "") -> Iterator[Source]:
    """Yield what the sender wrote, what they forwarded and their attachments.

    `place` tells the letter from the others of its mailbox.
    """
    own, forwarded, quoted = quotations.split(letter.body, letter.subject, bool(letter.root_id))
    file.report.count(quoted, "quoted replies")
    file.report.count(letter.pictures, PICTURES)
    thread, moment = letter.root_id or letter.id, letter.sent_at
    shared = present(
        thread=f"mail:{tag(thread)}" if thread else None,
        occurred_at=moment and moment.isoformat(),
    )
    addresses = {"from": letter.sender, "to": letter.to, "cc": letter.cc}
    metadata = {name: one_line(value, _LONGEST_LIST) for name, value in addresses.items() if value}

    def keyed(source: Source, part: str) -> Source:
        return source | present(key=file.key and f"{file.key}#{part}" if part else file.key)

    if text := own or letter.subject.strip():
        fields = {"author": letter.author, "metadata": metadata}
        yield keyed(file.document("mail", text, letter.subject, **fields) | shared, place)
    if forwarded:
        # These are not the sender's words, and were not said when the sender passed them on.
        theirs = file.document("mail", forwarded, letter.subject)
        theirs.pop("author", None)
        yield keyed(theirs | present(thread=shared.get("thread")), f"{place}/forwarded".lstrip("/"))
    names = members.distinct([name for name, _ in letter.attachments])
    for name, (_, content) in zip(names, letter.attachments, strict=True):
        path = f"{place}/{name}".lstrip("/")
        yield from (shared | one for one in members.read(file, path, content, "attachment"))
