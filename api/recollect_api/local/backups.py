"""Backup, restore and compaction, with Postgres's own dump tools."""

import hashlib
import json
import os
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import UUID

from recollect.erasure.replay import replay
from recollect.errors import InvalidInput, SetupError
from recollect.settings import Settings
from recollect.store import brains
from recollect.store.database import without_password
from recollect.store.migrate import migrations
from recollect.store.wall import EVERY_BRAIN, SETTING
from recollect.text.cleaning import one_line
from recollect_api.local.home import Home, locked
from recollect_api.local.postgres import LocalPostgres
from recollect_api.local.servers import Servers, stop_processes

_FORMAT = "recollect-backup"


def back_up(home: Home, settings: Settings, path: Path) -> None:
    """One snapshot of every Brain, taken while the server runs: a header line, then a dump."""
    with TemporaryDirectory(dir=path.parent, prefix=".recollect-") as scratch:
        dump, draft = Path(scratch) / "dump", Path(scratch) / "backup"
        with _database(home, settings) as url:
            opened = closing(Servers(home, settings).open_database())
            with opened as database, database.connection(EVERY_BRAIN) as connection:
                installation = brains.installation_id(connection)
            _run(
                home, "pg_dump", ["--format=custom", "--enable-row-security", f"--file={dump}"], url
            )
        header = {"format": _FORMAT, "schema": max(migrations()), "installation": installation}
        draft.touch(mode=0o600)
        with draft.open("wb") as file, dump.open("rb") as content:
            file.write(json.dumps(header | {"sha256": _sha256(dump)}).encode() + b"\n")
            shutil.copyfileobj(content, file)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


def restore(home: Home, settings: Settings, path: Path) -> int:
    """Replace the database with a backup. Returns how many erasures were done again.

    Should this be cut short after the data is in, the next start replays the journal instead.
    """
    with TemporaryDirectory(dir=home.folder("scratch")) as scratch:
        dump, script = Path(scratch) / "dump", Path(scratch) / "restore.sql"
        # Whatever can refuse does so before anything is touched.
        journal = Servers(home, settings).journal(_unpack(path, dump))
        list(journal.entries())
        _run(home, "pg_restore", ["--no-owner", "--no-acl", f"--file={script}", str(dump)], None)
        with locked(home.lock("start")):
            stop_processes(home)
            with _database(home, settings) as url:
                _load(home, url, script)
                with closing(Servers(home, settings).open_database()) as database:
                    return replay(database, journal)


def compact(home: Home, settings: Settings) -> None:
    """Write the live rows into new files, and delete the old ones.

    VACUUM would leave erased bytes in the write-ahead log and in the planner's statistics.
    """
    if settings.database_url:
        raise SetupError(
            "only the local Postgres can be compacted, and RECOLLECT_DATABASE_URL is set"
        )
    old, scratch = LocalPostgres(home), Home(home.path / "compacting")
    new = LocalPostgres(scratch)
    with locked(home.lock("start")):
        stop_processes(home)
        try:
            new.discard()
            shutil.copy(home.secret_file("postgres.password"), scratch.folder("run").parent)
            script = scratch.path / "rows.sql"
            with _database(home, settings) as url:
                _run(home, "pg_dump", ["--no-acl", f"--file={script}"], url)
            new.start()
            _load(home, new.url(), script)
            new.stop()
            old.take_data_of(new)
        finally:
            new.discard()
        # Neo4j holds only ids, and refills itself.
        shutil.rmtree(home.path / "neo4j" / "data", ignore_errors=True)
        shutil.rmtree(home.folder("scratch"))


@contextmanager
def _database(home: Home, settings: Settings) -> Iterator[str]:
    """The database's URL. A local server that was not running is stopped again."""
    if settings.database_url:
        yield Servers(home, settings).admin_url
        return
    postgres = LocalPostgres(home)
    was_running = postgres.process() is not None
    postgres.start()
    try:
        yield postgres.url()
    finally:
        if not was_running:
            postgres.stop()


def _unpack(path: Path, dump: Path) -> str:
    """Write a backup's dump to a file, and return the id of the installation that it is from."""
    with path.open("rb") as file:
        try:
            header = json.loads(file.readline(1000))
            installation, checksum = str(UUID(header["installation"])), header["sha256"]
            if header["schema"] > max(migrations()):
                raise InvalidInput(f"{path} was made by a newer Recollect; upgrade first")
        except (ValueError, LookupError, TypeError):
            raise InvalidInput(f"{path} is not a Recollect backup") from None
        with dump.open("wb") as content:
            shutil.copyfileobj(file, content)
    if _sha256(dump) != checksum:
        raise InvalidInput(f"{path} is damaged or cut short")
    return installation


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _load(home: Home, url: str, script: Path) -> None:
    """In one transaction, so that a failure leaves the database as it was."""
    options = [
        "--no-psqlrc",
        "--single-transaction",
        "--set=ON_ERROR_STOP=1",
        "--set=VERBOSITY=terse",
    ]
    wipe = "SET client_min_messages = error; DROP SCHEMA public CASCADE; CREATE SCHEMA public"
    _run(home, "psql", [*options, f"--command={wipe}", f"--file={script}"], url)


def _run(home: Home, program: str, options: Sequence[str], url: str | None) -> None:
    command, environment = (
        [str(LocalPostgres(home).install()[1] / program), *options],
        {**os.environ, "PGOPTIONS": f"-c {SETTING}={EVERY_BRAIN}"},
    )
    if url:
        # A command line is visible to every user, so the password goes by the environment.
        target, password = without_password(url)
        command.append(f"--dbname={target}")
        environment |= {"PGPASSWORD": password} if password else {}
    result = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True)
    if result.returncode:
        raise SetupError(f"{program} failed: {one_line(result.stderr.decode(errors='replace'))}")
