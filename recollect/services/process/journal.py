"""The erasure journal: a folder outside the database, which a restored backup cannot roll back."""

import hashlib
import os
import time
from collections.abc import Collection, Iterator
from pathlib import Path
from uuid import UUID, uuid4

from pydantic import ValidationError

from recollect.errors import SetupError, Unavailable
from recollect.models.journal import Entry

_SEAL = "journal"


class Journal:
    """One file for each entry, in a folder for each installation."""

    def __init__(self, root: Path, installation: str) -> None:
        self.folder = root / installation

    def exists(self) -> bool:
        return (self.folder / _SEAL).exists()

    def require(self) -> None:
        if not self.exists():
            raise SetupError(
                f"the erasure journal is missing from {self.folder}, so erased values could come "
                "back; put it back, or set RECOLLECT_JOURNAL_DIR to the folder above it",
                code="journal_missing",
            )

    def require_all(self, erasures: Collection[UUID]) -> None:
        self.require()
        held = {path.stem.partition("_")[2] for path in self.folder.glob("[0-9]*.json")}
        if missing := {*map(str, erasures)} - held:
            raise SetupError(
                f"the erasure journal in {self.folder} lacks {len(missing)} of the database's "
                "erasures; set RECOLLECT_JOURNAL_DIR to the current one",
                code="journal_missing",
            )

    def begin(self) -> None:
        if not self.exists():
            self.folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.folder.mkdir(mode=0o700, exist_ok=True)
            notice = "Recollect's erasure journal. Keep it, and never roll it back."
            self._write(_SEAL, f"{notice}\n{uuid4().hex[:16]}\n")

    def identity(self) -> str:
        """Tells apart two journals that were begun for one installation."""
        return hashlib.sha256((self.folder / _SEAL).read_bytes()).hexdigest()[:16]

    def require_writable(self) -> None:
        self.require()
        if not os.access(self.folder, os.W_OK):
            raise SetupError(f"the erasure journal in {self.folder} cannot be written")

    def append(self, entry: Entry, otherwise: str = "nothing was erased") -> None:
        """Write an entry to disk. If that fails, the error starts with `otherwise`."""
        try:
            self.require()
            self._write(f"{time.time_ns():020}_{entry.id}.json", entry.as_json())
        except (OSError, SetupError) as error:
            cause = error.strerror if isinstance(error, OSError) else "it is missing"
            message = f"{otherwise}, because the erasure journal cannot be written: {cause}"
            raise Unavailable(message, code="journal_unwritable") from None

    def entries(self, skip: Collection[UUID] = ()) -> Iterator[Entry]:
        """Oldest first."""
        self.require()
        known = {str(id_) for id_ in skip}
        for path in sorted(self.folder.glob("[0-9]*.json")):
            if path.stem.partition("_")[2] not in known:
                try:
                    yield Entry.model_validate_json(path.read_bytes())
                except (OSError, ValidationError):
                    raise SetupError(f"the erasure journal's {path} cannot be read") from None

    def _write(self, name: str, text: str) -> None:
        draft = self.folder / f".{name}.{uuid4().hex}"
        with draft.open("w") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self.folder / name)
        folder = os.open(self.folder, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
