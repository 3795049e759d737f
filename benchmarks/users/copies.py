"""Filling a Brain with copies of its scopes, in SQL, since indexing as many takes far longer."""

from typing import Any

import psycopg
from psycopg import sql

from recollect.store import graph_log
from recollect.store.wall import EVERY_BRAIN, set_tenant

Connection = psycopg.Connection[tuple[Any, ...]]

# A table comes after those that it refers to.
_TABLES = """
    scopes sources versions passages postings vectors mentions read_passages claim_revisions
    decisions claim_keys claim_probes audit_events model_usage
""".split()  # noqa: SIM905
_NUMBERED = {"id", "scope_id", "version_id", "passage_id", "serial", "number", "arrival"}
# The numbers of each copy start at a multiple of this.
_STRIDE = 1_000_000
_MOST_COPIES = 2000


def multiply(url: str, copies: int) -> None:
    """Add copies of every scope of the only Brain in use, under names and ids of their own."""
    if copies > _MOST_COPIES:
        raise ValueError(f"a scope's id has room for {_MOST_COPIES} copies")
    with psycopg.connect(url) as connection:
        set_tenant(connection, EVERY_BRAIN)
        # The copies fit together as the originals do, so no foreign key needs checking.
        connection.execute("SET session_replication_role = replica")
        for table in _TABLES:
            _copy(connection, table, copies)
        connection.execute(
            "SELECT setval(oid, %s) FROM pg_class WHERE relkind = 'S'"
            " AND relnamespace = 'public'::regnamespace",
            [(copies + 1) * _STRIDE],
        )
        ((brain,),) = connection.execute("SELECT DISTINCT brain_id FROM scopes").fetchall()
        graph_log.renew(connection, brain)
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("VACUUM ANALYZE")


def _copy(connection: Connection, table: str, copies: int) -> None:
    columns = connection.execute(
        "SELECT column_name, data_type FROM information_schema.columns"
        " WHERE table_schema = 'public' AND table_name = %s AND is_generated = 'NEVER'",
        [table],
    ).fetchall()
    names = sql.SQL(", ").join(sql.Identifier(name) for name, _ in columns)
    values = sql.SQL(", ").join(_copied(table, *column) for column in columns)
    statement = sql.SQL(
        "INSERT INTO {0} ({1}) OVERRIDING SYSTEM VALUE"
        " SELECT {2} FROM generate_series(1, %s::int) copy, originals"
    )
    connection.execute(
        sql.SQL("CREATE TEMP TABLE originals AS SELECT * FROM {}").format(sql.Identifier(table))
    )
    connection.execute(statement.format(sql.Identifier(table), names, values), [copies])
    connection.execute("DROP TABLE originals")


def _copied(table: str, column: str, kind: str) -> sql.Composed:
    if kind == "uuid":
        value = "md5({}::text || copy)::uuid"
    elif column in _NUMBERED:
        value = f"{{}} + copy * {_STRIDE}"
    elif column in ("key_digest", "content_digest"):
        value = "sha256({} || int4send(copy))"
    else:
        value = "{} || '/' || copy" if (table, column) == ("scopes", "name") else "{}"
    return sql.SQL(value).format(sql.Identifier(column))
