"""Backup, restore and compaction, with Postgres's own dump tools.

Text passes through pipes and files with no name, so a killed command leaves none of it behind.
"""

import hashlib
import json
import os
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryFile
from typing import IO, Any
from uuid import UUID

from recollect.errors import InvalidInput, SetupError
from recollect.services.erasure.replay import replay
from recollect.settings import Settings
from recollect.store import brains
from recollect.store.database import without_password
from recollect.store.dumps import Fitting, connected_directly, dump_options, seeing_every_brain
from recollect.store.migrate import (
    checked_applied,
    create_pgvector,
    require_free_names,
    require_usable,
)
from recollect.store.schema import migrations
from recollect.text.cleaning import one_line
from recollect_api.local.drafts import drafting
from recollect_api.local.home import Home, locked
from recollect_api.local.postgres import LocalPostgres
from recollect_api.local.servers import Servers, stop_processes
from recollect_api.local.sweeping import COMPACTING, clear_compaction

_FORMAT = "recollect-backup"
_CHUNK = 1 << 20


def back_up(home: Home, settings: Settings, path: Path) -> None:
    """One snapshot of every Brain, taken while the server runs: a header line, then a dump.

    An older schema is left as it is, since this backup may be the way back from an upgrade.
    """
    with drafting(home, path) as file, _database(home, settings) as url:
        with connected_directly(url) as connection:
            if not (numbers := checked_applied(connection)):
                Servers(home, settings).open_database().close()
            schema, installation = max(numbers or migrations()), brains.installation_id(connection)
            options = ["--format=custom", "--enable-row-security", *dump_options(connection)]
        checksum = hashlib.sha256()
        file.write(_header(schema, installation, checksum.hexdigest()))
        with _output(home, "pg_dump", options, url) as dump:
            while chunk := dump.read(_CHUNK):
                checksum.update(chunk)
                file.write(chunk)
        # The header is as long with one checksum as with another.
        file.seek(0)
        file.write(_header(schema, installation, checksum.hexdigest()))


def restore(home: Home, settings: Settings, path: Path) -> int:
    """Replace all Brains with a backup's. Returns how many erasures were done again.

    Should this be cut short after the data is in, the next start replays the journal instead.
    """
    options = ["--no-owner", "--no-acl", "--file=-"]
    with TemporaryFile(dir=home.folder("run")) as dump, NamedTemporaryFile() as entries:
        # Whatever can refuse does so before anything is touched.
        journal = Servers(home, settings).journal(_unpack(path, dump))
        list(journal.entries())
        with _output(home, "pg_restore", options, None, dump) as script:
            while script.read(_CHUNK):
                pass
        with _output(home, "pg_restore", ["--list"], None, dump) as listed:
            listing = listed.read().decode(errors="replace")
        with locked(home.lock("start")) as lock:
            stop_processes(home)
            with _database(home, settings) as url:
                with connected_directly(url) as connection:
                    require_usable(connection)
                    require_free_names(connection)
                    create_pgvector(connection)
                    fitting = Fitting(listing, connection)
                entries.write(fitting.entries.encode())
                entries.flush()
                options.append(f"--use-list={entries.name}")
                # Should psql outlive this process, no server starts before it has ended.
                with (
                    _loading(home, url, held=[lock]) as psql,
                    _output(home, "pg_restore", options, None, dump) as script,
                ):
                    psql.writelines(fitting.script(script))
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
    old, scratch = LocalPostgres(home), Home(home.path / COMPACTING)
    new = LocalPostgres(scratch)
    with locked(home.lock(COMPACTING)), locked(home.lock("start")):
        stop_processes(home)
        try:
            clear_compaction(home)
            shutil.copy(home.secret_file("postgres.password"), scratch.folder("run").parent)
            new.start()
            with (
                _database(home, settings) as url,
                _loading(home, new.url()) as psql,
                _output(home, "pg_dump", ["--no-acl"], url) as script,
            ):
                shutil.copyfileobj(script, psql)
            new.stop()
            old.take_data_of(new)
        finally:
            clear_compaction(home)
        # Neo4j holds only ids, and refills itself.
        shutil.rmtree(home.path / "neo4j" / "data", ignore_errors=True)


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


def _header(schema: int, installation: str, checksum: str) -> bytes:
    header = {"format": _FORMAT, "schema": schema, "installation": installation}
    return json.dumps(header | {"sha256": checksum}).encode() + b"\n"


def _unpack(path: Path, dump: IO[bytes]) -> str:
    """Write a backup's dump to a file, and return the id of the installation that it is from."""
    with path.open("rb") as file:
        try:
            header = json.loads(file.readline(1000))
            installation, checksum = str(UUID(header["installation"])), header["sha256"]
            if header["schema"] > max(migrations()):
                raise InvalidInput(f"{path} was made by a newer Recollect; upgrade first")
        except (ValueError, LookupError, TypeError):
            raise InvalidInput(f"{path} is not a Recollect backup") from None
        found = hashlib.sha256()
        while chunk := file.read(_CHUNK):
            found.update(chunk)
            dump.write(chunk)
    dump.flush()
    if found.hexdigest() != checksum:
        raise InvalidInput(f"{path} is damaged or cut short")
    return installation


@contextmanager
def _loading(home: Home, url: str, held: Sequence[int] = ()) -> Iterator[IO[bytes]]:
    """Yield a pipe for a script that runs in one transaction.

    It commits only if the block succeeds. With `--single-transaction`, psql would also commit a
    script that ended early because this process was killed.
    """
    options = ["--no-psqlrc", "--set=ON_ERROR_STOP=1", "--set=VERBOSITY=terse", "--file=-"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "pass_fds": held}
    with _running(home, "psql", options, url, pipes) as psql:
        assert psql.stdin is not None
        # The pipe breaks when psql fails, and then its own message says why.
        with suppress(BrokenPipeError), psql.stdin:
            psql.stdin.write(b"BEGIN;\n")
            yield psql.stdin
            psql.stdin.write(b"\nCOMMIT;\n")


@contextmanager
def _output(
    home: Home, program: str, options: Sequence[str], url: str | None, dump: IO[bytes] | None = None
) -> Iterator[IO[bytes]]:
    """Yield what a program writes. It ends by itself once nothing reads that any more."""
    if dump:
        os.lseek(dump.fileno(), 0, os.SEEK_SET)
    pipes = {"stdin": dump or subprocess.DEVNULL, "stdout": subprocess.PIPE}
    with _running(home, program, options, url, pipes) as child:
        assert child.stdout is not None
        yield child.stdout


@contextmanager
def _running(
    home: Home, program: str, options: Sequence[str], url: str | None, pipes: dict[str, Any]
) -> Iterator["subprocess.Popen[bytes]"]:
    """Run one of Postgres's programs for the length of a block, and raise if it failed."""
    command = [str(LocalPostgres(home).install()[1] / program), *options]
    environment = dict(os.environ)
    if url:
        # A command line is visible to every user, so the password goes by the environment.
        target, password = without_password(seeing_every_brain(url))
        command.append(f"--dbname={target}")
        environment |= {"PGPASSWORD": password} if password else {}
    with TemporaryFile() as errors:
        with subprocess.Popen(command, env=environment, stderr=errors, **pipes) as child:
            try:
                yield child
            except BaseException:
                child.kill()
                raise
        if child.returncode:
            errors.seek(0)
            cause = one_line(errors.read().decode(errors="replace"))
            raise SetupError(f"{program} failed: {cause}")
