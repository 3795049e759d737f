"""Exporting a Brain, or one scope of it."""

import hmac
from collections.abc import Iterator
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import IO
from uuid import uuid5

from recollect.errors import NotFound
from recollect.models.export import ClaimRevision, End, Header, Record, Version, origin_alias
from recollect.services.access import Access
from recollect.services.process.runtime import Runtime
from recollect.store import audit, transfer


def export_brain(runtime: Runtime, access: Access, scope: str | None = None) -> IO[bytes]:
    """Return the export as a file that has no name, so that a slow reader holds no connection."""
    brain = access.brain.id
    if scope is None:
        access.require_whole_brain("exporting more than one scope")
    with runtime.database.connection(brain) as connection:
        visible = access.visible(connection, None if scope is None else [scope])
        if visible.scopes == []:
            raise NotFound("there is no such scope", code="scope_not_found")
        action, scope_id = ("scope", visible.scopes[0]) if visible.scopes else ("brain", None)
        audit.record(connection, brain, access.member, f"{action}.exported", scope=scope_id)
    with ExitStack() as on_failure:
        file, count = on_failure.enter_context(TemporaryFile()), 0
        with runtime.database.transaction(brain) as connection:
            records = transfer.export(connection, visible)
            for record in records if scope is None else _of_one_scope(records, scope):
                count += 1
                file.write(_line(record))
        file.write(_line(End(records=count)))
        file.seek(0)
        on_failure.pop_all()
    return file


def _line(record: Record) -> bytes:
    # What a source declared has records of its own.
    return record.model_dump_json(exclude={"source": {"replaces", "expires_at"}}).encode() + b"\n"


def _of_one_scope(records: Iterator[Record], scope: str) -> Iterator[Record]:
    """Leave out what tells of other scopes: the Brain's key and id, and its arrival numbers."""
    arrivals: dict[int, int] = {}
    for record in records:
        match record:
            case Header():
                brain = record.forebears[-1]
                record.forebears = [origin_alias(brain), uuid5(brain, f"scope {scope}")]
                record.secret = hmac.digest(record.secret, f"export\0{scope}".encode(), "sha256")
                record.scope = scope
            case Version():
                record.arrival = arrivals.setdefault(record.arrival, len(arrivals) + 1)
            case ClaimRevision():
                record.arrival = arrivals.get(record.arrival, 0)
                record.said_in = record.said_in and arrivals[record.said_in]
        yield record
