"""Importing a Brain: whole or not at all, with each source passing the write gate's checks."""

import codecs
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import IO
from uuid import UUID

from pydantic import ValidationError

from recollect.errors import Conflict, InvalidInput, TooLarge, Unavailable
from recollect.extraction import model
from recollect.extraction.extractor import name_in
from recollect.models import export
from recollect.models.base import describe_errors
from recollect.models.decisions import EXPLANATIONS
from recollect.models.erasure import Imported
from recollect.models.export import FORMAT_VERSION, RECORD, Record
from recollect.models.sources import SourceInput
from recollect.services.access import Access
from recollect.services.admin.model_choice import give_consent
from recollect.services.erasure.replay import replay_onto
from recollect.services.process.runtime import Runtime
from recollect.services.write.documents import declares, index_references
from recollect.services.write.fencing import without_erased_text
from recollect.services.write.gate import index_jobs
from recollect.services.write.screening import screen, too_large
from recollect.services.write.versioning import digests
from recollect.store import (
    audit,
    brains,
    claims,
    graph_log,
    jobs,
    reading,
    receipts,
    sources,
    transfer,
)
from recollect.store.database import Connection
from recollect.text.fingerprints.tokens import MARKER

_MOST_WARNINGS = 20
_NOT_JSON = "is not JSON, so the file is damaged or is not an export"


def import_brain(runtime: Runtime, access: Access, file: IO[bytes]) -> Imported:
    """Into an empty Brain, which takes over the export's ids and its key for fences."""
    access.require_whole_brain("importing")
    with runtime.database.transaction(access.brain.id) as connection:
        brains.lock(connection, access.brain.id)
        if not transfer.is_empty(connection, access.brain.id):
            raise Conflict("import needs a new, empty Brain", code="brain_not_empty")
        importer = _Importer(runtime, access, connection)
        for number, line in _lines(runtime, file):
            try:
                with transfer.refusing_misfits():
                    importer.take(RECORD.validate_json(line))
            except ValidationError as error:
                unreadable = error.errors()[0]["type"] == "json_invalid"
                cause = _NOT_JSON if unreadable else describe_errors(error.errors())
                raise InvalidInput(f"line {number}: {cause}", code="invalid_export") from None
            except (InvalidInput, TooLarge) as error:
                raise type(error)(f"line {number}: {error}", code=error.code) from None
        return importer.finish()


def _lines(runtime: Runtime, file: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    """Only a line feed ends a record."""
    # A source can have grown since it was sent: at worst, each of its bytes has become a marker.
    longest = runtime.settings.max_request_bytes + len(MARKER) * runtime.settings.max_source_bytes
    for number, line in enumerate(iter(lambda: file.readline(longest + 1), b""), 1):
        if len(line) > longest:
            raise too_large(f"line {number}", "bytes", runtime.settings, "max_request_bytes")
        if number == 1 and line.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise InvalidInput("the export has been saved as UTF-16; it must be UTF-8")
        if line := line.removeprefix(codecs.BOM_UTF8).strip():
            yield number, line


class _Importer:
    def __init__(self, runtime: Runtime, access: Access, connection: Connection) -> None:
        self._runtime, self._access, self._connection = runtime, access, connection
        self._brain = access.brain
        self._header: export.Header | None = None
        self._count, self._ended = 0, False
        self._scopes: dict[str, int] = {}
        self._newest: dict[UUID, int] = {}
        self._scope_of: dict[UUID, str] = {}
        self._intact: dict[int, int] = {}
        """By old arrival number, the new one of each version that the gate left as it was."""
        self._claims: set[UUID] = set()
        self._declaring: set[UUID] = set()
        self._fences = 0
        self._made_at: datetime | None = None
        """The time of the last audit event, which is the export's own."""
        self._warnings: dict[str, None] = {}

    def take(self, record: Record) -> None:
        if self._ended or isinstance(record, export.Header) == (self._header is not None):
            raise InvalidInput("an export has one header, first, and nothing after its end")
        match record:
            case export.Header():
                self._begin(record)
            case export.End():
                if record.records != self._count:
                    raise InvalidInput(f"{record.records} records were written, {self._count} read")
                self._ended = True
            case export.Version():
                self._version(record)
            case export.ClaimRevision():
                self._claim(record)
            case export.Decision() if record.reason not in EXPLANATIONS:
                raise InvalidInput("reason: is not one that this Recollect knows")
            case export.Replacement() if not self._lies_in_one_scope(record):
                raise InvalidInput("a replacement's sources must be in its scope")
            case _:
                scope = self._scope(name) if (name := getattr(record, "scope", None)) else None
                transfer.insert(self._connection, self._brain.id, record, scope)
                self._fences += isinstance(record, export.Fence) and not record.spelling_of
                if isinstance(record, export.AuditEvent):
                    self._made_at = record.at
        self._count += 1

    def finish(self) -> Imported:
        connection, brain = self._connection, self._brain
        if not (self._ended and self._header):
            raise InvalidInput(
                "the export is cut short: it has no end record", code="invalid_export"
            )
        claims.rebuild_lookups(connection, brain.id)
        index_references(connection, brain, self._declaring)
        graph_log.append(connection, brain.id, claims=transfer.winners(connection, brain.id))
        audit.record(connection, brain.id, self._access.member, "brain.imported")
        journal = self._runtime.journal
        if redone := replay_onto(connection, journal, brain, self._header, self._made_at):
            self._warnings[f"{redone} erasures made since the export were applied to it"] = None
        receipts.mark_imported(connection, brain.id)
        counts = {"sources": len(self._newest), "claims": len(self._claims), "fences": self._fences}
        warnings = list(self._warnings)[-_MOST_WARNINGS:]
        if left_out := len(self._warnings) - len(warnings):
            warnings.insert(0, f"{left_out} earlier warnings are not shown")
        return Imported(**counts, warnings=warnings)

    def _begin(self, header: export.Header) -> None:
        if header.version > FORMAT_VERSION:
            message = (
                f"the export has format {header.version}; this Recollect reads {FORMAT_VERSION}"
            )
            raise InvalidInput(message, code="export_too_new")
        self._header, self._brain = header, replace(self._brain, secret=header.secret)
        transfer.adopt(self._connection, self._brain.id, header)
        try:
            extractor = self._runtime.extractors.named(name_in(header.extractor))
            reading.switch_extractor(self._connection, self._brain.id, extractor.id)
        except Unavailable as error:
            self._warnings[f"{error}, so the text is read again by this Brain's own"] = None
        else:
            if extractor.name != name_in(self._brain.extractor):
                self._warnings[f"the Brain now uses the export's extractor, {extractor.id}"] = None
            # Consent is not in an export.
            if extractor.name != model.NAME:
                access = replace(self._access, brain=self._brain)
                give_consent(self._connection, access, {*self._brain.consents} - {"extraction"})
            elif reason := self._runtime.chat.why_off(self._brain, "extraction"):
                self._warnings[f"new text will not be read for claims: {reason}"] = None

    def _scope(self, name: str) -> int:
        if name not in self._scopes:
            self._scopes |= brains.ensure_scopes(self._connection, self._brain.id, [name])
        return self._scopes[name]

    def _lies_in_one_scope(self, record: export.Replacement) -> bool:
        """Either source may be missing, since a replacement outlives an erasure."""
        named = filter(None, (record.earlier, record.later))
        return all(self._scope_of.get(id_, record.scope) == record.scope for id_ in named)

    def _through_gate(self, source: SourceInput, name: str) -> SourceInput:
        screened, warnings = screen(source, self._runtime.settings, name, imported=True)
        (clean,) = without_erased_text(self._connection, self._brain, [screened])
        warnings += ["erased text was cut"] if clean != screened else []
        self._warnings |= dict.fromkeys(f"{name}: {warning}" for warning in warnings)
        return clean

    def _version(self, record: export.Version) -> None:
        connection, brain, id_ = self._connection, self._brain, record.source_id
        if record.version != self._newest.get(id_, 0) + 1:
            raise InvalidInput("a source's versions must be numbered from 1, in order")
        self._newest[id_], self._scope_of[id_] = record.version, record.source.scope
        source = self._through_gate(record.source, f"source {id_}")
        prints, scope = digests(source, record.written_by, brain.secret), self._scope(source.scope)
        if declares(source):
            self._declaring.add(id_)
        pinned = bool(source.pinned)
        head = sources.Head(
            id_, record.version, pinned, source.key, prints.key, prints.content, prints.details
        )
        new = sources.NewVersion(head, scope, source, prints.note)
        (arrival,) = sources.add_versions(
            connection, brain.id, record.written_by, [new], record.recorded_at
        )
        if record.lifecycle != "active":
            sources.set_lifecycle(connection, brain.id, id_, record.lifecycle)
        if record.past_states:
            transfer.set_past_states(connection, brain.id, record)
        jobs.enqueue(connection, brain.id, index_jobs([(arrival, scope, source.text)], bulk=True))
        # The claims of a text that changed no longer fit it, so the worker reads it afresh.
        if source.text == record.source.text:
            self._intact[record.arrival] = arrival
            reading.mark_starts_read(connection, brain.id, arrival, record.read, record.read_by)

    def _claim(self, record: export.ClaimRevision) -> None:
        stored = record.statement
        try:
            text = f"{stored.subject} {stored.predicate} {stored.value}."
            words = SourceInput(text=text, scope=record.scope)
        except ValueError:
            raise InvalidInput("statement: is not a claim's") from None
        version = self._intact.get(record.said_in or 0)
        if record.said_in and not version:
            return
        if record.origin == "stated" and self._through_gate(words, f"claim {record.id}") != words:
            return
        revision = claims.loaded(
            stored,
            **record.model_dump(
                exclude={"type", "scope", "statement", "arrival", "said_in", "support"}
            ),
            scope_id=self._scope(record.scope),
            arrival=self._intact.get(record.arrival, version or 0),
            version_id=version,
            support=[span.model_dump(mode="json") for span in record.support],
        )
        claims.add(self._connection, self._brain, [revision])
        if record.replaced_at:
            transfer.set_replaced(self._connection, self._brain.id, record)
        self._claims.add(record.id)
