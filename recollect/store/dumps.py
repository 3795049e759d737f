"""What goes into a dump, and how a dump is fitted to the database that it is restored into.

That may be an older Postgres, a role that owns little, and a schema of another name which other
programs share. A dump of 0.1.0 holds their objects too.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from psycopg import Connection, sql
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from recollect.errors import InvalidInput, SetupError
from recollect.store import schema, wall
from recollect.store.citus import is_sharded
from recollect.store.connection_settings import search_path
from recollect.store.database import value
from recollect.store.pooler import is_pooled, shares_sessions
from recollect.store.preparing import connected
from recollect.store.wall import EVERY_BRAIN, SETTING

# A line of `pg_restore --list` has an id, two oids, a kind, a schema, a name and an owner. The name
# of a constraint, trigger or policy starts with its table's, and that of a comment with a kind.
_ENTRY = r"^\d+; \d+ \d+ [A-Z ]+? {schema} (?:[A-Z]+ )?(\w+)[ (].*\n"
_LANDMARK = re.compile(r"^\d+; \d+ \d+ TABLE (?!DATA )(.+) claim_revisions ", re.MULTILINE)
_VECTOR_TYPE = re.compile(rb'(?:"[^"]{1,126}"|\b\w{1,63})\.(?=halfvec\b)')
_LAST_OF_0_1_0 = 3
# Postgres 16 lacks the first, and the second would undo the search path that names depend on.
_LEFT_OUT = (b"SET transaction_timeout ", b"SELECT pg_catalog.set_config('search_path'")


def seeing_every_brain(url: str) -> str:
    given = conninfo_to_dict(url).get("options") or os.environ.get("PGOPTIONS", "")
    return make_conninfo(url, options=f"{given} -c {SETTING}={EVERY_BRAIN}")


@contextmanager
def connected_directly(url: str) -> Iterator[Connection[Any]]:
    """Connect as Postgres's programs will, and refuse a way on which they cannot work.

    They set up a session, which a pooler may pass on to its other clients. If it drops their
    option to see every Brain, the dump is empty.
    """
    with connected(url) as connection:
        if is_sharded(connection):
            raise SetupError(
                "a sharded database cannot be backed up or restored in one file; "
                "use Citus's own backups, or `recollect export` for each Brain"
            )
        if is_pooled(connection):
            try:
                with connected(seeing_every_brain(url)) as other:
                    tenant = value(other, f"SELECT current_setting('{SETTING}', true)")
                    usable = tenant == EVERY_BRAIN and not shares_sessions(connection, other)
            except SetupError:
                usable = False
            if not usable:
                raise SetupError(
                    "a backup or restore cannot go through this pooler; "
                    "set RECOLLECT_MIGRATION_URL to the direct address of Postgres"
                )
        yield connection


def dump_options(connection: Connection[Any]) -> list[str]:
    """Return the options with which `pg_dump` passes over other programs' data."""
    name = schema.home(connection) or ""
    query = """
        SELECT relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
        WHERE nspname = %s AND relkind IN ('r', 'p', 'v', 'm', 'S', 'f') AND relname <> ALL(%s)
    """
    foreign = connection.execute(query, (name, schema.names("TABLE", "VIEW", "SEQUENCE")))
    options = [f"--exclude-table={sql.Identifier(name, table).as_string()}" for (table,) in foreign]
    if max(schema.applied(connection)) > _LAST_OF_0_1_0:
        return [*options, f"--schema={sql.Identifier(name).as_string()}"]
    # 0.1.0 restores only a dump that creates pgvector and not `public`, which `--schema` reverses.
    others = connection.execute("SELECT nspname FROM pg_namespace WHERE nspname <> %s", (name,))
    return [*options, *(f"--exclude-schema={sql.Identifier(one).as_string()}" for (one,) in others)]


class Fitting:
    def __init__(self, listing: str, connection: Connection[Any]) -> None:
        """Read what a dump lists and what the database holds. Nothing is changed."""
        schemas, target = _LANDMARK.findall(listing), schema.home(connection) or ""
        if target not in schemas and len(schemas) != 1:
            raise InvalidInput(
                f"the backup holds {len(schemas)} installations, and none in the schema {target}"
            )
        source = target if target in schemas else schemas[0]
        own = {name for _, name in schema.made_by()}
        entries = re.finditer(_ENTRY.format(schema=re.escape(source)), listing, re.MULTILINE)
        self.entries = "".join(entry[0] for entry in entries if entry[1] in own)
        """The lines of the listing that are Recollect's, for `pg_restore --use-list`."""
        spellings = (re.escape(one) for one in (source, sql.Identifier(source).as_string()))
        qualified = rf"(?<!\w)(?:{'|'.join(spellings)})\.(?=(?:{'|'.join(own)})\b)"
        self._old_schema = None if source == target else re.compile(qualified.encode())
        self._opening = (
            sql.SQL("SET client_min_messages = error; SET search_path = {};\n")
            .format(sql.SQL(search_path(connection)))
            .as_bytes(connection)
        ) + _dropping(schema.own_objects(connection)).encode()
        self._closing = wall.revoking_default_grants().as_bytes(connection) + b";\n"

    def script(self, lines: Iterable[bytes]) -> Iterator[bytes]:
        """Turn what `pg_restore` writes into a script that replaces Recollect's objects alone."""
        yield self._opening
        in_rows = False
        for line in lines:
            if in_rows:
                in_rows = line != b"\\.\n"
                yield line
            elif not line.startswith(_LEFT_OUT):
                in_rows = line.startswith(b"COPY ")
                line = _VECTOR_TYPE.sub(b"", line)
                yield self._old_schema.sub(b"", line) if self._old_schema else line
        yield self._closing


def _dropping(objects: list[schema.SchemaObject]) -> str:
    """Tables go without CASCADE, so another program's view or key on one stops the restore."""
    statements = []
    for kind in ("VIEW", "FUNCTION", "TABLE", "SEQUENCE"):
        if names := ", ".join(one.reference for one in objects if one.kind == kind):
            cascade = "CASCADE" if kind == "FUNCTION" else "RESTRICT"
            statements.append(f"DROP {kind} IF EXISTS {names} {cascade};\n")
    return "".join(statements)
