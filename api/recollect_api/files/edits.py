"""Dating the text of a file whose front matter says only when the file was begun."""

import hashlib
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

from recollect.text.cleaning import storable
from recollect.text.secrets import redact
from recollect_api.files.file import Source

_OWN_DATE = "front_matter_date"


def text_digests(text: str) -> Iterator[str]:
    """Yield the digests that a server may list for a text, which it stores without credentials."""
    yield hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()
    if (screened := redact(storable(text))[0]) != text:
        yield hashlib.sha256(screened.encode()).hexdigest()


def dated_by_its_edit(source: Source, held: Mapping[str, Any], saved_at: datetime) -> Source:
    """Return a source with the time of its last edit, if that has not moved its date.

    `held` is how the server lists it, and `saved_at` is when its file was last written.
    """
    own, stored = source["occurred_at"], held["occurred_at"] and _parsed(held["occurred_at"])
    was = held["metadata"].get(_OWN_DATE) or (stored and stored.isoformat())
    is_edited = held["text_sha256"] not in text_digests(source["text"])
    if was != own or not (is_edited or _OWN_DATE in held["metadata"]):
        return source
    moment = max(min(saved_at, datetime.now(UTC)), stored) if is_edited else stored
    metadata = source["metadata"] | {_OWN_DATE: own}
    return source | {"occurred_at": moment.isoformat(), "metadata": metadata}


def _parsed(moment: str) -> datetime:
    return datetime.fromisoformat(moment).astimezone(UTC)
