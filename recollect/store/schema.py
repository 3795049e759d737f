"""The migrations' scripts, and what they make in a schema that other programs may share."""

import re
from collections.abc import Collection
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from psycopg import Connection, sql

# Every object carries this comment, by which a restore also knows those of a newer Recollect.
MARK = "Part of Recollect."
_MADE = re.compile(r"^CREATE (?:UNIQUE )?(TABLE|VIEW|SEQUENCE|FUNCTION|INDEX) (\w+)", re.MULTILINE)
_IDENTITY = re.compile(r"^    (\w+) \w+ GENERATED [A-Z ]+ IDENTITY", re.MULTILINE)
# Many programs have a table named `migrations`, so the name alone shows nothing.
_INSTALLED = """
    SELECT nspname FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
        JOIN pg_namespace n ON n.oid = relnamespace
    WHERE nspname = ANY(current_schemas(false)) AND relname = 'migrations'
        AND attname IN ('number', 'applied_at')
    GROUP BY nspname HAVING count(*) = 2
    ORDER BY array_position(current_schemas(false), nspname) LIMIT 1
"""
_OBJECTS = """
    SELECT * FROM (
        SELECT CASE relkind WHEN 'r' THEN 'TABLE' WHEN 'v' THEN 'VIEW' ELSE 'SEQUENCE' END,
            relname::text, oid::regclass::text, obj_description(oid, 'pg_class')
        FROM pg_class WHERE relkind IN ('r', 'v', 'S') AND relnamespace = %(schema)s
        UNION ALL
        SELECT 'FUNCTION', proname::text, oid::regprocedure::text, obj_description(oid, 'pg_proc')
        FROM pg_proc WHERE pronamespace = %(schema)s
    ) objects ORDER BY 1, 2
"""


class SchemaObject(NamedTuple):
    kind: str
    name: str
    reference: str
    """The name as Postgres quotes it, with a function's argument types."""
    comment: str | None


@cache
def migrations() -> dict[int, str]:
    folder = files("recollect.store") / "migrations"
    scripts = (file for file in folder.iterdir() if file.name.endswith(".sql"))
    return {int(file.name.partition("_")[0]): file.read_text("utf-8") for file in scripts}


def made_by(numbers: Collection[int] | None = None) -> set[tuple[str, str]]:
    """Return the kind and name of each object that these migrations make, or that all do."""
    scripts = (text for n, text in migrations().items() if numbers is None or n in numbers)
    made = set()
    for text in scripts:
        _, *parts = _MADE.split(text)
        for kind, name, rest in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            made.add((kind, name))
            made |= {("SEQUENCE", f"{name}_{column}_seq") for column in _IDENTITY.findall(rest)}
    return made | {("TABLE", "migrations")} if made else made


@cache
def names(*kinds: str) -> list[str]:
    return sorted(name for kind, name in made_by() if kind in kinds)


def home(connection: Connection[Any]) -> str | None:
    """Return the schema on the search path that Recollect is in, or else the one it would go in."""
    ((name,),) = connection.execute(f"SELECT coalesce(({_INSTALLED}), current_schema)")
    return str(name) if name else None


def objects(connection: Connection[Any]) -> list[SchemaObject]:
    """List the tables, views, sequences and functions of the schema, whoever made them."""
    query = "SELECT oid FROM pg_namespace WHERE nspname = %s"
    ((schema,),) = connection.execute(query, (home(connection),))
    return [SchemaObject(*row) for row in connection.execute(_OBJECTS, {"schema": schema})]


def applied(connection: Connection[Any]) -> set[int]:
    """Return the numbers of the migrations that the schema has had."""
    if not (found := connection.execute(_INSTALLED).fetchone()):
        return set()
    query = sql.SQL("SELECT number FROM {}").format(sql.Identifier(found[0], "migrations"))
    return {number for (number,) in connection.execute(query)}


def own_objects(connection: Connection[Any]) -> list[SchemaObject]:
    made = made_by(applied(connection))
    return [one for one in objects(connection) if one[:2] in made or one.comment == MARK]


def mark(connection: Connection[Any]) -> None:
    for one in own_objects(connection):
        if one.comment != MARK:
            statement = sql.SQL("COMMENT ON {} {} IS {}")
            connection.execute(statement.format(sql.SQL(one.kind), sql.SQL(one.reference), MARK))
