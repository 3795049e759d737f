"""Finding where a file that is new to a Brain was before it was moved."""

from collections.abc import Iterable
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePath

from recollect.client.endpoint import Json
from recollect_api.cli.holdings import Holdings, is_gone
from recollect_api.cli.remote import Remote
from recollect_api.files.edits import text_digests

# Each search for a file from outside the given folders reads the whole scope.
_MOST_SEARCHES, _MOST_CANDIDATES = 20, 50


class Moves:
    """A file was moved if it has the text of one that is gone, or its place in a moved folder."""

    def __init__(self, remote: Remote, held: Holdings) -> None:
        self._remote, self._held = remote, held
        self._folders: dict[PurePath, PurePath] = {}
        """The old paths of moved folders, by their new ones."""
        self._searches = 0

    def origin(self, path: Path, first: Json) -> str | None:
        """Return a new file's old path, if it has one. `first` is the first source in it."""
        if self._held.has(str(path)):
            return None
        above = (folder for folder in path.parents if folder in self._folders)
        by_folder = (str(self._folders[one] / path.relative_to(one)) for one in above)
        old = self._first_gone(by_folder, path) or self._by_text(first["text"], path)
        if old:
            new_folder, old_folder = _where_they_differ(path, PurePath(old))
            self._folders[new_folder] = old_folder
            self._held.move(old, str(path))
        return old

    def _by_text(self, text: str, path: Path) -> str | None:
        if self._searches >= _MOST_SEARCHES and not self._held:
            return None
        digests = [*text_digests(text)]
        old = self._first_gone(self._held.files_with(digests), path)
        if not old and self._search(digests[-1], path):
            return self._first_gone(self._held.files_with(digests), path)
        return old

    def _first_gone(self, files: Iterable[str], path: Path) -> str | None:
        gone = (
            one for one in islice(files, _MOST_CANDIDATES) if self._held.has(one) and _has_left(one)
        )
        return min(gone, key=lambda one: Path(one).name != path.name, default=None)

    def _search(self, digest: str, path: Path) -> bool:
        """Look for a text in the rest of the scope, and list the folder that it was in."""
        self._searches += 1
        found = self._held.listing(text_sha256=digest) if self._searches <= _MOST_SEARCHES else ()
        for source in islice(found, _MOST_CANDIDATES):
            file = source["metadata"].get("inside") or source["metadata"].get("file")
            # Another member's file is missing here only because it is on their machine.
            if isinstance(file, str) and _has_left(file) and source["written_by"] == self._member:
                self._held.load(str(_where_they_differ(path, PurePath(file))[1]))
                return True
        return False

    @cached_property
    def _member(self) -> str:
        return str(self._remote.call("GET", "/v1/me")["member"])


def _has_left(file: str) -> bool:
    """An uploaded file has no path, and one from which a name was erased never existed."""
    return Path(file).is_absolute() and "[erased]" not in file and is_gone(Path(file))


def _where_they_differ(new: PurePath, old: PurePath) -> tuple[PurePath, PurePath]:
    """Return two paths without the ending that they share."""
    while new.name and new.name == old.name:
        new, old = new.parent, old.parent
    return new, old
