"""Numbered SQL migrations, applied in one transaction under a lock."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from typing import Any

from psycopg import Connection

from recollect.errors import SetupError
from recollect.store import wall

_LOCK = int.from_bytes(b"recollec")

# Tells the planner that a Brain's id narrows nothing down. If it took a Brain to hold one row, any
# index that starts with that id would look as good as the right one.
_EVERY_BRAIN_IS_LARGE = """
    DO $$ DECLARE name regclass; BEGIN
        FOR name IN
            SELECT attrelid FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
            WHERE attname = 'brain_id' AND relkind = 'r'
                AND relnamespace = current_schema()::regnamespace
        LOOP
            EXECUTE format('ALTER TABLE %s ALTER brain_id SET (n_distinct = 1)', name);
        END LOOP;
    END $$
"""


def migrations() -> dict[int, str]:
    folder = files("recollect.store") / "migrations"
    scripts = (file for file in folder.iterdir() if file.name.endswith(".sql"))
    return {int(file.name.partition("_")[0]): file.read_text("utf-8") for file in scripts}


@contextmanager
def exclusively(connection: Connection[tuple[Any, ...]]) -> Iterator[None]:
    """A transaction that no other starting process overlaps."""
    with connection.transaction():
        connection.execute("SELECT pg_advisory_xact_lock(%s)", (_LOCK,))
        yield


def migrate(connection: Connection[tuple[Any, ...]]) -> None:
    """Runs `exclusively`. A schema that is up to date needs no right to change it."""
    known = migrations()
    if connection.info.parameter_status("server_encoding") != "UTF8":
        raise SetupError("the database's encoding must be UTF8")
    if connection.execute("SHOW transaction_read_only").fetchone() == ("on",):
        raise SetupError("the database is read-only; point Recollect at the primary")
    if missing := _missing(connection):
        wall.set_tenant(connection, wall.EVERY_BRAIN, local=True)
        connection.execute(
            "CREATE TABLE IF NOT EXISTS migrations"
            " (number integer PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())"
        )
        for number in missing:
            connection.execute(known[number])
            connection.execute("INSERT INTO migrations (number) VALUES (%s)", (number,))
        connection.execute(_EVERY_BRAIN_IS_LARGE)
        wall.build(connection)


def require_current(connection: Connection[tuple[Any, ...]]) -> None:
    if missing := _missing(connection):
        raise SetupError(f"{len(missing)} migrations are due; run `recollect migrate`")


def _missing(connection: Connection[tuple[Any, ...]]) -> list[int]:
    known, applied = migrations().keys(), set()
    if connection.execute("SELECT to_regclass('migrations')").fetchone() != (None,):
        applied = {number for (number,) in connection.execute("SELECT number FROM migrations")}
    if applied - known:
        raise SetupError(
            f"the database has schema {max(applied)}, newer than this Recollect's "
            f"{max(known)}; upgrade Recollect",
            code="database_too_new",
        )
    return sorted(known - applied)
