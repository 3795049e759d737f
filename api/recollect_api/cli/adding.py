"""Sending sources to a server, and waiting until they can be recalled."""

import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from rich.console import Console
from rich.progress import Progress

from recollect.errors import InvalidInput, RecollectError, TooLarge
from recollect.text.decoding import decode
from recollect_api.cli.files import read_file, walk
from recollect_api.cli.output import complain, warn
from recollect_api.cli.remote import Json, Remote

_BATCH_SOURCES, _BATCH_CHARS = 100, 2_000_000
_STDIN = Path("-")


class Upload:
    """One file that cannot go in is named with its cause, and does not hold back the others."""

    def __init__(self, remote: Remote, fields: Json) -> None:
        self._remote, self._fields = remote, fields
        self._batch: list[tuple[Path, Json]] = []
        self._ids: list[str] = []
        self.outcomes: Counter[str] = Counter()

    def run(self, paths: Sequence[Path]) -> None:
        files = self._find(paths)
        with progress_bar() as progress:
            for path in progress.track(files, description="Reading"):
                self._read(path)
                chars = sum(len(source["text"]) for _, source in self._batch)
                if len(self._batch) >= _BATCH_SOURCES or chars >= _BATCH_CHARS:
                    self._flush()
            self._flush()
        if self._ids:
            wait_until_recallable(self._remote, self._ids)

    def _find(self, paths: Sequence[Path]) -> list[Path]:
        files = []
        for path in paths:
            if path == _STDIN or not path.is_dir():
                files.append(path)
                continue
            found = list(walk(path, lambda error: self._fail(error.filename, error.strerror)))
            files += [file for file, is_text in found if is_text]
            if others := [file for file, is_text in found if not is_text]:
                self.outcomes["skipped"] += len(others)
                kinds = ", ".join(sorted({file.suffix or file.name for file in others})[:8])
                warn(f"{path}: skipped {len(others)} that are not text or Markdown ({kinds})")
            if len(others) == len(found):
                self._fail(path, "holds no text or Markdown files")
        return list(dict.fromkeys(files))

    def _read(self, path: Path) -> None:
        try:
            source = (
                {"text": decode(sys.stdin.buffer.read())} if path == _STDIN else read_file(path)
            )
        except InvalidInput as error:
            self._fail(path, str(error))
            return
        self._batch.append((path, source | self._fields))

    def _flush(self) -> None:
        batch, self._batch = self._batch, []
        if batch:
            self._send(batch)

    def _send(self, batch: list[tuple[Path, Json]]) -> None:
        try:
            answer = self._remote.post("sources", {"sources": [source for _, source in batch]})
        except (InvalidInput, TooLarge) as error:
            if len(batch) == 1:
                self._fail(batch[0][0], str(error).removeprefix("sources[0]."))
            else:
                self._send(batch[: len(batch) // 2])
                self._send(batch[len(batch) // 2 :])
            return
        for (path, _), result in zip(batch, answer["results"], strict=True):
            self.outcomes[result["outcome"]] += 1
            self._ids += [result["id"]] if result["id"] else []
            for warning in result["warnings"]:
                warn(f"{path}: {warning}")

    def _fail(self, path: Path | str, cause: str | None) -> None:
        self.outcomes["failed"] += 1
        complain(f"{'standard input' if path == _STDIN else path}: {cause}")


def progress_bar() -> Progress:
    console = Console(stderr=True)
    return Progress(console=console, transient=True, disable=not console.is_terminal)


def wait_until_recallable(remote: Remote, ids: list[str] | None) -> None:
    """Wait for every route that is up. One that is down catches up by itself later."""
    request = {"source_ids": ids, "timeout_s": 0.3}
    with progress_bar() as progress:
        bar, most = progress.add_task("Indexing", total=None), 0
        while (state := remote.post("settle", request))["pending"] > state["stalled"]:
            most = max(most, state["pending"])
            progress.update(bar, total=most, completed=most - state["pending"])
    for name, reason in state["unavailable"].items():
        late = "the check for outdated facts" if name == "claims" else f"the {name} route"
        warn(f"{late} will catch up later: {reason}")
    if state["failed"]:
        raise RecollectError(
            f"the text is stored, but {state['failed']} indexing jobs failed; "
            "see `recollect status`, then run `recollect retry`"
        )
