"""What a Brain holds of the files being added, so that only changes are sent."""

import hashlib
import json
import os
import stat
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from recollect.client.endpoint import Json
from recollect.errors import NotFound
from recollect.text.cleaning import storable
from recollect.text.secrets import redact
from recollect_api.cli.remote import Remote


class _Held(NamedTuple):
    id: str
    fingerprint: bytes


class Holdings:
    """The server is asked on each run. A record kept here would go stale with each other writer."""

    def __init__(
        self, remote: Remote, scope: str, prefixes: Iterable[str], key: str | None
    ) -> None:
        """`key` is the one that was given in place of a file's path."""
        self._given_key = key
        self._by_key: dict[str, _Held] = {}
        self._by_file: dict[str, list[str]] = defaultdict(list)
        # One listing serves all that were named in one folder, as by a shell's `*`.
        groups = defaultdict(list)
        for prefix in prefixes:
            groups[prefix.rpartition("/")[0]].append(prefix)
        for group in groups.values():
            for source in _listing(remote, scope, os.path.commonprefix(group)):  # noqa: RUF071
                self._note(source)

    def _note(self, source: Json) -> None:
        key, metadata = source["key"], source["metadata"]
        digest, file = source["text_sha256"], self._given_key or metadata.get("file")
        # What was written by other means is never retired, whatever its key.
        if "format" in metadata and isinstance(file, str) and f"{key}#".startswith(f"{file}#"):
            self._by_file[file].append(key)
        self._by_key[key] = _Held(source["id"], _fingerprint(source, digest))

    def take(self, source: Json) -> str | None:
        """Note that a file still has this source. Returns its id if it is stored just so."""
        held = self._by_key.pop(source.get("key", ""), None)
        if held is None:
            return None
        text = source["text"]
        if held.fingerprint == _fingerprint(source, _sha256(text)):
            return held.id
        screened = redact(storable(text))[0]
        return held.id if held.fingerprint == _fingerprint(source, _sha256(screened)) else None

    def left_over(self, file: str) -> list[str]:
        """The ids of a file's sources that were not taken."""
        keys = self._by_file.pop(file, ())
        return [self._by_key.pop(key).id for key in keys if key in self._by_key]

    def of_deleted_files(self, folders: Sequence[Path]) -> Iterator[str]:
        for file in [*self._by_file]:
            if any(map(Path(file).is_relative_to, folders)) and _is_gone(Path(file)):
                yield from self.left_over(file)


def retire(remote: Remote, ids: Iterable[str]) -> None:
    """An ordinary delete of each that has not been erased meanwhile."""
    for id_ in ids:
        with suppress(NotFound):
            remote.call("DELETE", remote.route(f"sources/{id_}"))


def _listing(remote: Remote, scope: str, prefix: str) -> Iterator[Json]:
    query = {"scope": storable(scope), "key_prefix": storable(prefix), "digests": True}
    return remote.items("sources", **query, limit=1000)


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


def _fingerprint(source: Json, text_digest: str) -> bytes:
    """Equal for a source as it is sent and as it is listed."""
    time = source.get("occurred_at")
    fields = [
        *map(source.get, ("title", "author", "role", "thread", "metadata")),
        source.get("kind", "document"),
        time and datetime.fromisoformat(time).isoformat(),
        sorted(source["tags"]),
        text_digest,
    ]
    return hashlib.sha256(json.dumps(fields, sort_keys=True).encode()).digest()


def _is_gone(path: Path) -> bool:
    """A file that cannot be looked at, as in a folder without permission, may still be there."""
    try:
        return stat.S_ISDIR(path.lstat().st_mode)
    except (OSError, ValueError) as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
