"""Checking a set-up from the outside, without starting or changing anything."""

import os
import shutil
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path

from recollect import Client, __version__
from recollect.errors import Forbidden, RecollectError
from recollect.models.health import Check, Checks
from recollect.services.admin import health
from recollect.settings import OTHER_VARIABLES, Settings, load_settings
from recollect.store import brains
from recollect.store.preparing import examining
from recollect.store.room import Room
from recollect_api.local import registry
from recollect_api.local.home import Home
from recollect_api.local.postgres import LocalPostgres
from recollect_api.local.servers import Servers
from recollect_graph.neo4j_driver import ping

_LEAST_FREE_BYTES = 2**30


def examine(url: str | None) -> Iterator[Check]:
    """The server at `url`, or else this machine's settings and whatever runs in its home."""
    yield from _misspelt()
    if url:
        yield from _ask(url, None)
        return
    try:
        settings, home = load_settings(), Home.from_environment()
    except RecollectError as error:
        yield Check(name="settings", state="failing", detail=str(error))
        return
    yield Check(name="settings", state="ok", detail=f"Recollect {__version__}, {settings.graph}")
    yield _home(home.path)
    running = registry.running(home) if home.path.is_dir() else []
    if server := next((entry for entry in running if entry.url), None):
        if difference := server.mismatch():
            detail = f"it runs with {difference}; run `recollect stop`"
            yield Check(name="local_server", state="failing", detail=detail)
        yield from _ask(server.url or "", home.owner_key())
        return
    yield Check(name="server", state="ok", detail="none runs here; a client command starts one")
    yield from _stores(home, settings)


def _misspelt() -> Iterator[Check]:
    """Not refused at a start, since Kubernetes and others set variables with this prefix too."""
    known = [f"RECOLLECT_{name.upper()}" for name in (*OTHER_VARIABLES, *Settings.model_fields)]
    for name in sorted(os.environ):
        if name.startswith("RECOLLECT_") and name not in known:
            hint = "".join(
                f"; did you mean {one}?" for one in get_close_matches(name, known, 1, 0.85)
            )
            yield Check(name="settings", state="warning", detail=f"{name} is not a setting{hint}")


def _home(path: Path) -> Check:
    free = shutil.disk_usage(next(one for one in (path, *path.parents) if one.exists())).free
    key = path / "owner.key"
    if path.exists() and not path.is_dir():
        return Check(name="home", state="failing", detail=f"{path} is not a folder")
    if key.exists() and key.stat().st_mode & 0o077:
        return Check(name="home", state="failing", detail=f"others can read {key}; chmod 600 it")
    detail = f"{path}, {free / 2**30:.1f} GiB free"
    return Check(name="home", state="ok" if free > _LEAST_FREE_BYTES else "warning", detail=detail)


def _ask(url: str, key: str | None) -> Iterator[Check]:
    with Client(url, key, timeout=30, retries=0) as client:
        try:
            member = client.request("GET", "/v1/me")["member"]
            yield Check(name="server", state="ok", detail=f"{url}, as {member}")
            try:
                yield from Checks(**client.request("GET", "/v1/checks")).items
            except Forbidden:
                for name, state in client.request("GET", "/readyz")["checks"].items():
                    yield Check(name=name, state=state, detail="the owner's key shows more")
        except RecollectError as error:
            yield Check(name="server", state="failing", detail=str(error))


def _stores(home: Home, settings: Settings) -> Iterator[Check]:
    """Those that the settings name. A local one has only its disk to check while it is stopped."""
    room = Room(None if settings.database_url else LocalPostgres(home).folder)
    if settings.database_url:
        checking = "postgres"
        try:
            url = settings.database_url.get_secret_value()
            with examining(url, settings.pool_mode) as connection:
                room.try_out(connection)
                yield from health.database_checks(connection, settings.stuck_seconds)
                journal = Servers(home, settings).journal(brains.installation_id(connection))
            checking = "journal"
            if journal.folder.parent.exists():
                journal.require_writable()
            yield Check(name=checking, state="ok", detail=str(journal.folder))
        except RecollectError as error:
            yield Check(name=checking, state="failing", detail=str(error))
    yield health.disk_check(room, settings.journal_dir or home.path / "journal")
    if settings.neo4j_url:
        problem = None
        try:
            ping(settings.neo4j_url.get_secret_value())
        except RecollectError as error:
            problem = str(error)
        yield Check.unless(problem, "graph", "neo4j")
