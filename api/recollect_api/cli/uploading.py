"""One run of `recollect add`."""

import os
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext, suppress
from datetime import UTC, datetime
from functools import lru_cache, partial
from pathlib import Path

from recollect.client.endpoint import Json
from recollect.errors import InvalidInput, NotFound, RecollectError, TooLarge
from recollect.text.cleaning import storable
from recollect_api.cli import costs
from recollect_api.cli.folders import content_of, walk
from recollect_api.cli.holdings import Holdings, retire
from recollect_api.cli.moves import Moves
from recollect_api.cli.output import complain, tell, warn
from recollect_api.cli.remote import Remote
from recollect_api.cli.waiting import progress_bar, wait_until_recallable
from recollect_api.cli.writing import BATCH_CHARS, BATCH_SOURCES, write_each
from recollect_api.files.file import Empty, NothingToRead, Options, Report
from recollect_api.files.reading import read

_IDS_AT_ONCE = 20_000
_NAMED_AT_MOST = 5
_OUTCOMES = ("created", "updated", "unchanged", "fenced", "retired", "moved", "skipped", "failed")
_STDIN = Path("-")


class Upload:
    """One file that cannot go in is named with its cause, and does not hold back the others."""

    def __init__(
        self,
        remote: Remote,
        scope: str,
        options: Options,
        declared: Json,
        *,
        verbose: bool,
        yes: bool,
    ) -> None:
        """`declared` may hold `replaces`, for the first source, and `expires_at`, for each."""
        self._declared = dict(declared)
        self._remote, self._scope, self._options = remote, scope, options
        self._most = sys.maxsize if verbose else _NAMED_AT_MOST
        self._batch: costs.Batch = []
        self._yes, self._held_back = yes, costs.HeldBack() if costs.is_paid(remote) else None
        self._chars = 0
        self._ids: list[str] = []
        self._counts: Counter[str] = Counter()
        self._errors: Counter[Path] = Counter()
        self._warned: set[tuple[Path, str]] = set()
        self._skipped: dict[str, list[Path]] = defaultdict(list)
        self._left_out: Counter[str] = Counter()
        self._moved: dict[str, str] = {}
        self._beside = lru_cache(maxsize=4)(content_of)

    @property
    def failed(self) -> bool:
        return bool(self._errors)

    @property
    def has_changed(self) -> bool:
        return any(self._counts[name] for name in ("created", "updated", "fenced", "retired"))

    @property
    def summary(self) -> str:
        """`moved`, `skipped` and `failed` count files, and the others count sources."""
        skipped = sum(map(len, self._skipped.values()))
        counts = self._counts + Counter(skipped=skipped, failed=len(self._errors))
        counts["moved"] = len(self._moved)
        return ", ".join(f"{counts[name]} {name}" for name in _OUTCOMES if counts[name])

    def run(
        self, paths: Sequence[Path], *, sync: bool, wanted: Callable[[Path], bool] = lambda _: True
    ) -> None:
        """Add the files at and below some paths. Those that are not `wanted` are not read."""
        held, whole, folders = self._read_all(paths, wanted)
        if self._held_back and self._held_back.has_any:
            costs.confirm(self._held_back.tell_cost(self._remote), yes=self._yes)
            for batch in self._held_back.batches():
                self._write(batch)
        if sync:
            self._sync(held, [path for path in whole if path not in self._errors], folders)
        self._tell_what_was_passed_over()
        if not self._counts and not self._errors and not sync:
            for folder in folders:
                self._fail(folder, "holds nothing to add")
        for at in range(0, len(self._ids), _IDS_AT_ONCE):
            wait_until_recallable(self._remote, self._ids[at : at + _IDS_AT_ONCE])

    def estimate(self, paths: Sequence[Path]) -> None:
        """Tell what adding some paths would cost, and add nothing."""
        if not self._held_back:
            tell("This Brain sends nothing to a provider, so a load costs no tokens")
            return
        self._read_all(paths, lambda _: True)
        self._held_back.tell_cost(self._remote)

    def _read_all(
        self, paths: Sequence[Path], wanted: Callable[[Path], bool]
    ) -> tuple[Holdings, list[Path], list[Path]]:
        """Return what the Brain held, the files that were read whole, and the folders."""
        roots = [*dict.fromkeys(map(resolved, paths))]
        folders = [root for root in roots if root != _STDIN and os.path.isdir(root)]  # noqa: PTH112
        named = dict.fromkeys(root for root in roots if root not in folders)
        prefixes = [f"{folder}/".replace("//", "/") for folder in folders]
        prefixes += filter(None, map(self._key, named))
        held = Holdings(self._remote, self._scope, prefixes, self._options.key)
        moves = Moves(self._remote, held)

        files = [*dict.fromkeys([*filter(wanted, named), *self._below(folders, wanted)])]
        with progress_bar() as progress:
            whole = [
                path
                for path in progress.track(files, description="Reading")
                if self._add(path, held, moves, named=path in named)
            ]
            self._flush()
        return held, whole, folders

    def _key(self, path: Path) -> str | None:
        return self._options.key or _name(path)

    def _below(self, folders: Sequence[Path], wanted: Callable[[Path], bool]) -> Iterator[Path]:
        for folder in folders:
            for path, skipped, failed in (one for one in walk(folder) if wanted(one.path)):
                if failed:
                    self._fail(path, failed)
                elif skipped:
                    self._skipped[skipped].append(path)
                else:
                    yield path

    def _add(self, path: Path, held: Holdings, moves: Moves, *, named: bool) -> bool:
        """Returns whether all that the file holds is known."""
        report, whole = Report(), False
        try:
            for number, source in enumerate(self._read(path, report)):
                has_a_path = not number and _name(path) and self._options.key is None
                if has_a_path and (old := moves.origin(path, source)):
                    self._moved[str(path)] = old
                if report.is_dated_by_creation:
                    source = held.dated(source, _saved_at(path))
                if (id_ := held.take(source)) and not self._declared:
                    self._counts["unchanged"] += 1
                    # A run that was interrupted may have left it unindexed.
                    self._ids.append(id_)
                else:
                    self._queue(path, source | {"scope": self._scope} | self._declared)
                    self._declared.pop("replaces", None)
            whole = True
        except NothingToRead as error:
            whole = isinstance(error, Empty)
            if named:
                report.problems.append(str(error))
            else:
                self._skipped[str(error)].append(path)
        except (InvalidInput, TooLarge) as error:
            report.problems.append(str(error))
        for problem in report.problems:
            self._fail(path, problem)
        for warning in report.warnings:
            self._warn(path, warning)
        self._left_out += report.left_out
        return whole

    def _read(self, path: Path, report: Report) -> Iterator[Json]:
        name = _name(path)
        if name and storable(name) != name:
            raise InvalidInput("its name is not valid UTF-8; rename it")
        try:
            with nullcontext(sys.stdin.buffer) if path == _STDIN else path.open("rb") as stream:
                yield from read(name, stream, self._options, report, partial(self._near, path))
        except OSError as error:
            raise InvalidInput(error.strerror or "cannot be read") from None

    def _near(self, path: Path, relative: str) -> bytes | None:
        return self._beside(os.path.normpath(path.parent / relative)) if _name(path) else None

    def _queue(self, path: Path, source: Json) -> None:
        self._chars += len(source["text"])
        if len(self._batch) >= BATCH_SOURCES or self._chars > BATCH_CHARS:
            self._flush()
            self._chars = len(source["text"])
        self._batch.append((path, source))

    def _flush(self) -> None:
        batch, self._batch = self._batch, []
        (self._held_back.add if self._held_back else self._write)(batch)

    def _write(self, batch: costs.Batch) -> None:
        moved = {str(path): self._moved[str(path)] for path, _ in batch if str(path) in self._moved}
        results = write_each(self._remote, [source for _, source in batch], moved) if batch else ()
        try:
            for (path, source), result in zip(batch, results, strict=True):
                if isinstance(result, RecollectError):
                    self._refused(path, source, result)
                    continue
                self._counts[result["outcome"]] += 1
                self._ids += [result["id"]] if result["id"] else []
                for warning in result["warnings"]:
                    self._warn(path, warning)
        except NotFound as error:
            raise NotFound(str(error).replace("sources[0].", "--"), code=error.code) from None

    def _refused(self, path: Path, source: Json, error: RecollectError) -> None:
        """Note a source's fault, or end the run if the fault is in an option."""
        detail = str(error).partition(": ")[2]
        if error.code == "invalid_tag":
            raise InvalidInput(f"--tag: {detail}")
        if ".expires_at: " in str(error):
            raise InvalidInput(f"--expires-at: {detail.partition(';')[0]}")
        line, cause = source["metadata"].get("line"), str(error).removeprefix("sources[0].")
        self._fail(path, f"line {line}: {cause}" if line else cause)

    def _sync(self, held: Holdings, whole: Sequence[Path], folders: Sequence[Path]) -> None:
        gone = [id_ for path in whole for id_ in held.left_over(self._key(path) or "")]
        gone += held.of_deleted_files(folders)
        if gone:
            retire(self._remote, gone)
            self._counts["retired"] += len(gone)

    def _tell_what_was_passed_over(self) -> None:
        for reason, paths in self._skipped.items():
            for path in paths[: self._most]:
                warn(f"{path}: skipped: {reason}")
            if more := len(paths[self._most :]):
                warn(f"and {more} more: skipped: {reason}; --verbose names them")
        if self._left_out:
            kinds = ", ".join(f"{kind} ({count})" for kind, count in self._left_out.items())
            warn(f"left out: {kinds}")
        for path, count in self._errors.items():
            if count > self._most:
                complain(f"{_shown(path)}: {count - self._most} more errors; --verbose names them")

    def _warn(self, path: Path, warning: str) -> None:
        if (path, warning) not in self._warned:
            self._warned.add((path, warning))
            warn(f"{_shown(path)}: {warning}")

    def _fail(self, path: Path, cause: str) -> None:
        self._errors[path] += 1
        if self._errors[path] <= self._most:
            complain(f"{_shown(path)}: {cause}")


def _name(path: Path) -> str | None:
    """A stream has none: the next one to be called /dev/fd/63 is not a new version of it."""
    streamed = path == _STDIN or path.is_relative_to("/dev/fd") or path == Path("/dev/stdin")
    return None if streamed else str(path)


def _saved_at(path: Path) -> datetime:
    with suppress(OSError, ValueError, OverflowError):
        return datetime.fromtimestamp(path.stat().st_mtime, UTC)
    return datetime.now(UTC)


def resolved(path: Path) -> Path:
    return Path(os.path.realpath(path)) if _name(path) else path


def _shown(path: Path) -> str:
    return "standard input" if path == _STDIN else str(path)
