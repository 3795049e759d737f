"""The settings that every statement of the store runs with."""

from collections.abc import Mapping
from typing import Any

from psycopg import Connection, sql

from recollect.errors import SetupError
from recollect.store import schema

_LEAST_PGVECTOR = (0, 7)
# Every query goes by a key that starts with the Brain. Statistics lag behind a bulk load, and a
# plan made for a table or a Brain that looked empty would scan it once for each row. So plans are
# made without looking at the Brain's id, and every Brain is taken to be large (see migrate.py).
_PLANNING = {
    "jit": "off",
    "enable_seqscan": "off",
    "work_mem": "32MB",
    "max_parallel_workers_per_gather": "0",
    "plan_cache_mode": "force_generic_plan",
}
# With these, Postgres ends the session of a process that has vanished, and frees its locks.
KEEPALIVES = {
    "tcp_keepalives_idle": "30",
    "tcp_keepalives_interval": "10",
    "tcp_keepalives_count": "3",
}
_PGVECTOR = """
    SELECT nspname, extversion, has_schema_privilege(n.oid, 'USAGE')
    FROM pg_extension JOIN pg_namespace n ON n.oid = extnamespace WHERE extname = 'vector'
"""


def settings_for(connection: Connection[Any], role: str | None) -> dict[str, str]:
    settings = {"TimeZone": "UTC", "search_path": search_path(connection), **_PLANNING}
    return settings | {"role": role} if role else settings


def setting_call(settings: Mapping[str, str], *, local: bool) -> sql.Composed:
    """Build one statement that sets them all, for a transaction or else for the session."""
    call = sql.SQL("set_config({}, {}, {})")
    calls = (call.format(name, value, local) for name, value in settings.items())
    return sql.SQL("SELECT ") + sql.SQL(", ").join(calls)


def pgvector_schema(connection: Connection[Any]) -> str:
    """Return the schema of pgvector, which hosted services keep apart from the tables."""
    found = connection.execute(_PGVECTOR).fetchone()
    if not found:
        raise SetupError("the database lacks the extension pgvector; run `CREATE EXTENSION vector`")
    name, version, usable = found
    if tuple(map(int, version.split(".")[:2])) < _LEAST_PGVECTOR:
        raise SetupError(
            f"pgvector {version} is too old; update it to 0.7 or later with "
            "`ALTER EXTENSION vector UPDATE`"
        )
    if not usable:
        raise SetupError(f"pgvector is in the schema {name}; grant the role USAGE on that schema")
    return str(name)


def search_path(connection: Connection[Any]) -> str:
    names = (schema.home(connection) or "", pgvector_schema(connection))
    return ", ".join(sql.Identifier(name).as_string() for name in names)
