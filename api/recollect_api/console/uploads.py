"""Storing one uploaded file."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import IO, Literal
from uuid import UUID, uuid4

from recollect.errors import InvalidInput, TooLarge
from recollect.models.browsing import SourceCard
from recollect.models.sources import Source as StoredSource
from recollect.models.sources import SourceInput, SourceQuery, WriteResult
from recollect.services.access import Access
from recollect.services.browsing import namesakes
from recollect.services.process.runtime import Runtime
from recollect.services.sources import list_sources, read_source, set_lifecycle
from recollect.services.write.gate import write_sources
from recollect_api.console.forms import parsed
from recollect_api.files.edits import dated_by_its_edit, text_digests
from recollect_api.files.file import Options, Report, Source
from recollect_api.files.reading import read

Known = UUID | Literal["ask", "version", "separate"]

_BATCH = 200


@dataclass
class Stored:
    name: str
    report: Report = field(default_factory=Report)
    outcomes: Counter[str] = field(default_factory=Counter)
    first_id: UUID | None = None
    namesakes: Sequence[SourceCard] = ()
    """The sources that it may be a new version of, if nothing was stored until that is settled."""
    is_archived: bool = False

    def count(self, result: WriteResult) -> None:
        self.outcomes[result.outcome] += 1
        self.first_id = self.first_id or result.id
        self.report.warnings += result.warnings


@dataclass(frozen=True)
class Placing:
    scope: str
    known: Known
    """What a document becomes if its file's name is known, or the source that it continues."""


def store_file(
    runtime: Runtime, access: Access, name: str, content: IO[bytes], to: Placing, options: Options
) -> Stored:
    """What cannot go in is reported with its cause, and does not hold back the rest."""
    stored, size = Stored(name), min(_BATCH, runtime.settings.max_request_sources)
    batch: list[Source] = []
    scope = to.scope
    for source in _sources(name, content, options, stored.report):
        if source.get("key") == name:
            if not (placed := _placed(runtime, access, source, to, stored)):
                break
            source = placed
        elif isinstance(to.known, UUID):
            stored.report.problems.append("it holds several sources, so it is no version of one")
            break
        if stored.report.is_dated_by_creation:
            source = _dated(runtime, access, source, scope)
        batch.append(source | {"scope": scope})
        if len(batch) == size:
            _write(runtime, access, batch, stored)
            batch = []
    if batch:
        _write(runtime, access, batch, stored)
    return stored


def _placed(
    runtime: Runtime, access: Access, source: Source, to: Placing, stored: Stored
) -> Source | None:
    """Return a document with the key that it is to have, or None if its uploader must choose."""
    if isinstance(to.known, UUID):
        held = read_source(runtime, access, to.known)
        if held.key is None or held.scope != to.scope:
            raise InvalidInput("known: must be a source of this scope that has a key")
        return _continuing(source, held, stored)
    cards = namesakes(runtime, access, to.scope, stored.name)
    if not cards:
        return source
    sources = [read_source(runtime, access, one.id) for one in cards]
    digests = {*text_digests(source["text"])}
    same = [one for one in sources if next(text_digests(one.text)) in digests]
    if same or (to.known == "version" and len(sources) == 1):
        return _continuing(source, (same or sources)[0], stored)
    if to.known == "separate":
        return source | {"key": f"{uuid4().hex[:8]}/{stored.name}"}
    stored.namesakes = cards
    return None


def _continuing(source: Source, held: StoredSource, stored: Stored) -> Source:
    """Return a document as the next version of another, in that one's folder and with its tags."""
    stored.is_archived = held.lifecycle == "archived"
    file = held.metadata.get("file")
    keeps_name = isinstance(file, str) and f"/{file}".endswith(f"/{stored.name}")
    metadata = source["metadata"] | ({"file": file} if keeps_name else {})
    tags = [*dict.fromkeys([*held.tags, *source.get("tags", ())])]
    return source | {"key": held.key, "tags": tags, "metadata": metadata}


def _dated(runtime: Runtime, access: Access, source: Source, scope: str) -> Source:
    """A browser does not tell when a file was saved, so an edit dates from its upload."""
    wanted = SourceQuery(scope=scope, key=source["key"], digests=True)
    for held in list_sources(runtime, access, wanted).items:
        return dated_by_its_edit(source, held.model_dump(mode="json"), datetime.now(UTC))
    return source


def _sources(name: str, content: IO[bytes], options: Options, report: Report) -> Iterator[Source]:
    try:
        yield from read(name, content, options, report)
    except (InvalidInput, TooLarge) as error:
        report.problems.append(str(error))


def _write(runtime: Runtime, access: Access, batch: Sequence[Source], stored: Stored) -> None:
    try:
        inputs = [parsed(SourceInput, source) for source in batch]
        results = write_sources(runtime, access, inputs)
    except (InvalidInput, TooLarge) as error:
        if len(batch) == 1:
            line, cause = batch[0]["metadata"].get("line"), str(error).removeprefix("sources[0].")
            stored.report.problems.append(f"line {line}: {cause}" if line else cause)
        else:
            for source in batch:
                _write(runtime, access, [source], stored)
        return
    for sent, result in zip(inputs, results, strict=True):
        if sent.kind == "turn" and sent.key and result.id and result.key is None:
            # A turn without a key would be added again by every upload.
            set_lifecycle(runtime, access, result.id, "deleted")
            stored.report.problems.append("its name holds text that was erased; rename it")
            continue
        stored.count(result)
