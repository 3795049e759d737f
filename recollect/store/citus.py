"""Sharding by Brain on Citus: the change to a migrated schema, and connections that suit it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from psycopg import Connection, sql

from recollect.errors import SetupError
from recollect.store import schema, wall
from recollect.store.pooler import PooledConnection

SETTINGS = {
    # The workers need the Brain, and the planner's settings.
    "citus.propagate_set_commands": "local",
    # Functions and triggers on a worker read other tables of the same Brain, on that worker.
    "citus.allow_nested_distributed_execution": "on",
    # A transaction may change both a Brain's tables and those that every worker has.
    "citus.multi_shard_modify_mode": "sequential",
    # A plan has the Brain's id in it (see `wall.TENANT_FUNCTION`), so none may be used again.
    "plan_cache_mode": "force_custom_plan",
}
# Every worker has a copy of these. They are small, and are read before a Brain is known.
_EVERYWHERE = ["spaces", "keys", "sessions", "brain_names", "grants"]
_BRAIN_NAMES = """
    DROP VIEW brain_names;
    CREATE TABLE brain_names (
        brain_id integer PRIMARY KEY DEFAULT nextval('brains_id_seq'),
        uid uuid NOT NULL UNIQUE DEFAULT gen_random_uuid(),
        name text NOT NULL UNIQUE
    );
    INSERT INTO brain_names SELECT id, uid, name FROM brains;
    ALTER TABLE brains DROP CONSTRAINT brains_name_key, DROP CONSTRAINT brains_uid_key;
    ALTER TABLE shares DROP CONSTRAINT shares_copy_brain_id_fkey;
    ALTER TABLE grants DROP CONSTRAINT grants_brain_id_fkey,
        ADD FOREIGN KEY (brain_id) REFERENCES brain_names ON DELETE CASCADE
"""
_IDENTITIES = """
    SELECT relname, attname FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
    WHERE c.oid IN (SELECT to_regclass(unnest(%s::text[]))) AND attidentity <> ''
"""
_FOREIGN_KEYS = """
    SELECT conrelid::regclass::text, quote_ident(conname), pg_get_constraintdef(oid)
    FROM pg_constraint WHERE contype = 'f' AND conrelid IN (SELECT to_regclass(unnest(%s::text[])))
"""
# The planner would put such a function's query in its caller's, where Citus does not look for it.
_KEPT_FROM_INLINING = """
    SELECT format(
        'CREATE OR REPLACE FUNCTION %%s(%%s) RETURNS %%s LANGUAGE plpgsql STABLE AS %%L',
        p.oid::regproc, pg_get_function_arguments(p.oid), pg_get_function_result(p.oid),
        E'#variable_conflict use_column\\nBEGIN RETURN QUERY ' || prosrc || '; END'
    ) FROM pg_proc p JOIN pg_language l ON l.oid = prolang
    WHERE p.oid = ANY(%s::text[]::regprocedure[]) AND proretset AND lanname = 'sql'
"""


def is_sharded(connection: Connection[Any]) -> bool:
    query = "SELECT FROM pg_class WHERE oid = to_regclass('brain_names') AND relkind = 'r'"
    return bool(connection.execute(query).rowcount)


def shard(connection: Connection[Any]) -> None:
    """Spread a migrated schema over the workers, for good. It runs `exclusively`."""
    if is_sharded(connection):
        return
    _require_workers(connection)
    wall.set_tenant(connection, wall.EVERY_BRAIN, local=True)
    own = [*schema.names("TABLE"), "brain_names"]
    for table, column in connection.execute(_IDENTITIES, [own]).fetchall():
        _count_without_identity(connection, table, column)
    connection.execute(_BRAIN_NAMES)
    wall.build(connection, sharded=True)

    # Without its foreign keys, a table can go before those that it refers to.
    foreign_keys = connection.execute(_FOREIGN_KEYS, [own]).fetchall()
    for table, name, _ in foreign_keys:
        connection.execute(f"ALTER TABLE {table} DROP CONSTRAINT {name}")
    for table in _EVERYWHERE:
        connection.execute("SELECT create_reference_table(%s)", [table])
    connection.execute("SELECT create_distributed_table('brains', 'id', colocate_with => 'none')")
    by_brain = [one.name for one in wall.tables(connection) if one.column == "brain_id"]
    for table in sorted({*by_brain} - {*_EVERYWHERE}):
        query = "SELECT create_distributed_table(%s, 'brain_id', colocate_with => 'brains')"
        connection.execute(query, [table])
    # The coordinator would keep a hidden copy of each row, which no erasure reaches.
    for table in {*by_brain, *_EVERYWHERE, "brains"}:
        connection.execute("SELECT truncate_local_data_after_distributing_table(%s)", [table])
    for table, name, definition in foreign_keys:
        connection.execute(f"ALTER TABLE {table} ADD CONSTRAINT {name} {definition}")
    functions = [one.reference for one in schema.own_objects(connection) if one.kind == "FUNCTION"]
    for (definition,) in connection.execute(_KEPT_FROM_INLINING, [functions]).fetchall():
        connection.execute(definition)
    for function in functions:
        connection.execute("SELECT create_distributed_function(%s)", [function])
    schema.mark(connection)


def _require_workers(connection: Connection[Any]) -> None:
    if not connection.execute("SELECT FROM pg_extension WHERE extname = 'citus'").rowcount:
        raise SetupError("the database lacks the extension Citus; run `CREATE EXTENSION citus`")
    if not connection.execute("SELECT FROM citus_get_active_worker_nodes()").rowcount:
        raise SetupError("the Citus coordinator has no workers; add them with `citus_add_node`")


def _count_without_identity(connection: Connection[Any], table: str, column: str) -> None:
    """Number a column by a plain sequence, from which only the coordinator draws.

    A worker would draw an identity from a range of its own, and rows would lose their order.
    """
    name = f"{table}_{column}_seq"
    ((next_id,),) = connection.execute("SELECT nextval(%s)", [name])
    statements = sql.SQL("""
        ALTER TABLE {table} ALTER {column} DROP IDENTITY;
        CREATE SEQUENCE {sequence} START {next_id} OWNED BY {table}.{column};
        ALTER TABLE {table} ALTER {column} SET DEFAULT nextval({name})
    """)
    names = {"table": table, "column": column, "sequence": name}
    identifiers = {key: sql.Identifier(one) for key, one in names.items()}
    connection.execute(statements.format(**identifiers, next_id=next_id, name=name))


class ShardedConnection(PooledConnection):
    """Citus hands settings on to its workers only within a block of a transaction."""

    @contextmanager
    def single_statement(self) -> Iterator[None]:
        with self.transaction():
            yield
