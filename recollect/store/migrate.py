"""Numbered SQL migrations, applied in one transaction under a lock."""

from importlib.resources import files
from typing import Any

from psycopg import Connection

from recollect.errors import SetupError

_LOCK = int.from_bytes(b"recollec")


def migrations() -> dict[int, str]:
    folder = files("recollect.store") / "migrations"
    scripts = (file for file in folder.iterdir() if file.name.endswith(".sql"))
    return {int(file.name.partition("_")[0]): file.read_text("utf-8") for file in scripts}


def migrate(connection: Connection[tuple[Any, ...]]) -> None:
    known = migrations()
    if connection.info.parameter_status("server_encoding") != "UTF8":
        raise SetupError("the database's encoding must be UTF8")
    with connection.transaction():
        connection.execute("SELECT pg_advisory_xact_lock(%s)", (_LOCK,))
        connection.execute(
            "CREATE TABLE IF NOT EXISTS migrations"
            " (number integer PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())"
        )
        applied = {number for (number,) in connection.execute("SELECT number FROM migrations")}
        if applied - known.keys():
            raise SetupError(
                f"the database has schema {max(applied)}, newer than this Recollect's "
                f"{max(known)}; upgrade Recollect",
                code="database_too_new",
            )
        for number in sorted(known.keys() - applied):
            connection.execute(known[number])
            connection.execute("INSERT INTO migrations (number) VALUES (%s)", (number,))
