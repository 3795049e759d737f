"""Row-level security: a connection sees the rows of one Brain, whatever its query says."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

from psycopg import Connection, sql

Tenant = int | Literal["every"]
"""Whose rows a connection sees: a Brain's id, or `EVERY_BRAIN`."""
EVERY_BRAIN: Literal["every"] = "every"
SETTING = "recollect.brain"
# What a role that could bypass the wall switches to.
_STAND_IN = "recollect_walled"

# Null lets every row through, and a connection that has set nothing gets 0, which is no Brain. As a
# subquery it is worked out once for a statement, and not for each row.
_TENANT = f"""(SELECT nullif(
    coalesce(nullif(current_setting('{SETTING}', true), ''), '0'), '{EVERY_BRAIN}'
)::integer)"""
_UNWALLED = """
    SELECT relname, attname FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
    WHERE relkind = 'r' AND relnamespace = current_schema()::regnamespace AND NOT relrowsecurity
        AND (attname = 'brain_id' OR (relname, attname) = ('brains', 'id'))
"""


def set_tenant(connection: Connection[Any], tenant: Tenant, *, local: bool = False) -> None:
    connection.execute("SELECT set_config(%s, %s, %s)", (SETTING, str(tenant), local))


@contextmanager
def as_tenant(connection: Connection[Any], tenant: Tenant) -> Iterator[None]:
    """See another Brain for the length of a block, as sharing and its erasure must."""
    with connection.transaction():
        ((before,),) = connection.execute("SELECT current_setting(%s)", (SETTING,))
        set_tenant(connection, tenant, local=True)
        yield
        set_tenant(connection, before, local=True)


def build(connection: Connection[Any]) -> None:
    """Around every table that has a Brain's id, so that a new one cannot be forgotten."""
    for table, column in connection.execute(_UNWALLED).fetchall():
        connection.execute(
            sql.SQL(
                "CREATE POLICY by_brain ON {table} USING (({column} = {tenant}) IS NOT FALSE);"
                "ALTER TABLE {table} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY"
            ).format(
                table=sql.Identifier(table), column=sql.Identifier(column), tenant=sql.SQL(_TENANT)
            )
        )


def can_bypass(connection: Connection[Any], role: str) -> bool:
    query = "SELECT rolsuper OR rolbypassrls FROM pg_roles WHERE rolname = %s"
    return connection.execute(query, (role,)).fetchone() == (True,)


def stand_in(connection: Connection[Any]) -> str:
    """A role for a connection's sessions to take, when its own could bypass the wall."""
    _create_role(connection, _STAND_IN)
    grant(connection, _STAND_IN)
    return _STAND_IN


def let_in(connection: Connection[Any], role: str, password: str | None) -> None:
    _create_role(connection, role)
    hashed = password and connection.pgconn.encrypt_password(password.encode(), role.encode())
    statement = "ALTER ROLE {} LOGIN PASSWORD {}" if hashed else "ALTER ROLE {} LOGIN"
    connection.execute(sql.SQL(statement).format(sql.Identifier(role), hashed and hashed.decode()))


def grant(connection: Connection[Any], role: str) -> None:
    """Rows only: the role cannot change a table, a policy, or an audit event."""
    ((schema,),) = connection.execute("SELECT current_schema()")
    statements = """
        GRANT USAGE ON SCHEMA {schema} TO {role};
        GRANT USAGE ON ALL SEQUENCES IN SCHEMA {schema} TO {role};
        GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA {schema} TO {role};
        REVOKE INSERT, UPDATE, DELETE ON migrations, installation FROM {role};
        REVOKE UPDATE, DELETE ON audit_events FROM {role}
    """
    names = {"schema": sql.Identifier(schema), "role": sql.Identifier(role)}
    connection.execute(sql.SQL(statements).format(**names))


def _create_role(connection: Connection[Any], role: str) -> None:
    if not connection.execute("SELECT FROM pg_roles WHERE rolname = %s", (role,)).rowcount:
        connection.execute(sql.SQL("CREATE ROLE {}").format(sql.Identifier(role)))
