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
from recollect_api.cli.remote import Remote
from recollect_api.files.edits import dated_by_its_edit, text_digests

_LINKS = ("links", "anchors")


class _Held(NamedTuple):
    id: str
    fingerprint: bytes
    dating: Json | None
    """What tells whether a dated document has been edited."""


class Holdings:
    """The server is asked on each run. A record kept here would go stale with each other writer."""

    def __init__(
        self, remote: Remote, scope: str, prefixes: Iterable[str], key: str | None
    ) -> None:
        """`key` is the one that was given in place of a file's path."""
        self._remote, self._scope, self._given_key = remote, scope, key
        self._by_key: dict[str, _Held] = {}
        self._by_file: dict[str, list[str]] = defaultdict(list)
        self._files_by_text: dict[str, list[str]] = defaultdict(list)
        # One listing serves all that were named in one folder, as by a shell's `*`.
        groups = defaultdict(list)
        for prefix in prefixes:
            groups[prefix.rpartition("/")[0]].append(prefix)
        for group in groups.values():
            self.load(os.path.commonprefix(group))  # noqa: RUF071

    def __bool__(self) -> bool:
        return bool(self._by_file)

    def load(self, prefix: str) -> None:
        """List the sources whose keys start so."""
        for source in self.listing(key_prefix=storable(prefix)):
            key, digest = source["key"], source["text_sha256"]
            file = self._file_of(source)
            if file and key not in self._by_key:
                self._by_file[file].append(key)
                self._files_by_text[digest].append(file)
            dating = None
            if source["occurred_at"] and source["metadata"].get("format") == "markdown":
                dating = {name: source[name] for name in ("occurred_at", "metadata", "text_sha256")}
            self._by_key[key] = _Held(source["id"], _fingerprint(source, digest), dating)

    def listing(self, **wanted: str) -> Iterator[Json]:
        """Yield the sources of the scope that match, each with its text's digest."""
        query = {"scope": storable(self._scope), "digests": True, **wanted}
        return self._remote.items("sources", **query, limit=1000)

    def _file_of(self, source: Json) -> str | None:
        """What was written by other means has none, and so is never retired or moved."""
        metadata = source["metadata"]
        file = self._given_key or metadata.get("inside") or metadata.get("file")
        if "format" not in metadata or not isinstance(file, str):
            return None
        is_its_own = f"{source['key']}#".startswith((f"{file}#", f"{file}/"))
        return file if is_its_own else None

    def has(self, file: str) -> bool:
        """Say whether any source was read from a file."""
        return file in self._by_file

    def files_with(self, digests: Iterable[str]) -> Iterator[str]:
        """Yield the files that hold a text with one of these digests."""
        return (file for one in digests for file in self._files_by_text.get(one, ()))

    def move(self, old: str, new: str) -> None:
        """Know a file's sources by its new path from now on."""
        for key in self._by_file.pop(old):
            if held := self._by_key.pop(key, None):
                self._by_key[new + key.removeprefix(old)] = held
                self._by_file[new].append(new + key.removeprefix(old))

    def dated(self, source: Json, saved_at: datetime) -> Json:
        """Return a document that has only the date of its creation, dated by its last edit."""
        held = self._by_key.get(source.get("key", ""))
        return dated_by_its_edit(source, held.dating, saved_at) if held and held.dating else source

    def take(self, source: Json) -> str | None:
        """Note that a file still has this source. Returns its id if it is stored just so."""
        held = self._by_key.pop(source.get("key", ""), None)
        if held is None:
            return None
        # Release 0.1.0 did not keep a page's links. They alone are no reason for a new version.
        metadata = {name: one for name, one in source["metadata"].items() if name not in _LINKS}
        is_a_page = metadata.get("format") == "html"
        forms = [source, source | {"metadata": metadata}] if is_a_page else [source]
        digests = text_digests(source["text"])
        fingerprints = (_fingerprint(form, digest) for digest in digests for form in forms)
        return held.id if held.fingerprint in fingerprints else None

    def left_over(self, file: str) -> list[str]:
        """The ids of a file's sources that were not taken."""
        keys = self._by_file.pop(file, ())
        return [self._by_key.pop(key).id for key in keys if key in self._by_key]

    def of_deleted_files(self, folders: Sequence[Path]) -> Iterator[str]:
        for file in [*self._by_file]:
            if any(map(Path(file).is_relative_to, folders)) and is_gone(Path(file)):
                yield from self.left_over(file)


def retire(remote: Remote, ids: Iterable[str]) -> None:
    """An ordinary delete of each that has not been erased meanwhile."""
    for id_ in ids:
        with suppress(NotFound):
            remote.call("DELETE", remote.route(f"sources/{id_}"))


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


def is_gone(path: Path) -> bool:
    """A file that cannot be looked at, as in a folder without permission, may still be there."""
    try:
        return stat.S_ISDIR(path.lstat().st_mode)
    except (OSError, ValueError) as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
