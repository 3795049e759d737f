"""Row-level security: a connection sees the rows of one Brain, whatever its query says."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

from psycopg import Connection, errors, sql

from recollect.store import schema
from recollect.store.connection_settings import pgvector_schema

Tenant = int | Literal["every"]
"""Whose rows a connection sees: a Brain's id, or `EVERY_BRAIN`."""
EVERY_BRAIN: Literal["every"] = "every"
SETTING = "recollect.brain"
# What a role that could bypass the wall switches to.
_STAND_IN = "recollect_walled"

# Null lets every row through, and a connection that has set nothing gets 0, which is no Brain. As a
# subquery it is worked out once for a statement, and not for each row.
_TENANT = f"""nullif(
    coalesce(nullif(current_setting('{SETTING}', true), ''), '0'), '{EVERY_BRAIN}'
)::integer"""
# Citus takes no subquery in a policy. It sends a statement to one worker only if it sees each table
# limited to one Brain, and it does once the planner has put a number in place of this function. So
# the function is called immutable, which is true for as long as a plan lasts there.
TENANT_FUNCTION = f"""
    CREATE OR REPLACE FUNCTION chosen_brain() RETURNS integer LANGUAGE plpgsql IMMUTABLE
    AS $$ BEGIN RETURN {_TENANT}; END $$
"""
# Keys and console sessions belong to no Brain. They are hidden from whoever has chosen none.
_SECRET_TABLES = ["keys", "sessions"]
_HAS_TENANT = f"current_setting('{SETTING}', true) <> ''"
_TABLES = """
    SELECT relname, attname, relrowsecurity AND relforcerowsecurity
    FROM pg_class c LEFT JOIN pg_attribute ON c.oid = attrelid
        AND (attname = 'brain_id' OR (relname, attname) = ('brains', 'id'))
    WHERE c.oid IN (SELECT to_regclass(unnest(%(own)s::text[]))) AND relkind = 'r'
        AND (attname IS NOT NULL OR relname = ANY(%(secret)s))
"""
# Some hosts grant every new table to roles that serve the public. The role that Recollect serves
# as gets its rights by name afterwards.
_REVOKE = """
    DO $$ DECLARE one record; BEGIN
        FOR one IN
            SELECT DISTINCT c.oid::regclass AS name,
                CASE held.grantee WHEN 0 THEN 'PUBLIC' ELSE held.grantee::regrole::text END AS role
            FROM pg_class c, aclexplode(relacl) held, pg_default_acl, aclexplode(defaclacl) given
            WHERE c.oid IN (SELECT to_regclass(unnest({own}::text[])))
                AND defaclrole = relowner AND defaclnamespace IN (0, relnamespace)
                AND given.grantee = held.grantee AND held.grantee <> relowner
        LOOP
            EXECUTE format('REVOKE ALL ON %s FROM %s', one.name, one.role);
        END LOOP;
    END $$
"""


class Table(NamedTuple):
    name: str
    column: str | None
    """The column that holds a Brain's id."""
    walled: bool


def set_tenant(connection: Connection[Any], tenant: Tenant, *, local: bool = False) -> None:
    if local:
        # Citus passes this form on to its workers, and not a call of `set_config`.
        connection.execute(sql.SQL(f"SET LOCAL {SETTING} = {{}}").format(str(tenant)))
    else:
        connection.execute("SELECT set_config(%s, %s, false)", (SETTING, str(tenant)))


@contextmanager
def as_tenant(connection: Connection[Any], tenant: Tenant) -> Iterator[None]:
    """See another Brain for the length of a block, as sharing and its erasure must."""
    with connection.transaction():
        ((before,),) = connection.execute("SELECT current_setting(%s)", (SETTING,))
        set_tenant(connection, tenant, local=True)
        yield
        set_tenant(connection, before, local=True)


def tables(connection: Connection[Any]) -> list[Table]:
    """List the tables that need the wall by their columns, so that a new one is not forgotten."""
    params = {"own": schema.names("TABLE", "VIEW"), "secret": _SECRET_TABLES}
    return [Table(*row) for row in connection.execute(_TABLES, params)]


def build(connection: Connection[Any], *, sharded: bool = False) -> None:
    """Wall each table that is not yet, or all anew in the form that Citus needs."""
    statements = sql.SQL("""
        DROP POLICY IF EXISTS by_brain ON {table}; CREATE POLICY by_brain ON {table} USING ({rule});
        ALTER TABLE {table} ENABLE ROW LEVEL SECURITY; ALTER TABLE {table} FORCE ROW LEVEL SECURITY
    """)
    if sharded:
        connection.execute(TENANT_FUNCTION)
    for name, column, walled in tables(connection):
        if sharded or not walled:
            rule = sql.SQL(_rule(column, sharded))
            connection.execute(statements.format(table=sql.Identifier(name), rule=rule))


def _rule(column: str | None, sharded: bool) -> str:
    if sharded:
        return f"chosen_brain() IS NULL OR {column} = chosen_brain()" if column else _HAS_TENANT
    return f"({column} = (SELECT {_TENANT})) IS NOT FALSE" if column else f"(SELECT {_HAS_TENANT})"


def revoking_default_grants() -> sql.Composed:
    """Build the statement that takes back what default privileges gave on Recollect's tables."""
    return sql.SQL(_REVOKE).format(own=schema.names("TABLE", "VIEW", "SEQUENCE"))


def login(connection: Connection[Any]) -> str:
    ((role,),) = connection.execute("SELECT session_user")
    return str(role)


def can_bypass(connection: Connection[Any], role: str) -> bool:
    query = "SELECT rolsuper OR rolbypassrls FROM pg_roles WHERE rolname = %s"
    return connection.execute(query, (role,)).fetchone() == (True,)


def take_stand_in(connection: Connection[Any]) -> str:
    """Switch the transaction to a role that the wall holds for, and return its name."""
    _create_role(connection, _STAND_IN)
    grant(connection, _STAND_IN)
    switch = sql.SQL("SET LOCAL ROLE {}").format(sql.Identifier(_STAND_IN))
    try:
        with connection.transaction():
            connection.execute(switch)
    except errors.InsufficientPrivilege:
        # Whoever makes a role may give it to anyone, but does not get it.
        connection.execute(sql.SQL("GRANT {} TO SESSION_USER").format(sql.Identifier(_STAND_IN)))
        connection.execute(switch)
    return _STAND_IN


def let_in(connection: Connection[Any], role: str, password: str | None) -> None:
    """A password goes as a hash, which keeps it out of the server's log, except to Neon.

    Neon passes each password on to its own proxy, and refuses a hashed one at the commit.
    """
    _create_role(connection, role)
    ((neon,),) = connection.execute("SELECT current_setting('neon.forward_ddl', true) IS NOT NULL")
    if password and not neon:
        password = connection.pgconn.encrypt_password(password.encode(), role.encode()).decode()
    statement = "ALTER ROLE {} LOGIN PASSWORD {}" if password else "ALTER ROLE {} LOGIN"
    connection.execute(sql.SQL(statement).format(sql.Identifier(role), password))


def grant(connection: Connection[Any], role: str) -> None:
    """Rows only, of Recollect's tables only: no change to a table, a policy or an audit event."""
    statements = sql.SQL("""
        GRANT USAGE ON SCHEMA {schemas} TO {role};
        GRANT USAGE, SELECT ON SEQUENCE {sequences} TO {role};
        GRANT SELECT, INSERT, UPDATE, DELETE ON {tables} TO {role};
        GRANT EXECUTE ON FUNCTION {functions} TO {role};
        REVOKE INSERT, UPDATE, DELETE ON migrations, installation FROM {role};
        REVOKE UPDATE, DELETE ON audit_events FROM {role}
    """)
    lists = {
        "schemas": {schema.home(connection) or "", pgvector_schema(connection)},
        "sequences": schema.names("SEQUENCE"),
        "tables": schema.names("TABLE", "VIEW"),
        "functions": schema.names("FUNCTION"),
    }
    names = {key: sql.SQL(", ").join(map(sql.Identifier, one)) for key, one in lists.items()}
    connection.execute(statements.format(role=sql.Identifier(role), **names))


def _create_role(connection: Connection[Any], role: str) -> None:
    if not connection.execute("SELECT FROM pg_roles WHERE rolname = %s", (role,)).rowcount:
        connection.execute(sql.SQL("CREATE ROLE {}").format(sql.Identifier(role)))
