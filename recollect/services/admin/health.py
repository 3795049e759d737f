"""Whether a process can do its work, and what stands in its way."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from recollect.errors import RecollectError, Unavailable
from recollect.models.health import Check, Readiness
from recollect.services.process.runtime import Runtime
from recollect.store import disks, graph_log, operations, wall
from recollect.store.database import Connection
from recollect.store.room import Room
from recollect.store.wall import EVERY_BRAIN


def readiness(runtime: Runtime, *, draining: bool) -> Readiness:
    """Only Postgres is vital: without anything else, writes are kept and recall goes on."""
    found = checks(runtime)
    degraded = any(check.state == "failing" for check in found)
    vital = found[0].state != "failing" and not draining
    return Readiness(
        status="unavailable" if not vital else "degraded" if degraded else "ready",
        checks={check.name: check.state for check in found},
    )


def checks(runtime: Runtime) -> list[Check]:
    """Postgres's is first."""
    room = runtime.database.room
    try:
        with runtime.database.connection(EVERY_BRAIN) as connection:
            if room.is_in_doubt():
                room.try_out(connection)
            found = list(database_checks(connection, runtime.settings.stuck_seconds))
    except Unavailable as error:
        found = [Check(name="postgres", state="failing", detail=str(error))]
    graph = journal = None
    try:
        runtime.graph.mark(0)
    except Unavailable as error:
        graph = str(error)
    try:
        runtime.journal.require_writable()
    except RecollectError as error:
        journal = str(error)
    embedders, local = runtime.embedders, runtime.embedders.local_id
    return [
        *found,
        Check.unless(graph, "graph", runtime.graph.name),
        Check.unless(embedders.of(0, local).problem(), "embedder", embedders.space(local).model),
        Check.unless(runtime.language.problem(), "tagger", "loaded"),
        Check.unless(journal, "journal", str(runtime.journal.folder)),
        disk_check(room, runtime.journal.folder),
    ]


def disk_check(room: Room, journal: Path) -> Check:
    """Check the disks of Postgres, of the erasure journal and of temporary files."""
    full = [f"Postgres ({room.folder})" if room.folder else "Postgres"] if room.is_spent() else []
    temporary = Path(os.environ.get("TMPDIR", "/tmp"))
    # Python finds no temporary folder if it cannot write a file in any.
    with suppress(FileNotFoundError):
        temporary = Path(tempfile.gettempdir())
    folders = {"the erasure journal": journal, "temporary files": temporary}
    full += [f"{use} ({folder})" for use, folder in folders.items() if disks.is_full(folder)]
    problem = f"the disk is full for {' and '.join(full)}; make room on it" if full else None
    return Check.unless(problem, "disk", "none is known to be full")


def database_checks(connection: Connection, stuck_seconds: float) -> Iterator[Check]:
    yield Check(name="postgres", state="ok", detail=operations.describe(connection))
    if not all(table.walled for table in wall.tables(connection)):
        yield Check(name="row_security", state="failing", detail="it is switched off for a table")
    elif not wall.can_bypass(connection, wall.login(connection)):
        yield Check(name="row_security", state="ok", detail="the role cannot bypass it")
    else:
        detail = "it holds, but the login could bypass it; see RECOLLECT_MIGRATION_URL"
        yield Check(name="row_security", state="warning", detail=detail)

    queues = operations.queues(connection)
    if stuck := [one.kind for one in queues if one.unserved_s > stuck_seconds]:
        detail = f"{', '.join(stuck)} jobs are due and no worker takes them; is one running?"
        yield Check(name="jobs", state="failing", detail=detail)
    elif failed := sum(one.failed for one in queues):
        detail = f"{failed} have failed; see `recollect status` and `recollect retry`"
        yield Check(name="jobs", state="warning", detail=detail)
    else:
        yield Check(name="jobs", state="ok", detail=f"{sum(q.pending for q in queues)} pending")


def graph_lag(runtime: Runtime) -> int:
    """How many logged changes the graph store has yet to apply, in all Brains."""
    marks = runtime.graph.marks()
    with runtime.database.connection(EVERY_BRAIN) as connection:
        heads = graph_log.heads(connection)
    applied = {brain: mark.seq for brain, mark in marks.items()}
    return sum(abs(head.seq - applied.get(brain, 0)) for brain, head in heads.items())
