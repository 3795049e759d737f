"""Exporting a Brain."""

from collections.abc import Generator

from recollect.access import Access
from recollect.runtime import Runtime
from recollect.store import audit, transfer
from recollect.transfer.records import End


def export_brain(runtime: Runtime, access: Access) -> Generator[bytes, None, None]:
    """Checks and records the request at once, and returns its lines to be streamed."""
    access.require_whole_brain("exporting")
    with runtime.database.connection(access.brain.id) as connection:
        audit.record(connection, access.brain.id, access.member, "brain.exported")
    return _lines(runtime, access.brain.id)


def _lines(runtime: Runtime, brain: int) -> Generator[bytes, None, None]:
    count = 0
    with runtime.database.transaction(brain) as connection:
        for record in transfer.export(connection, brain):
            count += 1
            yield record.model_dump_json().encode() + b"\n"
    yield End(records=count).model_dump_json().encode() + b"\n"
